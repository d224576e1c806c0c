//! Large payloads, each in a file named by its SHA-256.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::PathBuf;

use sha2::{Digest, Sha256};

use crate::{Error, Result};

pub(crate) struct Artifacts {
    folder: PathBuf,
}

impl Artifacts {
    pub fn open(folder: PathBuf) -> Result<Self> {
        fs::create_dir_all(&folder)?;
        Ok(Self { folder })
    }

    pub fn read(&self, hash: &str) -> Result<Vec<u8>> {
        fs::read(self.folder.join(hash))
            // The open transaction may have staged it.
            .or_else(|error| fs::read(self.part(hash)).map_err(|_| error))
            .map_err(|source| Error::Artifact { hash: hash.to_owned(), source })
    }

    pub fn stage(&self) -> Staging<'_> {
        Staging { artifacts: self, hashes: BTreeSet::new() }
    }

    /// Removes every file that is not `wanted`, half-written ones included.
    pub fn retain(&self, mut wanted: impl FnMut(&str) -> Result<bool>) -> Result<()> {
        for file in fs::read_dir(&self.folder)? {
            let file = file?;
            if !wanted(&file.file_name().to_string_lossy())? {
                fs::remove_file(file.path())?;
            }
        }
        Ok(())
    }

    fn part(&self, hash: &str) -> PathBuf {
        self.folder.join(format!("{hash}.part"))
    }
}

/// The artifacts of one transaction. They get their names only once they are whole on disk.
pub(crate) struct Staging<'a> {
    artifacts: &'a Artifacts,
    hashes: BTreeSet<String>,
}

impl Staging<'_> {
    pub fn add(&mut self, content: &[u8]) -> Result<String> {
        let hash = hex::encode(Sha256::digest(content));
        if !self.artifacts.folder.join(&hash).exists() && self.hashes.insert(hash.clone()) {
            fs::write(self.artifacts.part(&hash), content)?;
        }
        Ok(hash)
    }

    pub fn finish(mut self) -> Result<()> {
        if self.hashes.is_empty() {
            return Ok(());
        }
        // All the syncs come before the renames, so that one journal commit can serve them all.
        self.sync()?;
        for hash in &self.hashes {
            fs::rename(self.artifacts.part(hash), self.artifacts.folder.join(hash))?;
        }
        self.hashes.clear();
        Ok(File::open(&self.artifacts.folder)?.sync_all()?)
    }

    fn sync(&self) -> io::Result<()> {
        // An import brings thousands, and one sync of their file system costs what a few files' do.
        #[cfg(target_os = "linux")]
        if self.hashes.len() > 16 {
            return Ok(rustix::fs::syncfs(File::open(&self.artifacts.folder)?)?);
        }
        self.hashes.iter().try_for_each(|hash| File::open(self.artifacts.part(hash))?.sync_data())
    }
}

impl Drop for Staging<'_> {
    fn drop(&mut self) {
        for hash in &self.hashes {
            _ = fs::remove_file(self.artifacts.part(hash));
        }
    }
}
