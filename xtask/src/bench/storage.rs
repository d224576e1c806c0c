//! Taking out, checking and deleting one long chat, each as a whole command.

use anyhow::Result;
use loompad_testkit::Loom;

use super::transcript::Writer;
use super::{Figure, await_index, timed};

pub fn measure(loom: &Loom) -> Result<Vec<Figure>> {
    loom.write("../chat.jsonl", Writer::new().transcript(100_000));
    loom.ok(&["import", "../chat.jsonl"]);
    await_index(loom)?;
    let steps: [(&str, &[&str], u64); 6] = [
        ("Export", &["export", "../export.jsonl"], 5_000),
        ("Back up", &["backup", "../backup"], 10_000),
        ("Restore", &["restore", "../backup"], 20_000),
        ("Import an export of", &["import", "../export.jsonl"], 20_000),
        ("Then index those", &["search", "anything"], 20_000),
        ("Delete one of two chats of", &["chat", "delete", "1"], 10_000),
    ];
    let mut figures = Vec::new();
    for (action, arguments, budget_ms) in steps {
        let taken = timed(&mut loom.cli(arguments))?;
        figures.push(Figure::time(format!("{action} 100k events"), taken, budget_ms));
    }
    figures.push(Figure::memory("Daemon memory after those", loom, 60)?);
    Ok(figures)
}
