//! Carries out an undo: the only code that writes to the user's tree.
//!
//! New content is written to a staging folder first, so that a full disk changes nothing. Each
//! file then changes in one rename, and a failure takes back the steps before it. Every path is
//! reached through open folders, never through a link.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use bstr::{BStr, BString, ByteSlice};
use loompad_protocol::{Code, Problem};
use rustix::fs::{
    AtFlags, Dir, OFlags, RenameFlags, mkdirat, openat, renameat, renameat_with, statat, symlinkat,
    unlinkat,
};
use rustix::io::Errno;

use super::compare::Difference;
use super::disk::{self, Reading, open_folder};
use super::error::{Error, Result};
use super::listing::{File, Mode, Reason};
use super::objects::Hash;
use super::store::Store;
use super::{UndoPlan, path};

/// In the tree, because a rename cannot cross file systems.
pub(super) const STAGING: &str = ".loom-undo";
/// In the store's folder, for as long as the staging folder is ours to delete.
pub(super) const MARKER: &str = "undoing";

pub(super) fn apply(store: &Store, top: &Path, plan: &UndoPlan) -> Result<()> {
    if !plan.conflicts.is_empty() {
        return Err(conflicted(&plan.conflicts).into());
    }
    if plan.steps.is_empty() {
        return Ok(());
    }
    // The store is about to hold the only copy of what is overwritten.
    store.sync()?;
    clear_leftovers(top, store.folder);
    let outcome = Writer::open(store, top).and_then(|writer| writer.carry_out(plan));
    clear_leftovers(top, store.folder);
    outcome
}

/// Removes the staging folder of an undo that ended or was killed.
pub(super) fn clear_leftovers(top: &Path, folder: &Path) {
    if folder.join(MARKER).exists() {
        _ = fs::remove_dir_all(top.join(STAGING));
        _ = fs::remove_file(folder.join(MARKER));
    }
}

struct Writer<'a> {
    store: &'a Store<'a>,
    top: fs::File,
    staging: OwnedFd,
    made_folders: Vec<BString>,
}

impl<'a> Writer<'a> {
    fn open(store: &'a Store, top: &Path) -> Result<Self> {
        let failed = |error| unwritable(STAGING.into(), &error);
        let top = fs::File::open(top).map_err(failed)?;
        if statat(&top, STAGING, AtFlags::SYMLINK_NOFOLLOW).is_ok() {
            return Err(failed(ErrorKind::AlreadyExists.into()).into());
        }
        fs::write(store.folder.join(MARKER), "")?;
        mkdirat(&top, STAGING, rustix::fs::Mode::RWXU).map_err(|errno| failed(errno.into()))?;
        let staging = open_folder(&top, STAGING.into()).map_err(failed)?;
        Ok(Self { store, top, staging, made_folders: Vec::new() })
    }

    fn carry_out(mut self, plan: &UndoPlan) -> Result<()> {
        // Removals come first: they make room where a file and a folder change places.
        let mut steps: Vec<_> = plan.steps.iter().collect();
        steps.sort_by_key(|step| step.to.is_some());
        for (slot, step) in steps.iter().enumerate() {
            self.stage(step, &slot.to_string())?;
        }
        self.check(&steps)?;
        for (slot, step) in steps.iter().enumerate() {
            #[cfg(test)]
            super::tests::kills::may_die_before(slot);
            if let Err(error) = self.commit(step, &slot.to_string()) {
                return Err(self.take_back(&steps[..slot], unwritable(step.path.as_ref(), &error)));
            }
        }
        self.remove_if_empty(plan.new_folders.iter().rev());
        Ok(())
    }

    fn check(&self, steps: &[&Difference]) -> Result<()> {
        // Where case is ignored, a file that was renamed by case seems to be in its own way.
        let removals = steps.iter().filter(|step| step.to.is_none());
        let removed: HashSet<_> = removals.map(|step| step.path.to_ascii_lowercase()).collect();
        for step in steps {
            let is_unchanged = match self.read(step.path.as_ref()) {
                Reading::File(mode, content) => match step.from {
                    Some(file) => file == File { mode, content: Hash::of(&content) },
                    None => removed.contains(&step.path.to_ascii_lowercase()),
                },
                // This may be a folder that the removals empty. If not, `commit` will not replace it.
                Reading::Nothing | Reading::LeftOut(Reason::Special) => step.from.is_none(),
                Reading::LeftOut(_) => false,
            };
            if !is_unchanged {
                return Err(changed(step.path.as_ref()).into());
            }
        }
        Ok(())
    }

    fn read(&self, path: &BStr) -> Reading {
        let (folder, name) = path::split(path);
        match open_folder(&self.top, folder) {
            Ok(folder) => disk::read(folder, Path::new(OsStr::from_bytes(name))),
            Err(_) => Reading::Nothing,
        }
    }

