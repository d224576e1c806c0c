//! What OpenCode exports: one object, with the session's `info` and its `messages`.
//!
//! In version 1 a message is an `info` and its `parts`. In version 2 it has a `type` of its own.

mod sessions;
mod tools;

use loompad_agents::opencode::MARKER_START;
use loompad_protocol::{Body, Millis};
use serde_json::Value;

pub(crate) use self::sessions::Sessions;
use crate::prompt::{Prompt, lacks_its_text};
use crate::teller::{Teller, millis, take, take_list, take_text};
use crate::tools::{ended, exit_code, shell};
use crate::{Result, Rows, Scope, Sink, Source};

/// Types of messages and parts that hold no part of the conversation.
const BOOKKEEPING: &str = "agent agent-switched idle location-switched model-switched patch \
    reasoning retry skill snapshot step-finish step-start subtask synthetic system";

/// A message of either version.
struct Message {
    kind: String,
    /// All that is not in its parts.
    info: Value,
    parts: Vec<Value>,
}

impl Message {
    /// `None` for the row that describes the session.
    fn of(row: &mut Value) -> Option<Self> {
        if row.get("parts").is_some() {
            let (kind, parts) = (take_text(row, "/info/role"), take_list(row, "/parts"));
            return Some(Self { kind, info: take(row, "/info"), parts });
        }
        let kind = row["type"].as_str()?.to_owned();
        let mut parts = take_list(row, if kind == "user" { "/files" } else { "/content" });
        if kind == "user" {
            parts.insert(0, serde_json::json!({ "type": "text", "text": take(row, "/text") }));
        }
        Some(Self { kind, info: row.take(), parts })
    }

    /// When it became what it is. Whatever is added to a session later has a later time.
    fn time(&self) -> Option<Millis> {
        millis(&self.info["time"]["completed"]).or(millis(&self.info["time"]["created"]))
    }

    fn is_looms(&self) -> bool {
        let mut texts = self.parts.iter().filter_map(|part| part["text"].as_str());
        texts.next().is_some_and(|text| text.starts_with(MARKER_START))
    }

    /// Version 1 compacts in the middle of a turn by sending itself messages.
    fn begins_turn(&self) -> bool {
        let is_automatic =
            |part: &Value| part["auto"] == true || part["metadata"]["compaction_continue"] == true;
        match &*self.kind {
            "user" => !self.parts.iter().any(is_automatic),
            "compaction" => self.info["reason"] == "manual",
            kind => kind == "shell",
        }
    }
}

pub(crate) fn read(source: &Source, scope: &Scope, sink: Sink) -> Result<()> {
    let (mut rows, session) = (Rows::open(source)?, session(source)?);
    // Each export is a new file, so news goes by time.
    let mut teller = Teller::new("opencode", scope, None, sink);
    // Until a model names it, it is called after its time.
    if let Some(title) = session["title"].as_str().filter(|it| !it.starts_with("New session - ")) {
        teller.title(title.to_owned())?;
    }
    while let Some(mut row) = rows.read::<Value>()? {
        let message = match Message::of(&mut row) {
            Some(message) => message,
            None if row == session => continue,
            None => return Err(rows.fault("the message has no type")),
        };
        // What the user has undone stays in the session until their next message.
        if session["revert"]["messageID"].as_str().is_some_and(|id| message.info["id"] == id) {
            break;
        }
        if message.parts.iter().any(lacks_its_text) {
            return Err(rows.fault("the message has no text"));
        }
        teller.row(0, message.time())?;
        if message.begins_turn() {
            teller.turn(message.is_looms())?;
        }
        tell(message, &session, &mut teller)?;
    }
    teller.finish()
}

/// The row that describes the session, which comes first unless the file was saved anew.
fn session(source: &Source) -> Result<Value> {
    let mut rows = Rows::open(source)?.quietly();
    while let Some(mut row) = rows.read()? {
        if Message::of(&mut row).is_none() {
            return Ok(row);
        }
    }
    Ok(Value::Null)
}

fn tell(
    Message { kind, mut info, parts }: Message,
    session: &Value,
    teller: &mut Teller,
) -> Result<()> {
    match &*kind {
        "user" if parts.iter().any(|part| part["type"] == "compaction") => {
            teller.event(Body::Compacted)
        }
        // The prompts of a subagent's session come from its parent.
        "user" if session["parentID"].is_string() => Ok(()),
        "user" => teller.prompt(prompt(&parts)),
        "assistant" if info["summary"] == true => Ok(()),
        "assistant" => {
            let folder =
                session["directory"].as_str().or(session["location"]["directory"].as_str());
            for mut part in parts {
                match part["type"].as_str().unwrap_or_default() {
                    "text" => teller.reply(take_text(&mut part, "/text"))?,
                    "tool" => tools::tell(part, folder.unwrap_or_default().as_ref(), teller)?,
                    kind => teller.pass_over(kind, BOOKKEEPING)?,
                }
            }
            let cause = take_text(&mut info, "/error/message")
                + &take_text(&mut info, "/error/data/message");
            teller.failure(cause)
        }
        "compaction" if info["status"] == "failed" => Ok(()),
        "compaction" => teller.event(Body::Compacted),
        "shell" => {
            let call = shell(take_text(&mut info, "/id"), take_text(&mut info, "/command"));
            let output = take_text(&mut info, "/output/output") + &take_text(&mut info, "/output");
            teller.result(ended(call, output, exit_code(&info["exit"])))
        }
        kind => teller.pass_over(kind, BOOKKEEPING),
    }
}

fn prompt(parts: &[Value]) -> Prompt {
    let mut prompt = Prompt::default();
    // What version 1 showed the model of a file comes just before the part that points to it.
    let mut shown = "";
    for part in parts {
        let field = |key| part[key].as_str();
        if let Some(text) = field("text") {
            if part["synthetic"] == true { shown = text } else { add_text(&mut prompt, text) }
        } else if let Some(url) = field("url") {
            let is_mentioned = part["source"].is_object();
            if url.starts_with("file:") && !is_mentioned {
                prompt.add_file(field("filename"), "text/plain", shown.into());
            }
            prompt.add_url(field("filename"), url);
        } else if let Some(data) = field("data") {
            prompt.add_base64(field("name"), field("mime").unwrap_or_default(), data);
        }
    }
    prompt
}

/// Version 2 joins Loom's marker, the user's words and each attached text file into one text.
fn add_text(prompt: &mut Prompt, mut text: &str) {
    if text.starts_with(MARKER_START) {
        text = text.split_once('\n').map_or("", |(_, rest)| rest);
        // The line break that joins a packet to the words is no part of them.
        let end_of = |closing: &str| Some(text.find(closing)? + closing.len());
        let ends = ["\n</loom-context>\n\n", "\n</loom-attachments>\n\n"].map(end_of);
        if let Some(end) = ends.into_iter().flatten().min().filter(|_| text.starts_with("<loom-")) {
            prompt.add_text(&text[..end]);
            text = &text[end..];
        }
    }
    let mut files = Vec::new();
    while let Some((before, file)) =
        text.strip_suffix("\n</file>").and_then(|it| it.rsplit_once("\n\n<file name=\""))
        && let Some(named) = file.split_once("\">\n")
    {
        files.push(named);
        text = before;
    }
    prompt.add_text(text);
    for (name, content) in files.into_iter().rev() {
        prompt.add_file(Some(name), "text/plain", content.into());
    }
}
