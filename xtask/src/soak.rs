//! `cargo xtask soak`: whether a daemon that is never restarted keeps its size.

use std::fs;
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Result, ensure};
use loompad_testkit::Loom;

use crate::resident;

const STAGES: u32 = 10;

/// An agent keeps the chat for this many turns. The next one's first turn closes it.
const TURNS_IN_A_ROW: u32 = 5;

/// What the daemon may gain after the first stage, by which its caches are full.
const SPARE_MEGABYTES: f64 = 5.0;

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, default_value_t = 5_000, value_parser = clap::value_parser!(u32).range(1..))]
    turns: u32,
}

/// What the daemon holds between two turns.
struct Holdings {
    megabytes: f64,
    descriptors: usize,
    threads: usize,
    descendants: usize,
}

pub fn run(args: &Args, program: &Path) -> Result<ExitCode> {
    let loom = Loom::new(program);
    ["a", "b"].iter().for_each(|name| loom.add_scripted(name, &[]));
    let (daemon, turns) = (loom.status().daemon.pid, args.turns.div_ceil(STAGES));
    let mut stages = Vec::new();
    println!(
        "| Turns | Memory | Descriptors | Threads | Processes | A turn |\n|---|---|---|---|---|---|"
    );
    for stage in 0..STAGES {
        let start = Instant::now();
        (stage * turns..(stage + 1) * turns).for_each(|number| take_turn(&loom, number));
        let (mean, holdings) = (start.elapsed() / turns, Holdings::of(daemon)?);
        let Holdings { megabytes, descriptors, threads, descendants } = holdings;
        let (done, mean) = ((stage + 1) * turns, mean.as_millis());
        println!(
            "| {done} | {megabytes:.1} MB | {descriptors} | {threads} | {descendants} | {mean} ms |"
        );
        stages.push(holdings);
    }
    let leaks = leaks(&stages);
    ensure!(leaks.is_empty(), "the daemon's {}", leaks.join(", and its "));
    Ok(ExitCode::SUCCESS)
}

/// Names each measure that grew, and by how much.
fn leaks(stages: &[Holdings]) -> Vec<String> {
    let gain = stages[stages.len() - 1].megabytes - stages[0].megabytes;
    let memory = (gain > SPARE_MEGABYTES)
        .then(|| format!("memory grew by {gain:.1} MB, where {SPARE_MEGABYTES} MB is allowed"));
    // A process that is closing, or a pooled thread, can be there at any one look. A leak is at all.
    let (early, late) = stages.split_at(stages.len() / 2);
    let growth = |name: &str, count: fn(&Holdings) -> usize| {
        let (most, least) = (early.iter().map(count).max()?, late.iter().map(count).min()?);
        (least > most).then(|| format!("{name} grew from at most {most} to at least {least}"))
    };
    let counts = [
        growth("descriptors", |it| it.descriptors),
        growth("threads", |it| it.threads),
        growth("processes", |it| it.descendants),
    ];
    memory.into_iter().chain(counts.into_iter().flatten()).collect()
}

/// Each has an edit, commands and a streamed reply, in one chat that soon has to be condensed.
fn take_turn(loom: &Loom, number: u32) {
    let agent = if (number / TURNS_IN_A_ROW).is_multiple_of(2) { "a" } else { "b" };
    let script = format!("shell echo {number} > file-{}\nlogs 3\nchunks 40", number % 50);
    loom.ok(&["send", "-a", agent, "--budget", "8000", &script]);
}

impl Holdings {
    /// Only Linux tells these.
    fn of(pid: u32) -> Result<Self> {
        Ok(Self {
            megabytes: resident::now(pid)?,
            descriptors: fs::read_dir(format!("/proc/{pid}/fd"))?.count(),
            threads: fs::read_dir(format!("/proc/{pid}/task"))?.count(),
            descendants: descendants(&pid.to_string()),
        })
    }
}

fn descendants(pid: &str) -> usize {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let children = threads.filter_map(|it| fs::read_to_string(it.path().join("children")).ok());
    children.collect::<String>().split_whitespace().map(|child| 1 + descendants(child)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_grew_for_good_is_named() {
        let stages = [(20.0, 30, 9), (21.0, 31, 9), (24.0, 33, 12), (26.5, 35, 9)].map(
            |(megabytes, descriptors, threads)| Holdings {
                megabytes,
                descriptors,
                threads,
                descendants: 2,
            },
        );

        let grown = [
            "memory grew by 6.5 MB, where 5 MB is allowed",
            "descriptors grew from at most 31 to at least 33",
        ];
        assert_eq!(leaks(&stages), grown);
    }
}
