//! Moving and copying folders of files that never change, such as artifacts.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

use tempfile::TempDir;

/// How the folders of unfinished work are named, so that a purge finds those that a crash left.
pub(crate) const SCRATCH: &str = "scratch-";

/// A folder on the same disk as `folder`, which goes when it is dropped.
pub(crate) fn scratch_in(folder: &Path) -> io::Result<TempDir> {
    tempfile::Builder::new().prefix(SCRATCH).tempdir_in(folder)
}

/// Moves each file that `to` lacks there, and returns once they are on disk.
pub(crate) fn move_new(from: &Path, to: &Path) -> io::Result<()> {
    merge(from, to, &|file, target| if target.exists() { Ok(()) } else { move_file(file, target) })
}

/// As [`move_new`], but a file that is there is replaced, since it may be damaged.
pub(crate) fn move_over(from: &Path, to: &Path) -> io::Result<()> {
    merge(from, to, &move_file)
}

/// Copies a folder's files and folders, and returns once they are on disk.
pub(crate) fn copy_files(from: &Path, to: &Path) -> io::Result<()> {
    merge(from, to, &|file, target| {
        fs::copy(file, target)?;
        File::open(target)?.sync_data()
    })
}

fn move_file(file: &Path, target: &Path) -> io::Result<()> {
    File::open(file)?.sync_data()?;
    fs::rename(file, target)
}

/// Links are left out. So is what vanishes meanwhile, as a half-written file does.
fn merge(from: &Path, to: &Path, put: &dyn Fn(&Path, &Path) -> io::Result<()>) -> io::Result<()> {
    let Some(entries) = if_present(fs::read_dir(from))? else { return Ok(()) };
    fs::create_dir_all(to)?;
    for entry in entries {
        let entry = entry?;
        let (kind, target) = (entry.file_type()?, to.join(entry.file_name()));
        if kind.is_dir() {
            merge(&entry.path(), &target, put)?;
        } else if kind.is_file() {
            if_present(put(&entry.path(), &target))?;
        }
    }
    File::open(to)?.sync_all()
}

/// `None` if the file or folder is not there.
pub(crate) fn if_present<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}
