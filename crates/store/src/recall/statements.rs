//! Reads the ledger.

use std::ops::ControlFlow;

use loompad_protocol::{ChatId, EntryKind, EventId, LedgerEntry, Referent, RunId, Span};
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};

use super::hidden::PACKET_NOTE;
use super::history::UNSEEN;
use super::reading::Verdict;
use crate::sql::{Json, Sql};
use crate::{Coverage, Result, Store, Strand};

/// The way in which the user spoke.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Voice {
    Message,
    /// One of an agent's own commands.
    Command,
    /// To an agent's question.
    Answer,
    /// Of an approval or a question.
    Refusal,
    /// Of an entry of the ledger.
    Withdrawal,
    /// Of an entry of the ledger.
    Rewording,
}

/// An entry of the ledger, with what a packet needs to put it in its place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statement {
    /// Its text ends with the space that followed it, so an event's statements join up exactly.
    pub entry: LedgerEntry,
    /// `None` while its message is queued, or if that was cancelled.
    pub position: Option<EventId>,
    pub run: Option<RunId>,
    pub voice: Voice,
    /// The higher, the longer it is likely to matter.
    pub weight: i32,
    /// Its place among the `count` statements of its event.
    pub number: u32,
    pub count: u32,
    /// The text is the short form of a paste. [`Store::whole_paste`] has the rest.
    pub is_digest: bool,
    /// The event and the number of each later statement that probably changes it.
    pub revisions: Vec<(EventId, u32)>,
}

impl Statement {
    /// Whether a note stands where the user had put an earlier packet.
    pub fn has_lost_packet(&self) -> bool {
        let LedgerEntry { text, span, .. } = &self.entry;
        text.len() < span.range().len() && text.contains(PACKET_NOTE)
    }
}

/// Which statements to read, and in what order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pick {
    Oldest,
    Newest,
    Weightiest,
    /// Only instructions and corrections, the weightiest first.
    Standing,
}

/// Of a row `item`. A common word ties a statement to many revisions, so only the likeliest count.
const COLUMNS: &str = "event, start, end, kind, coalesce(digest, text), about_event, about,
    pinned IS NOT NULL AND unpinned IS NULL, retired, position, run, voice, number, count,
    digest IS NOT NULL, weight, iif(revised, (
        SELECT json_group_array(json_array(by_event, by_number)) FROM (
            SELECT by_event, by_number FROM revisions
            WHERE chat = item.chat AND event = item.event AND number = item.number
            ORDER BY likelihood DESC, by_event DESC, by_number DESC LIMIT 3)), NULL)";

impl Store {
    /// Shows `visit` the statements that `coverage` lacks, until it breaks.
    pub fn visit_statements(
        &self,
        coverage: Coverage,
        pick: Pick,
        mut visit: impl FnMut(Statement) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let by_weight = "ORDER BY weight DESC, position DESC, item.rowid";
        let (index, rest) = match pick {
            Pick::Oldest => ("position", "ORDER BY position, item.rowid".to_owned()),
            Pick::Newest => ("position", "ORDER BY position DESC, item.rowid DESC".to_owned()),
            Pick::Weightiest if self.lacks_few(coverage)? => ("position", by_weight.to_owned()),
            Pick::Weightiest => ("weight", by_weight.to_owned()),
            Pick::Standing => {
                let kinds = [EntryKind::Instruction, EntryKind::Correction];
                let [rule, correction] = kinds.map(|kind| serde_json::json!(kind));
                let least = Verdict::STANDING;
                (
                    "weight",
                    format!(
                        "AND weight >= {least} AND kind IN ('{rule}', '{correction}') {by_weight}"
                    ),
                )
            }
        };
        let sql = format!(
            "SELECT {COLUMNS} FROM statements AS item INDEXED BY statements_by_{index}
             WHERE {UNSEEN} {rest}"
        );
        self.visit_rows(&sql, coverage, |row| visit(read_statement(row)?))
    }

    /// A few statements are quicker to sort than to sift from all. Sorting takes time in proportion
    /// to them, and sifting in inverse proportion to their share.
    fn lacks_few(&self, coverage: Coverage) -> Result<bool> {
        let count = |after| self.tail(coverage.chat, Strand::Words, after).map(|it| it.count);
        let (lacked, all) = (u64::from(count(coverage.through)?), u64::from(count(EventId(0))?));
        Ok(!coverage.is_none() && lacked * lacked <= 50 * all)
    }

    /// `None` if it was retired, or is not in the conversation.
    pub fn statement_in_force(&self, event: EventId, number: u32) -> Result<Option<Statement>> {
        let sql = format!(
            "SELECT {COLUMNS} FROM statements AS item
             WHERE event = ? AND number = ? AND position IS NOT NULL AND retired IS NULL"
        );
        self.db.first(&sql, params![event.0, number], read_statement)
    }

    /// All that the user said in one event, in order.
    pub fn statements(&self, event: EventId) -> Result<Vec<Statement>> {
        let sql =
            format!("SELECT {COLUMNS} FROM statements AS item WHERE event = ? ORDER BY number");
        self.db.all(&sql, [event.0], read_statement)
    }

    /// The statements of `event` that `span` overlaps, in order.
    pub fn statements_under(&self, event: EventId, span: Span) -> Result<Vec<Statement>> {
        let sql = format!(
            "SELECT {COLUMNS} FROM statements AS item
             WHERE event = ? AND start < ? AND end > ? ORDER BY number"
        );
        self.db.all(&sql, params![event.0, span.end, span.start], read_statement)
    }

    /// Every statement that was ever pinned, with the events that last pinned and unpinned it.
    pub fn pinned_statements(
        &self,
        chat: ChatId,
    ) -> Result<Vec<(Statement, EventId, Option<EventId>)>> {
        let sql = format!(
            "SELECT {COLUMNS}, pinned, unpinned FROM statements AS item INDEXED BY pinned_statements
             WHERE chat = ? AND pinned IS NOT NULL ORDER BY rowid"
        );
        self.db.all(&sql, [chat.0], |row| {
            let unpinned: Option<i64> = row.get("unpinned")?;
            Ok((read_statement(row)?, EventId(row.get("pinned")?), unpinned.map(EventId)))
        })
    }

    pub fn whole_paste(&self, paste: &Statement) -> Result<String> {
        let sql = "SELECT text FROM statements WHERE event = ? AND number = ?";
        Ok(self.db.value(sql, params![paste.entry.source.0, paste.number])?.unwrap_or_default())
    }
}

fn read_statement(row: &Row) -> rusqlite::Result<Statement> {
    let id = |column: usize| row.get::<_, Option<i64>>(column);
    let about = id(5)?.map(EventId).zip(row.get(6)?);
    Ok(Statement {
        entry: LedgerEntry {
            source: EventId(row.get(0)?),
            span: Span { start: row.get(1)?, end: row.get(2)? },
            kind: row.get::<_, Json<_>>(3)?.0,
            text: row.get(4)?,
            about: about.map(|(event, text)| Referent { event, text }),
            pinned: row.get(7)?,
            retired: id(8)?.map(EventId),
        },
        position: id(9)?.map(EventId),
        run: id(10)?.map(RunId),
        voice: row.get::<_, Json<_>>(11)?.0,
        number: row.get(12)?,
        count: row.get(13)?,
        is_digest: row.get(14)?,
        weight: row.get(15)?,
        revisions: row.get::<_, Option<Json<_>>>(16)?.map(|list| list.0).unwrap_or_default(),
    })
}
