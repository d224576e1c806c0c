//! Reading the part of a chat that a native session has not been supplied.

use std::ops::ControlFlow;

use loompad_protocol::{AgentId, ChatId, Event, EventId, LeftOut};
use rusqlite::{Row, named_params, params};

use crate::log::inline_event;
use crate::sql::Sql;
use crate::{Result, Store};

/// One view of a chat's events. An event can be in several.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strand {
    /// The user's messages, commands, answers, refusals and corrections of the ledger.
    Words = 0,
    /// What the agents said and did.
    Work = 1,
    /// Changes to the tree that no run of the chat made.
    Upheavals = 2,
    /// The last result of each command that has not passed since it failed.
    Failures = 3,
    /// The last result of each test, build or check that passed.
    Passes = 4,
    /// The last change to any file.
    LastChange = 5,
    /// The last plan.
    Plan = 6,
    /// The last thing that an agent said.
    LastReply = 7,
    /// The end of a turn that was cut short, until a later one completes.
    Unfinished = 8,
}

/// What a native session already has.
#[derive(Clone, Copy, Debug)]
pub struct Coverage<'a> {
    pub chat: ChatId,
    /// Everything that entered the conversation up to here.
    pub through: EventId,
    /// And everything in the runs that this agent, in this epoch, has retained, or that
    /// was read from its own record.
    pub own: Option<(&'a AgentId, u32)>,
}

impl Coverage<'_> {
    /// That of a session that knows nothing.
    pub fn none(chat: ChatId) -> Self {
        Self { chat, through: EventId(0), own: None }
    }

    pub fn is_none(&self) -> bool {
        self.through == EventId(0) && self.own.is_none()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// Orders the conversation. A queued message stands where its run began, not where it was typed.
    pub position: EventId,
    pub event: Event,
    /// Its long texts lack their middles. [`Store::event`] has them whole.
    pub abridged: bool,
}

/// The entries of a strand after some position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tail {
    pub count: u32,
    /// Of the user's words, about as a packet shows them.
    pub bytes: usize,
}

/// A strand up to one of its entries.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub count: u32,
    pub bytes: i64,
    /// They bound its events.
    pub first: EventId,
    pub last: EventId,
}

impl Tally {
    pub fn empty_at(event: EventId) -> Self {
        Self { first: event, last: event, ..Self::default() }
    }
}

/// A session's last run follows what it was last told. After so many entries of others, it is over.
const PAST_OWN_RUN: i64 = 1_000;

const END: EventId = EventId(i64::MAX);

/// Holds for each row `item`, with a chat, a position and a run, that a coverage lacks.
pub(super) const UNSEEN: &str = r#"
    item.chat = :chat AND position > :through
    AND (:agent IS NULL OR NOT EXISTS (
        SELECT 1 FROM runs
        WHERE id = item.run AND agent = :agent AND epoch = :epoch AND delivery = '"retained"')
    AND NOT coalesce((
        SELECT first <= position AND agent = :agent AND epoch = :epoch FROM readings
        WHERE id > position ORDER BY id LIMIT 1), false))"#;

impl Store {
    /// Shows `visit` the entries that `coverage` lacks, newest first, until it breaks.
    pub fn visit_unseen(
        &self,
        coverage: Coverage,
        strand: Strand,
        mut visit: impl FnMut(Entry) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let sql = format!(
            "SELECT events.*, position FROM entries AS item JOIN events ON events.id = event
             WHERE {UNSEEN} AND strand = {} ORDER BY position DESC",
            strand as u8
        );
        self.visit_rows(&sql, coverage, |row| {
            let (event, abridged) = inline_event(row)?;
            visit(Entry { position: EventId(row.get("position")?), event, abridged })
        })
    }

    pub fn newest_unseen(&self, coverage: Coverage, strand: Strand) -> Result<Option<Entry>> {
        let mut newest = None;
        self.visit_unseen(coverage, strand, |entry| {
            newest = Some(entry);
            Ok(ControlFlow::Break(()))
        })?;
        Ok(newest)
    }

    /// The position and the id of the last event in which the user spoke.
    pub(super) fn last_words(&self, chat: ChatId) -> Result<Option<(EventId, EventId)>> {
        self.db.first(
            "SELECT position, event FROM entries WHERE chat = ? AND strand = ? ORDER BY position DESC",
            params![chat.0, Strand::Words as u8],
            |row| Ok((EventId(row.get(0)?), EventId(row.get(1)?))),
        )
    }

