//! The actor's side of an import: each slice of entries becomes one transaction.

use std::path::{Path, PathBuf};

use loompad_brain::memory::entities_in;
use loompad_protocol::{
    AgentId, Author, Body, Chat, ChatId, Code, Event, EventId, Mark, MemoryKind, Millis, NewChat,
    Note, Problem, Reply, Role, RunId, Scope, Settlement, limits,
};
use loompad_store::{
    Durability, Load, NewEvent, Reading, Store, Transaction, excerpt, mask_secrets,
};
use loompad_transcripts::{Deed, Entry, File, Source};

use crate::project::ProjectActor;
use crate::project::process::Seat;
use crate::project::room::Stock;
use crate::{Result, input, now};

/// How many chats one file can begin.
const MOST_CHATS: usize = 1_000;

/// With nothing to add, a mark is recorded only once it would spare this many bytes of reading.
const BYTES_WORTH_A_MARK: u64 = 500_000;

/// Entries, and the reading of each that is a message of the user.
pub(super) type Slice = Vec<(Entry, Option<Reading>)>;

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
    session: Option<Session>,
    pub rows: u32,
}

/// The native session that the entries come from.
#[derive(Clone)]
struct Session {
    agent: AgentId,
    id: String,
    /// The chat that has it already. Otherwise it is being adopted.
    chat: Option<ChatId>,
    run: Option<RunId>,
    /// How far the log says that it was read, and how far it is read now.
    recorded: Option<Mark>,
    reached: Option<Mark>,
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
            session: None,
            rows: 0,
        }
    }

    pub fn adoption(chat: NewChat, agent: &AgentId, session: &str) -> Self {
        let (agent, id) = (agent.clone(), session.to_owned());
        let source = format!("{agent}'s session {id}");
        let session = Session { agent, id, chat: None, run: None, recorded: None, reached: None };
        Self { session: Some(session), ..Self::new_chats(chat, &source) }
    }

    pub fn news(
        chat: &Chat,
        agent: AgentId,
        id: String,
        since: Option<Mark>,
        run: Option<RunId>,
    ) -> Self {
        let template =
            NewChat { tree: chat.tree.clone(), folder: chat.folder.clone(), title: None };
        let session =
            Session { agent, id, chat: Some(chat.id), run, recorded: since, reached: since };
        Self { session: Some(session), ..Self::new_chats(template, "") }
    }

    pub fn is_news(&self) -> bool {
        self.session.as_ref().is_some_and(|session| session.chat.is_some())
    }

    pub fn new_chat_count(&self) -> u32 {
        self.begun.len() as u32
    }
}

impl ProjectActor {
    pub(super) fn commit_slice(
        &mut self,
        to: &mut Destination,
        slice: Slice,
        load: Load,
    ) -> Result<()> {
        self.write(to, Durability::Crash, load, |writer| writer.take_all(slice))
    }

