//! Writes an export a page at a time, so that the project goes on meanwhile.

use std::collections::{HashSet, VecDeque};
use std::fs::File;
use std::io::{ErrorKind, Read};

use base64::prelude::{BASE64_STANDARD, Engine};
use loompad_protocol::{
    Attachment, Author, Body, ChatId, Event, EventId, EventQuery, MemoryState, limits,
};

use super::{Checksums, Header, Line, VERSION, admission};
use crate::{Result, Store};

/// How much of an attachment goes on one line, which is then 1 MiB of Base64.
const PART_BYTES: u64 = 786_432;

/// A chat or a project, as it stood when this was made.
pub struct Export {
    /// The events that have yet to be written.
    rest: EventQuery,
    events: u64,
    files: VecDeque<(Attachment, Option<File>)>,
    named_files: HashSet<(String, String)>,
    /// Follows the last page.
    closing: Option<Vec<Event>>,
    checksums: Checksums,
    text: String,
}

impl Export {
    pub fn new(store: &Store, project: &str, chat: Option<ChatId>) -> Result<Self> {
        let (since, before) = (Some(EventId(0)), Some(EventId(store.head()?.0 + 1)));
        let mut export = Self {
            rest: EventQuery { chat, since, before, limit: Some(limits::PAGE_EVENTS) },
            events: 0,
            files: VecDeque::new(),
            named_files: HashSet::new(),
            closing: Some(chat.map_or(Ok(Vec::new()), |chat| endings_elsewhere(store, chat))?),
            checksums: Checksums::default(),
            text: String::new(),
        };
        let header = Header { loom_export: VERSION, project, chat };
        export.checksums.write(&header, &mut export.text)?;
        Ok(export)
    }

    /// The next few megabytes at most, in whole lines. `None` after the end.
    pub fn next_page(&mut self, store: &Store) -> Result<Option<String>> {
        if let Some((attachment, file)) = self.files.pop_front() {
            self.write_part(store, attachment, file)?;
        } else if let page @ [.., last] = &store.events(&self.rest)?[..] {
            self.rest.since = Some(last.id);
            page.iter().try_for_each(|event| self.write_event(event.clone()))?;
        } else if let Some(closing) = self.closing.take() {
            closing.into_iter().try_for_each(|event| self.write_event(event))?;
            self.write(&Line::End { events: self.events })?;
        } else {
            return Ok(None);
        }
        Ok(Some(std::mem::take(&mut self.text)))
    }

    fn write_event(&mut self, event: Event) -> Result<()> {
        if admission::is_local(&event.body) {
            return Ok(());
        }
        if let Body::Message { attachments, .. } = &event.body {
            for file in attachments {
                if self.named_files.insert((file.hash.clone(), file.name.clone())) {
                    self.files.push_back((file.clone(), None));
                }
            }
        }
        self.events += 1;
        self.write(&Line::Event(Box::new(event)))
    }

    fn write_part(&mut self, store: &Store, of: Attachment, open: Option<File>) -> Result<()> {
        let file = match open.map_or_else(|| File::open(store.attachment_path(&of)), Ok) {
            // Agents are given its path, so one may have moved it. The message still names it.
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            file => file?,
        };
        let mut part = Vec::new();
        (&file).take(PART_BYTES).read_to_end(&mut part)?;
        let (hash, name) = (of.hash.clone(), of.name.clone());
        if part.len() as u64 == PART_BYTES {
            self.files.push_front((of, Some(file)));
        }
        self.write(&Line::Attachment { hash, name, base64: BASE64_STANDARD.encode(part) })
    }

    fn write(&mut self, line: &Line) -> Result<()> {
        self.checksums.write(line, &mut self.text)
    }
}

/// Events that withdraw those of a chat's memories that were forgotten, replaced or edited outside
/// it. Without them, an import would bring those back.
fn endings_elsewhere(store: &Store, chat: ChatId) -> Result<Vec<Event>> {
    let (head, mut endings) = (store.head()?, Vec::new());
    for memory in store.memories_touched_in(chat)? {
        let stands = memory.state == MemoryState::Active && memory.chat == Some(chat);
        let last = store.memory_history(memory.id)?.pop();
        if let Some(last) = last.filter(|last| !stands && last.chat != Some(chat)) {
            let id = EventId(head.0 + 1 + endings.len() as i64);
            let (memory, author) = (memory.id, Author::User);
            let body = Body::MemoryForgotten { memory, author, evidence: None };
            endings.push(Event { id, ts: last.ts, chat: None, agent: None, run: None, body });
        }
    }
    Ok(endings)
}