    /// How many of the words, the work or the upheavals `coverage` lacks, and ids that bound them.
    pub fn tally_unseen(&self, coverage: Coverage, strand: Strand) -> Result<Option<LeftOut>> {
        let read = |row: &Row| -> rusqlite::Result<_> {
            Ok(LeftOut {
                count: row.get(0)?,
                first: EventId(row.get(1)?),
                last: EventId(row.get(2)?),
            })
        };
        if coverage.is_none() {
            let all = self.tally(coverage.chat, strand, END)?;
            return Ok(all.map(|Tally { count, first, last, .. }| LeftOut { count, first, last }));
        }
        let limit = if self.was_read_since(coverage)? { -1 } else { PAST_OWN_RUN };
        let sql = format!(
            "SELECT count(*), min(event), max(event), max(position) FROM (
                 SELECT event, position FROM entries AS item
                 WHERE {UNSEEN} AND strand = {} ORDER BY position LIMIT {limit})
             HAVING count(*)",
            strand as u8
        );
        let mut counted = None;
        self.visit_rows(&sql, coverage, |row| {
            counted = Some((read(row)?, EventId(row.get(3)?)));
            Ok(ControlFlow::Break(()))
        })?;
        match counted {
            Some((head, position)) if i64::from(head.count) == limit => {
                let count = head.count + self.tail(coverage.chat, strand, position)?.count;
                let all = self.tally_unseen(Coverage::none(coverage.chat), strand)?;
                Ok(all.map(|all| LeftOut { count, first: head.first, ..all }))
            }
            _ => Ok(counted.map(|(tally, _)| tally)),
        }
    }

    /// The size of the words, the work or the upheavals after `position`, without reading them.
    pub fn tail(&self, chat: ChatId, strand: Strand, position: EventId) -> Result<Tail> {
        let through = |position| self.tally(chat, strand, position).map(Option::unwrap_or_default);
        let (all, before) = (through(END)?, through(position)?);
        Ok(Tail { count: all.count - before.count, bytes: (all.bytes - before.bytes) as usize })
    }

    /// `None` if the strand has no entry up to that position.
    pub(super) fn tally(
        &self,
        chat: ChatId,
        strand: Strand,
        through: EventId,
    ) -> Result<Option<Tally>> {
        let sql = "SELECT count, bytes, first, last FROM entries
                   WHERE chat = ? AND strand = ? AND position <= ? ORDER BY position DESC";
        self.db.first(sql, params![chat.0, strand as u8, through.0], |row| {
            let (count, bytes, first, last) = row.try_into()?;
            Ok(Tally { count, bytes, first: EventId(first), last: EventId(last) })
        })
    }

    /// Whether any of the chat was read from the session's own record since it was last told.
    fn was_read_since(&self, Coverage { chat, through, own }: Coverage) -> Result<bool> {
        let sql = "SELECT true FROM readings WHERE id > ? AND chat = ? AND agent = ?";
        let agent = own.map(|(agent, _)| agent.as_str());
        Ok(self.db.value(sql, params![through.0, chat.0, agent])?.unwrap_or(false))
    }

    /// The newest events in a receipt's gap, but for those in the runs of `except`.
    pub fn entries_within(
        &self,
        chat: ChatId,
        strand: Strand,
        gap: LeftOut,
        except: Option<&AgentId>,
        limit: usize,
    ) -> Result<Vec<EventId>> {
        let except = except.map(AgentId::as_str);
        self.db.all(
            "SELECT event FROM entries AS item
             WHERE chat = ?1 AND strand = ?2 AND position >= ?3 AND event BETWEEN ?3 AND ?4
                 AND NOT EXISTS (SELECT 1 FROM runs WHERE id = item.run AND agent = ?5)
             ORDER BY position DESC LIMIT ?6",
            params![chat.0, strand as u8, gap.first.0, gap.last.0, except, limit as i64],
            |row| Ok(EventId(row.get(0)?)),
        )
    }

    /// Runs a query whose only parameters are those of [`UNSEEN`], until `visit` breaks.
    pub(super) fn visit_rows(
        &self,
        sql: &str,
        coverage: Coverage,
        mut visit: impl FnMut(&Row) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let mut statement = self.db.prepare_cached(sql)?;
        let mut rows = statement.query(named_params! {
            ":chat": coverage.chat.0,
            ":through": coverage.through.0,
            ":agent": coverage.own.map(|(agent, _)| agent.as_str()),
            ":epoch": coverage.own.map(|(_, epoch)| epoch),
        })?;
        while let Some(row) = rows.next()?
            && visit(row)?.is_continue()
        {}
        Ok(())
    }
}
