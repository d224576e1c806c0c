//! Claude Code's session file: a row for each block of each message, among many private rows.

mod branches;
mod projects;
mod user;

use loompad_agents::claude::Replay;
use loompad_protocol::{Body, ToolStatus};
use serde::Deserialize;
use serde_json::Value;

use self::branches::Branches;
pub(crate) use self::projects::Projects;
use self::user::Said;
use crate::prompt::{Prompt, is_content, is_looms};
use crate::teller::{Teller, millis, take, take_list, take_text};
use crate::{Result, Rows, Scope, Sink, Source, tools};

/// Types of rows that hold no part of the conversation.
const BOOKKEEPING: &str = "agent-color agent-name agent-setting api-request api-request-blob \
    api-request-route api-request-shape atis-latch call-started cost-state declined-call \
    file-history-delta file-history-snapshot last-prompt mode permission-mode pr-link progress \
    queue-operation tag tools-used worktree-state";

/// What Claude Code puts before the words with which the user refused a call.
const FEEDBACK: &str = "To tell you how to proceed, the user said:\n";
const REFUSAL: &str = "The user doesn't want to proceed with this tool use.";

/// The same key means other things in other types of rows, so none is held to a type here.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
struct Row {
    r#type: String,
    subtype: Value,
    uuid: Value,
    timestamp: Value,
    cwd: Value,
    message: Value,
    attachment: Value,
    origin: Value,
    is_meta: Value,
    is_sidechain: Value,
    is_compact_summary: Value,
    is_api_error_message: Value,
    compact_metadata: Value,
    tool_use_result: Value,
    tool_denial_kind: Value,
    tool_call_ended: Value,
    user_feedback: Value,
    ai_title: Value,
    custom_title: Value,
}

pub(crate) fn read(source: &Source, scope: &Scope, sink: Sink) -> Result<()> {
    let place = scope.place(|offset| {
        millis(&Rows::lines_from(source, offset).ok()?.quietly().read::<Row>().ok()??.timestamp)
    });
    let branches = Branches::of(source, place.map_or(0, |mark| mark.turn))?;
    let mut rows = Rows::starting_at(source, branches.start)?;
    let teller = Teller::new("claude", scope, place, sink);
    let mut reader =
        Reader { teller, tools: Replay::default(), shell: None, command: None, is_named: false };
    for is_kept in branches.kept() {
        let Some(row) = rows.read::<Row>()? else { break };
        reader.teller.row(rows.offset(), millis(&row.timestamp))?;
        if matches!(&*row.r#type, "user" | "assistant") && !is_content(&row.message["content"]) {
            return Err(rows.fault("the message has no text"));
        }
        if is_kept && row.is_sidechain != true {
            reader.take(row)?;
        }
    }
    reader.teller.finish()
}

struct Reader<'a> {
    teller: Teller<'a>,
    tools: Replay,
    /// A command that the user ran with `!`, whose output is the next row.
    shell: Option<String>,
    /// The local command that began the turn, which counts only if the model answers it.
    command: Option<String>,
    /// The user has given the session a title.
    is_named: bool,
}

