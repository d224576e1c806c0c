//! Tool calls and questions, where formats agree on them.

use loompad_protocol::{Question, QuestionPart, ToolCall, ToolKind, ToolResult, ToolStatus};
use serde_json::Value;

use crate::Deed;

/// A call that ran, and that failed if its exit code says so.
pub(crate) fn ended(call: ToolCall, output: String, exit_code: Option<i32>) -> ToolResult {
    let failed = exit_code.is_some_and(|code| code != 0);
    let status = if failed { ToolStatus::Failed } else { ToolStatus::Succeeded };
    ToolResult { call, status, output, exit_code }
}

pub(crate) fn shell(call: String, command: String) -> ToolCall {
    ToolCall { call, tool: ToolKind::Shell, name: "shell".to_owned(), input: command }
}

/// Spreadsheets and data frames write 1 as 1.0 or "1".
pub(crate) fn exit_code(code: &Value) -> Option<i32> {
    as_text(code.clone()).trim().trim_end_matches(".0").parse().ok()
}

/// A string as it is, and anything else as JSON.
pub(crate) fn as_text(value: Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text,
        other => other.to_string(),
    }
}

/// A string as it is, or the texts of a list of blocks.
pub(crate) fn text_of(content: Value) -> String {
    match content {
        Value::Array(blocks) => {
            blocks.iter().filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n")
        }
        other => as_text(other),
    }
}

/// What a tool does, going by the names that most agents use.
pub(crate) fn kind(name: &str) -> ToolKind {
    match name.to_lowercase().as_str() {
        "shell" | "bash" => ToolKind::Shell,
        "read" => ToolKind::Read,
        "edit" | "write" | "patch" | "apply_patch" => ToolKind::Edit,
        "grep" | "glob" | "search" | "websearch" => ToolKind::Search,
        "webfetch" => ToolKind::Fetch,
        _ => ToolKind::Other,
    }
}

/// `answer` finds the reply to a question, given its number: a string, or a list of them.
pub(crate) fn answered<'a>(
    questions: &Value,
    answer: impl Fn(usize, &Value) -> &'a Value,
) -> Option<Deed> {
    let strings = |list: &Value, pointer: &str| -> Vec<String> {
        let items = list.as_array().into_iter().flatten();
        items.filter_map(|item| Some(item.pointer(pointer)?.as_str()?.to_owned())).collect()
    };
    let (mut parts, mut answers) = (Vec::new(), Vec::new());
    for (number, question) in questions.as_array()?.iter().enumerate() {
        let text = question["question"].as_str()?.to_owned();
        parts.push(QuestionPart { text, options: strings(&question["options"], "/label") });
        answers.push(match answer(number, question) {
            Value::String(text) => text.clone(),
            several => strings(several, "").join(", "),
        });
    }
    let is_answered = answers.iter().any(|answer| !answer.is_empty());
    is_answered.then_some(Deed::Answers { question: Question { parts, blocking: true }, answers })
}
