//! Whether a project has room for more chats, pins and memories.
//!
//! Only what is new is checked. A copy, a restore or a rebuild is never cut short.

use std::collections::HashMap;

use loompad_protocol::{Body, ChatId, Code, LedgerAction, LedgerEdit, Problem, limits};
use loompad_store::{NewEvent, Store};

use crate::Result;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Stock {
    Chats,
    Pins(ChatId),
    Memories,
}

/// For all that these events would add.
pub(super) fn check_room(store: &Store, events: &[NewEvent]) -> Result<()> {
    let mut additions = HashMap::new();
    for (stock, more) in events.iter().filter_map(addition) {
        *additions.entry(stock).or_default() += more;
    }
    additions.into_iter().try_for_each(|(stock, more)| stock.check_room(store, more))
}

fn addition(event: &NewEvent) -> Option<(Stock, usize)> {
    match event.body {
        Body::ChatCreated { .. } => Some((Stock::Chats, 1)),
        Body::Pinned { .. } | Body::LedgerEdited(LedgerEdit { action: LedgerAction::Pin, .. }) => {
            Some((Stock::Pins(event.chat?), 1))
        }
        Body::MemoryAdded { supersedes: None, .. } => Some((Stock::Memories, 1)),
        // It brings its chat's own memories, so forks must stop once those have passed the limit.
        Body::ChatForked { .. } => Some((Stock::Memories, 0)),
        _ => None,
    }
}

impl Stock {
    pub fn check_room(self, store: &Store, more: usize) -> Result<()> {
        let (owner, held, unit, limit, hint) = match self {
            Self::Chats => (
                "project",
                store.count_chats()?,
                "chats",
                limits::CHATS,
                "Find old ones with `loom chat list`, and `loom chat delete` them.",
            ),
            Self::Pins(chat) => (
                "chat",
                store.count_pins(chat)?,
                "pins",
                limits::PINS,
                "List them with `loom pin`, and remove those that no longer matter.",
            ),
            Self::Memories => (
                "project",
                store.count_active_memories()?,
                "memories",
                limits::MEMORIES,
                "Find old ones with `loom memory list`, and `loom memory forget` them.",
            ),
        };
        let total = held as usize + more;
        if total > limit {
            let message =
                format!("the {owner} would have {total} {unit}, and the limit is {limit}");
            return Err(Problem::new(Code::TooLarge, message).hint(hint));
        }
        Ok(())
    }
}
