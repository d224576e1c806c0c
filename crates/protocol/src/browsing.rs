//! Looking at a tree: its folders, its files, their text and what git says of them.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

#[derive(Clone, Debug, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct PathQuery {
    /// Relative to the tree, without `..`. The top is the empty path.
    #[serde(default)]
    pub path: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Folder {
    /// At most 2,000: folders first, then by name.
    pub entries: Vec<FolderEntry>,
    /// How many more it has.
    pub more: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct FolderEntry {
    pub name: String,
    /// True also for a link to a folder of the tree.
    pub folder: bool,
    pub link: bool,
    /// An ignore file names it.
    pub ignored: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum FileContent {
    /// Read as UTF-8, or as a byte order mark says. What is not valid shows as U+FFFD.
    Text {
        text: String,
    },
    Binary {
        bytes: u64,
    },
    TooLarge {
        bytes: u64,
        limit: u64,
    },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct TextQuery {
    /// Literal text, within one line.
    pub text: String,
    /// The text is a regular expression, in ripgrep's syntax.
    #[serde(default)]
    pub regex: bool,
    #[serde(default)]
    pub match_case: bool,
    #[serde(default)]
    pub whole_word: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct TextMatches {
    /// By path.
    pub files: Vec<FileMatches>,
    /// The search stopped at 500 lines or after 5 seconds.
    pub truncated: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct FileMatches {
    pub path: String,
    pub lines: Vec<LineMatch>,
}

/// A line's first match, with a little of the text on each side.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct LineMatch {
    /// From 1.
    pub line: u64,
    pub before: String,
    pub found: String,
    pub after: String,
}

/// How a tree differs from its last commit.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct GitStatus {
    /// Null if HEAD is detached.
    pub branch: Option<String>,
    /// Null before the first commit.
    pub commit: Option<String>,
    pub upstream: Option<String>,
    /// Commits, against the upstream as it was last fetched.
    pub ahead: u32,
    pub behind: u32,
    /// At most 2,000.
    pub files: Vec<GitFile>,
    pub truncated: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct GitFile {
    pub path: String,
    pub state: GitState,
    /// Its path before it was renamed.
    pub from: Option<String>,
    /// The index holds all of the change.
    pub staged: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum GitState {
    Added,
    Modified,
    Deleted,
    Renamed,
    Untracked,
    Conflicted,
}

#[derive(Clone, Debug, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct GitDiffQuery {
    pub path: String,
    /// Its path before it was renamed.
    pub from: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct GitDiff {
    /// A unified diff against the last commit. It is empty for a file that git does not track.
    pub patch: String,
    /// The patch stops at 2 MB.
    pub truncated: bool,
}
