//! A file to read, and how its faults are worded.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

use jiff::Timestamp;
use loompad_protocol::{Code, Millis, Problem, limits};
use tempfile::NamedTempFile;

use crate::Result;

const ZSTD_MAGIC: &[u8] = &[0x28, 0xb5, 0x2f, 0xfd];

/// Clones share their progress.
#[derive(Clone, Debug)]
pub struct Source {
    name: String,
    path: PathBuf,
    bytes: u64,
    percent: Arc<AtomicU8>,
    _temporary: Option<Arc<NamedTempFile>>,
}

impl Source {
    /// `name` is what the user knows the file by.
    pub fn new(name: impl Display, path: &Path) -> Result<Self> {
        let (name, path) = (name.to_string(), path.to_owned());
        let source = Self { name, path, bytes: 0, percent: Arc::default(), _temporary: None };
        let metadata = fs::metadata(&source.path).map_err(|error| source.unreadable(&error))?;
        if !metadata.is_file() {
            return Err(source.invalid("it is not a file"));
        }
        Self::check_size(&source.name, metadata.len())?;
        Ok(Self { bytes: metadata.len(), ..source })
    }

    /// The file is removed with the last clone.
    pub fn temporary(name: impl Display, file: NamedTempFile) -> Result<Self> {
        let source = Self::new(name, file.path())?;
        Ok(Self { _temporary: Some(Arc::new(file)), ..source })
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

    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn starts_with(&self, magic: &[u8]) -> Result<bool> {
        let mut head = Vec::new();
        let read = File::open(&self.path)
            .and_then(|file| file.take(magic.len() as u64).read_to_end(&mut head));
        read.map(|_| head == magic).map_err(|error| self.unreadable(&error))
    }

    /// Its content from the byte `offset` on. Codex compresses the rollouts that lie unused.
    pub(crate) fn content(&self, offset: u64) -> Result<Box<dyn Read>> {
        let is_compressed = self.starts_with(ZSTD_MAGIC)?;
        let open = || -> io::Result<Box<dyn Read>> {
            let mut file = File::open(&self.path)?;
            if !is_compressed {
                file.seek(SeekFrom::Start(offset))?;
                return Ok(Box::new(file));
            }
            let mut content = zstd::Decoder::new(file)?;
            io::copy(&mut content.by_ref().take(offset), &mut io::sink())?;
            Ok(Box::new(content))
        };
        open().map_err(|error| self.unreadable(&error))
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
        // Any other error is from decoding what the system did read.
        let code = if error.raw_os_error().is_some() { Code::Storage } else { Code::Invalid };
        Problem { code, ..self.invalid(error) }
    }
}

pub(crate) fn modified(file: &Path) -> Option<Millis> {
    Some(Timestamp::try_from(file.metadata().ok()?.modified().ok()?).ok()?.as_millisecond())
}
