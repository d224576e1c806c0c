//! Files that come with a message.

use std::fs;
use std::path::Path;

use loompad_agents::{Abilities, Image};
use loompad_protocol::{AgentId, Approval, Attachment, Code, Problem, ToolKind, limits};

use super::ProjectActor;
use super::packets::Prompt;
use crate::{Result, input};

/// Providers refuse an image of over 5 MB in Base64, and with it every later turn of the session.
pub(super) const IMAGE_BYTES: u64 = 3_750_000;

/// A message's attachments, in the forms that one agent takes.
#[derive(Default)]
pub(super) struct Parcel {
    pub images: Vec<Image>,
    /// Follows the packet, and says where each file is.
    pub listing: String,
    pub notice: Option<String>,
}

impl ProjectActor {
    pub fn upload(&self, name: String, content: &[u8]) -> Result<Attachment> {
        check_file_name(&name)?;
        Ok(self.store().save_attachment(name, content)?)
    }

    pub fn download(&self, hash: String, name: String) -> Result<Vec<u8>> {
        check_file_name(&name)?;
        check_file_name(&hash)?;
        let attachment = Attachment { name, hash, image_type: None, bytes: 0 };
        read(&self.store().attachment_path(&attachment))
    }

    pub(super) fn check_attachments(&self, attachments: &[Attachment]) -> Result<()> {
        if attachments.len() > limits::ATTACHMENTS {
            let message = format!("a message takes at most {} attachments", limits::ATTACHMENTS);
            return Err(
                Problem::new(Code::TooLarge, message).hint("Send them in several messages.")
            );
        }
        for attachment @ Attachment { name, hash, bytes, image_type } in attachments {
            check_file_name(name)?;
            image_type.iter().try_for_each(|it| input::check_name("image's type", it))?;
            let file = self.store().attachment_path(attachment).metadata();
            if hex::decode(hash).is_err() || !file.is_ok_and(|file| file.len() == *bytes) {
                return Err(Problem::new(Code::NotFound, format!("{name} was not uploaded"))
                    .hint("Upload it first, and pass on what that returns."));
            }
        }
        Ok(())
    }

    pub(super) fn wrap_attachments(
        &self,
        prompt: &Prompt,
        agent: &AgentId,
        abilities: Abilities,
    ) -> Result<Parcel> {
        let mut parcel = Parcel::default();
        let mut by_path = Vec::new();
        for attachment in &prompt.attachments {
            let path = self.store().attachment_path(attachment);
            parcel.listing += &format!("{}\n", path.display());
            match &attachment.image_type {
                Some(media_type) if abilities.images && attachment.bytes <= IMAGE_BYTES => {
                    parcel
                        .images
                        .push(Image { media_type: media_type.clone(), bytes: read(&path)? });
                }
                _ => by_path.push(attachment.name.as_str()),
            }
        }
        if !parcel.listing.is_empty() {
            let paths = parcel.listing;
            parcel.listing = format!(
                "<loom-attachments>\nThe user attached these files to the message that follows.\n{paths}</loom-attachments>\n"
            );
        }
        if !by_path.is_empty() {
            parcel.notice =
                Some(format!("{agent} gets the path, not the content, of {}.", by_path.join(", ")));
        }
        Ok(parcel)
    }

    /// The user gave leave for this by attaching the file.
    pub(super) fn only_reads_an_attachment(&self, approval: &Approval) -> bool {
        let real = |path: &Path| path.canonicalize().ok();
        let (file, folder) =
            (real(approval.subject.as_ref()), real(self.store().attachments_folder()));
        approval.tool == ToolKind::Read
            && file.zip(folder).is_some_and(|(file, folder)| file.starts_with(folder))
    }
}

pub(super) fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).map_err(|error| {
        Problem::new(Code::Storage, format!("cannot read {}: {error}", path.display()))
            .hint("Attach the file again.")
    })
}

fn check_file_name(name: &str) -> Result<()> {
    input::check_name("file's name", name)?;
    if !Attachment::is_name(name) {
        return Err(Problem::new(Code::Invalid, format!("{name} is not a file's name"))
            .hint("Leave out its folders."));
    }
    Ok(())
}
