//! The files that the UI itself reads and writes: attachments, and the saved draft.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use loompad_client::{Home, Result};
use loompad_protocol::limits::ATTACHMENT_BYTES;
use loompad_protocol::{Code, Problem};
use tempfile::NamedTempFile;

use crate::composer::Draft;
use crate::scene::Site;

/// The whole path, if it is that of a file within the limit.
pub fn attachable(cwd: &Path, path: &Path) -> Result<PathBuf> {
    let in_home =
        path.strip_prefix("~").ok().zip(env::home_dir()).map(|(rest, home)| home.join(rest));
    let path = in_home.unwrap_or_else(|| cwd.join(path));
    match fs::metadata(&path).map_err(|error| unreadable(&path, error))? {
        it if !it.is_file() => Err(unreadable(&path, "it is not a file")),
        it if it.len() > ATTACHMENT_BYTES as u64 => {
            Err(unreadable(&path, format!("it is larger than {ATTACHMENT_BYTES} bytes")))
        }
        _ => Ok(path),
    }
}

pub fn read_attachment(path: &Path) -> Result<Vec<u8>> {
    fs::read(attachable(Path::new(""), path)?).map_err(|error| unreadable(path, error))
}

fn unreadable(path: &Path, cause: impl std::fmt::Display) -> Problem {
    Problem::new(Code::Invalid, format!("cannot attach {}: {cause}", path.display()))
}

/// One for each tree. It lies in the project's folder, and so goes when the project is removed.
pub struct DraftFile(PathBuf);

impl DraftFile {
    pub fn new(home: &Home, site: &Site) -> Self {
        let folder = home.path().join("projects").join(site.project.id.as_str());
        Self(folder.join(format!("draft-{}.json", site.tree)))
    }

    pub fn load(&self) -> Draft {
        fs::read(&self.0)
            .ok()
            .and_then(|json| serde_json::from_slice(&json).ok())
            .unwrap_or_default()
    }

    pub fn save(&self, draft: &Draft) -> io::Result<()> {
        if draft.is_empty() {
            return if self.0.exists() { fs::remove_file(&self.0) } else { Ok(()) };
        }
        let mut file = NamedTempFile::new_in(self.0.parent().unwrap_or(&self.0))?;
        file.write_all(&serde_json::to_vec(draft)?)?;
        file.persist(&self.0).map(drop).map_err(|failure| failure.error)
    }
}
