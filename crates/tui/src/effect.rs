//! All that the app can ask of the world.

use std::path::PathBuf;

use loompad_protocol::{
    AgentId, ChatId, Dispatch, EventId, LedgerAction, LedgerEdit, MemoryId, Pick, ProjectId, Reply,
    RequestId, RunId, Timing, Undo,
};

use crate::composer::Draft;
use crate::scene::Site;

#[derive(Debug)]
pub enum Effect {
    /// Follow this chat in place of the last one, whose queries are dropped.
    Follow(Site),
    Query(Query),
    Order(Order),
    SaveDraft(Draft),
    /// Check that these can be attached. If not, `pasted` goes into the composer as text.
    Attach {
        paths: Vec<PathBuf>,
        pasted: Option<String>,
    },
    /// Attach the clipboard's image.
    PasteImage,
    Copy(String),
    Edit(String),
    /// Give the terminal to `loom` with these arguments.
    Run(Vec<String>),
    CaptureMouse(bool),
    Redraw,
    Suspend,
    Quit,
}

/// It changes nothing, so a later one of its kind replaces it.
#[derive(Clone, Debug, PartialEq)]
pub enum Query {
    Page(Page),
    Activity,
    Agents,
    Models(AgentId),
    Commands(AgentId),
    Files(String),
    /// What the user sent before this event.
    History(EventId),
    QueuedText(RequestId, EventId),
    Search {
        text: String,
        all_chats: bool,
    },
    /// Where another chat of this project is, in order to go there or to an event of it.
    Locate(ChatId, Option<EventId>),
    Cards(ProjectId),
    Memories,
    Pins,
    Ledger,
    Diff(Option<EventId>),
    NextPacket {
        agent: Option<AgentId>,
        text: String,
    },
    Packet(RunId),
    CandidateDiff(EventId, ChatId),
    RouteOffers,
    Route,
    /// By default, the chat's last.
    Comparison(Option<EventId>),
}

/// A part of the chat's log.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Page {
    Latest,
    Around(EventId),
    Before(EventId),
    After(EventId),
}

/// It changes something, so orders are carried out one by one, and none is dropped.
#[derive(Clone, Debug)]
pub enum Order {
    Send(Outgoing),
    Interrupt,
    Retry(Dispatch),
    Reply(EventId, Reply),
    Revise(RequestId, String),
    Withdraw(RequestId),
    Undo(Undo),
    Pin(String),
    Unpin(EventId),
    Repin(EventId, String),
    Remember(String),
    /// Without text, it only confirms the memory.
    EditMemory(MemoryId, Option<String>),
    Forget(MemoryId),
    EditLedger(LedgerEdit),
    ResumeRoute,
    AbortRoute,
    TellCandidates(EventId, String),
    Pick(EventId, Pick),
    Discard(EventId),
    NewWorktree(String),
    Rename(Site, String),
    Fork(Site, Option<EventId>),
    Delete(Site),
}

impl Order {
    /// What to say until it is done, if it takes long in a long chat or a large tree.
    pub fn meanwhile(&self) -> Option<&'static str> {
        match self {
            Self::Send(Outgoing { way: Way::Compare(_), .. }) => {
                Some("Copying the chat and the tree for each agent…")
            }
            Self::Fork(..) => Some("Copying the chat…"),
            Self::Delete(_) => Some("Deleting the chat…"),
            Self::NewWorktree(_) => Some("Making the worktree…"),
            _ => None,
        }
    }

    /// What the user wrote for it at a prompt, which would be lost if it failed.
    pub fn writing(&self) -> Option<String> {
        match self {
            Self::Revise(_, text)
            | Self::Pin(text)
            | Self::Repin(_, text)
            | Self::Remember(text)
            | Self::EditMemory(_, Some(text))
            | Self::EditLedger(LedgerEdit { action: LedgerAction::Correct { text }, .. })
            | Self::Reply(_, Reply::Deny { reason: Some(text) })
            | Self::TellCandidates(_, text) => Some(text.clone()),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Outgoing {
    pub text: String,
    pub attachments: Vec<PathBuf>,
    pub way: Way,
    pub dispatch: Dispatch,
}

/// How a message goes out.
#[derive(Clone, Debug, PartialEq)]
pub enum Way {
    Message(Timing),
    /// As one of the agent's own commands.
    Native,
    /// As the task of the route with this name.
    Route(String),
    Compare(Vec<AgentId>),
}
