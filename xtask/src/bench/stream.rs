//! An agent's output on its way to the log and to a client, and the long log that results.

use std::fs::File;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use loompad_protocol::{Body, Event, EventId};
use loompad_testkit::Loom;

use super::{Figure, await_index, p95, timed};

const EVENTS: usize = 100_000;

pub fn measure(loom: &Loom) -> Result<Vec<Figure>> {
    loom.add_scripted("scripted", &[]);
    let latency = latency(loom)?;
    let commits = commits(loom)?;
    let indexed = await_index(loom)?;
    let memory = Figure::memory("Daemon memory after that", loom, 60)?;
    let open = p95(40, |_| {
        loom.ok(&["down"]);
        loom.ok(&["up"]);
        timed(&mut loom.cli(&["log", "-n", "200", "--json"]))
    })?;
    Ok(vec![
        Figure::time("From an agent's output to its event in `loom log -f`", latency, 2),
        commits,
        Figure::time("From then until all of them can be searched", indexed, 15_000),
        memory,
        Figure::time("`loom log -n 200`, opening a project of 100k events", open, 10),
    ])
}

/// The agent reports each result as a named pipe closes, so that has a known time.
fn latency(loom: &Loom) -> Result<Duration> {
    const ROUNDS: usize = 200;
    timed(loom.command("mkfifo").arg("../gate"))?;
    let request = loom.detach(&["-a", "scripted", &"read ../gate\n".repeat(ROUNDS)]);
    let mut watch = loom.watch(request.queued);
    p95(ROUNDS, |_| {
        watch.until(|body| matches!(body, Body::ToolCall(_)));
        let gate = File::create(loom.root().join("gate"))?;
        let start = Instant::now();
        drop(gate);
        watch.until(|body| matches!(body, Body::ToolResult(_)));
        Ok(start.elapsed())
    })
}

/// With a client following. A tool call makes two events, of which one has 1 kB of output.
fn commits(loom: &Loom) -> Result<Figure> {
    let last = || loom.json::<Event>(&["log", "-n", "1"]).pop().map_or(EventId(0), |it| it.id);
    loom.send("scripted", "ready");
    let before = last();
    let taken = timed(&mut loom.cli(&["send", "--json", &format!("logs {}", EVENTS / 2)]))?;
    ensure!(last().0 - before.0 >= EVENTS as i64, "events went missing");
    let rate = EVENTS as f64 / taken.as_secs_f64();
    Ok(Figure {
        measure: "100k events from one agent, committed and shown by `loom send`".to_owned(),
        result: format!("{:.0},000 a second", (rate / 1e3).floor()),
        budget: "20,000 a second".to_owned(),
        is_met: rate >= 20_000.0,
    })
}
