//! Appending to the log and reading it back.

use std::borrow::Cow;
use std::ops::ControlFlow;

use loompad_protocol::{AgentId, Body, ChatId, Event, EventId, EventQuery, Millis, RunId, limits};
use rusqlite::{Row, params};

use crate::artifacts::Staging;
use crate::sql::Sql;
use crate::{Reading, Result, Store, abridge, derive, mask_secrets, memory, prose, recall};

/// An event whose JSON is longer than this goes to an artifact.
const INLINE_BYTES: usize = 8_000;

/// How much of each text stays in the row of such an event.
const ABRIDGED_BYTES: usize = 2_000;

/// A page of events ends once it is this large, to bound the memory that a reader takes.
const PAGE_BYTES: usize = 2_000_000;

/// How far the write-ahead log grows. Each checkpoint waits for the disk, so bulk work has fewer.
const USUAL_WAL: &str = "PRAGMA wal_autocheckpoint = 500; PRAGMA journal_size_limit = 8000000";
const BULK_WAL: &str = "PRAGMA wal_autocheckpoint = 4000; PRAGMA journal_size_limit = 48000000";

/// An event that has no id or time yet.
#[derive(Clone, Debug, PartialEq)]
pub struct NewEvent {
    pub chat: Option<ChatId>,
    pub agent: Option<AgentId>,
    pub run: Option<RunId>,
    pub body: Body,
}

impl NewEvent {
    pub fn in_chat(chat: ChatId, body: Body) -> Self {
        Self { chat: Some(chat), agent: None, run: None, body }
    }

    /// An event that belongs to no chat.
    pub fn in_project(body: Body) -> Self {
        Self { chat: None, agent: None, run: None, body }
    }

    #[must_use]
    pub fn agent(self, agent: &AgentId) -> Self {
        Self { agent: Some(agent.clone()), ..self }
    }

    #[must_use]
    pub fn run(self, run: RunId) -> Self {
        Self { run: Some(run), ..self }
    }
}

/// What a commit has to survive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Durability {
    /// The death of the process. Enough for an agent's stream.
    Crash,
    /// A power cut. For whatever is acknowledged or acted on.
    PowerLoss,
}

/// Whether the search index keeps up with a commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Load {
    /// Its events can be found at once, unless earlier ones still wait to be indexed.
    Usual,
    /// It is one of many large ones, and leaves its events to [`Store::index_some`].
    Bulk,
}

/// Events that are committed together, or not at all.
pub struct Transaction<'a> {
    pub(crate) store: &'a Store,
    sql: rusqlite::Transaction<'a>,
    staging: Staging<'a>,
    ts: Millis,
    follows_backlog: bool,
}

impl Transaction<'_> {
    /// Returns the event as it is stored, with the secrets in captured output masked.
    pub fn append(&mut self, event: NewEvent) -> Result<Event> {
        self.insert(None, self.ts, event, None)
    }

    /// Appends an event that happened at `ts`, outside Loom. A user's message may come with its reading.
    pub fn append_at(
        &mut self,
        ts: Millis,
        event: NewEvent,
        reading: Option<&Reading>,
    ) -> Result<Event> {
        self.insert(None, ts, event, reading)
    }

    /// Appends an event that has its time already, and an id above the last one.
    pub(crate) fn replay(
        &mut self,
        Event { id, ts, chat, agent, run, body }: Event,
    ) -> Result<Event> {
        self.insert(Some(id), ts, NewEvent { chat, agent, run, body }, None)
    }

    /// Changes an event's text, where no other table has that. Only a deletion may.
    pub(crate) fn rewrite(&mut self, event: &Event) -> Result<()> {
        let (json, artifact) = self.encode(&event.body)?;
        let sql = "UPDATE events SET body = ?, artifact = ? WHERE id = ?";
        self.sql.run(sql, params![json, artifact, event.id.0])
    }

    fn insert(
        &mut self,
        id: Option<EventId>,
        ts: Millis,
        event: NewEvent,
        reading: Option<&Reading>,
    ) -> Result<Event> {
        let NewEvent { chat, agent, run, mut body } = event;
        if !prose::is_the_users(&body) {
            rewrite_texts(&mut body, mask_secrets);
        }
        let (json, artifact) = self.encode(&body)?;
        self.sql.run(
            "INSERT INTO events (id, ts, chat, agent, run, body, artifact) VALUES (?, ?, ?, ?, ?, ?, ?)",
            params![
                id.map(|id| id.0),
                ts,
                chat.map(|chat| chat.0),
                agent.as_ref().map(AgentId::as_str),
                run.map(|run| run.0),
                json,
                artifact
            ],
        )?;
        let id = EventId(self.sql.last_insert_rowid());
        let event = Event { id, ts, chat, agent, run, body };
        derive::apply(self.store, &event, reading)?;
        self.store.drop_finished_drafts(&event)?;
        Ok(event)
    }

    /// The JSON for its row, and the artifact that has the whole if that is abridged.
    fn encode(&mut self, body: &Body) -> Result<(String, Option<String>)> {
        let json = serde_json::to_string(body)?;
        if json.len() <= INLINE_BYTES {
            return Ok((json, None));
        }
        let mut abridged = body.clone();
        rewrite_texts(&mut abridged, |text| abridge(text, ABRIDGED_BYTES));
        Ok((serde_json::to_string(&abridged)?, Some(self.staging.add(json.as_bytes())?)))
    }

    pub fn commit(self) -> Result<()> {
        self.commit_as(Load::Usual)
    }

    pub fn commit_as(self, load: Load) -> Result<()> {
        match load {
            Load::Usual => self.commit_indexing(usize::MAX),
            Load::Bulk => self.finish(BULK_WAL),
        }
    }

    /// Leaves all but about the first so many `bytes` of its text to [`Store::index_some`].
    pub(crate) fn commit_indexing(self, bytes: usize) -> Result<()> {
        if !self.follows_backlog {
            recall::index(self.store, bytes)?;
        }
        self.finish(USUAL_WAL)
    }

    fn finish(self, wal: &str) -> Result<()> {
        self.staging.finish()?;
        memory::settle(self.store)?;
        self.sql.execute_batch(wal)?;
        Ok(self.sql.commit()?)
    }
}

