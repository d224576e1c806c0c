//! A bridge's brief: a file of Loom's own in the user's tree, which git does not see.

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::host::replace_file;

const FOLDER: &str = ".loom/memory";

/// How each of Loom's two files starts. A file that starts otherwise is never touched.
const BRIEF_OPENING: &str = "<!-- Loom writes this file again whenever the chat moves on. -->\n";
const IGNORE_ALL: &str = "# Loom's briefs, and this file, are not for git.\n*\n";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Brief {
    top: PathBuf,
    pub path: PathBuf,
}

impl Brief {
    pub fn new(top: &Path, bridge: &str) -> Self {
        Self { top: top.to_owned(), path: top.join(FOLDER).join(format!("{bridge}.md")) }
    }

    /// Fails if writing it would follow a link or change a file of the user's.
    pub fn check(&self) -> io::Result<()> {
        let ignore = self.ignore_file();
        let mut paths = self.path.ancestors().take_while(|it| *it != self.top).chain([&*ignore]);
        if let Some(link) = paths.find(|path| path.is_symlink()) {
            return Err(io::Error::other(format!("{} is a link", link.display())));
        }
        for (path, opening) in [(&self.path, BRIEF_OPENING), (&ignore, IGNORE_ALL)] {
            match fs::read(path) {
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Ok(text) if text.starts_with(opening.as_bytes()) => {}
                Ok(_) => return Err(io::Error::other(format!("{} is not Loom's", path.display()))),
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    pub fn write(&self, text: &str) -> io::Result<()> {
        self.check()?;
        fs::create_dir_all(self.top.join(FOLDER))?;
        // The rule comes first, so that git never sees the brief.
        let brief = format!("{BRIEF_OPENING}\n{text}");
        for (path, text) in [(&self.ignore_file(), IGNORE_ALL), (&self.path, &brief)] {
            if fs::read(path).ok().as_deref() != Some(text.as_bytes()) {
                replace_file(path, text.as_bytes(), Permissions::from_mode(0o600))?;
            }
        }
        Ok(())
    }

    /// With the last brief go the rule, and the folders if they hold nothing else.
    pub fn remove(&self) -> io::Result<()> {
        self.check()?;
        fs::remove_file(&self.path)?;
        let folder = self.top.join(FOLDER);
        if folder.read_dir()?.count() == 1 {
            fs::remove_file(self.ignore_file())?;
            _ = folder.ancestors().take(2).try_for_each(fs::remove_dir);
        }
        Ok(())
    }

    fn ignore_file(&self) -> PathBuf {
        self.path.with_file_name(".gitignore")
    }
}
