//! Loom's view of the user's folders. Only [`Snapshots::apply`] changes their files, and only
//! [`Worktrees`] their repository.

mod checkout;
mod finder;
mod fingerprint;
mod snapshots;
mod worktrees;

pub use checkout::{BrokenWorktree, Checkout};
pub use finder::find_files;
pub use fingerprint::Fingerprint;
pub use snapshots::{Patch, Snapshot, Snapshots, UndoPlan};
pub use worktrees::Worktrees;
