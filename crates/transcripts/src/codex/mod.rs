//! Codex's rollout, in the three forms that it has had.

mod calls;
mod items;
mod rollout;
mod threads;

use loompad_protocol::Body;
use serde_json::Value;

use self::calls::Calls;
pub(crate) use self::rollout::is_header;
use self::rollout::{Form, Rollout};
pub(crate) use self::threads::Threads;
use crate::prompt::{Prompt, is_looms};
use crate::teller::{Teller, millis, take, take_list, take_text};
use crate::{Result, Scope, Sink, Source, tools};

/// Types of rows, events and items that hold nothing of the conversation, or say it a second time.
const BOOKKEEPING: &str = "additional_tools agent_message agent_reasoning \
    agent_reasoning_raw_content compaction context_compacted entered_review_mode \
    exec_command_end exited_review_mode ghost_snapshot item_completed mcp_tool_call_end \
    reasoning session_meta state thread_name_updated thread_rolled_back thread_settings_applied \
    token_count token_usage_record tool_search_call tool_search_output turn_context \
    undo_completed web_search_call web_search_end world_state";

/// How the IDE extension and the app end the context that they put before the user's words.
const REQUEST_HEADINGS: [&str; 2] = ["\n## My request for Codex:\n", "\n## My request:\n"];

pub(crate) fn read(source: &Source, scope: &Scope, sink: Sink) -> Result<()> {
    let rollout = Rollout::of(source)?;
    let place = scope.place(|offset| rollout.time_at(offset));
    let start = place.map_or(0, |mark| mark.turn);
    let mut rolled_back = rollout.rolled_back(start)?.into_iter().peekable();
    let mut reader = Reader {
        teller: Teller::new("codex", scope, place, sink),
        form: rollout.form,
        is_subagents: rollout.is_subagents,
        calls: Calls::default(),
        prompt: Prompt::default(),
        awaits_prompt: false,
        has_compacted: false,
    };
    rollout.visit(start, |offset, row| {
        reader.teller.row(offset, millis(&row["timestamp"]))?;
        while rolled_back.next_if(|rows| rows.end <= offset).is_some() {}
        let is_kept = rolled_back.peek().is_none_or(|rows| !rows.contains(&offset));
        if is_kept { reader.take(row) } else { Ok(()) }
    })?;
    reader.teller.finish()
}

struct Reader<'a> {
    teller: Teller<'a>,
    form: Form,
    /// Its prompts came from another agent.
    is_subagents: bool,
    calls: Calls,
    /// The images of the model's copy of a message, which comes just before the user's.
    prompt: Prompt,
    /// A turn has begun, and has had no message yet.
    awaits_prompt: bool,
    /// It compacted in that time, before it showed whether the turn is Loom's.
    has_compacted: bool,
}

impl Reader<'_> {
    fn take(&mut self, mut row: Value) -> Result<()> {
        if self.form == Form::Bare {
            return if row["type"].is_string() { self.take_response(row) } else { Ok(()) };
        }
        let payload = take(&mut row, "/payload");
        match row["type"].as_str().unwrap_or_default() {
            "response_item" => self.take_response(payload),
            "event_msg" => self.take_event(payload),
            "compacted" if self.awaits_prompt => {
                self.has_compacted = true;
                Ok(())
            }
            "compacted" => self.teller.event(Body::Compacted),
            kind => self.teller.pass_over(kind, BOOKKEEPING),
        }
    }

    /// What the user was shown.
    fn take_event(&mut self, mut event: Value) -> Result<()> {
        match &*take_text(&mut event, "/type") {
            "task_started" => {
                self.awaits_prompt = true;
                self.teller.turn(false)
            }
            "task_complete" | "turn_aborted" => {
                self.awaits_prompt = false;
                self.tell_compaction()?;
                self.teller.failure(take_text(&mut event, "/error/message"))
            }
            "error" => self.teller.failure(take_text(&mut event, "/message")),
            "item_completed"
                if event["item"]["type"] == "UserMessage" && self.form == Form::Items =>
            {
                let texts = take_list(&mut event, "/item/content");
                self.take_prompt(
                    texts.iter().filter_map(|it| it["text"].as_str()),
                    &event["item"]["client_id"],
                )
            }
            "item_completed" if self.form == Form::Items || event["item"]["type"] == "Plan" => {
                items::tell(take(&mut event, "/item"), &mut self.teller)
            }
            "user_message" if event["kind"].as_str().is_none_or(|kind| kind == "plain") => {
                if !self.prompt.has_files() {
                    let images = take_list(&mut event, "/images");
                    images
                        .iter()
                        .filter_map(Value::as_str)
                        .for_each(|url| self.prompt.add_url(None, url));
                }
                self.take_prompt(event["message"].as_str().into_iter(), &event["client_id"])
            }
            "user_message" => Ok(()),
            "agent_message" => self.teller.reply(take_text(&mut event, "/message")),
            "patch_apply_end" if !self.calls.has(&event["call_id"]) && event["success"] == true => {
                items::tell_edits(take(&mut event, "/changes"), &mut self.teller)
            }
            "patch_apply_end" => Ok(()),
            kind => self.teller.pass_over(kind, BOOKKEEPING),
        }
    }

    /// What the model was sent, and sent back.
    fn take_response(&mut self, mut item: Value) -> Result<()> {
        match (&*take_text(&mut item, "/type"), item["role"].as_str()) {
            ("message", Some("user")) => {
                let content = take_list(&mut item, "/content");
                self.prompt = Prompt::default();
                let images = content.iter().filter_map(|part| part["image_url"].as_str());
                images.for_each(|url| self.prompt.add_url(None, url));
                let texts = content.iter().filter_map(|part| part["text"].as_str());
                if self.form == Form::Bare { self.take_prompt(texts, &Value::Null) } else { Ok(()) }
            }
            ("message", Some("assistant")) if self.form == Form::Bare => {
                self.teller.reply(tools::text_of(take(&mut item, "/content")))
            }
            ("message", _) => Ok(()),
            ("function_call" | "custom_tool_call" | "local_shell_call", _) => {
                self.calls.begin(item, self.form == Form::Items, &mut self.teller)
            }
            ("function_call_output" | "custom_tool_call_output", _) => {
                self.calls.end(item, &mut self.teller)
            }
            (kind, _) => self.teller.pass_over(kind, BOOKKEEPING),
        }
    }

    fn take_prompt<'t>(&mut self, texts: impl Iterator<Item = &'t str>, id: &Value) -> Result<()> {
        if !std::mem::take(&mut self.awaits_prompt) {
            self.teller.turn(is_looms(id))?;
        } else if is_looms(id) {
            self.teller.credit_loom();
        }
        self.tell_compaction()?;
        let mut prompt = std::mem::take(&mut self.prompt);
        texts.for_each(|text| prompt.add_text(request(text)));
        if self.is_subagents { Ok(()) } else { self.teller.prompt(prompt) }
    }

    fn tell_compaction(&mut self) -> Result<()> {
        if std::mem::take(&mut self.has_compacted) {
            self.teller.event(Body::Compacted)
        } else {
            Ok(())
        }
    }
}

fn request(text: &str) -> &str {
    let has_context = ["# Context from my IDE setup:", "# Files mentioned by the user:"]
        .iter()
        .any(|opening| text.trim_start().starts_with(opening));
    let parts = REQUEST_HEADINGS.iter().find_map(|heading| text.split_once(heading));
    parts.filter(|_| has_context).map_or(text, |(_, request)| request)
}
