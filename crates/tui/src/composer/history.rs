//! What the user sent before, for the arrow keys. It comes from the chat's log.

use loompad_protocol::EventId;

use super::Draft;

#[derive(Default)]
pub struct History {
    /// The newest first.
    entries: Vec<String>,
    /// The entry that is shown, and the draft that it took the place of.
    position: Option<(usize, Draft)>,
    /// The log may have more before this event.
    pub unread: Option<EventId>,
}

impl History {
    pub fn add(&mut self, text: String) {
        self.position = None;
        if !text.trim().is_empty() && self.entries.first() != Some(&text) {
            self.entries.insert(0, text);
        }
    }

    /// Takes the oldest first, as the log has them.
    pub fn add_older(&mut self, texts: Vec<String>, unread: Option<EventId>) {
        self.entries.extend(texts.into_iter().rev());
        self.entries.dedup();
        self.unread = unread;
    }

    pub fn older(&mut self, present: Draft) -> Option<Draft> {
        let index = self.position.as_ref().map_or(0, |(index, _)| index + 1);
        let text = self.entries.get(index)?.clone();
        self.position = Some((index, self.position.take().map_or(present, |(_, draft)| draft)));
        Some(Draft::of(text))
    }

    pub fn newer(&mut self) -> Option<Draft> {
        let (index, draft) = self.position.take()?;
        let Some(index) = index.checked_sub(1) else { return Some(draft) };
        self.position = Some((index, draft));
        Some(Draft::of(self.entries[index].clone()))
    }

    /// The draft that a recalled message hides.
    pub fn set_aside(&self) -> Option<&Draft> {
        self.position.as_ref().map(|(_, draft)| draft).filter(|draft| !draft.is_empty())
    }
}
