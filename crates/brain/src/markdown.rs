//! A chat as Markdown, for people to read.
//!
//! Only Loom's own words stand bare. All else is quoted or in code, so that it cannot pass for a
//! heading, run on into what follows, or make a viewer load anything.

use loompad_protocol::{
    Body, Cause, Event, Outcome, Reply, Role, Settlement, StepStatus, ToolKind, ToolResult,
    ToolStatus,
};
use loompad_store::{abridge, excerpt, mask_secrets, question_text};
use pulldown_cmark::{Event as Markup, Parser, Tag};

/// How much of a tool's input or output, or of a diff, is shown.
const DETAIL_BYTES: usize = 2_000;

/// Writes a chat's events in order, with a heading whenever the speaker changes.
#[derive(Default)]
pub struct MarkdownWriter {
    speaker: String,
}

impl MarkdownWriter {
    pub fn title(title: &str) -> String {
        format!("# {}\n", plain(if title.is_empty() { "Untitled chat" } else { title }))
    }

    /// Empty for bookkeeping. `time` is the event's, in words.
    pub fn event(&mut self, event: &Event, time: &str) -> String {
        let Some((role, text)) = render(&event.body) else { return String::new() };
        let speaker = match (role, &event.agent) {
            (Role::User, _) => "You".to_owned(),
            (Role::Assistant, agent) => code(agent.as_ref().map_or("agent", |it| it.as_str())),
        };
        if speaker == self.speaker {
            return format!("\n{text}\n");
        }
        self.speaker = speaker;
        format!("\n## {} · {time}\n\n{text}\n", self.speaker)
    }
}

fn render(body: &Body) -> Option<(Role, String)> {
    let by_user = |text| Some((Role::User, text));
    let by_agent = |text| Some((Role::Assistant, text));
    match body {
        Body::Message { role, text, partial, attachments } => {
            let files =
                attachments.iter().map(|file| format!("\n\nAttached {}.", code(&file.name)));
            let cut = if *partial { "\n\nCut off here." } else { "" };
            Some((*role, format!("{}{}{cut}", quoted(text), files.collect::<String>())))
        }
        Body::Command { text } => by_user(fenced("", text)),
        Body::Pinned { text } => by_user(format!("Pinned:\n\n{}", quoted(text))),
        Body::AskSettled { settlement: Settlement::User(reply), .. } => by_user(match reply {
            Reply::Answer { answers } => quoted(&answers.join("\n\n")),
            Reply::Approve { .. } => "Approved.".to_owned(),
            Reply::Deny { reason: None } => "Denied.".to_owned(),
            Reply::Deny { reason: Some(reason) } => format!("Denied:\n\n{}", quoted(reason)),
        }),
        Body::QuestionAsked(question) => by_agent(quoted(&question_text(question))),
        Body::ApprovalAsked { approval, automatic: false, .. } => {
            by_agent(format!("Asked for approval:\n\n{}", detail("", &approval.subject)))
        }
        Body::Plan { steps } => {
            let steps = steps.iter().map(|step| {
                let mark = if step.status == StepStatus::Completed { 'x' } else { ' ' };
                format!("\n- [{mark}] {}", plain(&step.text))
            });
            by_agent(format!("Plan:\n{}", steps.collect::<String>()))
        }
        Body::ToolResult(result) => by_agent(tool(result)),
        Body::FileEdit(edit) if edit.diff.is_empty() => None,
        Body::FileEdit(edit) => {
            by_agent(format!("Changed {}:\n\n{}", code(&edit.path), detail("diff", &edit.diff)))
        }
        Body::TreeChanged(change) if change.cause == Cause::Run && !change.files.is_empty() => {
            let files: Vec<_> = change.files.iter().map(|file| code(&file.path)).collect();
            let more = if change.more > 0 { ", and more" } else { "" };
            by_agent(format!("Files changed: {}{more}.", files.join(", ")))
        }
        Body::RunEnded { error: Some(problem), .. } => {
            by_agent(format!("Failed: {}", plain(&problem.message)))
        }
        Body::RunEnded { outcome: Outcome::Interrupted, .. } => by_agent("Interrupted.".to_owned()),
        _ => None,
    }
}

