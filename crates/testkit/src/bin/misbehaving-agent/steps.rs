//! What each line of a script does.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{self, Command, Stdio};
use std::{env, thread};

use anyhow::Result;
use serde_json::{Value, json};
use tokio::signal::unix::{SignalKind, signal};

use crate::wire::{PADDING, Wire};

pub fn run_turn(wire: &mut Wire, id: &Value, params: &Value) -> Result<()> {
    let blocks = params["prompt"].as_array().into_iter().flatten();
    let texts: Vec<_> = blocks.filter_map(|block| block["text"].as_str()).collect();
    let mut end = json!({ "stopReason": "end_turn" });
    let (mut late_result, mut self_started, mut limit) = (None, None, None);

    for (number, line) in texts.last().unwrap_or(&"").lines().enumerate() {
        let call = format!("call-{id}-{number}");
        match line.split_once(' ').unwrap_or((line, "")) {
            ("say", text) => wire.say(text)?,
            ("echo", "") => {
                wire.say(&texts.concat())?;
                break;
            }
            ("chunks", count) => (0..count.parse()?).try_for_each(|_: u64| wire.say("word "))?,
            ("drip", path) => {
                for word in std::fs::read_to_string(path)?.split_inclusive(' ') {
                    wire.say(word)?;
                    wire.flush()?;
                    thread::sleep(std::time::Duration::from_millis(1));
                }
            }
            ("tools", count) => (0..count.parse()?).try_for_each(|n: u64| {
                begin_tool(wire, &format!("{call}-{n}"), &format!("echo {n}"))?;
                end_tool(wire, &format!("{call}-{n}"), true, &format!("{n}\n"))
            })?,
            ("logs", count) => (0..count.parse()?).try_for_each(|n: u64| {
                begin_tool(wire, &format!("{call}-{n}"), &format!("make part{n}"))?;
                end_tool(wire, &format!("{call}-{n}"), true, &build_log(n))
            })?,
            ("read", path) => {
                begin_tool(wire, &call, line)?;
                wire.flush()?;
                end_tool(wire, &call, true, &std::fs::read_to_string(path)?)?;
            }
            ("shell", command) => shell(wire, &call, command)?,
            ("speak", program) => wire.say(&output_of(program, &texts.concat())?)?,
            ("ask", "") => ask(wire, &call, "the moon")?,
            ("call", request) => {
                let (method, params) = request.split_once(' ').unwrap_or((request, "{}"));
                let response = wire.call(method, params.parse()?)?;
                wire.say(&response["error"]["code"].to_string())?;
            }
            ("update", update) if let Some((kind, fields)) = update.split_once(" {") => {
                wire.update(kind, format!("{{{fields}").parse()?)?;
            }
            ("cost", usd) => {
                let cost = json!({ "amount": usd.parse::<f64>()?, "currency": "USD" });
                wire.update("usage_update", json!({ "used": 1, "size": 100_000, "cost": cost }))?;
            }
            ("plan", "") => {
                let step = |content, status| json!({ "content": content, "status": status });
                let entries = [step("Read", "completed"), step("Write", "in_progress")];
                wire.update("plan", json!({ "entries": entries }))?;
            }
            ("huge", megabytes) => {
                wire.megabytes = megabytes.parse()?;
                begin_tool(wire, &call, "cat huge")?;
                end_tool(wire, &call, true, PADDING)?;
            }
            ("huge-ask", megabytes) => {
                wire.megabytes = megabytes.parse()?;
                ask(wire, &call, PADDING)?;
            }
            ("huge-end", megabytes) => {
                wire.megabytes = megabytes.parse()?;
                end = json!({ "_meta": PADDING, "stopReason": "end_turn" });
            }
            ("garble", "") => garble(wire)?,
            ("wait", "") => {
                wire.say("waiting")?;
                wire.wait_for(|message| message["method"] == "session/cancel")?;
                end["stopReason"] = "cancelled".into();
                break;
            }
            ("hang", "") => hang(wire)?,
            ("exit", status) => {
                begin_tool(wire, &call, "make")?;
                wire.flush()?;
                writeln!(io::stderr(), "out of cheese")?;
                process::exit(status.parse()?);
            }
            ("twice", "") => {
                begin_tool(wire, &call, "echo twice")?;
                (0..2).try_for_each(|_| end_tool(wire, &call, true, "twice\n"))?;
            }
            ("late-result", "") => {
                begin_tool(wire, &call, "echo late")?;
                late_result = Some(call);
            }
            ("self-start", "") => self_started = Some(call),
            ("limit", seconds) => {
                limit = Some(seconds.parse()?);
                break;
            }
            ("limit-if", variable) if env::var_os(variable).is_some() => {
                return wire.limit(id, crate::LIMITED_SECONDS);
            }
            ("overloaded", "") => return wire.refuse(id, 503, "The model is overloaded."),
            ("fail", code) => return wire.fail(id, code.parse()?),
            _ => wire.say(line)?,
        }
    }
    match limit {
        Some(seconds) => wire.limit(id, seconds)?,
        None => wire.respond(id, end)?,
    }
    if let Some(call) = late_result {
        end_tool(wire, &call, true, "late\n")?;
    }
    self_started.map_or(Ok(()), |call| begin_tool(wire, &call, "echo unasked"))
}

