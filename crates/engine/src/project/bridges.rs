//! What a project logs of a bridge, and what it tells one.

use std::path::PathBuf;

use loompad_protocol::{Body, ChatId, EventId, Presence, Preview, TreeId, TurnOptions};
use loompad_store::NewEvent;

use super::ProjectActor;
use super::packets::Prompt;
use crate::Result;

const NO_CHAT: &str = "This tree has no chat yet.\n";
const TOO_LONG: &str = "The chat's pins do not fit here. Read them with Loom's `read_pins` tool.\n";

impl ProjectActor {
    pub(crate) fn note_bridge(&mut self, bridge: String, presence: Option<Presence>) -> Result<()> {
        self.journal.commit([NewEvent::in_project(Body::BridgeSeen { bridge, presence })])
    }

    /// The packet of a new session, and the last event that it reflects. `None` if that is `known`.
    pub(crate) fn brief(
        &self,
        chat: Option<ChatId>,
        known: Option<EventId>,
    ) -> Result<Option<(String, EventId)>> {
        let head = self.store().head()?;
        if known == Some(head) {
            return Ok(None);
        }
        let Some(chat) = chat else { return Ok(Some((NO_CHAT.to_owned(), head))) };
        let chat = self.chat(chat)?;
        // As after a fallback, nobody is there to ask whether it may be condensed.
        let options = TurnOptions { moved: true, ..TurnOptions::default() };
        let config = self.config(&chat.tree)?;
        Ok(Some(match self.assemble(&chat, &config, None, &options, &Prompt::default())? {
            Preview::Ready(packet) => (packet.text, head),
            Preview::Held(_) => (TOO_LONG.to_owned(), head),
        }))
    }

    pub(crate) fn top_of(&self, tree: &TreeId) -> Result<PathBuf> {
        Ok(self.tree(tree)?.path)
    }
}