    fn stage(&self, step: &Difference, slot: &str) -> Result<()> {
        let Some(file) = step.to else { return Ok(()) };
        let content = self.store.blob(file.content)?;
        create(&self.staging, slot, file.mode, &content)
            .map_err(|error| unwritable(step.path.as_ref(), &error).into())
    }

    fn commit(&mut self, step: &Difference, slot: &str) -> io::Result<()> {
        let (folder, name) = path::split(step.path.as_ref());
        let name = name.as_bytes();
        if step.from.is_none() {
            self.make_folders_around(step.path.as_ref())?;
        }
        let folder = open_folder(&self.top, folder)?;
        match (step.from, step.to) {
            (_, None) => Ok(unlinkat(folder, name, AtFlags::empty())?),
            (Some(_), _) => Ok(renameat(&self.staging, slot, folder, name)?),
            (None, _) => {
                _ = remove_empty_folders(&folder, name);
                rename_to_new(&self.staging, slot, &folder, name)
            }
        }
    }

    /// Reverses the steps that were `done`, and says so if that fails too.
    fn take_back(&mut self, done: &[&Difference], mut problem: Problem) -> Error {
        for (slot, step) in done.iter().enumerate().rev() {
            let (step, slot) = (step.reversed(), slot.to_string());
            if self.stage(&step, &slot).is_err() || self.commit(&step, &slot).is_err() {
                problem = problem.hint("Some files were changed. Try again to finish the rest.");
            }
        }
        self.remove_if_empty(self.made_folders.iter().rev());
        problem.into()
    }

    fn make_folders_around(&mut self, path: &BStr) -> io::Result<()> {
        for folder in path::folders_around(path) {
            let (outer, name) = path::split(folder);
            let mode = rustix::fs::Mode::from_raw_mode(0o777);
            match mkdirat(open_folder(&self.top, outer)?, name.as_bytes(), mode) {
                Ok(()) => self.made_folders.push(folder.to_owned()),
                Err(Errno::EXIST) => {}
                Err(errno) => return Err(errno.into()),
            }
        }
        Ok(())
    }

    fn remove_if_empty<'p>(&self, innermost_first: impl Iterator<Item = &'p BString>) {
        for folder in innermost_first {
            let (outer, name) = path::split(folder.as_ref());
            if let Ok(outer) = open_folder(&self.top, outer) {
                _ = unlinkat(outer, name.as_bytes(), AtFlags::REMOVEDIR);
            }
        }
    }
}

fn create(folder: impl AsFd, name: &str, mode: Mode, content: &[u8]) -> io::Result<()> {
    let Mode::Regular { permissions } = mode else { return Ok(symlinkat(content, folder, name)?) };
    let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
    let mut file = fs::File::from(openat(folder, name, flags, rustix::fs::Mode::RUSR)?);
    file.write_all(content)?;
    file.set_permissions(Permissions::from_mode(permissions.into()))
}

/// A rename that never replaces anything.
fn rename_to_new(staging: &OwnedFd, slot: &str, folder: &OwnedFd, name: &[u8]) -> io::Result<()> {
    match renameat_with(staging, slot, folder, name, RenameFlags::NOREPLACE) {
        // Some network file systems lack the flag.
        Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => {
            if statat(folder, name, AtFlags::SYMLINK_NOFOLLOW).is_ok() {
                return Err(ErrorKind::AlreadyExists.into());
            }
            Ok(renameat(staging, slot, folder, name)?)
        }
        outcome => Ok(outcome?),
    }
}

/// Removes a folder if there are only folders in it, at any depth.
fn remove_empty_folders(outer: &OwnedFd, name: &[u8]) -> io::Result<()> {
    let folder = open_folder(outer, name.into())?;
    for entry in Dir::read_from(&folder)? {
        match entry?.file_name().to_bytes() {
            b"." | b".." => {}
            inner => remove_empty_folders(&folder, inner)?,
        }
    }
    Ok(unlinkat(outer, name, AtFlags::REMOVEDIR)?)
}

fn conflicted(paths: &[String]) -> Problem {
    let more = match paths.len() - 1 {
        0 => String::new(),
        more => format!(" and {more} more"),
    };
    Problem::new(Code::Conflict, format!("later work on {}{more} is in the way", paths[0]))
        .hint("Undo the later change first, or leave those files out of the undo.")
}

fn changed(path: &BStr) -> Problem {
    let message = format!("{} changed just as Loom was about to write it", path::show(path));
    Problem::new(Code::Conflict, message).hint("Nothing was changed. Try again.")
}

fn unwritable(path: &BStr, error: &io::Error) -> Problem {
    if path != STAGING && (error.kind() == ErrorKind::AlreadyExists || disk::is_gone(error)) {
        return changed(path);
    }
    Problem::new(Code::Storage, format!("{} cannot be written: {error}", path::show(path)))
        .hint("Nothing was changed. Put that right and try again.")
}
