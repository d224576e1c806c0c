//! GitHub's part in a project: its issues, and the pull requests on its board.

use std::collections::HashSet;

use loompad_protocol::{
    BoardCard, Card, Code, Problem, Remote, TaskDraft, TicketQuery, Tickets, TreeId,
};
use loompad_workspace::{Assignment, Checkout, GitHub, GitHubError};

use super::{ProjectActor, ProjectHandle};
use crate::{Result, board, environment};

type Reached<T> = std::result::Result<T, GitHubError>;

impl ProjectActor {
    /// With the pull requests as they were last read, so it never waits for GitHub.
    pub fn board(&self) -> Result<Vec<BoardCard>> {
        let on_branch = |card: Card| (branch_of(&card), card);
        Ok(board::with_pulls(self.cards()?.into_iter().map(on_branch), &self.pulls))
    }
}

impl ProjectHandle {
    pub async fn tickets(&self, tree: TreeId, query: TicketQuery) -> Result<Tickets> {
        let found = async { self.github(tree).await?.tickets(query).await }.await;
        or_missing(found, |remote| Tickets { remote, tickets: Vec::new(), total: 0, next: None })
    }

    pub async fn draft_task(&self, tree: TreeId, number: u32) -> Result<TaskDraft> {
        let found = async { self.github(tree).await?.assignment(number).await.map(Some) }.await;
        let Assignment { instruction, file_name, file } =
            or_missing(found, |_| None)?.ok_or_else(|| {
                Problem::new(Code::ProgramFailed, "gh cannot reach this project on GitHub")
                    .hint("Run `gh repo view` there to see why.")
            })?;
        let attachment = self.call(move |actor| actor.upload(file_name, file.as_bytes())).await?;
        Ok(TaskDraft { text: instruction, attachment })
    }

    /// Reads the board's pull requests again. If that fails, the last ones stay.
    pub async fn refresh_pulls(&self, tree: TreeId) -> Result<Remote> {
        let mut cards = self.call(|actor| actor.cards()).await?;
        let mut trees = HashSet::new();
        cards.retain(|card| trees.insert(card.chat.tree.clone()));
        let branches: Vec<_> = cards.iter().filter_map(branch_of).collect();
        let found = async {
            let github = self.github(tree).await?;
            Ok((github.remote(), github.open_pulls(&branches).await?))
        };
        let (remote, pulls) = or_missing(found.await, |remote| (remote, Vec::new()))?;
        self.call(move |actor| {
            actor.pulls = pulls;
            Ok(remote)
        })
        .await
    }

    async fn github(&self, tree: TreeId) -> Reached<GitHub> {
        let bench = self.call(move |actor| actor.workbench(tree)).await?;
        let gh = environment::find_program("gh", &bench.env);
        GitHub::of(&bench.top, gh, (*bench.env).clone()).await
    }
}

/// What the user has yet to set up is an answer, and not a failure.
fn or_missing<T>(found: Reached<T>, missing: impl FnOnce(Remote) -> T) -> Result<T> {
    found.or_else(|error| match error {
        GitHubError::Missing(remote) => Ok(missing(remote)),
        GitHubError::Failed(problem) => Err(problem),
    })
}

fn branch_of(card: &Card) -> Option<String> {
    Checkout::holding(&card.path).ok()??.branch()
}
