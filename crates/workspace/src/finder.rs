//! Finding files by a few letters of their paths.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::path::Path;

use fuzzy_matcher::FuzzyMatcher;
use fuzzy_matcher::skim::SkimMatcherV2;
use ignore::{DirEntry, WalkBuilder};

/// A search gives up after this many names, so that it ends in a folder of any size.
const MOST_VISITED: usize = 200_000;

const IGNORE_FILE_BYTES: u64 = 1_000_000;

/// The paths in `folder` that match `text` best, the shorter first among equals. A folder's ends
/// in a slash. What git ignores is left out, and links are not followed.
pub fn find_files(folder: &Path, text: &str, limit: usize) -> Vec<String> {
    let walk = walk(folder).max_depth(text.is_empty().then_some(1)).build();
    let matcher = SkimMatcherV2::default();
    let mut best = BinaryHeap::new();
    for path in walk.take(MOST_VISITED).filter_map(|entry| path_in(folder, &entry.ok()?)) {
        if let Some(score) = matcher.fuzzy_match(&path, text) {
            best.push((Reverse(score), path.len(), path));
        }
        if best.len() > limit {
            best.pop();
        }
    }
    best.into_sorted_vec().into_iter().map(|(.., path)| path).collect()
}

/// Everything in `folder` that git does not ignore.
pub(crate) fn walk(folder: &Path) -> WalkBuilder {
    // The library would read a `.gitignore` that links to `/dev/zero` until memory ran out.
    let is_sound = |folder: &Path| {
        let file = folder.join(".gitignore").metadata();
        file.ok().is_none_or(|file| file.is_file() && file.len() < IGNORE_FILE_BYTES)
    };
    let is_folder = |entry: &DirEntry| entry.file_type().is_some_and(|kind| kind.is_dir());
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(folder.ancestors().all(is_sound));
    walk.hidden(false).ignore(false).require_git(false).filter_entry(move |entry| {
        entry.file_name() != ".git" && (!is_folder(entry) || is_sound(entry.path()))
    });
    walk
}

fn path_in(folder: &Path, entry: &DirEntry) -> Option<String> {
    let path = entry.path().strip_prefix(folder).ok()?.to_str().filter(|path| !path.is_empty())?;
    Some(format!("{path}{}", if entry.file_type()?.is_dir() { "/" } else { "" }))
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn the_closest_path_comes_first_and_ignored_ones_never() {
        let scratch = tempfile::tempdir().unwrap();
        let top = scratch.path().join("top");
        for path in ["src/main.rs", "src/domain/an.rs", "target/main.o", ".git/main", "../main.c"] {
            fs::create_dir_all(top.join(path).parent().unwrap()).unwrap();
            fs::write(top.join(path), "").unwrap();
        }
        fs::write(top.join(".gitignore"), "target\n").unwrap();
        symlink("..", top.join("up")).unwrap();

        assert_eq!(find_files(&top, "main", 9), ["src/main.rs", "src/domain/", "src/domain/an.rs"]);
        assert_eq!(find_files(&top, "smr", 1), ["src/main.rs"]);
        assert_eq!(find_files(&top, "", 9), ["up", "src/", ".gitignore"]);
    }
}
