//! Files that go with a message.

use std::path::{Path, PathBuf};
use std::{env, fs};

use loompad_client::Result;
use loompad_protocol::limits::ATTACHMENT_BYTES;
use loompad_protocol::{Code, Problem};

/// The whole path, if it is that of a file within the limit.
pub fn check(cwd: &Path, path: &Path) -> Result<PathBuf> {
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

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(check(Path::new(""), path)?).map_err(|error| unreadable(path, error))
}

fn unreadable(path: &Path, cause: impl std::fmt::Display) -> Problem {
    Problem::new(Code::Invalid, format!("cannot attach {}: {cause}", path.display()))
}
