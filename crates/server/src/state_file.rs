//! The daemon's own small JSON files in `LOOM_HOME`.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use loompad_engine::write_private_file;
use loompad_protocol::{Code, Problem};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub struct StateFile {
    pub path: PathBuf,
    /// What the user has to do again after deleting a damaged one.
    pub remedy: &'static str,
}

impl StateFile {
    /// One that is not there yet reads as the default.
    pub fn read<T: DeserializeOwned + Default>(&self) -> Result<T, Problem> {
        let content = match fs::read(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(T::default()),
            read => read.and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)),
        };
        content.map_err(|error| self.damaged(error))
    }

    pub fn write(&self, content: &impl Serialize) -> Result<(), Problem> {
        let json = serde_json::to_vec_pretty(content)
            .map_err(|error| Problem::new(Code::Internal, error))?;
        write_private_file(&self.path, &json)
    }

    pub fn damaged(&self, cause: impl std::fmt::Display) -> Problem {
        Problem::new(Code::Storage, format!("cannot read {}: {cause}", self.path.display()))
            .hint(format!("Delete the file, and {}.", self.remedy))
    }
}