    /// Commits the last slice, and shows the new chats with it.
    pub(super) fn finish_import(
        &mut self,
        to: &mut Destination,
        slice: Slice,
        load: Load,
        source: &Source,
    ) -> Result<Chat> {
        let chat = self.write(to, Durability::PowerLoss, load, |writer| {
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
        load: Load,
        fill: impl FnOnce(&mut Writer) -> Result<T>,
    ) -> Result<T> {
        self.journal.flush()?;
        if let Some(Session { chat: Some(chat), agent, id, recorded, .. }) = &to.session
            && self.store().mark(self.chat(*chat)?.id, agent, id)? != *recorded
        {
            return Err(already_being_read(id));
        }
        let mut writer = Writer {
            store: self.store(),
            transaction: self.store().begin(now(), durability)?,
            top: self.tree(&to.template.tree)?.path,
            to: to.clone(),
            last: None,
            unmarked: 0,
        };
        let filled = fill(&mut writer)?;
        let (advanced, last) = writer.commit(load)?;
        if let Some(Session { chat: Some(chat), agent, id, .. }) = to.session.clone()
            && advanced.rows > to.rows
            && let Some(process) = self.processes.get_mut(&Seat { chat, agent })
            && process.is_idle()
            && process.native == Some(id)
        {
            // It would go on from where it last stood, and so leave the news on a dead branch.
            process.close();
        }
        *to = advanced;
        self.journal.index_is_behind = true;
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
    /// How many events it has appended since the last `session_read`.
    unmarked: u32,
}

impl Writer<'_> {
    fn commit(self, load: Load) -> Result<(Destination, Option<Event>)> {
        self.transaction.commit_as(load)?;
        Ok((self.to, self.last))
    }

    fn take_all(&mut self, slice: Slice) -> Result<()> {
        for (entry, reading) in slice {
            match entry {
                Entry::Chat(name) => self.to.wanted = name,
                Entry::Title(title) => self.to.title = Some(title),
                Entry::Deed { time, agent, deed } => self.take(time, agent, deed, reading)?,
                Entry::Reached(mark) => {
                    self.to.session.iter_mut().for_each(|it| it.reached = Some(mark));
                }
                Entry::Unknown(_) => {}
            }
        }
        if self.to.is_news() { self.record_mark() } else { Ok(()) }
    }

    fn record_mark(&mut self) -> Result<()> {
        let (Some(chat), Some(session)) = (self.present_chat(), &mut self.to.session) else {
            return Ok(());
        };
        let Some(mark) = session.reached else { return Ok(()) };
        let is_far =
            session.recorded.is_none_or(|last| last.row.abs_diff(mark.row) > BYTES_WORTH_A_MARK);
        if self.unmarked == 0 && !is_far {
            return Ok(());
        }
        session.recorded = Some(mark);
        // An adopted session is told in one go that it has all of its chat.
        let events = if session.chat.is_some() { self.unmarked } else { 0 };
        let read = Body::SessionRead { session: session.id.clone(), mark, events };
        let event = NewEvent {
            chat: Some(chat),
            agent: Some(session.agent.clone()),
            run: session.run,
            body: read,
        };
        self.append(event).map(drop)
    }

    fn present_chat(&self) -> Option<ChatId> {
        let begun = self.to.begun.last().map(|&(_, chat)| chat);
        self.to.session.as_ref().and_then(|session| session.chat).or(begun)
    }

    fn take(
        &mut self,
        time: Option<Millis>,
        agent: Option<AgentId>,
        deed: Deed,
        reading: Option<Reading>,
    ) -> Result<()> {
        let chat = self.chat()?;
        // The config may have another name for the agent than its reader does.
        let (agent, run) =
            self.to.session.as_ref().map_or((agent, None), |it| (Some(it.agent.clone()), it.run));
        let event = |body| NewEvent { chat: Some(chat), agent: agent.clone(), run, body };
        let body = match deed {
            Deed::Prompt { text, files } => {
                let attachments = files
                    .into_iter()
                    .map(|File { name, content }| self.store.save_attachment(name, &content));
                let attachments = attachments.collect::<loompad_store::Result<_>>()?;
                Body::Message { role: Role::User, text, partial: false, attachments }
            }
            Deed::Answers { question, answers } => {
                let ask = self.append_at(time, event(Body::QuestionAsked(question)), None)?;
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
        self.append_at(time, event(body), reading.as_ref()).map(drop)
    }

    /// The chat that the next deed belongs to, which is begun if need be.
    fn chat(&mut self) -> Result<ChatId> {
        let Destination { begun, wanted, template, source, session, .. } = &mut self.to;
        if let Some(chat) = session.as_ref().and_then(|session| session.chat) {
            return Ok(chat);
        }
        if let Some(place) = begun.iter().rposition(|(name, _)| name == wanted) {
            begun[place..].rotate_left(1);
            return Ok(begun[begun.len() - 1].1);
        }
        if begun.len() == MOST_CHATS {
            let message = format!("{source} has more than {MOST_CHATS} chats");
            return Err(Problem::new(Code::TooLarge, message));
        }
        Stock::Chats.check_room(self.store, 1)?;
        let (chat, NewChat { tree, folder, title }) =
            (self.store.next_chat_id()?, template.clone());
        begun.push((wanted.clone(), chat));
        let title = title.or_else(|| as_title(wanted));
        let started = Body::ImportStarted { source: source.clone() };
        for body in [Body::ChatCreated { tree, folder, title }, started] {
            self.append(NewEvent::in_chat(chat, body))?;
        }
        if let Some(Session { agent, id, .. }) = self.to.session.clone() {
            if !self.store.known_sessions(&id)?.is_empty() {
                return Err(already_being_read(&id));
            }
            for body in [Body::SessionStarted { epoch: 1, session: id }, Body::Handoff] {
                self.append(NewEvent::in_chat(chat, body).agent(&agent))?;
            }
        }
        Ok(chat)
    }

    /// Returns the chat that was used last, which is now the current one.
    fn finish(&mut self) -> Result<Option<ChatId>> {
        if !self.to.is_news() {
            self.record_mark()?;
        }
        if !self.to.decisions.is_empty() {
            Stock::Memories.check_room(self.store, self.to.decisions.len())?;
        }
        for (author, text) in std::mem::take(&mut self.to.decisions) {
            self.remember(author, &text)?;
        }
        let title = self.to.title.as_deref().filter(|_| self.to.template.title.is_none());
        let title = title.and_then(as_title);
        for (_, chat) in self.to.begun.clone() {
            let renamed = title.clone().map(|title| Body::ChatRenamed { title });
            for body in renamed.into_iter().chain([Body::ImportFinished]) {
                let agent = self.to.session.as_ref().map(|session| session.agent.clone());
                self.append(NewEvent { agent, ..NewEvent::in_chat(chat, body) })?;
            }
        }
        Ok(self.present_chat())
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
        self.append(NewEvent::in_project(body)).map(drop)
    }

    fn append(&mut self, event: NewEvent) -> Result<EventId> {
        self.append_at(None, event, None)
    }

    fn append_at(
        &mut self,
        time: Option<Millis>,
        event: NewEvent,
        reading: Option<&Reading>,
    ) -> Result<EventId> {
        let event = self.transaction.append_at(time.unwrap_or_else(now), event, reading)?;
        self.unmarked += 1;
        Ok(self.last.insert(event).id)
    }
}

fn already_being_read(session: &str) -> Problem {
    Problem::new(Code::Conflict, format!("the session {session} is being read already"))
        .hint("Try again when that has ended.")
}

fn as_title(text: &str) -> Option<String> {
    Some(excerpt(&mask_secrets(text))).filter(|title| !title.is_empty())
}