fn rewrite_texts(body: &mut Body, rewrite: impl Fn(&str) -> Cow<'_, str>) {
    for text in prose::texts(body) {
        if let Cow::Owned(rewritten) = rewrite(text) {
            *text = rewritten;
        }
    }
}

impl Store {
    /// Reads made on the store meanwhile see what the transaction has appended.
    pub fn begin(&self, ts: Millis, durability: Durability) -> Result<Transaction<'_>> {
        self.db.execute_batch(match durability {
            Durability::Crash => "PRAGMA synchronous = NORMAL",
            Durability::PowerLoss => "PRAGMA synchronous = FULL",
        })?;
        let sql = self.db.unchecked_transaction()?;
        let follows_backlog = self.index_is_behind()?;
        Ok(Transaction { store: self, sql, staging: self.artifacts.stage(), ts, follows_backlog })
    }

    /// The last event's id, or 0. The next event gets the id after it.
    pub fn head(&self) -> Result<EventId> {
        let last = self.db.value("SELECT seq FROM sqlite_sequence WHERE name = 'events'", [])?;
        Ok(EventId(last.unwrap_or(0)))
    }

    pub fn event(&self, id: EventId) -> Result<Option<Event>> {
        let mut statement = self.db.prepare_cached("SELECT * FROM live_events WHERE id = ?")?;
        let mut rows = statement.query([id.0])?;
        rows.next()?.map(|row| Ok(self.whole_event(row)?.0)).transpose()
    }

    /// One page of events, oldest first.
    pub fn events(&self, query: &EventQuery) -> Result<Vec<Event>> {
        let scope = if query.chat.is_some() { "chat = ?1" } else { "?1 IS NULL" };
        let order = if query.since.is_some() { "ASC" } else { "DESC" };
        let mut statement = self.db.prepare_cached(&format!(
            "SELECT * FROM live_events WHERE {scope} AND id > ?2 AND id < ?3 ORDER BY id {order}"
        ))?;
        let mut rows = statement.query(params![
            query.chat.map(|chat| chat.0),
            query.since.unwrap_or_default().0,
            query.before.map_or(i64::MAX, |before| before.0)
        ])?;
        let limit = query.limit.unwrap_or(200).min(limits::PAGE_EVENTS);
        let (mut events, mut page_bytes) = (Vec::new(), 0);
        while events.len() < limit
            && page_bytes < PAGE_BYTES
            && let Some(row) = rows.next()?
        {
            let (event, bytes) = self.whole_event(row)?;
            events.push(event);
            page_bytes += bytes;
        }
        events.sort_by_key(|event| event.id);
        Ok(events)
    }

    /// Shows `visit` each of a chat's events after `since`, oldest first, until it breaks.
    pub fn visit_events(
        &self,
        chat: ChatId,
        mut since: EventId,
        mut visit: impl FnMut(Event) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        // A page at a time, so that `visit` may append to the log.
        loop {
            let page = self.events(&EventQuery {
                chat: Some(chat),
                since: Some(since),
                ..EventQuery::default()
            })?;
            let Some(last) = page.last() else { return Ok(()) };
            since = last.id;
            for event in page {
                if visit(event)?.is_break() {
                    return Ok(());
                }
            }
        }
    }

    /// Makes every derived table again from the log.
    pub fn rebuild(&self) -> Result<()> {
        let transaction = self.db.unchecked_transaction()?;
        derive::clear(self)?;
        let mut statement = self.db.prepare("SELECT * FROM live_events ORDER BY id")?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            derive::apply(self, &self.whole_event(row)?.0, None)?;
        }
        recall::index(self, usize::MAX)?;
        memory::settle(self)?;
        Ok(transaction.commit()?)
    }

    /// The event in a row that starts with the columns of `events`, and the size of its JSON.
    pub(crate) fn whole_event(&self, row: &Row) -> Result<(Event, usize)> {
        let json = match artifact(row)? {
            Some(hash) => Cow::Owned(self.artifacts.read(hash)?),
            None => Cow::Borrowed(inline_body(row)?),
        };
        Ok((event_with_body(row, &json)?, json.len()))
    }
}

/// The event as its row has it, and whether that is abridged.
pub(crate) fn inline_event(row: &Row) -> Result<(Event, bool)> {
    Ok((event_with_body(row, inline_body(row)?)?, artifact(row)?.is_some()))
}

fn event_with_body(row: &Row, json: &[u8]) -> Result<Event> {
    Ok(Event {
        id: EventId(row.get(0)?),
        ts: row.get(1)?,
        chat: row.get::<_, Option<_>>(2)?.map(ChatId),
        agent: row.get::<_, Option<_>>(3)?.map(AgentId),
        run: row.get::<_, Option<_>>(4)?.map(RunId),
        body: serde_json::from_slice(json)?,
    })
}

fn inline_body<'a>(row: &'a Row) -> rusqlite::Result<&'a [u8]> {
    Ok(row.get_ref(5)?.as_bytes()?)
}

fn artifact<'a>(row: &'a Row) -> rusqlite::Result<Option<&'a str>> {
    Ok(row.get_ref(6)?.as_str_or_null()?)
}
