//! `cargo xtask scale`: each feature through each interface, as one chat grows.

mod feature;
mod screens;
mod timings;
mod tui;
mod web;

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::ValueEnum;
use loompad_testkit::Loom;

use self::feature::Feature;
use self::timings::Timings;
use super::transcript::Writer;
use super::{await_index, timed};

/// Another chat than the other benchmarks have, so that nothing was tuned to it.
const SEED: u64 = 2;

/// Each finds chat 1 current and idle, with the agent `scripted` as its last, and leaves it so.
/// There is also an agent named `second`.
type Interface = fn(&Loom, &mut Writer) -> Result<Timings>;

const INTERFACES: &[(&str, Interface)] = &[("TUI", tui::measure), ("Web", web::measure)];

#[derive(clap::Args)]
pub struct Args {
    /// The sizes of the chat, in thousands of events
    #[arg(default_values_t = [1, 100, 1_000])]
    thousands: Vec<usize>,
    /// Time only this interface
    #[arg(long, value_parser = INTERFACES.iter().map(|(name, _)| *name).collect::<Vec<_>>())]
    only: Option<String>,
}

pub fn run(Args { thousands, only }: &Args, program: &Path) -> Result<ExitCode> {
    let is_wanted = |name: &str| only.as_ref().is_none_or(|only| only == name);
    let interfaces: Vec<_> = INTERFACES.iter().filter(|(name, _)| is_wanted(name)).collect();
    let mut by_size = Vec::new();
    for &size in thousands {
        let (loom, mut writer) = (Loom::new(program), Writer::seeded(SEED));
        fill(&loom, &mut writer, size)?;
        let timings = interfaces.iter().map(|(name, it)| it(&loom, &mut writer).context(*name));
        by_size.push(timings.collect::<Result<Vec<_>>>()?);
    }
    let headings: String = interfaces.iter().map(|(name, _)| format!(" {name} |")).collect();
    println!("| Milliseconds |{headings}\n|---|{}", "---|".repeat(interfaces.len()));
    for &feature in Feature::value_variants() {
        let cell = |column: usize| {
            let times = by_size.iter().filter_map(|timings| timings[column].of(feature));
            format!(" {} |", times.map(rounded).collect::<Vec<_>>().join(" · "))
        };
        println!(
            "| {} |{}",
            feature.heading(),
            (0..interfaces.len()).map(cell).collect::<String>()
        );
    }
    Ok(ExitCode::SUCCESS)
}

fn fill(loom: &Loom, writer: &mut Writer, thousands: usize) -> Result<()> {
    let mut file = File::create(loom.root().join("chat.jsonl"))?;
    (0..thousands).try_for_each(|_| file.write_all(writer.transcript(1_000).as_bytes()))?;
    timed(&mut loom.cli(&["import", "../chat.jsonl"]))?;
    await_index(loom)?;
    for agent in ["second", "scripted"] {
        loom.add_scripted(agent, &[]);
        let turn = "shell echo 0 >> file\nsay Ready now.";
        loom.ok(&["send", "-a", agent, "--budget", "32000", turn]);
    }
    Ok(())
}

fn rounded(time: Duration) -> String {
    let millis = time.as_secs_f64() * 1e3;
    format!("{millis:.0$}", usize::from(millis < 9.95))
}
