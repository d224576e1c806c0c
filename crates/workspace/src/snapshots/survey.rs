//! The first half of a snapshot: finds what changed since the last, from metadata alone.
//!
//! Every folder is listed and every file stamped, as in `git status`. Only folders that differ
//! from their record are kept in memory, and a tree past the limits is refused before any of its
//! content is read.

use std::borrow::Cow;
use std::fs::{self, DirEntry};
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

use bstr::{BStr, BString, ByteSlice};
use loompad_protocol::{Code, Problem};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::cache::Cache;
use super::disk::{self, Stamp};
use super::error::{Error, Result};
use super::excludes::Excludes;
use super::git::Git;
use super::limits::{DEPTH, Limits, MIB};
use super::listing::{Node, Reason, Trees};
use super::objects::Hash;
use super::path;
use crate::Checkout;

/// Undoing a change in one of these would damage a repository.
const VERSION_CONTROL: [&[u8]; 4] = [b".git", b".hg", b".jj", b".svn"];

/// What a snapshot is taken of, and with.
pub(super) struct Scope<'a> {
    pub top: &'a Path,
    pub own_files: Option<&'a BStr>,
    pub git: &'a Git,
    pub limits: &'a Limits,
    pub cache: &'a Cache<'a>,
}

pub(super) enum Finding {
    Gone,
    Known(Node),
    /// A file that is new or may have changed.
    Unread,
    /// A folder that is as its record has it.
    Unchanged(Trees),
    /// A folder that differs from its record, or that holds something to report.
    Folder(Box<Folder>),
}

pub(super) struct Folder {
    pub path: BString,
    pub excludes: Hash,
    pub entries: Vec<(Sighting, Finding)>,
}

/// How a folder looked at the last snapshot.
#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Record {
    pub excludes: Hash,
    pub trees: Trees,
    pub entries: Vec<(Sighting, Node)>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Sighting {
    pub name: BString,
    is_folder: bool,
    /// A pattern matches it. Matching anew for every file would take longer than all the rest.
    excluded: bool,
    /// `None` unless it can vouch for a file's content.
    stamp: Option<Stamp>,
}

pub(super) fn survey(scope: &Scope) -> Result<Finding> {
    let checkout = Checkout::at(scope.top).ok().flatten();
    let excludes = Excludes::starting_at(scope, "".into(), checkout);
    let (entries, bytes) = Default::default();
    Survey { scope, began: SystemTime::now(), entries, bytes }.folder("".into(), &excludes, false)
}

struct Survey<'a> {
    scope: &'a Scope<'a>,
    began: SystemTime,
    entries: AtomicU64,
    bytes: AtomicU64,
}

/// The names in a folder, sorted.
struct Names(Vec<(BString, DirEntry)>);

