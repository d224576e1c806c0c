//! `cargo xtask scale`: each feature through each interface, as one chat grows.

mod api;
mod command_line;
mod feature;
mod timer;
mod tools;
mod tui;
mod web;
mod whole;

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::ValueEnum;
use loompad_testkit::Loom;

use self::feature::Feature;
use self::timer::{Timer, Timings};
use super::transcript::Writer;
use crate::resident;

/// Another chat than the other benchmarks have, so that nothing was tuned to it.
const SEED: u64 = 2;

/// The project's chats. The first is there to be deleted, from the oldest part of the index.
const OLD_CHAT: &str = "1";
const LONG_CHAT: &str = "2";
const SHORT_CHAT: &str = "3";
const SHORT_EVENTS: usize = 50;

/// Each finds its chat idle after a turn of the agent `scripted`, and leaves it so. There is also an
/// agent named `second`.
type Interface = fn(&Loom, Timer) -> Result<Timings>;

const INTERFACES: &[(&str, Interface)] = &[
    ("CLI", command_line::measure),
    ("API", api::measure),
    ("MCP", tools::measure),
    ("TUI", tui::measure),
    ("Web", web::measure),
];

#[derive(clap::Args)]
pub struct Args {
    /// The sizes of the chat, in thousands of events
    #[arg(default_values_t = [1, 100, 1_000])]
    thousands: Vec<usize>,
    /// Time only this interface, and none of the commands that take a whole chat
    #[arg(long, value_parser = INTERFACES.iter().map(|(name, _)| *name).collect::<Vec<_>>())]
    only: Option<String>,
}

/// What was measured at one size.
struct Results {
    by_interface: Vec<Timings>,
    whole: Vec<whole::Timing>,
    /// The daemon's highest resident set since its last start, before the last steps and after.
    megabytes: [f64; 2],
}

pub fn run(Args { thousands, only }: &Args, program: &Path) -> Result<ExitCode> {
    let mut interfaces = INTERFACES.to_vec();
    interfaces.retain(|(name, _)| only.as_ref().is_none_or(|only| only == name));
    let last_steps = if only.is_none() { whole::AFTER } else { &[] };
    let measure = |&size| measure(&Loom::new(program), size, &interfaces, last_steps);
    let by_size = thousands.iter().map(measure).collect::<Result<Vec<_>>>()?;

    print_head("Milliseconds", interfaces.iter().map(|(name, _)| name.to_string()));
    for feature in Feature::value_variants() {
        let cell = |column: usize| {
            let times = by_size.iter().filter_map(|it| it.by_interface[column].get(feature));
            times.map(|time| rounded(time.as_secs_f64() * 1e3)).collect::<Vec<_>>().join(" · ")
        };
        print_row(&feature.heading(), (0..interfaces.len()).map(cell));
    }
    println!();
    print_head("Time (longest wait)", thousands.iter().map(|size| format!("{size}k events")));
    for (row, first) in by_size[0].whole.iter().enumerate() {
        let cell = |it: &whole::Timing| format!("{} ({})", short(it.taken), short(it.longest_wait));
        print_row(first.heading, by_size.iter().map(|it| cell(&it.whole[row])));
    }
    for (index, when) in ["in the first table", "in the second"].iter().enumerate() {
        let memory = by_size.iter().map(|it| format!("{:.0} MB", it.megabytes[index]));
        print_row(&format!("Daemon memory at its highest, {when}"), memory);
    }
    Ok(ExitCode::SUCCESS)
}

fn measure(
    loom: &Loom,
    thousands: usize,
    interfaces: &[(&'static str, Interface)],
    last_steps: &[whole::Step],
) -> Result<Results> {
    let writer = &mut Writer::seeded(SEED);
    let mut whole = fill(loom, writer, thousands)?;
    let mut by_interface = vec![Timings::new(); interfaces.len()];
    // A copy of the long chat is timed once, with the commands that take all of it.
    for (chat, copies) in [(LONG_CHAT, false), (SHORT_CHAT, true)] {
        loom.ok(&["chat", "use", chat]);
        for ((name, interface), timings) in interfaces.iter().zip(&mut by_interface) {
            timings.extend(interface(loom, Timer { loom, writer, chat, copies }).context(*name)?);
        }
    }
    loom.ok(&["chat", "use", LONG_CHAT]);
    let peak = || resident::peak(loom.status().daemon.pid);
    let before = peak()?;
    whole.extend(whole::measure(loom, last_steps)?);
    Ok(Results { by_interface, whole, megabytes: [before, peak()?] })
}

/// Makes the chats, and returns what the long one took.
fn fill(loom: &Loom, writer: &mut Writer, thousands: usize) -> Result<Vec<whole::Timing>> {
    let import_short = |writer: &mut Writer| {
        loom.run_with_input(&["import", "-"], writer.transcript(SHORT_EVENTS)).ok()
    };
    import_short(writer);
    let mut file = File::create(loom.root().join("chat.jsonl"))?;
    (0..thousands).try_for_each(|_| file.write_all(writer.transcript(1_000).as_bytes()))?;
    let timings = whole::measure(loom, whole::BEFORE)?;
    import_short(writer);
    for agent in ["second", "scripted"] {
        loom.add_scripted(agent, &[]);
        for chat in [SHORT_CHAT, LONG_CHAT] {
            let turn = "shell echo 0 >> file\nsay Ready now.";
            loom.ok(&["--chat", chat, "send", "-a", agent, "--budget", "32000", turn]);
        }
    }
    Ok(timings)
}

fn print_head(corner: &str, headings: impl ExactSizeIterator<Item = String>) {
    let rule = "|---".repeat(1 + headings.len());
    print_row(corner, headings);
    println!("{rule}|");
}

fn print_row(heading: &str, cells: impl Iterator<Item = String>) {
    println!("| {heading} | {} |", cells.collect::<Vec<_>>().join(" | "));
}

fn short(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ 1.0.. => format!("{} s", rounded(seconds)),
        seconds => format!("{:.0} ms", seconds * 1e3),
    }
}

fn rounded(number: f64) -> String {
    format!("{number:.*}", usize::from(number < 9.95))
}
