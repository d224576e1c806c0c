//! The web app in a real browser. `web/e2e/scale.js` does each feature, and keeps the time.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use loompad_testkit::Loom;

use super::Feature::{self, *};
use super::screens::{Round, time_each};
use super::{Timings, Writer};
use crate::bench::web;

const FEATURES: &[Feature] = &[
    Open, OldEvents, Chats, Board, Search, Hit, Packet, Ledger, Usage, Pin, Remember, Recall, Send,
    Handoff, Diff, Undo, Route, Fork, Compare,
];

pub fn measure(loom: &Loom, writer: &mut Writer) -> Result<Timings> {
    let mut script =
        web::script(loom, "scale")?.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let mut orders = script.stdin.take().context("no input")?;
    let mut answers = BufReader::new(script.stdout.take().context("no output")?).lines();
    let timings = time_each(loom, writer, FEATURES.iter().copied(), |round| {
        let Round { feature, words, patience } = round;
        let name = feature.to_possible_value().context("no name")?;
        writeln!(orders, "{} {} {words}", name.get_name(), patience.as_millis())?;
        web::time(&answers.next().context("the script has failed")??.parse()?).context("no time")
    })?;
    drop(orders);
    ensure!(script.wait()?.success(), "the script has failed");
    Ok(timings)
}
