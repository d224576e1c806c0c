//! The bounds on time and disk. `docs/snapshots.md` states them for users.

use std::time::Duration;

pub(super) const MIB: u64 = 1 << 20;
pub(super) const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// A larger file is skipped.
pub(super) const FILE_BYTES: u64 = 8 * MIB;
/// A deeper folder is skipped.
pub(super) const DEPTH: usize = 100;
/// How many skipped paths a snapshot reports.
pub(super) const SKIPPED_NAMED: usize = 1_000;
/// Each snapshot of a change adds a pack. Past this many, the small ones are merged.
pub(super) const PACKS: usize = 32;

pub(super) struct Limits {
    /// A folder with more names, ignored ones included, is skipped.
    pub folder_names: usize,
    /// A tree with more files and folders is refused.
    pub tree_entries: u64,
    /// So is a tree whose files add up to more.
    pub tree_bytes: u64,
    pub store: Retention,
}

/// How much a store keeps when it is pruned.
pub(super) struct Retention {
    pub age: Duration,
    pub count: usize,
    pub bytes: u64,
}

impl Limits {
    pub const DEFAULT: Self = Self {
        folder_names: 50_000,
        tree_entries: 200_000,
        tree_bytes: 2048 * MIB,
        store: Retention { age: DAY.saturating_mul(30), count: 3_000, bytes: 3072 * MIB },
    };
}

impl Retention {
    /// How far a store may grow first. The gap makes pruning rare.
    pub fn with_slack(&self) -> Self {
        Self { age: self.age * 4 / 3, count: self.count * 4 / 3, bytes: self.bytes * 4 / 3 }
    }
}
