//! What the agent asks and waits for.

use loompad_protocol::Reply;
use serde_json::{Value, json};

use super::Client;
use crate::acp::asks::{Ask, Form, Permission};
use crate::acp::profile::Served;
use crate::acp::wire::{self, PermissionRequest};
use crate::{AskKey, Outbox, Report};

/// A request that waits for the user.
pub(super) struct OpenAsk {
    id: Value,
    /// The tool call that it belongs to.
    call: String,
    ask: Box<dyn Ask>,
}

impl Client {
    pub(super) fn asked(&mut self, id: Value, method: &str, params: Value, out: &mut Outbox) {
        let working = self.is_prompted() && !self.transcript.cancelled;
        let key = AskKey(id.to_string());
        let mut call = params["toolCallId"].as_str().unwrap_or_default().to_owned();
        let (ask, report): (Box<dyn Ask>, _) = match method {
            "session/request_permission" => {
                let PermissionRequest { tool_call, options, meta } = wire::read(params);
                call.clone_from(&tool_call.tool_call_id);
                let approval = self.transcript.approval(&*self.profile, tool_call, &meta);
                let report =
                    approval.map(|approval| Report::Approval { key: key.clone(), approval });
                (Box::new(Permission(options)), report)
            }
            "elicitation/create" if params["mode"].as_str().is_none_or(|mode| mode == "form") => {
                let form = Form::new(&params);
                let report = Report::Question { key: key.clone(), question: form.question() };
                (Box::new(form), Some(report))
            }
            _ => match self.profile.serve(method, &params, working) {
                Some(Served::Question(question, ask)) => {
                    (ask, Some(Report::Question { key: key.clone(), question }))
                }
                Some(Served::Result(result)) => return self.rpc.respond(id, result, out),
                None => {
                    out.unknown(method, json!({ "method": method, "params": params }));
                    return self.rpc.decline(id, out);
                }
            },
        };
        if !working {
            return self.rpc.respond(id, ask.cancelled(), out);
        }
        self.at_work(out);
        self.transcript.end_message(out);
        self.asks.insert(key.clone(), OpenAsk { id, call, ask });
        match report {
            Some(report) => out.report(report),
            None => self.answer(&key, Reply::Approve { for_chat: false }, out),
        }
    }

    pub(super) fn answer(&mut self, key: &AskKey, reply: Reply, out: &mut Outbox) {
        let (Some(open), Some(progress)) = (self.asks.remove(key), &mut self.turn) else { return };
        let result = open.ask.granted(&reply).unwrap_or_else(|| {
            progress.refused = true;
            self.transcript.deny(&open.call);
            open.ask.refused()
        });
        if let Reply::Deny { reason: Some(reason) } = reply {
            self.reasons.push(format!("The user refused your request, and said: {reason}"));
        }
        self.rpc.respond(open.id, result, out);
    }

    pub(super) fn withdraw(&mut self, key: AskKey, out: &mut Outbox) {
        if let Some(open) = self.asks.remove(&key) {
            self.rpc.respond(open.id, open.ask.cancelled(), out);
            out.report(Report::Withdrawn(key));
        }
    }

    pub(super) fn withdraw_all(&mut self, out: &mut Outbox) {
        for key in self.asks.keys().cloned().collect::<Vec<_>>() {
            self.withdraw(key, out);
        }
    }
}
