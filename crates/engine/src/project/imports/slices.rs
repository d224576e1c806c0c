//! The actor's side of an import: each slice of entries becomes one transaction.

use std::path::{Path, PathBuf};

use loompad_brain::memory::entities_in;
use loompad_protocol::{
    AgentId, Author, Body, Chat, ChatId, Event, MemoryKind, Millis, NewChat, Note, Reply, Role,
    Scope, Settlement, limits,
};
use loompad_store::{Durability, NewEvent, Store, Transaction, excerpt, mask_secrets};
use loompad_transcripts::{Deed, Entry, File, Source};

use crate::project::ProjectActor;
use crate::{Result, input, now};

/// The search index keeps up with this many slices. The rest are indexed afterwards.
const INDEXED_SLICES: u32 = 16;

/// Where an import's entries go, and what it has added so far.
#[derive(Clone)]
pub(super) struct Destination {
    template: NewChat,
    source: String,
    /// The chats that it has begun, with the source's names for them. The last is the present one.
    begun: Vec<(String, ChatId)>,
    /// The source's name for the chat that the next deed belongs to.
    wanted: String,
    title: Option<String>,
    decisions: Vec<(Author, String)>,
    slices: u32,
    pub rows: u32,
}

impl Destination {
    pub fn new_chats(template: NewChat, source: &str) -> Self {
        Self {
            template,
            source: excerpt(source),
            begun: Vec::new(),
            wanted: String::new(),
            title: None,
            decisions: Vec::new(),
            slices: 0,
            rows: 0,
        }
    }

    pub fn new_chat_count(&self) -> u32 {
        self.begun.len() as u32
    }
}

impl ProjectActor {
    pub(super) fn commit_slice(&mut self, to: &mut Destination, slice: Vec<Entry>) -> Result<()> {
        self.write(to, Durability::Crash, |writer| writer.take_all(slice))
    }

    /// Commits the last slice, and shows the new chats with it.
    pub(super) fn finish_import(
        &mut self,
        to: &mut Destination,
        slice: Vec<Entry>,
        source: &Source,
    ) -> Result<Chat> {
        let chat = self.write(to, Durability::PowerLoss, |writer| {
            writer.take_all(slice)?;
            writer.finish()?.ok_or_else(|| source.invalid("it holds no conversation"))
        })?;
        self.chat(chat)
    }

    pub(super) fn abandon_import(&mut self, to: &Destination) {
        to.begun.iter().for_each(|&(_, chat)| self.discard(chat));
    }

    /// `to` changes only if the transaction is committed.
    fn write<T>(
        &mut self,
        to: &mut Destination,
        durability: Durability,
        fill: impl FnOnce(&mut Writer) -> Result<T>,
    ) -> Result<T> {
        self.journal.flush()?;
        let mut writer = Writer {
            store: self.store(),
            transaction: self.store().begin(now(), durability)?,
            top: self.tree(&to.template.tree)?.path,
            to: Destination { slices: to.slices + 1, ..to.clone() },
            last: None,
        };
        let filled = fill(&mut writer)?;
        let (advanced, last) = writer.commit()?;
        *to = advanced;
        self.index_is_behind = true;
        last.into_iter().for_each(|event| self.journal.publish(event));
        Ok(filled)
    }
}

struct Writer<'a> {
    store: &'a Store,
    transaction: Transaction<'a>,
    /// The tree's top folder.
    top: PathBuf,
    to: Destination,
    last: Option<Event>,
}

