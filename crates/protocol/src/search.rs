//! Searching a project's log.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{AgentId, ChatId, EventId, Millis};

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct SearchQuery {
    /// Words, paths or symbols. No character has a special meaning.
    pub text: String,
    /// Only this chat. Without it, all the project's chats.
    pub chat: Option<ChatId>,
    /// At most this many hits: 20 by default, and up to 200.
    pub limit: Option<usize>,
}

/// An event that matches a query.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Hit {
    pub id: EventId,
    pub ts: Millis,
    pub chat: ChatId,
    /// The agent that did this, or that it is addressed to.
    pub agent: Option<AgentId>,
    pub kind: HitKind,
    /// The part that matches best, on one line, with secrets masked.
    pub snippet: String,
    /// The matching parts of `snippet`, in order. They never overlap.
    pub highlights: Vec<Span>,
    /// Why these words of the user do not hold, or not all of them.
    pub lapse: Option<Lapse>,
}

/// Why words that are in the log are not in force.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Lapse {
    /// The message waits in the queue, or was cancelled there.
    Unsent,
    /// All its sentences were retired or corrected in the ledger.
    Retired,
    /// Some of them were.
    PartlyRetired,
    Unpinned,
}

impl Lapse {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Unsent => "not sent",
            Self::Retired => "retired",
            Self::PartlyRetired => "partly retired",
            Self::Unpinned => "unpinned",
        }
    }
}

/// Whose text a hit is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum HitKind {
    /// A message, command, answer or pin of the user.
    User,
    /// A reply, question or plan of an agent.
    Assistant,
    /// A tool's input and output.
    Tool,
    /// The paths of changed files, and their diffs.
    Edit,
}

impl HitKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Assistant => "assistant",
            Self::Tool => "tool",
            Self::Edit => "edit",
        }
    }
}

/// A part of a text, in bytes of UTF-8. `end` is not included.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    ToSchema,
)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }
}
