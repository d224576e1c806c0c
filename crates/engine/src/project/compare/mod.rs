//! Comparisons: one message for several agents, side by side.
//!
//! Each candidate is a fork of the chat in a tree of its own, so it has its own baton and sessions,
//! and its runs are queued, approved and recovered like any other. The chat itself has only the
//! user's message until a [`pick`]. A comparison is known by the id of that message.

mod cleanup;
mod pick;
mod record;
mod start;
mod view;

use loompad_protocol::{Body, Chat, ChatId, Code, EventId, Problem, TreeId};
use loompad_store::Sibling;

use super::ProjectActor;
use crate::Result;

/// A comparison as the log has it.
struct Contest {
    id: EventId,
    /// The chat that it was started in.
    origin: Chat,
    text: String,
    siblings: Vec<Sibling>,
}

impl Contest {
    fn sibling(&self, chat: ChatId) -> Result<&Sibling> {
        self.siblings.iter().find(|sibling| sibling.worktree.chat == chat).ok_or_else(|| {
            Problem::new(Code::NotFound, format!("comparison {} has no candidate {chat}", self.id))
                .hint(format!("See them with `loom compare show --id {}`.", self.id))
        })
    }

    /// Those whose trees are still there.
    fn standing(&self) -> impl Iterator<Item = &Sibling> {
        self.siblings.iter().filter(|sibling| !sibling.is_removed)
    }
}

impl ProjectActor {
    fn contest(&self, id: EventId) -> Result<Contest> {
        let siblings = self.store().siblings(id)?;
        match self.store().event(id)?.map(|event| (event.chat, event.body)) {
            Some((Some(chat), Body::Message { text, .. })) if !siblings.is_empty() => {
                Ok(Contest { id, origin: self.chat(chat)?, text, siblings })
            }
            _ => Err(Problem::new(Code::NotFound, format!("there is no comparison {id}"))
                .hint("List them with `loom compare list`.")),
        }
    }

    /// The tree, and those of the candidates that were made from it.
    pub(super) fn tree_and_candidates(&self, tree: &TreeId) -> Result<Vec<TreeId>> {
        let mut worktrees = self.store().worktrees()?;
        worktrees.retain(|it| it.roots.source == *tree && it.roots.comparison.is_some());
        Ok(worktrees.into_iter().map(|worktree| worktree.tree).chain([tree.clone()]).collect())
    }

    /// What happens in a candidate's tree is only a proposal, so the project learns nothing from it.
    pub(super) fn is_candidate(&self, chat: ChatId) -> Result<bool> {
        Ok(self.store().comparison_in(&self.chat(chat)?.tree)?.is_some())
    }

    pub(super) fn check_tree_stands(&self, chat: &Chat) -> Result<()> {
        let Some(id) = self.store().comparison_in(&chat.tree)? else { return Ok(()) };
        if self.store().worktrees()?.iter().any(|worktree| worktree.tree == chat.tree) {
            return Ok(());
        }
        Err(Problem::new(Code::Conflict, format!("the tree of chat {} was removed", chat.id))
            .hint(format!("Its work can still be seen with `loom compare show --id {id}`.")))
    }

    /// The chats with copies of this one's conversation, which must be deleted with it.
    pub(super) fn candidates_to_delete_with(&self, chat: ChatId) -> Result<Vec<ChatId>> {
        let in_the_way = |id| {
            Problem::new(Code::Conflict, format!("comparison {id} still has its trees"))
                .hint(format!("Remove them first with `loom compare discard --id {id}`."))
        };
        if let Some(id) = self.worktree_of(chat)?.and_then(|worktree| worktree.roots.comparison) {
            return Err(in_the_way(id));
        }
        let mut candidates = Vec::new();
        for id in self.store().comparisons(chat)? {
            let contest = self.contest(id)?;
            if contest.standing().next().is_some() {
                return Err(in_the_way(id));
            }
            candidates.extend(contest.siblings.iter().map(|sibling| sibling.worktree.chat));
        }
        Ok(candidates)
    }
}
