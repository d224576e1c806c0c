//! A file to read, and how its faults are worded.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};
use std::{fs, io};

use loompad_protocol::{Code, Problem, limits};

use crate::Result;

/// Clones share their progress.
#[derive(Clone, Debug)]
pub struct Source {
    name: String,
    path: PathBuf,
    bytes: u64,
    percent: Arc<AtomicU8>,
}

impl Source {
    /// `name` is what the user knows the file by.
    pub fn new(name: impl Display, path: &Path) -> Result<Self> {
        let (name, path) = (name.to_string(), path.to_owned());
        let source = Self { name, path, bytes: 0, percent: Arc::default() };
        let metadata = fs::metadata(&source.path).map_err(|error| source.unreadable(&error))?;
        if !metadata.is_file() {
            return Err(source.invalid("it is not a file"));
        }
        Self::check_size(&source.name, metadata.len())?;
        Ok(Self { bytes: metadata.len(), ..source })
    }

    pub fn check_size(name: &str, bytes: u64) -> Result<()> {
        if bytes > limits::IMPORT_BYTES {
            let message = format!("{name} is larger than {} bytes", limits::IMPORT_BYTES);
            return Err(Problem::new(Code::TooLarge, message));
        }
        Ok(())
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// How much of it has been read.
    pub fn percent(&self) -> u8 {
        self.percent.load(Ordering::Relaxed)
    }

    /// Notes that it has been read up to this byte.
    pub fn advance(&self, offset: u64) {
        self.advance_in(offset, self.bytes);
    }

    pub(crate) fn advance_in(&self, done: u64, total: u64) {
        self.percent.store((done * 100 / total.max(1)).min(100) as u8, Ordering::Relaxed);
    }

    pub fn invalid(&self, cause: impl Display) -> Problem {
        Problem::new(Code::Invalid, format!("cannot read {}: {cause}", self.name))
    }

    pub fn unreadable(&self, error: &io::Error) -> Problem {
        Problem { code: Code::Storage, ..self.invalid(error) }
    }
}
