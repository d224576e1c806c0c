//! Exports, backups and deletion.

use std::fs;

use loompad_testkit::Loom;

use crate::support::*;

mod backups;
mod deletion;
mod exports;

/// Stops the daemon, and leaves the user with an empty `LOOM_HOME`.
fn lose_everything(loom: &Loom) {
    loom.ok(&["down"]);
    fs::remove_dir_all(loom.loom_home()).unwrap();
}

/// The files with this word, and the snapshot stores, whose objects are compressed.
fn traces(loom: &Loom, word: &str) -> String {
    let script = format!(
        r#"cd "$LOOM_HOME"; grep -rlis {word} . || true; find . -name '*{word}*'
        for store in projects/*/snapshots/*; do
            git --git-dir="$store" cat-file --batch-all-objects --batch | grep -qa {word} && echo "$store"
        done; true"#
    );
    shell(loom, &script)
}