impl Writer<'_> {
    fn commit(self) -> Result<(Destination, Option<Event>)> {
        if self.to.slices > INDEXED_SLICES {
            self.transaction.commit_unindexed()?;
        } else {
            self.transaction.commit()?;
        }
        Ok((self.to, self.last))
    }

    fn take_all(&mut self, slice: Vec<Entry>) -> Result<()> {
        for entry in slice {
            match entry {
                Entry::Chat(name) => self.to.wanted = name,
                Entry::Title(title) => self.to.title = Some(title),
                Entry::Deed { time, agent, deed } => self.take(time, agent, deed)?,
                Entry::Unknown(_) | Entry::Reached(_) => {}
            }
        }
        Ok(())
    }

    fn take(&mut self, time: Option<Millis>, agent: Option<AgentId>, deed: Deed) -> Result<()> {
        let chat = self.chat()?;
        let event = |body| NewEvent { chat: Some(chat), agent: agent.clone(), run: None, body };
        let body = match deed {
            Deed::Prompt { text, files } => {
                let attachments = files
                    .into_iter()
                    .map(|File { name, content }| self.store.save_attachment(name, &content));
                let attachments = attachments.collect::<loompad_store::Result<_>>()?;
                Body::Message { role: Role::User, text, partial: false, attachments }
            }
            Deed::Answers { question, answers } => {
                let ask = self.append(time, event(Body::QuestionAsked(question)))?;
                Body::AskSettled { ask, settlement: Settlement::User(Reply::Answer { answers }) }
            }
            Deed::Decision(text) => {
                let (author, role) = match agent {
                    None => (Author::User, Role::User),
                    Some(_) => (Author::Agent, Role::Assistant),
                };
                self.to.decisions.push((author, text.clone()));
                Body::said(role, text)
            }
            Deed::Event(Body::FileEdit(mut edit)) => {
                if let Ok(inside) = Path::new(&edit.path).strip_prefix(&self.top) {
                    edit.path = inside.to_string_lossy().into_owned();
                }
                Body::FileEdit(edit)
            }
            Deed::Event(body) => body,
        };
        self.to.rows += 1;
        self.append(time, event(body)).map(drop)
    }

    /// The chat that the next deed belongs to, which is begun if need be.
    fn chat(&mut self) -> Result<ChatId> {
        let Destination { begun, wanted, template, source, .. } = &mut self.to;
        if let Some(place) = begun.iter().rposition(|(name, _)| name == wanted) {
            begun[place..].rotate_left(1);
            return Ok(begun[begun.len() - 1].1);
        }
        let (chat, NewChat { tree, folder, title }) =
            (self.store.next_chat_id()?, template.clone());
        begun.push((wanted.clone(), chat));
        let title = title.or_else(|| as_title(wanted));
        let started = Body::ImportStarted { source: source.clone() };
        for body in [Body::ChatCreated { tree, folder, title }, started] {
            self.append(None, NewEvent::in_chat(chat, body))?;
        }
        Ok(chat)
    }

    /// Returns the chat that was used last, which is now the current one.
    fn finish(&mut self) -> Result<Option<ChatId>> {
        for (author, text) in std::mem::take(&mut self.to.decisions) {
            self.remember(author, &text)?;
        }
        let title = self.to.title.as_deref().filter(|_| self.to.template.title.is_none());
        let title = title.and_then(as_title);
        for (_, chat) in self.to.begun.clone() {
            let renamed = title.clone().map(|title| Body::ChatRenamed { title });
            for body in renamed.into_iter().chain([Body::ImportFinished]) {
                self.append(None, NewEvent::in_chat(chat, body))?;
            }
        }
        Ok(self.to.begun.last().map(|&(_, chat)| chat))
    }

    /// A decision that is too long for a memory stays a message only.
    fn remember(&mut self, author: Author, text: &str) -> Result<()> {
        let text = mask_secrets(text.trim()).into_owned();
        let is_new = self.store.memories_saying(&text)?.is_empty();
        if !is_new || input::check_memory(&text, &[], None).is_err() {
            return Ok(());
        }
        let note = Note {
            kind: MemoryKind::Decision,
            entities: entities_in(&text).into_iter().take(limits::MEMORY_ENTITIES).collect(),
            text,
            scope: Scope::Project,
            author,
            confidence: 1.0,
            evidence: None,
            expires: None,
            files: Vec::new(),
        };
        let body = Body::MemoryAdded { note, supersedes: None, contradicts: None };
        self.append(None, NewEvent { chat: None, agent: None, run: None, body }).map(drop)
    }

    fn append(
        &mut self,
        time: Option<Millis>,
        event: NewEvent,
    ) -> Result<loompad_protocol::EventId> {
        let event = self.transaction.append_at(time.unwrap_or_else(now), event)?;
        Ok(self.last.insert(event).id)
    }
}

fn as_title(text: &str) -> Option<String> {
    Some(excerpt(&mask_secrets(text))).filter(|title| !title.is_empty())
}
