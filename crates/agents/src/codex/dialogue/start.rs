//! The calls that begin a run: one for a prompt, and more for a command, a skill or a huge packet.

use loompad_protocol::{Code, Problem};
use serde_json::{Value, json};

use super::{Call, CodexDialogue};
use crate::codex::commands::{self, BuiltIn};
use crate::codex::{PRODUCT, input, native_ui};
use crate::native::Command;
use crate::{Ending, Outbox, Report, Turn};

/// A call on the way to a turn, with what is to follow it.
pub enum Start {
    /// With the turn, and its settings.
    ListSkills(Box<Turn>, Value),
    /// With the method and parameters that begin the turn.
    Prepare(&'static str, Value),
    Turn,
    NewThread,
    /// With the packet, unless that is in the thread by now.
    Brief(String),
}

impl CodexDialogue {
    pub(super) fn start(&mut self, turn: Turn, out: &mut Outbox) -> Result<(), Problem> {
        let settings = self.setup.turn_params(&self.launch, &turn.options)?;
        if turn.options.native_ui {
            out.report(Report::NativeUi(native_ui(&self.launch, &self.setup.thread)));
            // The UI goes on under the thread's settings, and Loom opens every thread read-only.
            let brief = Call::Start(Start::Brief(turn.packet));
            self.rpc.call(brief, "thread/settings/update", settings, out);
            return Ok(());
        }
        if !turn.native {
            self.start_turn(turn, settings, None, out);
            return Ok(());
        }
        let (start, method, params) = match commands::built_in(Command::parse(&turn.text)) {
            Some(BuiltIn::NewThread) => {
                (Start::NewThread, "thread/start", self.setup.config.thread_params(&self.launch))
            }
            // Such a method takes no settings, and would run under those of the last turn.
            Some(BuiltIn::Turn(method, mut params)) => {
                params["threadId"] = json!(self.setup.thread);
                (Start::Prepare(method, params), "thread/settings/update", settings)
            }
            None => {
                let params = commands::skills_query(&self.launch.cwd);
                (Start::ListSkills(Box::new(turn), settings), "skills/list", params)
            }
        };
        self.rpc.call(Call::Start(start), method, params, out);
        Ok(())
    }

    /// Takes the result of one of these calls, and makes the next.
    pub(super) fn proceed(
        &mut self,
        done: Start,
        result: Result<Value, String>,
        out: &mut Outbox,
    ) -> Result<(), Problem> {
        let result = result.map_err(|error| PRODUCT.problem(Code::AgentFailed, error))?;
        match done {
            Start::ListSkills(..) | Start::Prepare(..) if self.is_interrupted() => {
                self.end(Ending::Interrupted, out);
            }
            Start::ListSkills(mut turn, settings) => {
                let command = Command::parse(&turn.text);
                let skill = commands::skill(command, &result)?;
                turn.text = format!("${command}");
                self.start_turn(*turn, settings, Some(skill), out);
            }
            Start::Prepare(method, params) => {
                self.rpc.call(Call::Start(Start::Turn), method, params, out);
            }
            Start::Brief(packet) if packet.is_empty() => {
                self.run = None;
                out.briefed();
            }
            Start::Brief(packet) => {
                let call = Call::Start(Start::Brief(String::new()));
                let injection = input::injection(&self.setup.thread, &packet);
                self.rpc.call(call, "thread/inject_items", injection, out);
            }
            // It is accepted with `turn/started`, before which it cannot be steered.
            Start::Turn => {}
            Start::NewThread => {
                let old = json!({ "threadId": self.setup.thread });
                self.setup.learn_thread(&result)?;
                // This lets Codex close it, and its MCP servers.
                self.rpc.call(Call::Unheeded, "thread/unsubscribe", old, out);
                self.accept(out);
                out.report(Report::SessionChanged(self.setup.thread.clone()));
                self.end(Ending::Completed, out);
            }
        }
        Ok(())
    }

    fn start_turn(
        &mut self,
        mut turn: Turn,
        mut params: Value,
        skill: Option<Value>,
        out: &mut Outbox,
    ) {
        let overflow = input::take_overflow(&mut turn);
        params["input"] = input::prompt(&turn).into_iter().chain(skill).collect();
        params["clientUserMessageId"] = turn.id.into();
        let Some(packet) = overflow else {
            return self.rpc.call(Call::Start(Start::Turn), "turn/start", params, out);
        };
        let injection = input::injection(&self.setup.thread, &packet);
        let call = Call::Start(Start::Prepare("turn/start", params));
        self.rpc.call(call, "thread/inject_items", injection, out);
    }
}
