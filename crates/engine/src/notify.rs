//! What the user is told while away: on the desktop, by their own command and by push.

use std::path::PathBuf;
use std::sync::Arc;

use loompad_protocol::{
    AgentId, Alert, Body, ChatId, Code, Environment, Event, Millis, Outcome, ProjectId, Push,
    RouteState,
};
use loompad_store::{excerpt, mask_secrets};
use serde_json::{Value, json};
use tokio::process::Command;

use crate::config::Notify;
use crate::environment::{find_program, output_of};

pub(crate) fn alert_of(body: &Body) -> Option<Alert> {
    match body {
        Body::ApprovalAsked { automatic: false, .. }
        | Body::QuestionAsked(_)
        | Body::RequestHeld { .. } => Some(Alert::NeedsYou),
        Body::Stalled { problem } | Body::RunEnded { error: Some(problem), .. }
            if problem.code == Code::Limited =>
        {
            Some(Alert::Limited)
        }
        Body::RunEnded { outcome: Outcome::Completed, .. } => Some(Alert::Finished),
        Body::RunEnded { outcome: Outcome::Failed, .. } => Some(Alert::Failed),
        Body::RouteChanged { state: RouteState::Done, .. } => Some(Alert::Finished),
        Body::RouteChanged { state: RouteState::Failed, .. } => Some(Alert::Failed),
        Body::RouteChanged { state: RouteState::Paused, .. } => Some(Alert::NeedsYou),
        _ => None,
    }
}

/// An alert on its way to the user's devices.
#[derive(Clone, Debug)]
pub struct Bulletin {
    pub project: ProjectId,
    pub chat: ChatId,
    pub raised: Millis,
    pub push: Push,
}

pub(crate) struct Notification {
    pub alert: Alert,
    pub tree: PathBuf,
    /// The chat's.
    pub title: String,
    pub event: Arc<Event>,
}

impl Notification {
    /// Returns at once. A machine without a desktop is no fault, so failures are only logged.
    pub fn send(&self, settings: Notify, env: Arc<Environment>) {
        let desktop = settings.desktop.then(|| (self.desktop_command(), String::new()));
        let own = settings.command.and_then(|words| Some((words, self.line().ok()?)));
        for (words, input) in desktop.into_iter().chain(own) {
            let Some(program) = words.first().and_then(|name| find_program(name, &env)) else {
                tracing::debug!(program = ?words.first(), "not found, so it cannot notify");
                continue;
            };
            let (mut command, env) = (Command::new(&program), env.clone());
            command.args(&words[1..]);
            tokio::spawn(async move {
                if let Err(cause) = output_of(&mut command, &env, input.as_bytes()).await {
                    tracing::warn!(?program, cause, "cannot notify");
                }
            });
        }
    }

    pub fn bulletin(&self, project: ProjectId) -> Bulletin {
        let chat = self.event.chat.unwrap_or_default();
        let tag = format!("{project}/{chat}");
        let (title, body, path) = (self.heading(), self.detail(), format!("/app/{tag}"));
        let push = Push { alert: self.alert, title, body, path, tag };
        Bulletin { project, chat, raised: self.event.ts, push }
    }

    /// What the notify command reads: the event, with three more fields.
    fn line(&self) -> serde_json::Result<String> {
        // By way of text, since each other serializer is another copy of the code for all events.
        let mut line: Value = serde_json::from_str(&serde_json::to_string(&*self.event)?)?;
        line["alert"] = json!(self.alert);
        line["tree"] = self.tree.to_string_lossy().into();
        line["title"] = self.title.as_str().into();
        Ok(format!("{line}\n"))
    }

    fn heading(&self) -> String {
        let agent = self.event.agent.as_ref().map_or("The route", AgentId::as_str);
        let news = match self.alert {
            Alert::NeedsYou | Alert::Ping => "needs you",
            Alert::Finished => "finished",
            Alert::Failed => "failed",
            Alert::Limited => "is limited",
        };
        let project = self.tree.file_name().unwrap_or_default().to_string_lossy();
        format!("{agent} {news} in {project}")
    }

    /// Masked before it is cut, since half a secret is no longer recognised.
    fn detail(&self) -> String {
        excerpt(&mask_secrets(match &self.event.body {
            Body::ApprovalAsked { approval, .. } => &approval.subject,
            Body::QuestionAsked(question) => {
                question.parts.first().map_or(&self.title, |part| &part.text)
            }
            Body::Stalled { problem } | Body::RunEnded { error: Some(problem), .. } => {
                &problem.message
            }
            _ => &self.title,
        }))
    }

    fn desktop_command(&self) -> Vec<String> {
        let (heading, detail) = (self.heading(), self.detail());
        // The texts are arguments, never script, and on Linux their markup is escaped.
        let words = if cfg!(target_os = "macos") {
            let script =
                "on run a\ndisplay notification (item 2 of a) with title (item 1 of a)\nend run";
            ["osascript", "-e", script, "--", &heading, &detail].map(str::to_owned).to_vec()
        } else {
            let detail = detail
                .replace('\\', r"\\")
                .replace('&', "&amp;")
                .replace('<', "&lt;")
                .replace('>', "&gt;");
            ["notify-send", "--app-name=Loom", "--", &heading, &detail].map(str::to_owned).to_vec()
        };
        words.into_iter().map(|word| word.replace('\0', "")).collect()
    }
}
