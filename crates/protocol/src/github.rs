//! A project's issues and pull requests. Their text is GitHub's, and never the user's.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{Attachment, Card, Column, Millis};

/// A tree's repository on GitHub, or why the user's `gh` cannot reach one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum Remote {
    Found {
        /// `OWNER/NAME`
        name: String,
        url: String,
    },
    NoCli,
    NoLogin,
    NoRemote,
}

#[derive(Clone, Debug, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct TicketQuery {
    /// Pull requests, and not issues.
    #[serde(default)]
    pub pulls: bool,
    /// In GitHub's search syntax. Without `sort:`, the most recently updated come first.
    #[serde(default)]
    pub search: String,
    /// The `next` of the page before.
    pub after: Option<String>,
}

/// One page of a search.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Tickets {
    pub remote: Remote,
    /// At most 50.
    pub tickets: Vec<Ticket>,
    /// How many all the pages have.
    pub total: u32,
    pub next: Option<String>,
}

/// An issue or a pull request.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Ticket {
    pub number: u32,
    pub title: String,
    pub url: String,
    pub state: TicketState,
    /// Null for a deleted account.
    pub author: Option<String>,
    pub labels: Vec<Label>,
    pub assignees: Vec<String>,
    pub updated: Millis,
    /// Null for an issue.
    pub pull: Option<Pull>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum TicketState {
    Open,
    Draft,
    Closed,
    Merged,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Label {
    pub name: String,
    /// Six hexadecimal digits.
    pub color: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Pull {
    pub branch: String,
    pub readiness: Readiness,
}

/// What stands between a pull request and its merge. The first that applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Readiness {
    Draft,
    Conflicts,
    ChecksFailed,
    ChangesRequested,
    ChecksRunning,
    AwaitingReview,
    Ready,
}

/// A message to start on an issue or a pull request, for the user to edit and send.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct TaskDraft {
    /// It has nothing that anyone wrote on GitHub, since it will count as the user's words.
    pub text: String,
    /// The title and description.
    pub attachment: Attachment,
}

/// A chat, an open pull request, or a chat with the pull request of its tree's branch.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct BoardCard {
    pub column: Column,
    pub work: Option<Card>,
    pub branch: Option<String>,
    pub ticket: Option<Ticket>,
}
