//! Dropping snapshots with the content that no other needs, and copying them between stores.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;

use super::error::{Error, Result};
use super::limits::{PACKS, Retention};
use super::objects::{check, run};
use super::store::{Kept, Store};
use super::{cache, path};

const PACK_FOLDER: &str = "objects/pack";

pub(super) fn trim(store: &mut Store, keep: &Retention, now: Timestamp) -> Result<()> {
    // A snapshot starts to age when the next one replaces it. Until then, a run may start from it.
    let older_than = |age: Duration| {
        let replacements = store.kept.iter().skip(1);
        replacements.take_while(|next| next.taken + age < now).count()
    };
    let (most, count) = (keep.with_slack(), store.kept.len());
    let files = paths_in(&store.folder.join(PACK_FOLDER))?;
    let bytes: u64 = files.iter().filter_map(|file| Some(file.metadata().ok()?.len())).sum();
    if count > 1 && (older_than(most.age) > 0 || count > most.count || bytes > most.bytes) {
        let recent = older_than(keep.age).max(count.saturating_sub(keep.count));
        let firsts = Vec::from_iter(recent..count - 1);
        let is_too_much = |first: &usize| {
            // A store that cannot be measured fails in the next step, before anything is lost.
            bytes_of(store, &store.kept[*first..]).is_ok_and(|bytes| bytes > keep.bytes)
        };
        store.kept.drain(..recent + firsts.partition_point(is_too_much));
        return collect(store);
    }
    if files.len() > 2 * PACKS {
        let mut merge = store.objects.git(["repack", "-d", "-q", "--geometric=2"]);
        // It deletes packs, so if it outlives a killed daemon, it must keep the next one out.
        let output = merge.stdin(store.lock.try_clone()?).output().map_err(Error::NoGit)?;
        check(output)?;
    }
    Ok(())
}

pub(super) fn retain(store: &mut Store, keep: &[String]) -> Result<()> {
    let keep: HashSet<_> = keep.iter().collect();
    store.kept.retain(|kept| keep.contains(&kept.commit.id()));
    for names_files in [cache::FILE, "draft"] {
        fs::write(store.folder.join(names_files), "")?;
    }
    collect(store)
}

/// Replaces the refs with those that are still kept, and all objects with one pack of theirs.
fn collect(store: &Store) -> Result<()> {
    let packs = pack(store, store.folder, &revisions(&store.kept, ""))?;
    store.write_refs()?;
    store.sync()?;
    for file in paths_in(&store.folder.join(PACK_FOLDER))? {
        if !packs.lines().any(|pack| file.with_extension("").ends_with(format!("pack-{pack}"))) {
            fs::remove_file(file)?;
        }
    }
    // These come only from a git that the user ran here.
    let others = paths_in(&store.folder.join("objects"))?;
    let mut others = others.iter().filter(|folder| !folder.ends_with(PACK_FOLDER));
    Ok(others.try_for_each(fs::remove_dir_all)?)
}

/// Gives `store` the objects of some snapshots of the store in `source`.
pub(super) fn fetch(store: &Store, source: &Path, snapshots: &[Kept]) -> Result<()> {
    let newest = &store.kept[store.kept.len().saturating_sub(1)..];
    pack(store, source, &(revisions(snapshots, "") + &revisions(newest, "^"))).map(drop)
}

/// Writes a pack of `revisions`, reading from `source` too. It returns the pack's name.
fn pack(store: &Store, source: &Path, revisions: &str) -> Result<String> {
    let mut git = store.objects.git(["pack-objects", "--revs", "-q", "--non-empty"]);
    // In quotes, because a colon would end the path.
    let source =
        format!("\"{}\"", path::escape(path::from_os(&source.canonicalize()?.join("objects"))));
    git.arg("objects/pack/pack").env("GIT_ALTERNATE_OBJECT_DIRECTORIES", source);
    run(git, revisions.as_bytes())
}

fn bytes_of(store: &Store, snapshots: &[Kept]) -> Result<u64> {
    let measure = store.objects.git(["rev-list", "--objects", "--disk-usage", "--stdin"]);
    run(measure, revisions(snapshots, "").as_bytes())?.trim().parse().map_err(|_| Error::Damaged)
}

fn revisions(snapshots: &[Kept], prefix: &str) -> String {
    let tops = snapshots.iter().flat_map(|kept| [kept.commit, kept.listing]);
    tops.map(|top| format!("{prefix}{}\n", top.id())).collect()
}

fn paths_in(folder: &Path) -> Result<Vec<PathBuf>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect()
}
