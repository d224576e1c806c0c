//! Packets and searches in one long chat, from the request to the decoded answer.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use loompad_client::Home;
use loompad_protocol::{PreviewQuery, Problem, SearchQuery};
use loompad_testkit::Loom;
use tokio::runtime::{Builder, Runtime};

use super::transcript::Writer;
use super::{Figure, await_index, p95, timed};

const ROUNDS: usize = 200;

const REQUEST: &str = "Carry on with the _ _. What limit did you find for @? Then test the _ in /.";
const QUERIES: [&str; 5] = ["_", "_ _ _", "@", "/", "why did the _ test fail in the _ _"];

pub fn measure(loom: &Loom) -> Result<Vec<Figure>> {
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let mut writer = Writer::new();
    let mut figures = Vec::new();
    for (events, label, packet_budget) in [(10_000, "10k", 10), (100_000, "100k", 25)] {
        loom.write("../chat.jsonl", writer.transcript(events));
        timed(&mut loom.cli(&["import", "../chat.jsonl"]))?;
        await_index(loom)?;
        loom.ok(&["down"]);
        loom.ok(&["up"]);
        let chat = loom.activity().chat.context("the import made no chat")?;
        let client = Home::new(&loom.loom_home())?.client();
        let project = client.project(&runtime.block_on(client.projects())?[0].id);

        let packet = p95(ROUNDS, |_| {
            let text = Some(writer.fill(REQUEST));
            let query = PreviewQuery { agent: None, budget: Some(32_000), text };
            time(&runtime, project.preview(chat, &query))
        })?;
        let search = p95(ROUNDS, |round| {
            let text = writer.fill(QUERIES[round % QUERIES.len()]);
            time(&runtime, project.search(&SearchQuery { text, chat: Some(chat), limit: None }))
        })?;
        figures.extend([
            Figure::time(
                format!("A packet of 32,000 tokens, from {label} events"),
                packet,
                packet_budget,
            ),
            Figure::time(format!("A search of {label} events"), search, 20),
        ]);
    }
    figures.push(Figure::memory("Daemon memory after those", loom, 60)?);
    Ok(figures)
}

pub fn time<T>(
    runtime: &Runtime,
    call: impl Future<Output = Result<T, Problem>>,
) -> Result<Duration> {
    let start = Instant::now();
    runtime.block_on(call)?;
    Ok(start.elapsed())
}
