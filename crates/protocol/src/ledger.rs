//! The ledger: what Loom makes of the user's words.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{Code, EventId, Problem, Span};

/// What the user said in a chat, sorted by what it does.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Ledger {
    /// The newest and all that are pinned, in the order of the conversation.
    pub entries: Vec<LedgerEntry>,
    /// The limit left earlier entries out.
    pub has_more: bool,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct LedgerQuery {
    /// Leave out the one-off remarks and the pastes that are not pinned.
    #[serde(default)]
    #[param(required = false)]
    pub notable: bool,
    /// At most this many besides the pinned ones: 500 by default, and up to 100,000.
    pub limit: Option<usize>,
}

/// A sentence that the user typed, or a block that they pasted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct LedgerEntry {
    /// The event that holds it.
    pub source: EventId,
    /// Its place in that event's text.
    pub span: Span,
    pub kind: EntryKind,
    /// With secrets masked. Of a long paste, only its ends and its error lines.
    pub text: String,
    /// What it replies to, where it makes no sense without that.
    pub about: Option<Referent>,
    pub pinned: bool,
    /// The `ledger_edited` event that retired or corrected it.
    pub retired: Option<EventId>,
}

impl LedgerEntry {
    pub fn id(&self) -> EntryId {
        EntryId { source: self.source, span: self.span }
    }
}

/// Loom's guess at what an entry does. It matters only when the user's words are condensed, and
/// for what a returning session is reminded of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum EntryKind {
    /// Part of the chat's first request.
    Goal,
    /// A rule or preference that holds until the user says otherwise.
    Instruction,
    /// It replaces something that was said before.
    Correction,
    /// A choice, or an answer to an agent's question.
    Decision,
    Rejection,
    /// An idea that is not decided.
    Tentative,
    /// A question that no reply has picked up.
    OpenQuestion,
    /// A one-off request, a report, an answered question or anything else that was typed.
    Remark,
    /// Pasted output of a program.
    Log,
    /// Pasted code or data.
    Paste,
    /// The files that came with a message.
    Attachments,
}

impl EntryKind {
    pub fn is_pasted(self) -> bool {
        matches!(self, Self::Log | Self::Paste)
    }
}

/// The part of an earlier event that an entry replies to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Referent {
    pub event: EventId,
    pub text: String,
}

/// A stretch of the user's messages that share their vocabulary.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Topic {
    /// Its first message.
    pub source: EventId,
    pub messages: u32,
    /// Its most frequent words.
    pub words: Vec<String>,
}

/// The user's change to the ledger. It applies to the entries of `source` that `span` overlaps,
/// so it keeps its meaning if a later Loom divides the text differently.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct LedgerEdit {
    pub source: EventId,
    pub span: Span,
    #[serde(flatten)]
    pub action: LedgerAction,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum LedgerAction {
    /// Puts it with the pins, which are in every packet and never cut.
    Pin,
    Unpin,
    /// It no longer applies. Agents are told so.
    Retire,
    /// Retires it in favour of `text`, a new entry whose source is the edit.
    Correct {
        text: String,
    },
    /// Loom took it for the wrong kind.
    Reclassify {
        to: EntryKind,
    },
}

/// Names an entry to a person, as `12:0-34`: the event, and the bytes in its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EntryId {
    pub source: EventId,
    pub span: Span,
}

impl EntryId {
    pub fn edit(self, action: LedgerAction) -> LedgerEdit {
        LedgerEdit { source: self.source, span: self.span, action }
    }
}

impl fmt::Display for EntryId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}-{}", self.source, self.span.start, self.span.end)
    }
}

impl FromStr for EntryId {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let parse = || {
            let (source, span) = text.split_once(':')?;
            let (start, end) = span.split_once('-')?;
            let span = Span { start: start.parse().ok()?, end: end.parse().ok()? };
            Some(Self { source: source.parse().ok()?, span })
        };
        parse().ok_or_else(|| {
            Problem::new(Code::Invalid, format!("{text:?} is not an entry's id, such as 12:0-34"))
        })
    }
}
