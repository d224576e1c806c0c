//! An ACP agent that follows a script of faults. `loompad_testkit::misbehaving_agent` lists them.

mod record;
mod steps;
mod wire;

use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, SystemTime};
use std::{env, fs, process, thread};

use anyhow::Result;
use serde_json::{Value, json};
use tokio::signal::unix::{SignalKind, signal};

use self::record::Record;
use self::wire::Wire;

const LIMITED_SECONDS: u64 = 3600;

fn main() -> Result<()> {
    if flag("--exit-at-start") {
        writeln!(io::stderr(), "no licence for this seat")?;
        process::exit(3);
    }
    option("--slow-to-exit").map(linger_at).transpose()?;
    let mut wire = Wire::new();
    while let Some(request) = wire.receive()? {
        if let (Some(id), Some(method)) = (request.get("id"), request["method"].as_str()) {
            serve(&mut wire, id, method, &request["params"])?;
        }
    }
    Ok(())
}

fn serve(wire: &mut Wire, id: &Value, method: &str, params: &Value) -> Result<()> {
    let record = |session| option("--record").map(|folder| Record::new(folder.as_ref(), session));
    let session = params["sessionId"].as_str().unwrap_or_default();
    match method {
        "initialize" => {
            let hooks = json!({ "x.ai/hooks": { "blockingEvents": ["pre_tool_use"] } });
            let greeting = json!({
                "protocolVersion": 1,
                "agentCapabilities": { "loadSession": true, "_meta": flag("--hooks").then_some(hooks) },
                "agentInfo": { "name": "misbehaving", "version": option("--version-of") },
            });
            wire.respond(id, greeting)
        }
        "session/new" => {
            // A long crash run sees pids again.
            let now = SystemTime::UNIX_EPOCH.elapsed()?.as_micros();
            wire.respond(id, json!({ "sessionId": format!("session-{}-{now}", process::id()) }))
        }
        "session/load" if flag("--forgetful") => wire.fail(id, -32603),
        "session/load" => {
            for block in record(session).map_or(Ok(Vec::new()), |record| record.blocks())? {
                wire.update("user_message_chunk", json!({ "content": block }))?;
            }
            wire.say("replayed")?;
            wire.respond(id, Value::Null)
        }
        "session/prompt" => {
            if let Some(gate) = option("--slow-to-record") {
                wait_at(&gate)?;
            }
            if let Some(record) = record(session) {
                record.append(&params["prompt"])?;
            }
            if flag("--limited") {
                return wire.limit(id, LIMITED_SECONDS);
            }
            steps::run_turn(wire, id, params)
        }
        _ => wire.fail(id, -32601),
    }
}

fn linger_at(gate: String) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    let mut terminate = runtime.block_on(async { signal(SignalKind::terminate()) })?;
    thread::spawn(move || {
        runtime.block_on(terminate.recv());
        process::exit(wait_at(&gate).is_err().into());
    });
    Ok(())
}

fn wait_at(gate: &str) -> Result<()> {
    let sign = format!("{gate}.waiting");
    fs::write(&sign, "")?;
    while !Path::new(gate).exists() {
        thread::sleep(Duration::from_millis(5));
    }
    // Another process at the same gate may have removed it.
    let _ = fs::remove_file(sign);
    Ok(())
}

fn flag(name: &str) -> bool {
    env::args().any(|argument| argument == name)
}

fn option(name: &str) -> Option<String> {
    env::args().skip_while(|argument| argument != name).nth(1)
}