impl Survey<'_> {
    /// An `excluded` folder is entered only for the files that git tracks in it.
    fn folder(&self, path: &BStr, outer: &Excludes, excluded: bool) -> Result<Finding> {
        if path::folders_around(path).count() >= DEPTH {
            return Ok(left_out(Reason::TooDeep));
        }
        let most = self.scope.limits.folder_names;
        let names = match Names::read(&path::on_disk(self.scope.top, path), most + 1) {
            Ok(names) if names.0.len() > most => return Ok(left_out(Reason::Crowded)),
            Ok(names) => names,
            Err(error) => return Ok(failed(&error)),
        };
        let excludes = self.excludes(path, &names, outer, excluded);
        let record = self.scope.cache.get::<Record>(path);
        let mut entries = self.entries(path, names, &excludes, record.as_ref())?;

        let subfolders: Vec<_> = entries.iter_mut().filter(is_unread_folder).collect();
        subfolders.into_par_iter().try_for_each(|(sighting, finding)| -> Result<()> {
            let path = path::join(path, &sighting.name);
            *finding = self.folder(path.as_ref(), &excludes, sighting.excluded)?;
            Ok(())
        })?;

        let folder = Folder { path: path.to_owned(), excludes: excludes.digest, entries };
        Ok(match record.filter(|record| folder.is_as(record)) {
            Some(record) => Finding::Unchanged(record.trees),
            None => Finding::Folder(Box::new(folder)),
        })
    }

    fn excludes<'e>(
        &self,
        path: &BStr,
        names: &Names,
        outer: &'e Excludes,
        mut excluded: bool,
    ) -> Cow<'e, Excludes> {
        let on_disk = || path::on_disk(self.scope.top, path);
        let mut excludes = Cow::Borrowed(outer);
        if !path.is_empty()
            && names.has(".git")
            && let Ok(Some(checkout)) = Checkout::at(&on_disk())
        {
            excludes = Cow::Owned(Excludes::starting_at(self.scope, path, Some(checkout)));
            excluded = false;
        }
        if excluded {
            excludes.to_mut().add(path, b"*");
        } else if names.has(".gitignore") {
            excludes.to_mut().add_file(path, &on_disk().join(".gitignore"));
        }
        excludes
    }

    /// Settles each name but those of subfolders, which stay `Unread`.
    fn entries(
        &self,
        folder: &BStr,
        names: Names,
        excludes: &Excludes,
        record: Option<&Record>,
    ) -> Result<Vec<(Sighting, Finding)>> {
        let same_excludes = record.is_some_and(|record| record.excludes == excludes.digest);
        let mut recorded = record.iter().flat_map(|record| &record.entries).peekable();
        let mut entries = Vec::with_capacity(names.0.len());
        let (mut count, mut bytes) = (0, 0);
        for (name, entry) in names.0 {
            while recorded.next_if(|(old, _)| old.name < name).is_some() {}
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            let last = recorded.next_if(|(old, _)| old.name == name && old.is_folder == is_folder);
            let excluded = match last.filter(|_| same_excludes) {
                Some((old, _)) => old.excluded,
                None => excludes.matches(path::join(folder, &name).as_ref(), is_folder),
            };
            let mut sighting = Sighting { name, is_folder, excluded, stamp: None };
            let finding = if self.is_ignored(folder, &sighting, excludes) {
                left_out(Reason::Ignored)
            } else {
                count += 1;
                if is_folder {
                    Finding::Unread
                } else {
                    self.file(&entry, &mut sighting, last, &mut bytes)
                }
            };
            entries.push((sighting, finding));
        }
        self.charge(count, bytes)?;
        Ok(entries)
    }

    fn is_ignored(&self, folder: &BStr, sighting: &Sighting, excludes: &Excludes) -> bool {
        let name = sighting.name.as_bstr();
        VERSION_CONTROL.iter().any(|reserved| name.eq_ignore_ascii_case(reserved))
            || self.scope.own_files.is_some_and(|own| path::split(own) == (folder, name))
            || sighting.excluded
                && !excludes.is_tracked(self.scope, path::join(folder, name).as_ref())
    }

    fn file(
        &self,
        entry: &DirEntry,
        sighting: &mut Sighting,
        last: Option<&(Sighting, Node)>,
        bytes: &mut u64,
    ) -> Finding {
        let metadata = match entry.metadata() {
            Ok(metadata) => metadata,
            Err(error) => return failed(&error),
        };
        if let Some(reason) = disk::unfit(&metadata) {
            return left_out(reason);
        }
        *bytes += metadata.len();
        sighting.stamp = Some(Stamp::of(&metadata)).filter(|it| it.is_settled_at(self.began));
        match last {
            Some((old, node @ Node::File(_)))
                if old.stamp.is_some() && old.stamp == sighting.stamp =>
            {
                Finding::Known(*node)
            }
            _ => Finding::Unread,
        }
    }

    fn charge(&self, entries: u64, bytes: u64) -> Result<()> {
        let Limits { tree_entries, tree_bytes, .. } = *self.scope.limits;
        if self.entries.fetch_add(entries, Ordering::Relaxed) + entries > tree_entries {
            return Err(too_large(self.scope.top, &format!("{tree_entries} files and folders")));
        }
        if self.bytes.fetch_add(bytes, Ordering::Relaxed) + bytes > tree_bytes {
            return Err(too_large(self.scope.top, &format!("{} MiB of files", tree_bytes / MIB)));
        }
        Ok(())
    }
}

impl Folder {
    /// Whether the record can stand for it. One with a skipped file is passed on, to be named.
    fn is_as(&self, record: &Record) -> bool {
        let is_same = |(new, old): (&(Sighting, Finding), &(Sighting, Node))| {
            new.0 == old.0
                && match new.1 {
                    Finding::Known(node) => node == old.1 && node.skipped().is_none(),
                    Finding::Unchanged(trees) => Node::Folder(trees.listing) == old.1,
                    _ => false,
                }
        };
        self.excludes == record.excludes
            && self.entries.len() == record.entries.len()
            && self.entries.iter().zip(&record.entries).all(is_same)
    }
}

impl Names {
    fn read(folder: &Path, most: usize) -> io::Result<Self> {
        let named = |entry: DirEntry| (BString::from(entry.file_name().into_vec()), entry);
        let entries = fs::read_dir(folder)?.take(most).map(|entry| entry.map(named));
        let mut names = entries.collect::<io::Result<Vec<_>>>()?;
        names.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        // A name that is replaced while its folder is listed can come up twice.
        names.dedup_by(|a, b| a.0 == b.0);
        Ok(Self(names))
    }

    fn has(&self, name: &str) -> bool {
        self.0.binary_search_by(|(other, _)| other.as_slice().cmp(name.as_bytes())).is_ok()
    }
}

fn is_unread_folder((sighting, finding): &&mut (Sighting, Finding)) -> bool {
    sighting.is_folder && matches!(finding, Finding::Unread)
}

fn left_out(reason: Reason) -> Finding {
    Finding::Known(Node::LeftOut(reason))
}

fn failed(error: &io::Error) -> Finding {
    if disk::is_gone(error) { Finding::Gone } else { left_out(Reason::Unreadable) }
}

fn too_large(top: &Path, limit: &str) -> Error {
    let message = format!("{} has more than {limit}, too much for a snapshot", top.display());
    Problem::new(Code::TooLarge, message)
        .hint("List build output, dependencies and data in .gitignore.")
        .into()
}
