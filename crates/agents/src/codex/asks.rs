//! Codex's approvals and questions, and the replies to them.

use std::path::{Path, PathBuf};

use loompad_protocol::{Approval, Question, QuestionPart, Reply, ToolKind};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::items::{self, Tools};
use super::wire::AsyncQuestion;
use crate::{AskKey, Report};

/// A request that Codex waits on, by method.
#[derive(Deserialize)]
#[serde(rename_all_fields = "camelCase")]
pub enum Ask {
    #[serde(rename = "item/commandExecution/requestApproval")]
    Command(Command),
    #[serde(rename = "item/fileChange/requestApproval")]
    Edit { item_id: String, reason: Option<String>, grant_root: Option<PathBuf> },
    #[serde(rename = "item/permissions/requestApproval")]
    Permissions { permissions: Value, reason: Option<String> },
    /// Other elicitations are forms, which Loom cannot show.
    #[serde(rename = "mcpServer/elicitation/request")]
    McpTool {
        server_name: String,
        message: String,
        #[serde(rename = "_meta")]
        meta: McpApproval,
    },
    #[serde(rename = "item/tool/requestUserInput")]
    Input { questions: Vec<Query> },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Command {
    item_id: String,
    kind: Option<String>,
    command: Option<String>,
    cwd: Option<PathBuf>,
    reason: Option<String>,
    network_approval_context: Option<Destination>,
    additional_permissions: Option<Value>,
}

#[derive(Deserialize)]
struct Destination {
    protocol: String,
    host: String,
}

#[derive(Deserialize)]
pub struct McpApproval {
    codex_approval_kind: McpApprovalKind,
    tool_name: Option<String>,
    tool_params: Option<Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum McpApprovalKind {
    McpToolCall,
}

#[derive(Deserialize)]
pub struct Query {
    id: String,
    question: String,
    options: Option<Vec<Choice>>,
}

#[derive(Deserialize)]
struct Choice {
    label: String,
}

impl Ask {
    pub fn report(&self, key: AskKey, cwd: &Path, tools: &Tools) -> Report {
        let (tool, subject, detail) = match self {
            Self::Command(command) => {
                let (tool, subject) = command.subject(cwd);
                (tool, subject, command.reason.clone())
            }
            Self::Edit { item_id, reason, grant_root } => {
                let edits = tools.proposed_edits(item_id);
                let subject = match (grant_root, edits) {
                    (Some(root), _) => format!("everything in {}", root.display()),
                    (None, []) => format!("patch {item_id}"),
                    (None, _) => items::paths(edits),
                };
                let diffs = edits.iter().map(|edit| edit.diff.clone());
                let detail: Vec<_> = reason.iter().cloned().chain(diffs).collect();
                (ToolKind::Edit, subject, Some(detail.join("\n")))
            }
            Self::Permissions { permissions, reason } => {
                (ToolKind::Other, format!("permissions {permissions}"), reason.clone())
            }
            Self::McpTool { server_name, message, meta } => {
                let McpApproval {
                    codex_approval_kind: McpApprovalKind::McpToolCall,
                    tool_name,
                    tool_params,
                } = meta;
                let name = tool_name.as_ref().map(|tool| items::mcp_name(server_name, tool));
                let subject = name.unwrap_or_else(|| message.clone());
                (ToolKind::Other, subject, tool_params.as_ref().map(Value::to_string))
            }
            Self::Input { questions } => {
                let parts = questions.iter().map(Query::part).collect();
                return Report::Question { key, question: Question { parts, blocking: true } };
            }
        };
        Report::Approval { key, approval: Approval { tool, subject, detail } }
    }

    /// Never asks Codex to remember a decision, which could change the user's rules.
    pub fn response(self, reply: &Reply) -> Value {
        let approved = matches!(reply, Reply::Approve { .. });
        let verdict = if approved { "accept" } else { "decline" };
        match self {
            Self::Command(_) | Self::Edit { .. } => json!({ "decision": verdict }),
            Self::McpTool { .. } => json!({ "action": verdict, "content": {} }),
            Self::Permissions { permissions, .. } => {
                json!({ "permissions": if approved { permissions } else { json!({}) }, "scope": "turn" })
            }
            Self::Input { questions } => {
                let answers =
                    if let Reply::Answer { answers } = reply { &answers[..] } else { &[] };
                let entry =
                    |(query, answer): (Query, _)| (query.id, json!({ "answers": [answer] }));
                let answers: Map<_, _> = questions.into_iter().zip(answers).map(entry).collect();
                json!({ "answers": answers })
            }
        }
    }
}

impl Command {
    /// Names all that an approval would allow, so that a grant for it covers nothing else.
    fn subject(&self, own_cwd: &Path) -> (ToolKind, String) {
        if let Some(Destination { protocol, host }) = &self.network_approval_context {
            return (ToolKind::Fetch, format!("{protocol}://{host}"));
        }
        let Some(command) = &self.command else {
            return (ToolKind::Other, format!("command {}", self.item_id));
        };
        if let Some(kind) = self.kind.as_ref().filter(|&kind| kind != "command") {
            return (ToolKind::Other, format!("{kind} {command}"));
        }
        let mut subject = items::unwrap_shell(command);
        if let Some(cwd) = self.cwd.as_ref().filter(|&cwd| cwd != own_cwd) {
            subject = format!("cd {} && {subject}", cwd.display());
        }
        if let Some(permissions) = &self.additional_permissions {
            subject = format!("{subject} # with {permissions}");
        }
        (ToolKind::Shell, subject)
    }
}

impl Query {
    fn part(&self) -> QuestionPart {
        let options = self.options.iter().flatten().map(|choice| choice.label.clone()).collect();
        QuestionPart { text: self.question.clone(), options }
    }
}

/// A question that Codex asks in passing, while it goes on with its turn.
pub fn aside(questions: Vec<AsyncQuestion>) -> Question {
    let part = |AsyncQuestion { title, options }| QuestionPart {
        text: title,
        options: options.unwrap_or_default(),
    };
    Question { parts: questions.into_iter().map(part).collect(), blocking: false }
}

/// The answers to such a question, as the user message that Codex expects.
pub fn answer_message(question: &Question, answers: &[String]) -> String {
    let quoted = |(part, answer): (&QuestionPart, _)| format!("> {}\n\n{answer}", part.text);
    question.parts.iter().zip(answers).map(quoted).collect::<Vec<_>>().join("\n\n")
}
