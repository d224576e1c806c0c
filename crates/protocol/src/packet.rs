use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{AgentId, EventId, HitKind, MemoryId, Span};

/// What an agent is told of the chat before the user's text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Packet {
    /// Empty when there is nothing to tell.
    pub text: String,
    pub receipt: Receipt,
}

/// An account of one packet. Tokens are estimates: UTF-8 bytes divided by 4, rounded up.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Receipt {
    /// The session had been supplied the chat up to this event. 0 for a new session.
    pub since: EventId,
    /// The last event that the packet accounts for.
    pub through: EventId,
    pub estimated_tokens: u32,
    pub target: u32,
    pub ceiling: u32,
    #[serde(default)]
    pub shares: Shares,
    /// Events that are in the packet whole, secrets aside.
    pub exact: Vec<EventId>,
    /// Events that are in the packet in part.
    pub shortened: Vec<EventId>,
    /// Events that the packet names, without their text.
    #[serde(default)]
    pub referenced: Vec<EventId>,
    /// The parts of shortened events that were chosen because the request bears on them.
    #[serde(default)]
    pub excerpts: Vec<Excerpt>,
    /// The helper's summaries that stand in for some of the work that did not fit.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub summaries: Vec<EventId>,
    /// The agents' messages and actions that did not fit.
    pub left_out: Option<LeftOut>,
    /// The user's messages that were left out altogether, to condense their words.
    #[serde(default)]
    pub words_left_out: Option<LeftOut>,
    /// Some of what the user typed is not in the packet, though the session lacks it.
    #[serde(default)]
    pub condensed: bool,
    /// It repeats the user's words, because the session had compacted its history.
    #[serde(default)]
    pub refresh: bool,
    /// The session has Loom's tools for reading what was left out.
    #[serde(default)]
    pub has_tools: bool,
    /// The project's memories that are in the packet.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub memories: Vec<MemoryId>,
    /// Those that the session had, and is told no longer hold.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub withdrawn: Vec<MemoryId>,
    /// The instruction files that Loom has given the session, with this packet or before it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub instructions: Vec<InstructionFile>,
}

/// Where a packet's tokens went. The rest are headings, and notes on how to read it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Shares {
    pub pins: u32,
    /// What the user typed or pasted.
    pub words: u32,
    /// The state of the work.
    pub state: u32,
    /// Memories and instruction files.
    pub knowledge: u32,
    /// What the agents said and did.
    pub evidence: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct InstructionFile {
    /// Relative to the tree.
    pub path: String,
    /// The start of its text's SHA-256.
    pub hash: String,
    pub state: Supply,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Supply {
    /// This packet has it whole.
    Exact,
    /// This packet names it, for the agent to read.
    Referenced,
    /// An earlier packet did one or the other.
    Earlier,
}

impl Receipt {
    /// What became of one of the user's messages that was in the conversation by `through`.
    pub fn disposition(&self, message: EventId) -> Disposition {
        if self.exact.contains(&message) {
            Disposition::Exact
        } else if self.shortened.contains(&message) {
            Disposition::Shortened
        } else if self.words_left_out.is_some_and(|gap| (gap.first..=gap.last).contains(&message)) {
            Disposition::LeftOut
        } else {
            Disposition::Earlier
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Disposition {
    Exact,
    Shortened,
    LeftOut,
    /// The session was sent it, or an earlier receipt accounts for it.
    Earlier,
}

/// A part of an event's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Excerpt {
    pub event: EventId,
    pub span: Span,
}

/// Those events from `first` to `last` that the receipt does not list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct LeftOut {
    pub count: u32,
    pub first: EventId,
    pub last: EventId,
}

/// The pins and the user's words alone need more room than the packet may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Hold {
    /// The least ceiling that would do, in estimated tokens.
    pub needed: u32,
    /// The least that would do if the user's words were condensed. Pins never are.
    #[serde(default)]
    pub needed_condensed: u32,
    pub ceiling: u32,
}

impl Hold {
    /// The ceiling nearest to the present one at which condensing releases the request. `None` if
    /// everything would fit under that.
    pub fn ceiling_to_condense(&self) -> Option<u32> {
        Some(self.ceiling.max(self.needed_condensed)).filter(|&ceiling| ceiling < self.needed)
    }
}

/// A request to show the packet for, without sending it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PreviewQuery {
    /// Without one, the packet is that of a new session.
    pub agent: Option<AgentId>,
    /// The ceiling, in estimated tokens.
    pub budget: Option<u32>,
    /// The request's text.
    pub text: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "state", rename_all = "snake_case")]
#[expect(
    clippy::large_enum_variant,
    reason = "there is one at a time, and it is nearly always ready"
)]
pub enum Preview {
    Ready(Packet),
    /// The request would be held.
    Held(Hold),
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct OmissionQuery {
    /// That of a run or a preview.
    pub receipt: Receipt,
    /// Whom its packet is for.
    pub agent: Option<AgentId>,
    /// At most this many from each of the receipt's lists: 30 by default, and up to 1,000.
    pub limit: Option<usize>,
}

/// An event that a packet does not have whole.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Omission {
    pub event: EventId,
    pub fate: Fate,
    pub kind: HitKind,
    pub agent: Option<AgentId>,
    pub excerpt: String,
    /// What all of it would take in a packet.
    pub tokens: u32,
    /// It is pinned now, so later packets have it whole.
    pub pinned: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    Shortened,
    LeftOut,
}
