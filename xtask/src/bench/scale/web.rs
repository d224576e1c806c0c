//! The web app in a real browser. `web/e2e/scale.js` does each feature, and keeps the time.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use loompad_testkit::Loom;

use super::Feature::{self, *};
use super::{Timer, Timings};
use crate::bench::web;

const FEATURES: [Feature; 19] = [
    Open, OldEvents, Chats, Board, Search, Hit, Packet, Ledger, Usage, Pin, Remember, Recall, Send,
    Handoff, Diff, Undo, Route, Fork, Compare,
];

pub fn measure(loom: &Loom, timer: Timer) -> Result<Timings> {
    let mut script =
        web::script(loom, "scale")?.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let mut orders = script.stdin.take().context("no input")?;
    let mut answers = BufReader::new(script.stdout.take().context("no output")?).lines();
    let timings = timer.time_each(&FEATURES.map(|it| (it, ())), |feature, (), words| {
        let name = feature.to_possible_value().context("no name")?;
        writeln!(orders, "{} {words}", name.get_name())?;
        web::time(&answers.next().context("the script has failed")??.parse()?).context("no time")
    })?;
    drop(orders);
    ensure!(script.wait()?.success(), "the script has failed");
    Ok(timings)
}
