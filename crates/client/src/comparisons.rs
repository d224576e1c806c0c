//! Calls about worktrees that Loom makes, and about comparisons.

use loompad_protocol::{
    ChatId, Comparison, ComparisonSummary, Diff, Discard, EventId, KeptTree, NewChat,
    NewComparison, Pick, Picked, Remark, Worktree,
};

use crate::{ProjectClient, Result};

impl ProjectClient {
    /// Starts a chat in a new worktree, on a new branch from the `HEAD` of `chat.tree`.
    pub async fn create_worktree(&self, chat: &NewChat) -> Result<Worktree> {
        self.socket.post(&self.path("worktrees"), chat).await
    }

    /// Returns once the trees are made and the requests are queued.
    pub async fn compare(&self, chat: ChatId, comparison: &NewComparison) -> Result<Comparison> {
        self.socket.post(&self.in_chat(chat, "comparisons"), comparison).await
    }

    /// The latest first.
    pub async fn comparisons(&self, chat: ChatId) -> Result<Vec<ComparisonSummary>> {
        self.socket.get(&self.in_chat(chat, "comparisons")).await
    }

    pub async fn comparison(&self, id: EventId) -> Result<Comparison> {
        self.socket.get(&self.path(&format!("comparisons/{id}"))).await
    }

    pub async fn candidate_diff(&self, id: EventId, candidate: ChatId) -> Result<Diff> {
        self.socket.get(&self.path(&format!("comparisons/{id}/candidates/{candidate}/diff"))).await
    }

    /// Says something in the chat, and sends it to every candidate too.
    pub async fn tell_candidates(&self, id: EventId, text: String) -> Result<Comparison> {
        self.socket
            .post(&self.path(&format!("comparisons/{id}/messages")), &Remark { id: None, text })
            .await
    }

    pub async fn pick(&self, id: EventId, pick: &Pick) -> Result<Picked> {
        self.socket.post(&self.path(&format!("comparisons/{id}/pick")), pick).await
    }

    /// Stops the candidates and removes their trees. Returns those that it kept.
    pub async fn discard(&self, id: EventId, discard: &Discard) -> Result<Vec<KeptTree>> {
        self.socket.post(&self.path(&format!("comparisons/{id}/discard")), discard).await
    }
}
