//! The web app in a real browser, on a chat of 100k events. `web/e2e/bench.js` does the measuring.

use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use loompad_testkit::{Loom, Reply, browser};
use serde_json::Value;

use super::transcript::Writer;
use super::{Figure, await_index, p95_of, timed};
use crate::{program, web};

const SECTION: &str = "## The _ _\n\nI changed `@` so that the **_** is _ before the _ _.\n\n\
    - _ the _ in `/`\n- _ every _ _\n\n```rust\nlet _ = @(&_, #);\n```\n\n";

pub fn measure(loom: &Loom) -> Result<Vec<Figure>> {
    let mut writer = Writer::new();
    loom.write("../chat.jsonl", writer.transcript(100_000));
    timed(&mut loom.cli(&["import", "../chat.jsonl"]))?;
    loom.add_scripted("scripted", &[]);
    // These wait for the index and start the agent. Neither is what is measured.
    await_index(loom)?;
    loom.ok(&["send", "-a", "claude", "--budget", "32000", "Ready?"]);
    let reply: String = (0..400).map(|_| writer.fill(SECTION)).collect();
    loom.model().script([Reply::text(reply + "The end.")]);

    let found: Value = serde_json::from_str(&program::output(&mut script(loom, "bench")?)?)?;
    let loads = found["loads"].as_array().context("no loads")?.iter().filter_map(time).collect();
    let longest_task = |name: &str, key: &str| -> Result<Figure> {
        let taken = time(&found[key]).with_context(|| format!("no {key}"))?;
        let figure = Figure::time(format!("Web app: the longest task {name}"), taken, 50);
        // A browser reports no shorter one.
        Ok(if taken.is_zero() { Figure { result: "under 50 ms".into(), ..figure } } else { figure })
    };
    let kilobytes = found["scriptBytes"].as_u64().context("no size")?.div_ceil(1_000);
    Ok(vec![
        Figure {
            measure: "Web app: compressed script in the first load".into(),
            result: format!("{kilobytes} kB"),
            budget: "250 kB".into(),
            is_met: kilobytes <= 250,
        },
        Figure::time("Web app: from a reload to a usable chat of 100k events", p95_of(loads), 300),
        longest_task("in scrolling back through it", "scrolling")?,
        longest_task("as a long reply and 3,000 commands stream in", "streaming")?,
    ])
}

/// A script in `web/e2e`, with a link that signs in.
pub fn script(loom: &Loom, name: &str) -> Result<Command> {
    browser::install()?;
    let mut script = web::browser_script(name)?;
    script.arg(loom.ok(&["web", "--no-open"]).trim());
    Ok(script)
}

pub fn time(millis: &Value) -> Option<Duration> {
    Some(Duration::from_secs_f64(millis.as_f64()? / 1e3))
}
