//! The file sandbox: what a device may read of a tree.
//!
//! Each path is opened through a handle on the tree's top folder, which cannot be led out of it.
//! Checking a path first and opening it afterwards would let a link be swapped in between.

mod search;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::io::{self, ErrorKind, Read};
use std::path::{Component, Path, PathBuf};

use cap_std::ambient_authority;
use cap_std::fs::{Dir, OpenOptions, OpenOptionsExt};
use loompad_protocol::{Code, FileContent, Folder, FolderEntry, Problem, limits};
use rustix::fs::OFlags;

use crate::finder::walk;

/// The files of one tree. Every call blocks.
pub struct Files {
    top: PathBuf,
    dir: Dir,
}

impl Files {
    pub fn open(top: &Path) -> Result<Self, Problem> {
        let dir = Dir::open_ambient_dir(top, ambient_authority()).map_err(|error| {
            Problem::new(Code::NotFound, format!("cannot open {}: {error}", top.display()))
                .hint("If the folder has moved, run `loom init` in its new place.")
        })?;
        Ok(Self { top: top.to_owned(), dir })
    }

    pub fn list(&self, path: &str) -> Result<Folder, Problem> {
        let folder = self.admit(path)?;
        let listing = self.dir.read_dir(&folder).map_err(|error| refusal(path, &error))?;
        let walk = walk(&self.top.join(&folder)).max_depth(Some(1)).build();
        let heeded: HashSet<_> =
            walk.flatten().skip(1).map(|it| it.file_name().to_owned()).collect();
        let describe = |entry: cap_std::fs::DirEntry| {
            let (name, kind) = (entry.file_name(), entry.file_type().ok()?);
            (name != ".git").then(|| FolderEntry {
                folder: kind.is_dir() || kind.is_symlink() && self.dir.is_dir(folder.join(&name)),
                link: kind.is_symlink(),
                ignored: !heeded.contains(&name),
                name: name.to_string_lossy().into_owned(),
            })
        };
        let mut entries: Vec<_> = listing.flatten().filter_map(describe).collect();
        entries.sort_by_cached_key(|entry| (!entry.folder, entry.name.to_lowercase()));
        let more = entries.len().saturating_sub(limits::LISTED_FILES);
        entries.truncate(limits::LISTED_FILES);
        Ok(Folder { entries, more })
    }

    pub fn read(&self, path: &str) -> Result<FileContent, Problem> {
        self.content(&self.admit(path)?).map_err(|error| refusal(path, &error))
    }

    /// A link that stays in the tree can still lead into `.git`.
    fn admit(&self, path: &str) -> Result<PathBuf, Problem> {
        let given = inside(path)?;
        let real = self.dir.canonicalize(&given).map_err(|error| refusal(path, &error))?;
        inside(&real.to_string_lossy()).map(|_| given)
    }

    fn content(&self, path: &Path) -> io::Result<FileContent> {
        let limit = limits::VIEWED_BYTES as u64;
        // Opening a named pipe would otherwise wait for its writer.
        let flags = (OFlags::NONBLOCK | OFlags::NOCTTY).bits().cast_signed();
        let file = self.dir.open_with(path, OpenOptions::new().read(true).custom_flags(flags))?;
        let metadata = file.metadata()?;
        let bytes = metadata.len();
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        if bytes > limit {
            return Ok(FileContent::TooLarge { bytes, limit });
        }
        let mut content = Vec::with_capacity(bytes as usize);
        file.take(limit).read_to_end(&mut content)?;
        let (text, ..) = encoding_rs::UTF_8.decode(&content);
        Ok(match text.contains('\0') {
            true => FileContent::Binary { bytes },
            false => FileContent::Text { text: text.into_owned() },
        })
    }
}

/// Refuses a path that is absolute or has `.git` or `..`, even where it would end inside the tree.
pub(crate) fn inside(path: &str) -> Result<PathBuf, Problem> {
    let is_name = |part| match part {
        // A remote's address in there can hold a token.
        Component::Normal(name) => !name.eq_ignore_ascii_case(".git"),
        _ => part == Component::CurDir,
    };
    if !Path::new(path).components().all(is_name) || path.contains('\0') {
        return Err(Problem::new(Code::Forbidden, format!("{path:?} is not a path in the tree"))
            .hint("Give a path relative to the tree, without `..` or `.git`."));
    }
    Ok(Path::new(if path.is_empty() { "." } else { path }).to_owned())
}

fn refusal(path: &str, error: &io::Error) -> Problem {
    match error.kind() {
        ErrorKind::NotFound => Problem::new(Code::NotFound, format!("the tree has no {path}"))
            .hint("It may have been moved or deleted."),
        // That is cap-std's own refusal, and not the system's.
        ErrorKind::PermissionDenied if error.raw_os_error().is_none() => {
            Problem::new(Code::Forbidden, format!("{path} is behind a link that leaves the tree"))
                .hint("Loom follows only relative links that stay inside.")
        }
        _ => Problem::new(Code::Invalid, format!("cannot read {path}: {error}"))
            .hint("Look at it in a terminal."),
    }
}
