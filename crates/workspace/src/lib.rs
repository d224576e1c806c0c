//! Loom's view of the user's folders. Only [`Snapshots::apply`] changes their files, and only
//! [`Worktrees`] their repository.

mod checkout;
mod files;
mod finder;
mod fingerprint;
mod github;
mod program;
mod snapshots;
mod source_control;
mod terminal;
mod worktrees;

pub use checkout::{BrokenWorktree, Checkout};
pub use files::Files;
pub use finder::find_files;
pub use fingerprint::Fingerprint;
pub use github::{Assignment, GitHub, GitHubError};
pub use snapshots::{Patch, Snapshot, Snapshots, UndoPlan};
pub use source_control::SourceControl;
pub use terminal::{Keyboard, Shell, Update, Viewer};
pub use worktrees::Worktrees;
