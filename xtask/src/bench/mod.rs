//! `cargo xtask bench`: the release build, through the interfaces that users call.

mod adopt;
mod crowd;
mod daemon;
mod memory;
mod recall;
pub mod scale;
mod send;
mod snapshot;
mod storage;
mod stream;
mod transcript;
mod tui;
mod web;

use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use loompad_testkit::Loom;

use crate::resident;

/// Each gets a sandbox of its own.
type Benchmark = fn(&Loom) -> Result<Vec<Figure>>;

#[rustfmt::skip]
const BENCHMARKS: &[(&str, Benchmark)] = &[
    ("daemon", daemon::measure),
    ("stream", stream::measure),
    ("crowd", crowd::measure),
    ("send", send::measure),
    ("memory", memory::measure),
    ("recall", recall::measure),
    ("adopt", adopt::measure),
    ("snapshot", snapshot::measure),
    ("storage", storage::measure),
    ("tui", tui::measure),
    ("web", web::measure),
];

#[derive(clap::Args)]
pub struct Args {
    /// Run only these benchmarks
    #[arg(value_parser = BENCHMARKS.iter().map(|(name, _)| *name).collect::<Vec<_>>())]
    only: Vec<String>,
}

/// Prints a Markdown table, and fails if a budget is missed.
pub fn run(args: &Args, program: &Path) -> Result<ExitCode> {
    println!("| Measure | Result | Budget |\n|---|---|---|");
    let mut exit = ExitCode::SUCCESS;
    for (name, measure) in BENCHMARKS {
        if !args.only.is_empty() && !args.only.iter().any(|wanted| wanted == name) {
            continue;
        }
        for Figure { measure, result, budget, is_met } in measure(&Loom::new(program))? {
            println!("| {measure} | {result} | {budget}{} |", if is_met { "" } else { ", MISSED" });
            if !is_met {
                exit = ExitCode::FAILURE;
            }
        }
    }
    Ok(exit)
}

struct Figure {
    measure: String,
    result: String,
    budget: String,
    is_met: bool,
}

impl Figure {
    fn time(measure: impl Into<String>, taken: Duration, budget_ms: u64) -> Self {
        Self {
            measure: measure.into(),
            result: millis(taken),
            budget: format!("{budget_ms} ms"),
            is_met: taken <= Duration::from_millis(budget_ms),
        }
    }

    /// `taken`, against what `other` took in the same run.
    fn ratio(
        measure: impl Into<String>,
        taken: Duration,
        (other, baseline): (&str, Duration),
        budget: f64,
    ) -> Self {
        let ratio = taken.div_duration_f64(baseline);
        Self {
            measure: measure.into(),
            result: format!("{}, {ratio:.2} × {other} ({})", millis(taken), millis(baseline)),
            budget: format!("{budget} ×"),
            is_met: ratio <= budget,
        }
    }

    /// The daemon's resident set.
    fn memory(measure: impl Into<String>, loom: &Loom, budget_mb: u32) -> Result<Self> {
        Self::resident(measure, loom.status().daemon.pid, budget_mb)
    }

    fn resident(measure: impl Into<String>, pid: u32, budget_mb: u32) -> Result<Self> {
        Ok(Self::size(measure, resident::now(pid)?, budget_mb))
    }

    fn peak_memory(measure: impl Into<String>, loom: &Loom, budget_mb: u32) -> Result<Self> {
        Ok(Self::size(measure, resident::peak(loom.status().daemon.pid)?, budget_mb))
    }

    fn size(measure: impl Into<String>, megabytes: f64, budget_mb: u32) -> Self {
        Self {
            measure: measure.into(),
            result: format!("{megabytes:.1} MB"),
            budget: format!("{budget_mb} MB"),
            is_met: megabytes <= budget_mb.into(),
        }
    }
}

/// The 95th percentile of `rounds` samples.
fn p95(rounds: usize, sample: impl FnMut(usize) -> Result<Duration>) -> Result<Duration> {
    Ok(p95_of((0..rounds).map(sample).collect::<Result<_>>()?))
}

fn p95_of(mut samples: Vec<Duration>) -> Duration {
    samples.sort();
    samples[(samples.len() * 95).div_ceil(100) - 1]
}

/// How long a command takes, from its start to its exit.
fn timed(command: &mut Command) -> Result<Duration> {
    let start = Instant::now();
    let output = command.output()?;
    let taken = start.elapsed();
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(taken)
}

/// How long it takes until all of the log can be found. Any search waits for that.
fn await_index(loom: &Loom) -> Result<Duration> {
    timed(&mut loom.cli(&["search", "anything"]))
}

fn millis(time: Duration) -> String {
    format!("{:.1} ms", time.as_secs_f64() * 1e3)
}
