//! Reads an export into a project, a line at a time and in one transaction.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use loompad_protocol::{
    Author, Body, ChatId, Event, EventId, Memory, MemoryState, Millis, Scope, TreeId,
};
use rusqlite::ErrorCode;
use serde_json::Value;
use tempfile::TempDir;

use super::admission::{admit, check_attachment, is_local, require};
use super::renumber::Renumbering;
use super::{CHECKSUM_KEY, Checksums, EXPORT_KEY, Line, VERSION};
use crate::{Durability, Error, NewEvent, Result, Store, Transaction, files};

/// The bytes of text that can be found as soon as the import ends. The rest is indexed afterwards.
const INDEXED_AT_ONCE: usize = 16_000_000;

/// The tree that every chat of the export goes to.
pub struct Destination {
    pub tree: TreeId,
    pub top: PathBuf,
}

pub struct Loaded {
    pub chats: Vec<ChatId>,
    pub events: u64,
    /// The `history_restored` event, which is the last that was committed.
    pub last: Event,
}

/// Dropping it before [`Self::finish`] leaves the project as it was.
pub struct ExportReader<'a> {
    store: &'a Store,
    transaction: Transaction<'a>,
    top: PathBuf,
    renumbering: Renumbering,
    checksums: Checksums,
    /// Where attachments wait for the commit.
    files: TempDir,
    /// The project's last event before the import.
    head: EventId,
    chats: Vec<ChatId>,
    events: u64,
    has_ended: bool,
}

impl<'a> ExportReader<'a> {
    pub fn new(
        store: &'a Store,
        Destination { tree, top }: Destination,
        now: Millis,
    ) -> Result<Self> {
        let (head, chats) = (store.head()?, store.next_chat_id()?.0 - 1);
        Ok(Self {
            store,
            transaction: store.begin(now, Durability::PowerLoss)?,
            top,
            renumbering: Renumbering { events: head.0, chats, tree, highest: head.into() },
            checksums: Checksums::default(),
            files: files::scratch_in(&store.folder)?,
            head,
            chats: Vec::new(),
            events: 0,
            has_ended: false,
        })
    }

    /// Takes the next line. What is wrong with it is an [`Error::BadExport`].
    pub fn take(&mut self, mut line: Value) -> Result<()> {
        require(!self.has_ended, "it comes after the export's end")?;
        let is_header = self.checksums.last.is_empty();
        if is_header {
            check_version(&line)?;
        }
        let claimed = line.as_object_mut().and_then(|line| line.remove(CHECKSUM_KEY));
        require(
            claimed.is_some_and(|claimed| claimed == self.checksums.next(&mut line)),
            "its checksum is wrong, so it was changed, or a line before it is missing",
        )?;
        if is_header {
            return Ok(());
        }
        match serde_json::from_value(line).map_err(bad)? {
            Line::Event(event) => self.take_event(&event),
            Line::Attachment { hash, name, base64 } => {
                check_attachment(&hash, &name)?;
                let folder = self.files.path().join(hash);
                fs::create_dir_all(&folder)?;
                let mut file = File::options().create(true).append(true).open(folder.join(name))?;
                Ok(file.write_all(&BASE64_STANDARD.decode(base64).map_err(bad)?)?)
            }
            Line::End { events } => {
                self.has_ended = true;
                require(events == self.events, "it counts other events than the file has")
            }
        }
    }

    pub fn finish(mut self) -> Result<Loaded> {
        require(self.has_ended, "the export is cut short here")?;
        let hidden = self.store.unfinished_imports()?;
        require(!hidden.iter().any(|it| self.chats.contains(it)), "one of its chats is not whole")?;
        self.store.reserve_ids_through(self.renumbering.highest.get())?;
        self.forget_repeated_memories()?;
        let last = self.transaction.detach(self.chats.clone())?;
        files::move_new(self.files.path(), &self.store.attachments)?;
        self.transaction.commit_indexing(INDEXED_AT_ONCE)?;
        Ok(Loaded { chats: self.chats, events: self.events, last })
    }

    fn take_event(&mut self, event: &Event) -> Result<()> {
        self.events += 1;
        if is_local(&event.body) {
            return Ok(());
        }
        let head = self.store.head()?;
        if head == self.head && event.id > head && self.is_blank()? {
            self.renumbering.events = 0;
        }
        let mut event = self.renumbering.apply(event).map_err(bad)?;
        require(event.id > head, "its id is not above that of the event before it")?;
        admit(self.store, &self.top, &mut event)?;
        if matches!(event.body, Body::ChatCreated { .. }) {
            self.chats.extend(event.chat);
        }
        self.transaction.replay(event).map(drop).map_err(|error| match error {
            Error::Database(cause)
                if cause.sqlite_error_code() == Some(ErrorCode::ConstraintViolation) =>
            {
                bad(format!("it does not fit the events before it: {cause}"))
            }
            error => error,
        })
    }

    /// With nothing that an id could be taken for, the export's ids can stay as they are.
    fn is_blank(&self) -> Result<bool> {
        Ok(self.renumbering.chats == 0 && self.store.count_memories(1)? == 0)
    }

    /// What the project already knows, or was told to forget, stays as the project has it.
    fn forget_repeated_memories(&mut self) -> Result<()> {
        let is_shared = |memory: &Memory| memory.note.scope == Scope::Project;
        let is_older = |memory: &Memory| memory.version <= self.head;
        for memory in self.store.memories()? {
            if !is_older(&memory)
                && is_shared(&memory)
                && memory.state == MemoryState::Active
                && (self.store.memories_saying(&memory.note.text)?.iter())
                    .any(|twin| is_older(twin) && is_shared(twin))
            {
                let (memory, author) = (memory.id, Author::User);
                let body = Body::MemoryForgotten { memory, author, evidence: None };
                self.transaction.append(NewEvent::in_project(body))?;
            }
        }
        Ok(())
    }
}

fn check_version(header: &Value) -> Result<()> {
    match header[EXPORT_KEY].as_u64() {
        Some(1..=VERSION) => Ok(()),
        Some(found @ 1..) => Err(Error::NewerExport { found, supported: VERSION }),
        _ => Err(bad("it is not the header of an export")),
    }
}

fn bad(cause: impl ToString) -> Error {
    Error::BadExport(cause.to_string())
}