/// About 1 kB, with a few thousand different words in all.
fn build_log(seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut line = || {
        let [folder, file, name] = [40, 400, 4_000].map(|kinds| random.u32(..kinds));
        format!(
            "src/area{folder}/part{file}.rs:{}: warning: unused variable `item{name}`\n",
            random.u32(..900)
        )
    };
    (0..16).map(|_| line()).collect()
}

fn begin_tool(wire: &mut Wire, call: &str, command: &str) -> Result<()> {
    wire.update("tool_call", json!({ "toolCallId": call, "kind": "execute", "title": command }))
}

fn end_tool(wire: &mut Wire, call: &str, succeeded: bool, output: &str) -> Result<()> {
    let content = [json!({ "type": "content", "content": { "type": "text", "text": output } })];
    let status = if succeeded { "completed" } else { "failed" };
    let update = json!({ "content": content, "toolCallId": call, "status": status });
    wire.update("tool_call_update", update)
}

fn shell(wire: &mut Wire, call: &str, command: &str) -> Result<()> {
    begin_tool(wire, call, command)?;
    wire.flush()?;
    let mut sh = Command::new("sh");
    let ran = sh.args(["-c", command]).stdin(Stdio::null()).process_group(0).output()?;
    let output = [ran.stdout, ran.stderr].concat();
    end_tool(wire, call, ran.status.success(), &String::from_utf8_lossy(&output))
}

fn output_of(program: &str, input: &str) -> Result<String> {
    let mut child = Command::new(program).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    child.stdin.take().map(|mut stdin| stdin.write_all(input.as_bytes())).transpose()?;
    Ok(String::from_utf8(child.wait_with_output()?.stdout)?)
}

fn ask(wire: &mut Wire, call: &str, target: &str) -> Result<()> {
    let tool = json!({ "toolCallId": call, "kind": "teleport", "title": "Teleport", "rawInput": { "to": target } });
    let options = [("always", "allow_always"), ("yes", "allow_once"), ("no", "reject_once")]
        .map(|(id, kind)| json!({ "optionId": id, "name": id, "kind": kind }));
    let response =
        wire.call("session/request_permission", json!({ "toolCall": tool, "options": options }))?;
    let choice = response["result"]["outcome"]["optionId"].as_str().unwrap_or("cancelled");
    end_tool(wire, call, choice == "yes", "")?;
    wire.say(choice)
}

fn garble(wire: &mut Wire) -> Result<()> {
    wire.trickle(b"Welcome to {agent}!\r\n\n[1, 2]\n{\"cut\": \"short\n")?;
    wire.trickle(br#"{"method":"session/update","params":{"update":"#)?;
    wire.trickle(br#"{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":""#)?;
    wire.trickle("a\u{2028}é".as_bytes())?;
    wire.trickle(b"\xff\\ud83dz\"}}}}\r\n")
}

fn hang(wire: &mut Wire) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    let _ignored = runtime.block_on(async { signal(SignalKind::terminate()) })?;
    wire.say("hanging")?;
    wire.flush()?;
    loop {
        thread::park();
    }
}
