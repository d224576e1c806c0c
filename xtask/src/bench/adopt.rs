//! Carrying on with a Claude Code session of 500 MB.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use loompad_testkit::Loom;
use serde_json::{Value, json};

use super::transcript::Writer;
use super::{Figure, await_index, timed};

const BYTES: usize = 500_000_000;
const SESSION: &str = "00000000-0000-4000-8000-000000000000";

pub fn measure(loom: &Loom) -> Result<Vec<Figure>> {
    let project = loom.project().canonicalize()?;
    let name = project.to_string_lossy().replace(|it: char| !it.is_ascii_alphanumeric(), "-");
    let folder = loom.home().join(".claude/projects").join(name);
    fs::create_dir_all(&folder)?;
    write_session(&folder.join(format!("{SESSION}.jsonl")), &project)?;

    let start = Instant::now();
    timed(&mut loom.cli(&["adopt", "--last"]))?;
    // Its user has typed far more than a packet holds.
    timed(&mut loom.cli(&["send", "-a", "codex", "--budget", "32000", "Go on."]))?;
    let request = loom.model().wait_for_request(0);
    ensure!(request.text().contains("<loom-context>"), "the model got no packet");
    let continued = request.arrived - start;
    await_index(loom)?;
    let indexed = start.elapsed();

    Ok(vec![
        Figure::time("`loom adopt` of 500 MB, and on to another agent's model", continued, 15_000),
        Figure::time("The same, until all of it can be searched", indexed, 60_000),
        Figure::peak_memory("Daemon memory at its highest meanwhile", loom, 100)?,
    ])
}

/// The rows of the made-up chat, as Claude Code writes them: each output twice, and ids on all.
fn write_session(path: &Path, cwd: &Path) -> Result<()> {
    let (mut file, mut writer) = (BufWriter::new(File::create(path)?), Writer::new());
    let (mut written, mut count) = (0, 0_u64);
    let id = |number: u64| format!("00000000-0000-4000-8000-{number:012}");
    while written < BYTES {
        for line in writer.transcript(1_000).lines() {
            for mut row in rows(&serde_json::from_str(line)?, count).context("an unknown row")? {
                row["parentUuid"] = (count > 0).then(|| id(count)).into();
                count += 1;
                row["uuid"] = id(count).into();
                row["timestamp"] = "2026-01-01T00:00:00.000Z".into();
                row["sessionId"] = SESSION.into();
                row["cwd"] = cwd.to_string_lossy().into();
                let row = format!("{row}\n");
                written += row.len();
                file.write_all(row.as_bytes())?;
            }
        }
    }
    Ok(file.into_inner()?.sync_all()?)
}

fn rows(plain: &Value, number: u64) -> Option<Vec<Value>> {
    let said = |role, content: Value| json!({ "type": role, "message": { "role": role, "content": content } });
    Some(match plain["type"].as_str()? {
        "user" => vec![said("user", plain["text"].clone())],
        "assistant" => vec![said("assistant", json!([{ "type": "text", "text": plain["text"] }]))],
        _ => {
            let (id, output) = (format!("toolu_{number}"), &plain["output"]);
            let call = json!({ "type": "tool_use", "id": id, "name": "Bash", "input": { "command": plain["input"] } });
            let mut result = said(
                "user",
                json!([{ "type": "tool_result", "tool_use_id": id, "content": output }]),
            );
            result["toolUseResult"] = json!({ "stdout": output, "stderr": "" });
            vec![said("assistant", json!([call])), result]
        }
    })
}
