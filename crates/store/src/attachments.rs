//! Files that the user sent, each under its own name so that an agent can open it.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use loompad_protocol::Attachment;
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use crate::sql::Sql;
use crate::{Result, Store};

/// How long an upload may wait for the message that names it.
const UNCLAIMED: Duration = Duration::from_hours(24);

impl Store {
    /// Returns once the file is whole on disk. `name` must be a plain file name.
    pub fn save_attachment(&self, name: String, content: &[u8]) -> Result<Attachment> {
        let attachment = Attachment {
            name,
            image_type: image_type(content).map(str::to_owned),
            bytes: content.len() as u64,
            hash: hex::encode(Sha256::digest(content)),
        };
        let folder = self.attachments.join(&attachment.hash);
        fs::create_dir_all(&folder)?;
        let mut file = NamedTempFile::new_in(&folder)?;
        file.write_all(content)?;
        file.as_file().sync_data()?;
        file.persist(self.attachment_path(&attachment)).map_err(|failure| failure.error)?;
        [&folder, &self.attachments].iter().try_for_each(|it| File::open(it)?.sync_all())?;
        Ok(attachment)
    }

    pub fn attachments_folder(&self) -> &Path {
        &self.attachments
    }

    pub fn attachment_path(&self, attachment: &Attachment) -> PathBuf {
        self.attachments.join(&attachment.hash).join(&attachment.name)
    }

    /// Removes every file that no chat has, even one whose message may be on its way.
    pub fn drop_unclaimed_attachments(&self) -> Result<()> {
        self.drop_attachments(|_, _| true)
    }

    /// Removes the files that no chat has: the `released` at once, and others once they are old.
    pub(crate) fn sweep_attachments(&self, released: &[String]) -> Result<()> {
        self.drop_attachments(|hash, age| released.contains(hash) || age > UNCLAIMED)
    }

    fn drop_attachments(&self, is_due: impl Fn(&String, Duration) -> bool) -> Result<()> {
        for folder in fs::read_dir(&self.attachments).into_iter().flatten() {
            let folder = folder?;
            let hash = folder.file_name().to_string_lossy().into_owned();
            let age = folder.metadata()?.modified()?.elapsed().unwrap_or_default();
            let owner =
                self.db.value::<i64>("SELECT chat FROM attachments WHERE hash = ?", [&hash])?;
            if owner.is_none() && is_due(&hash, age) {
                fs::remove_dir_all(folder.path())?;
            }
        }
        Ok(())
    }
}

/// By content, since a provider refuses an image whose declared type is wrong.
fn image_type(content: &[u8]) -> Option<&'static str> {
    match content {
        [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
        [0xff, 0xd8, 0xff, ..] => Some("image/jpeg"),
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => Some("image/gif"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("image/webp"),
        _ => None,
    }
}
