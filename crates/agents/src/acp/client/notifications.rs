//! What the agent says without waiting for an answer.

use loompad_protocol::{AgentCommand, Usage};
use serde_json::{Value, json};

use super::Client;
use super::turn::Stage;
use crate::acp::failure;
use crate::acp::profile::Signal;
use crate::acp::wire::{self, Chunk, Command, Gauge};
use crate::{AskKey, Dialogue, Outbox, Report};

impl Client {
    pub(super) fn notified(&mut self, method: &str, mut params: Value, out: &mut Outbox) {
        let kind = params["update"]["sessionUpdate"].as_str().unwrap_or(method);
        let known = wire::KNOWN.contains(&kind) || self.profile.habits().extensions.contains(&kind);
        // Until a session is open, it may be a replay, or from an agent that is not yet recognised.
        if !known && self.session.is_some() {
            out.unknown(kind, json!({ "method": method, "params": params }));
        }
        let sessions = params["sessionId"].as_str().zip(self.session.as_deref());
        let own = sessions.is_none_or(|(named, open)| named == open)
            && !self.profile.is_subagent(&params["update"]["_meta"]);
        match self.profile.signal(method, &params).filter(|_| self.is_prompted()) {
            Some(Signal::Noise) => return,
            Some(Signal::Retrying(retry)) => {
                self.has_prompt(out);
                self.transcript.end_message(out);
                let product = self.product.unwrap_or(failure::UNNAMED);
                return retry.report(product, &mut self.retries, out);
            }
            Some(Signal::Spent(usage)) => out.report(Report::Usage(usage)),
            Some(Signal::Began) if own => self.began(out),
            Some(Signal::Replied) if own => self.settle_steers(true, out),
            Some(Signal::Compacted) if own => out.report(Report::Compacted),
            _ => {}
        }
        match (method, params.get_mut("update")) {
            ("session/update", Some(update @ Value::Object(_))) => {
                self.update(update.take(), own, out);
            }
            ("$/cancel_request", _) => self.withdraw(AskKey(params["requestId"].to_string()), out),
            _ => {}
        }
    }

    fn update(&mut self, mut update: Value, own: bool, out: &mut Outbox) {
        let kind = update["sessionUpdate"].as_str().unwrap_or_default().to_owned();
        let (open, prompted) = (self.session.is_some(), self.is_prompted());
        match &*kind {
            "available_commands_update" if own => {
                self.commands_listed(wire::read(update["availableCommands"].take()), out);
            }
            "config_option_update" if own => {
                self.settings.update(wire::read(update["configOptions"].take()));
            }
            "user_message_chunk" if let Some(search) = &mut self.unsettled => {
                let Chunk { message_id, content } = wire::read(update);
                search.read(message_id, &content.text);
            }
            "notice" => {
                let parts = ["title", "description"].map(|part| update[part].as_str());
                out.report(Report::Notice(Vec::from_iter(parts.into_iter().flatten()).join(": ")));
            }
            "usage_update" if own && open => self.gauge(wire::read(update), out),
            "compaction_update" if own && prompted && update["status"] == "completed" => {
                out.report(Report::Compacted);
            }
            // Between turns too: a result can be late, and a new call is for the session to stop.
            "tool_call" | "tool_call_update" if open => {
                if prompted {
                    self.at_work(out);
                }
                self.transcript.take(&*self.profile, &kind, update, own, out);
                self.send_steers(out);
            }
            "agent_message_chunk" | "agent_thought_chunk" | "plan" if prompted => {
                self.at_work(out);
                self.transcript.take(&*self.profile, &kind, update, own, out);
            }
            _ => {}
        }
    }

    fn commands_listed(&mut self, commands: Vec<Command>, out: &mut Outbox) {
        let read =
            |it: &Command| AgentCommand::new(it.name.trim_start_matches('/'), &it.description);
        self.commands = Some(commands.iter().map(read).collect());
        if self.owes_commands {
            self.list_commands(out);
        }
        if self.turn.as_ref().is_some_and(|progress| progress.stage == Stage::AwaitingCommands) {
            self.run_command(out);
        }
    }

    fn gauge(&mut self, Gauge { used, size, cost }: Gauge, out: &mut Outbox) {
        // After a cancel or an error, some agents report zero for all.
        if used > 0 {
            let cost_usd = cost.amount.filter(|_| cost.currency == "USD");
            let totals = Usage { cost_usd, context_window: size, ..Usage::default() };
            out.report(Report::Usage(self.cost.advance(totals)));
        }
    }
}
