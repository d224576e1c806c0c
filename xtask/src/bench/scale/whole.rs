//! The commands that read or write all of a chat or a project, and what waits for them.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use loompad_testkit::Loom;

use super::{LONG_CHAT, OLD_CHAT};
use crate::bench::timed;

/// How often the project is asked for its status meanwhile.
const PROBE: Duration = Duration::from_millis(100);

pub type Step = (&'static str, &'static [&'static str]);

/// These make the long chat.
pub const BEFORE: &[Step] = &[
    ("`loom import`", &["import", "../chat.jsonl"]),
    ("The rest of its index", &["search", "anything"]),
];

/// The restore takes back the comparison, so that each finds the project as large as the first does.
pub const AFTER: &[Step] = &[
    ("Delete a short chat beside it", &["chat", "delete", OLD_CHAT]),
    ("`loom export`", &["export", "../export.jsonl"]),
    ("The same, as Markdown", &["export", "../export.md"]),
    ("`loom doctor`", &["doctor"]),
    ("`loom doctor --rebuild`", &["doctor", "--rebuild"]),
    ("`loom backup`", &["backup", "../backup"]),
    ("Compare two agents in it", &["compare", "-a", "second", "-a", "scripted", "say Both."]),
    ("`loom restore`", &["restore", "--replace", "../backup"]),
    ("Fork it", &["chat", "fork"]),
    ("Delete it", &["chat", "delete", LONG_CHAT]),
    ("Import its export", &["import", "../export.jsonl"]),
];

pub struct Timing {
    pub heading: &'static str,
    pub taken: Duration,
    /// The slowest `loom status` meanwhile.
    pub longest_wait: Duration,
}

pub fn measure(loom: &Loom, steps: &[Step]) -> Result<Vec<Timing>> {
    steps.iter().map(|step| once(loom, step)).collect()
}

fn once(loom: &Loom, &(heading, arguments): &Step) -> Result<Timing> {
    let mut command = loom.cli(arguments);
    thread::scope(|scope| {
        let (ending, ended) = mpsc::channel();
        scope.spawn(move || ending.send(timed(&mut command)));
        let mut longest_wait = Duration::ZERO;
        loop {
            longest_wait = longest_wait.max(timed(&mut loom.cli(&["status"]))?);
            if let Ok(taken) = ended.recv_timeout(PROBE) {
                return Ok(Timing { heading, taken: taken.context(heading)?, longest_wait });
            }
        }
    })
}
