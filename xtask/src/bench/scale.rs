//! `cargo xtask scale`: each feature through each interface, as one chat grows.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use loompad_client::Home;
use loompad_protocol::{EventId, EventQuery, PreviewQuery, SearchQuery};
use loompad_testkit::{Loom, McpClient, Terminal};
use serde_json::json;
use tokio::runtime::Builder;

use super::recall::time;
use super::transcript::Writer;
use super::{Figure, await_index, millis, p95_of, timed, web};

const ROUNDS: usize = 20;

/// A slow feature gets fewer rounds.
const PATIENCE: Duration = Duration::from_secs(3);

/// Another chat than the other benchmarks have, so that nothing was tuned to it.
const SEED: u64 = 2;

#[derive(clap::Args)]
pub struct Args {
    /// The sizes of the chat, in thousands of events
    #[arg(default_values_t = [1, 100, 1_000])]
    thousands: Vec<usize>,
}

/// What was measured at one size, and its result.
#[derive(Default)]
struct Column(Vec<(String, String)>);

pub fn run(Args { thousands }: &Args, program: &Path) -> Result<ExitCode> {
    let columns = thousands.iter().map(|&size| measure(&Loom::new(program), size));
    let columns = columns.collect::<Result<Vec<_>>>()?;
    let headings: String = thousands.iter().map(|size| format!(" {size}k events |")).collect();
    println!("| Measure |{headings}\n|---|{}", "---|".repeat(columns.len()));
    for (row, (measure, _)) in columns[0].0.iter().enumerate() {
        let results: String = columns.iter().map(|it| format!(" {} |", it.0[row].1)).collect();
        println!("| {measure} |{results}");
    }
    Ok(ExitCode::SUCCESS)
}

fn measure(loom: &Loom, thousands: usize) -> Result<Column> {
    let (mut writer, mut column) = (Writer::seeded(SEED), Column::default());
    let mut file = File::create(loom.root().join("chat.jsonl"))?;
    (0..thousands).try_for_each(|_| file.write_all(writer.transcript(1_000).as_bytes()))?;
    column.note("`loom import`, once", timed(&mut loom.cli(&["import", "../chat.jsonl"]))?);
    column.note("The rest of its index, once", await_index(loom)?);
    loom.add_scripted("scripted", &[]);
    loom.ok(&[
        "send",
        "-a",
        "scripted",
        "--budget",
        "32000",
        "shell echo 0 > file\nsay Ready now.",
    ]);
    loom.ok(&["down"]);

    command_line(loom, &mut writer, &mut column)?;
    api(loom, &mut writer, &mut column)?;
    tools(loom, &mut writer, &mut column)?;
    column.time("Terminal UI: the first screen", || {
        let start = Instant::now();
        let terminal = Terminal::spawn(loom, &loom.bin().join("loom"), &[], (120, 40));
        terminal.wait_for("scripted · edit");
        Ok(start.elapsed())
    })?;
    column.note("Web app: from a reload to a usable chat", web::reload(loom)?);
    let Figure { measure, result, .. } =
        Figure::peak_memory("Daemon memory at its highest", loom, 0)?;
    column.0.push((measure, result));
    Ok(column)
}

fn command_line(loom: &Loom, writer: &mut Writer, column: &mut Column) -> Result<()> {
    column.time("`loom log -n 200`, starting the daemon", || {
        loom.ok(&["down"]);
        timed(&mut loom.cli(&["log", "-n", "200"]))
    })?;
    for (command, text) in [
        ("status", None),
        ("chat list", None),
        ("log -n 200", None),
        ("search", Some("_ _ _")),
        ("context", Some("Carry on with the _ _ in /.")),
        ("ledger", None),
        ("ledger topics", None),
        ("usage", None),
        ("remember", Some("The _ of each _ stays in /.")),
        ("memory search", Some("_ _")),
        ("send", Some("shell echo # >> file\nsay The _ is _.")),
        ("diff", None),
    ] {
        column.time(format!("`loom {command}`"), || {
            let mut command = loom.cli(&Vec::from_iter(command.split(' ')));
            timed(command.args(text.map(|text| writer.fill(text))))
        })?;
    }
    column.time("`loom undo`", || {
        loom.send("scripted", "shell echo more >> file");
        timed(&mut loom.cli(&["undo", "--yes"]))
    })
}

fn api(loom: &Loom, writer: &mut Writer, column: &mut Column) -> Result<()> {
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let client = Home::new(&loom.loom_home())?.client();
    let project = client.project(&runtime.block_on(client.projects())?[0].id);
    let chat = loom.activity().chat.context("the import made no chat")?;
    column.time("API: 200 events from long ago", || {
        let query =
            EventQuery { chat: Some(chat), before: Some(EventId(500)), ..Default::default() };
        time(&runtime, project.events(&query))
    })?;
    column.time("API: the board", || time(&runtime, project.cards()))?;
    column.time("API: a packet", || {
        let query =
            PreviewQuery { agent: None, budget: None, text: Some(writer.fill("Test the _.")) };
        time(&runtime, project.preview(chat, &query))
    })?;
    column.time("API: a search", || {
        let query = SearchQuery { text: writer.fill("_ _ _"), chat: Some(chat), limit: None };
        time(&runtime, project.search(&query))
    })
}

fn tools(loom: &Loom, writer: &mut Writer, column: &mut Column) -> Result<()> {
    let mut client = McpClient::start(loom.cli(&["mcp"]));
    for tool in ["search", "recall", "read_events"] {
        column.time(format!("MCP: `{tool}`"), || {
            let arguments = match tool {
                "read_events" => json!({ "after": 500 }),
                _ => json!({ "query": writer.fill("_ _ _") }),
            };
            let start = Instant::now();
            client.call(tool, &arguments);
            Ok(start.elapsed())
        })?;
    }
    client.close();
    Ok(())
}

impl Column {
    fn time(
        &mut self,
        measure: impl Into<String>,
        mut sample: impl FnMut() -> Result<Duration>,
    ) -> Result<()> {
        let (start, mut samples) = (Instant::now(), Vec::new());
        while samples.len() < ROUNDS && start.elapsed() < PATIENCE {
            samples.push(sample()?);
        }
        self.note(measure, p95_of(samples));
        Ok(())
    }

    fn note(&mut self, measure: impl Into<String>, taken: Duration) {
        self.0.push((measure.into(), millis(taken)));
    }
}