impl Reader<'_> {
    fn take(&mut self, mut row: Row) -> Result<()> {
        match &*row.r#type {
            "user" => self.take_user(row),
            "assistant" => self.take_assistant(row),
            "attachment" if row.attachment["type"] == "queued_command" => {
                let queued = &mut row.attachment;
                let is_typed = queued["commandMode"].as_str().is_none_or(|mode| mode == "prompt")
                    && queued["isMeta"] != true
                    && user::is_human(&queued["origin"]);
                let said = Said::of(take(queued, "/prompt"));
                if is_typed { self.take_said(said, &queued["source_uuid"]) } else { Ok(()) }
            }
            "system" if row.subtype == "compact_boundary" => {
                // The row of the command that asked for it comes later.
                if row.compact_metadata["trigger"] == "manual" {
                    self.teller.turn(false)?;
                }
                self.teller.event(Body::Compacted)
            }
            "attachment" | "system" => Ok(()),
            "custom-title" => {
                self.is_named = true;
                self.teller.title(tools::as_text(row.custom_title))
            }
            "ai-title" if !self.is_named => self.teller.title(tools::as_text(row.ai_title)),
            // A summary is often of another session.
            "ai-title" | "summary" => Ok(()),
            kind => self.teller.pass_over(kind, BOOKKEEPING),
        }
    }

    fn take_assistant(&mut self, mut row: Row) -> Result<()> {
        let content = take(&mut row.message, "/content");
        let is_made_up = row.message["model"] == "<synthetic>" && row.is_api_error_message != true;
        if is_made_up {
            return Ok(());
        } else if let Some(text) = self.command.take() {
            self.teller.event(Body::Command { text })?;
        }
        if row.is_api_error_message == true {
            return self.teller.failure(tools::text_of(content));
        }
        for mut block in user::blocks(content) {
            match block["type"].as_str() {
                Some("text") => self.teller.reply(take_text(&mut block, "/text"))?,
                Some("tool_use") => self.teller.reports(self.tools.call(block))?,
                _ => {}
            }
        }
        Ok(())
    }

    fn take_user(&mut self, mut row: Row) -> Result<()> {
        let (results, rest): (Vec<_>, _) = user::blocks(take(&mut row.message, "/content"))
            .into_iter()
            .partition(|block| block["type"] == "tool_result");
        let is_reply_to_calls = !results.is_empty();
        for result in results {
            self.take_result(result, &mut row)?;
        }
        if !row.is_users() {
            return Ok(());
        }
        match Said::of(Value::Array(rest)) {
            // Typed into an approval, so it is part of the turn.
            Said::Words(prompt) if is_reply_to_calls => self.teller.prompt(prompt),
            said => self.take_said(said, &row.uuid),
        }
    }

    fn take_said(&mut self, said: Said, id: &Value) -> Result<()> {
        if is_looms(id) || !matches!(said, Said::Nothing | Said::ShellOutput(_)) {
            self.teller.turn(is_looms(id))?;
            self.command = None;
        }
        match said {
            Said::Words(prompt) => self.teller.prompt(prompt),
            Said::Command(text) => self.teller.event(Body::Command { text }),
            Said::LocalCommand(text) => {
                self.command = Some(text);
                Ok(())
            }
            Said::Shell(command) => {
                self.shell = Some(command);
                Ok(())
            }
            Said::ShellOutput(output) => self.shell.take().map_or(Ok(()), |command| {
                let call = tools::shell(id.as_str().unwrap_or_default().to_owned(), command);
                self.teller.result(tools::ended(call, output, None))
            }),
            Said::Nothing => Ok(()),
        }
    }

    fn take_result(&mut self, block: Value, row: &mut Row) -> Result<()> {
        let mut details = row.tool_use_result.take();
        if details["answers"].is_object() {
            let questions = Value::from(take_list(&mut details, "/questions"));
            let answer =
                |_, asked: &Value| &details["answers"][asked["question"].as_str().unwrap_or("")];
            if let Some(answers) = tools::answered(&questions, answer) {
                self.teller.deed(answers)?;
            }
        }
        // A command can print these words too, but then an exit code comes first.
        let refusal = block["content"]
            .as_str()
            .filter(|it| block["is_error"] == true && it.starts_with(REFUSAL));
        let mut feedback = Prompt::default();
        let quoted = refusal.and_then(|it| Some(it.split_once(FEEDBACK)?.1));
        feedback.add_text(row.user_feedback.as_str().or(quoted).unwrap_or_default());
        let stop = if row.tool_call_ended.is_string() {
            Some(ToolStatus::Cancelled)
        } else {
            (refusal.is_some() || row.tool_denial_kind.is_string()).then_some(ToolStatus::Denied)
        };
        self.teller.reports(self.tools.result(block, details, stop))?;
        self.teller.prompt(feedback)
    }
}

impl Row {
    /// Whether what a `user` row holds, besides results, came from the user.
    fn is_users(&self) -> bool {
        [&self.is_meta, &self.is_sidechain, &self.is_compact_summary]
            .iter()
            .all(|flag| **flag != true)
            && user::is_human(&self.origin)
    }
}
