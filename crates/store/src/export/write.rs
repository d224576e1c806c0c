//! Writes an export a page at a time, so that the project goes on meanwhile.

use std::collections::{HashSet, VecDeque};
use std::fs::File;
use std::io::{ErrorKind, Read};

use base64::prelude::{BASE64_STANDARD, Engine};
use loompad_protocol::{
    Attachment, Author, Body, ChatId, Event, EventId, EventQuery, Memory, MemoryState, Note, Scope,
    limits,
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
    /// Events from outside the chat, which go among its own by id.
    borrowed: VecDeque<Event>,
    has_ended: bool,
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
            borrowed: chat.map_or(Ok(Vec::new()), |chat| memory_events(store, chat))?.into(),
            has_ended: false,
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
            for event in page {
                self.write_borrowed(event.id)?;
                self.write_event(event.clone())?;
            }
        } else if !std::mem::replace(&mut self.has_ended, true) {
            self.write_borrowed(EventId(i64::MAX))?;
            self.write(&Line::End { events: self.events })?;
        } else {
            return Ok(None);
        }
        Ok(Some(std::mem::take(&mut self.text)))
    }

    fn write_borrowed(&mut self, before: EventId) -> Result<()> {
        while let Some(event) = self.borrowed.pop_front_if(|event| event.id < before) {
            self.write_event(event)?;
        }
        Ok(())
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

/// What a chat needs from outside it to get the same packets elsewhere: the project's memories as
/// they stand, and the end of those of its own that were withdrawn in another chat.
fn memory_events(store: &Store, chat: ChatId) -> Result<Vec<Event>> {
    let is_shared = |memory: &Memory| {
        memory.state == MemoryState::Active
            && memory.note.scope == Scope::Project
            && memory.contradicts.is_none()
    };
    let mut events = Vec::new();
    for memory in store.memories()?.into_iter().filter(|it| is_shared(it) && it.chat != Some(chat))
    {
        // Its evidence is a quotation from another chat.
        let (id, note) = (memory.version, Note { evidence: None, ..memory.note });
        let body = match memory.id.0 == id.0 {
            true => Body::MemoryAdded { note, supersedes: None, contradicts: None },
            false => Body::MemoryUpdated { memory: memory.id, note, supersedes: None },
        };
        events.push(Event { id, ts: memory.ts, chat: None, agent: memory.agent, run: None, body });
    }
    events.sort_by_key(|event| event.id);

    let mut id = store.head()?;
    for memory in store.memories_touched_in(chat)?.iter().filter(|it| !is_shared(it)) {
        let stands = memory.state == MemoryState::Active && memory.chat == Some(chat);
        let last = store.memory_history(memory.id)?.pop();
        if let Some(last) = last.filter(|last| !stands && last.chat != Some(chat)) {
            id.0 += 1;
            let (memory, author) = (memory.id, Author::User);
            let body = Body::MemoryForgotten { memory, author, evidence: None };
            events.push(Event { id, ts: last.ts, chat: None, agent: None, run: None, body });
        }
    }
    Ok(events)
}
