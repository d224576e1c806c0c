//! Taking history out, keeping it safe, and deleting it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{AgentId, Chat, ChatId, Millis, Project, ProjectId};

/// The HTTP trailer that has the `Problem` of an export that failed midway.
pub const PROBLEM_TRAILER: &str = "loom-problem";

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct ExportQuery {
    /// Without one, the whole project.
    pub chat: Option<ChatId>,
    /// One chat for people to read, in place of JSON Lines that Loom can import.
    #[serde(default)]
    pub markdown: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewBackup {
    /// The absolute path of a folder that is empty or does not exist, outside `LOOM_HOME`.
    #[schema(value_type = String)]
    pub folder: PathBuf,
}

/// A copy of every project's history, and of the user's config.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Backup {
    /// The version of its layout.
    pub loom_backup: u32,
    pub made: Millis,
    pub projects: Vec<Project>,
    /// The projects that it lacks, each with the cause.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failed: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Restore {
    /// The backup's absolute path.
    #[schema(value_type = String)]
    pub folder: PathBuf,
    /// Without one, all of its projects.
    pub project: Option<ProjectId>,
    /// Go ahead even where that loses what has happened since.
    #[serde(default)]
    pub replace: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum Restored {
    Done {
        projects: Vec<Project>,
        /// Whether the config came back too. One that is there is never replaced.
        config: bool,
        /// Trees that Loom made after the backup and did not remove, since they may hold work.
        #[schema(value_type = Vec<String>)]
        worktrees: Vec<PathBuf>,
    },
    /// Nothing was touched, because this would be lost.
    Unsure { losses: Vec<Loss> },
}

/// What a project has that its backup lacks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Loss {
    pub project: Project,
    /// Null if its log cannot be read.
    pub events: Option<u64>,
}

/// What a reading of a project's whole log, artifacts and attachments found.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Integrity {
    pub events: u64,
    /// The first faults in what only a backup can bring back.
    pub damage: Vec<String>,
    /// The first faults in what a rebuild may mend.
    pub inconsistencies: Vec<String>,
    /// The first attachments that are gone or have changed. Agents are given their paths.
    pub attachments: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct DeletedChat {
    #[serde(flatten)]
    pub chat: Chat,
    pub remains: Remains,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct RemovedProject {
    #[serde(flatten)]
    pub project: Project,
    pub remains: Remains,
}

/// Where the words of what was deleted can still be.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Remains {
    /// Chats that were copied from it, or from such a copy.
    pub forks: Vec<ChatId>,
    /// Chats whose agents were told a memory of it, and may have repeated that.
    pub told: Vec<ChatId>,
    /// The agents' own records, which Loom never changes.
    pub sessions: Vec<NativeRecord>,
    /// Trees that Loom made and did not remove, since they may hold work.
    #[schema(value_type = Vec<String>)]
    pub worktrees: Vec<PathBuf>,
}

/// A session, by the id that its agent keeps it under.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
pub struct NativeRecord {
    pub agent: AgentId,
    pub session: String,
}
