//! What the user sent before, for the arrow keys. It comes from the chat's log.

use loompad_protocol::{Body, Event, EventId, Role};

use super::Draft;

#[derive(Default)]
pub struct History {
    /// The newest first.
    entries: Vec<Entry>,
    /// The entry that is shown, and the draft that it took the place of.
    position: Option<(usize, Draft)>,
    /// The log may have more before this event.
    pub unread: Option<EventId>,
}

struct Entry {
    original: Draft,
    /// As the user left it. It is shown in place of the original until it is sent or cleared.
    edited: Option<Draft>,
}

impl History {
    pub fn add(&mut self, original: Draft) {
        if !original.is_empty() && self.entries.first().is_none_or(|it| it.original != original) {
            self.entries.insert(0, Entry { original, edited: None });
            self.position.iter_mut().for_each(|(index, _)| *index += 1);
        }
    }

    /// Takes the oldest first, as the log has them.
    pub fn add_older(&mut self, texts: Vec<String>, unread: Option<EventId>) {
        for text in texts.into_iter().rev() {
            if self.entries.last().is_none_or(|later| later.original.whole() != text) {
                self.entries.push(Entry { original: Draft::of(text), edited: None });
            }
        }
        self.unread = unread;
    }

    pub fn older(&mut self, shown: Draft) -> Option<Draft> {
        let index = self.position.as_ref().map_or(0, |(index, _)| index + 1);
        (index < self.entries.len()).then(|| self.go_to(Some(index), shown))
    }

    pub fn newer(&mut self, shown: Draft) -> Option<Draft> {
        let index = self.position.as_ref()?.0.checked_sub(1);
        Some(self.go_to(index, shown))
    }

    /// The shown entry is done with. Returns the draft that it hid.
    pub fn close(&mut self) -> Draft {
        self.go_to(None, Draft::default())
    }

    /// Whether this is a recalled message that has not been changed.
    pub fn is_recalled(&self, shown: &Draft) -> bool {
        self.position.as_ref().is_some_and(|(index, _)| self.entries[*index].original == *shown)
    }

    /// What the user has written: their draft, and each change that they have made to an entry.
    pub fn unsent(&self, shown: Draft) -> Draft {
        let at = self.position.as_ref().map(|(index, _)| *index);
        let left = self.entries.iter().enumerate().filter(|(index, _)| Some(*index) != at);
        let edits =
            left.filter_map(|(_, it)| it.edited.as_ref().filter(|edit| **edit != it.original));
        let open = match self.position.as_ref().filter(|(_, hidden)| !hidden.is_empty()) {
            Some((_, hidden)) if self.is_recalled(&shown) => hidden.clone(),
            Some((_, hidden)) => hidden.clone().followed_by(shown),
            None => shown,
        };
        let all = [open].into_iter().chain(edits.cloned()).filter(|draft| !draft.is_empty());
        all.reduce(Draft::followed_by).unwrap_or_default()
    }

    /// Returns what to show there. `None` is the place of the draft.
    fn go_to(&mut self, index: Option<usize>, shown: Draft) -> Draft {
        let draft = match self.position.take() {
            Some((left, hidden)) => {
                self.entries[left].edited = Some(shown).filter(|shown| !shown.is_empty());
                hidden
            }
            None => shown,
        };
        let Some(index) = index else { return draft };
        self.position = Some((index, draft));
        let Entry { original, edited } = &self.entries[index];
        edited.as_ref().unwrap_or(original).clone()
    }
}

/// What the user sent, if that is what the event holds.
pub fn sent_text(event: &Event) -> Option<String> {
    match &event.body {
        Body::Message { role: Role::User, text, .. } | Body::Command { text } => Some(text.clone()),
        _ => None,
    }
}
