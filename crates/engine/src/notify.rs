//! Desktop notifications, and the user's own notify command.

use std::path::PathBuf;
use std::sync::Arc;

use loompad_protocol::{AgentId, Body, Code, Environment, Event, Outcome, RouteState};
use loompad_store::excerpt;
use serde::Serialize;
use tokio::process::Command;

use crate::config::Notify;
use crate::environment::{find_program, output_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Alert {
    NeedsYou,
    Finished,
    Failed,
    Limited,
}

impl Alert {
    pub fn of(body: &Body) -> Option<Self> {
        match body {
            Body::ApprovalAsked { automatic: false, .. }
            | Body::QuestionAsked(_)
            | Body::RequestHeld { .. } => Some(Self::NeedsYou),
            Body::Stalled { problem } | Body::RunEnded { error: Some(problem), .. }
                if problem.code == Code::Limited =>
            {
                Some(Self::Limited)
            }
            Body::RunEnded { outcome: Outcome::Completed, .. } => Some(Self::Finished),
            Body::RunEnded { outcome: Outcome::Failed, .. } => Some(Self::Failed),
            Body::RouteChanged { state: RouteState::Done, .. } => Some(Self::Finished),
            Body::RouteChanged { state: RouteState::Failed, .. } => Some(Self::Failed),
            Body::RouteChanged { state: RouteState::Paused, .. } => Some(Self::NeedsYou),
            _ => None,
        }
    }
}

/// As JSON, this is what the notify command reads: the event, with three more fields.
#[derive(Serialize)]
pub(crate) struct Notification {
    pub alert: Alert,
    pub tree: PathBuf,
    /// The chat's.
    pub title: String,
    #[serde(flatten)]
    pub event: Arc<Event>,
}

impl Notification {
    /// Returns at once. A machine without a desktop is no fault, so failures are only logged.
    pub fn send(&self, settings: Notify, env: Arc<Environment>) {
        let json = format!("{}\n", serde_json::json!(self));
        let desktop = settings.desktop.then(|| (self.desktop_command(), String::new()));
        for (words, input) in desktop.into_iter().chain(settings.command.map(|words| (words, json)))
        {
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

    fn desktop_command(&self) -> Vec<String> {
        let agent = self.event.agent.as_ref().map_or("The route", AgentId::as_str);
        let news = match self.alert {
            Alert::NeedsYou => "needs you",
            Alert::Finished => "finished",
            Alert::Failed => "failed",
            Alert::Limited => "is limited",
        };
        let project = self.tree.file_name().unwrap_or_default().to_string_lossy();
        let heading = format!("{agent} {news} in {project}");
        let detail = excerpt(match &self.event.body {
            Body::ApprovalAsked { approval, .. } => &approval.subject,
            Body::Stalled { problem } | Body::RunEnded { error: Some(problem), .. } => {
                &problem.message
            }
            _ => &self.title,
        });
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
