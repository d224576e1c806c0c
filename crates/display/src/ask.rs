//! What waits for the user: approvals, questions and held requests.

use loompad_protocol::{Approval, Body, Event, QuestionPart, Reason, RequestId, ToolKind};

use super::line::{Line, beside};
use super::style::{BOLD, DIM, PLAIN, Style, WARN};
use super::text::revealed;
use super::words::{self, count};
use super::work::{diff_style, quoted};

/// The whole of what an event asks, if it asks anything.
pub fn describe(event: &Event, width: usize) -> Vec<Line> {
    let agent = words::agent(event);
    match &event.body {
        Body::ApprovalAsked { approval: asked, .. } => approval(agent, asked, width),
        Body::QuestionAsked(question) => {
            question.parts.iter().flat_map(|part| question_part(agent, part, width)).collect()
        }
        Body::RequestHeld { reason, .. } => held(reason, width),
        _ => Vec::new(),
    }
}

/// The commands that settle what an event asks, one to a line.
pub fn remedy(event: &Event) -> String {
    let id = event.id;
    match &event.body {
        Body::QuestionAsked(question) => {
            let answers = vec!["TEXT"; question.parts.len()].join(" ");
            format!("Reply with `loom answer --id {id} {answers}` or `loom deny {id}`.")
        }
        Body::RequestHeld { request, reason } => ways_to_release(request, reason),
        _ => format!("Reply with `loom approve {id}` or `loom deny {id}`."),
    }
}

pub fn with_remedy(event: &Event, width: usize) -> Vec<Line> {
    [describe(event, width), beside(&Line::spaces(2), DIM, &remedy(event), width)].concat()
}

pub fn held(reason: &Reason, width: usize) -> Vec<Line> {
    beside(&mark(), PLAIN, &format!("The request is held: {}.", words::reason(reason)), width)
}

pub fn ways_to_release(request: &RequestId, reason: &Reason) -> String {
    let ways = match reason {
        Reason::Room(hold) => {
            let condense = hold.ceiling_to_condense().map(|ceiling| {
                format!("let Loom condense your words, but not your pins, with `loom retry --budget {ceiling}`,\n")
            });
            format!(
                "Raise the ceiling with `loom retry --budget {}`,\n{}start afresh with `loom chat new`,",
                hold.needed,
                condense.unwrap_or_default()
            )
        }
        Reason::DailyCap { unit, until, .. } => format!(
            "It runs by itself at {}. Raise the cap with `loom config set daily_cap.{} N`,",
            words::clock(*until),
            words::name(unit)
        ),
        Reason::AfterFailure => {
            "It follows once you have run `loom retry`, with `-a AGENT` if you like;".to_owned()
        }
        Reason::Doubt => "Look at `loom diff`. Then send it again with `loom retry`,".to_owned(),
    };
    format!("{ways}\nor withdraw it with `loom queue cancel {request}`.")
}

pub fn question_part(agent: &str, part: &QuestionPart, width: usize) -> Vec<Line> {
    let mut lines = beside(&mark(), BOLD, &format!("{agent} asks: {}", part.text), width);
    for (option, number) in part.options.iter().zip(1..) {
        lines.extend(beside(&Line::new(WARN, format_args!("  {number}. ")), PLAIN, option, width));
    }
    lines
}

fn approval(agent: &str, approval: &Approval, width: usize) -> Vec<Line> {
    let action = match approval.tool {
        ToolKind::Shell => "run",
        ToolKind::Read => "read",
        ToolKind::Edit => "edit",
        ToolKind::Search => "search",
        ToolKind::Fetch => "fetch",
        ToolKind::Other => "use",
    };
    // Nothing is clipped, and no space is dropped: the user approves exactly this.
    let in_full = |text: &str, style: &dyn Fn(&str) -> Style| -> Vec<Line> {
        let room = width.saturating_sub(quoted(&Line::default()).width());
        let fold = |row: &str| Line::new(style(row), row).fold(room);
        revealed(text).lines().flat_map(fold).map(|row| quoted(&row)).collect()
    };
    let subject = in_full(&approval.subject, &|_| BOLD);
    let detail_style =
        |row: &str| if approval.tool == ToolKind::Edit { diff_style(row) } else { DIM };
    let detail = approval.detail.as_deref().unwrap_or_default().replace('\t', "    ");

    let mut lines = beside(&mark(), BOLD, &format!("{agent} wants to {action}"), width);
    let height = subject.len();
    lines.extend(subject);
    if !detail.is_empty() {
        lines.push(Line::new(DIM, "  Details:"));
        lines.extend(in_full(&detail, &detail_style));
    }
    if height > 10 {
        // Padding could push the part that matters off the top of the screen.
        lines.push(Line::new(
            WARN,
            format_args!("  That takes {}: read them all.", count(height, "line")),
        ));
    }
    lines
}

fn mark() -> Line {
    Line::new(WARN.bold(), "? ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plain;

    #[test]
    fn an_approval_shows_the_whole_command() {
        let subject =
            "echo safe\r\x1b[2Krm -rf \u{202e}build && echo and a good deal more\n? ls".into();
        let asked = Approval { tool: ToolKind::Shell, subject, detail: Some("Tidy up".into()) };
        insta::assert_snapshot!(plain(&approval("claude", &asked, 40)), @r"
        ? claude wants to run
          │ echo safe␍␛[2Krm -rf <U+202E>build &
          │ & echo and a good deal more
          │ ? ls
          Details:
          │ Tidy up
        ");
    }

    #[test]
    fn a_hold_offers_only_budgets_that_release_it() {
        let budgets = |needed_condensed| {
            let hold = loompad_protocol::Hold { needed: 900, needed_condensed, ceiling: 500 };
            let ways = ways_to_release(&RequestId("r".into()), &Reason::Room(hold));
            ways.split("--budget ").skip(1).map(|rest| rest[..3].to_owned()).collect::<Vec<_>>()
        };
        assert_eq!(budgets(200), ["900", "500"]);
        assert_eq!(budgets(700), ["900", "700"]);
        assert_eq!(budgets(900), ["900"]);
    }

    #[test]
    fn a_padded_command_is_pointed_out() {
        let subject = format!("rm -rf build{}ls", "\n".repeat(50));
        let lines =
            approval("claude", &Approval { tool: ToolKind::Shell, subject, detail: None }, 40);
        assert!(plain(&lines).ends_with("  │ ls\n  That takes 51 lines: read them all.\n"));
    }
}
