//! An agent's tools, from the MCP call to its result.

use std::time::Instant;

use anyhow::{Error, Result};
use loompad_testkit::{Loom, McpClient};

use super::Feature::{self, *};
use super::{Timer, Timings};

/// Each tool and its arguments, in which `~` stands for the round's words.
const FEATURES: &[(Feature, (&str, &str))] = &[
    (OldEvents, ("read_events", r#"{ "after": 0 }"#)),
    (Search, ("search", r#"{ "query": "~" }"#)),
    (Hit, ("read_event", r#"{ "id": 500 }"#)),
    (Remember, ("remember", r#"{ "text": "Keep ~.", "kind": "fact", "evidence": "~" }"#)),
    (Recall, ("recall", r#"{ "query": "~" }"#)),
    (Diff, ("read_diff", "{}")),
];

pub fn measure(loom: &Loom, timer: Timer) -> Result<Timings> {
    let mut client = McpClient::start(loom.cli(&["mcp"]));
    let timings = timer.time_each(FEATURES, |_, (tool, arguments), words| {
        let (arguments, start) = (arguments.replace('~', words).parse()?, Instant::now());
        client.call(tool, &arguments).map_err(Error::msg)?;
        Ok(start.elapsed())
    });
    client.close();
    timings
}