fn tool(ToolResult { call, status, output, exit_code }: &ToolResult) -> String {
    let outcome = match (status, exit_code) {
        (ToolStatus::Succeeded, _) => String::new(),
        (ToolStatus::Failed, Some(code)) => format!(" (exit code {code})"),
        (ToolStatus::Failed, None) => " (failed)".to_owned(),
        (ToolStatus::Denied, _) => " (denied)".to_owned(),
        (ToolStatus::Cancelled, _) => " (cut off)".to_owned(),
    };
    if call.tool == ToolKind::Shell {
        let command = abridge(&call.input, DETAIL_BYTES);
        let session = format!("$ {command}\n{}", abridge(output, DETAIL_BYTES));
        format!("Ran{outcome}:\n\n{}", fenced("console", &session))
    } else {
        format!("Used {} on {}{outcome}.", code(&call.name), code(&excerpt(&call.input)))
    }
}

/// Keeps its Markdown, but for HTML and images, which are shown as they were written.
fn quoted(text: &str) -> String {
    let text = mask_secrets(text).replace("\r\n", "\n");
    let lines: Vec<_> = text.trim_end().split(['\n', '\r']).map(|it| format!("> {it}")).collect();
    let mut quote = lines.join("\n");
    // What was inside them is Markdown once they are text, so it is read again.
    loop {
        let live = Parser::new(&quote).into_offset_iter().filter_map(|(markup, range)| {
            let is_live = matches!(
                markup,
                Markup::InlineHtml(_) | Markup::Start(Tag::HtmlBlock | Tag::Image { .. })
            );
            is_live.then_some(range)
        });
        let (mut safe, mut copied) = (String::new(), 0);
        for range in live {
            if range.start >= copied {
                let shown = quote[range.clone()].replace('<', "&lt;").replace("![", "!&#91;");
                safe.extend([&quote[copied..range.start], &shown]);
                copied = range.end;
            }
        }
        safe += &quote[copied..];
        if safe == quote {
            return quote;
        }
        quote = safe;
    }
}

/// On one line, with no markup.
fn plain(text: &str) -> String {
    let mut line = String::new();
    for letter in one_line(text).chars() {
        line.extend("\\`*_[]<>&#~$".contains(letter).then_some('\\'));
        line.push(letter);
    }
    line
}

fn code(text: &str) -> String {
    let (text, ticks) = (one_line(text), ticks_beyond(text, 1));
    let pad = if text.contains('`') || text.is_empty() { " " } else { "" };
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

fn detail(language: &str, text: &str) -> String {
    fenced(language, &abridge(text, DETAIL_BYTES))
}

fn fenced(language: &str, text: &str) -> String {
    let fence = ticks_beyond(text, 3);
    format!("{fence}{language}\n{}\n{fence}", mask_secrets(text).trim_end())
}

/// A run of backticks that `text` does not hold.
fn ticks_beyond(text: &str, least: usize) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

fn one_line(text: &str) -> String {
    mask_secrets(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use pulldown_cmark::TagEnd;

    use super::*;

    const MARKUP: &str = r"(<b>|<!--|-->|<div>|<script>|!\[a\]\(u\)|!\[|\]\(u\)|```|`|~~~|## |\\|\n|\r|\t|> |  |a){0,14}";

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn no_text_is_live_or_gets_out_of_its_place(text in MARKUP) {
            let parts = [quoted(&text), fenced("", &text), format!("In {}", code(&text)), format!("In {}", plain(&text))];
            let page = parts.map(|part| format!("{part}\n\n## You\n\n")).concat();
            let (mut depth, mut headings) = (0, 0);
            for markup in Parser::new(&page) {
                match markup {
                    Markup::Start(Tag::BlockQuote(_)) => depth += 1,
                    Markup::End(TagEnd::BlockQuote(_)) => depth -= 1,
                    Markup::Start(Tag::Heading { .. }) if depth == 0 => headings += 1,
                    Markup::Html(_) | Markup::InlineHtml(_) | Markup::Start(Tag::Image { .. }) => {
                        panic!("{markup:?} in {page}")
                    }
                    _ => {}
                }
            }
            prop_assert_eq!(headings, 4, "{}", page);
        }
    }
}
