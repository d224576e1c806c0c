//! What an agent does: tool calls, edits, plans and reasoning.

use loompad_protocol::{
    Change, FileEdit, Millis, PlanStep, StepStatus, ToolCall, ToolKind, ToolResult, ToolStatus,
};

use super::line::{Line, beside, hang};
use super::markdown;
use super::style::{BAD, BOLD, DIM, GOOD, PLAIN, Style, THREAD, WARN};
use super::words::count;

pub const SPINNER_STEP: Millis = 80;
const SPINNER: [char; 10] = ['⠋', '⠙', '⠹', '⠸', '⠼', '⠴', '⠦', '⠧', '⠇', '⠏'];

const OUTPUT_LINES: usize = 6;
const DIFF_LINES: usize = 8;

/// An excerpt is clipped even in a pipe, since one line of a tool's text can run to megabytes.
const WIDEST: usize = 200;

/// The call on one line, of any length.
pub fn call(call: &ToolCall) -> Line {
    let verb = match call.tool {
        ToolKind::Shell => "$",
        ToolKind::Read => "read",
        ToolKind::Edit => "edit",
        ToolKind::Search => "search",
        ToolKind::Fetch => "fetch",
        ToolKind::Other => &call.name,
    };
    let input: Vec<_> = call.input.trim().lines().map(str::trim).collect();
    Line::new(DIM, verb).and(PLAIN, " ").and(PLAIN, input.join(" ↵ "))
}

/// A frame of the spinner.
pub fn spinner(elapsed: Millis) -> char {
    SPINNER[(elapsed / SPINNER_STEP).unsigned_abs() as usize % SPINNER.len()]
}

/// With the end of its output, if it failed.
pub fn result(result: &ToolResult, width: usize) -> Vec<Line> {
    result_with(result, if result.status == ToolStatus::Failed { OUTPUT_LINES } else { 0 }, width)
}

/// With this many of the last lines of its output.
pub fn result_with(result: &ToolResult, output_lines: usize, width: usize) -> Vec<Line> {
    let width = width.min(WIDEST);
    let (style, mark, outcome) = match (result.status, result.exit_code) {
        // Each file that it changed has an event of its own, which says more.
        (ToolStatus::Succeeded, _) if result.call.tool == ToolKind::Edit => return Vec::new(),
        (ToolStatus::Succeeded, _) => (GOOD, "✓ ", String::new()),
        (ToolStatus::Failed, Some(code)) => (BAD, "✗ ", format!("  exit {code}")),
        (ToolStatus::Failed, None) => (BAD, "✗ ", "  failed".to_owned()),
        (ToolStatus::Denied, _) => (WARN, "✗ ", "  denied".to_owned()),
        (ToolStatus::Cancelled, _) => (WARN, "■ ", "  cancelled".to_owned()),
    };
    let head = Line::new(style, mark).then(&call(&result.call));
    let mut lines = vec![head.clip(width.saturating_sub(outcome.len())).and(style, outcome)];
    if output_lines > 0 {
        lines.extend(tail(&result.output, output_lines).map(|row| quoted(&row).clip(width)));
    }
    lines
}

pub fn edit(edit: &FileEdit, width: usize) -> Vec<Line> {
    let verb = match edit.change {
        Change::Added => "added ",
        Change::Modified => "changed ",
        Change::Deleted => "deleted ",
    };
    let changed: Vec<_> = edit.diff.lines().filter(|row| row.starts_with(['+', '-'])).collect();
    let mut head = Line::new(DIM, verb).and(PLAIN, &edit.path);
    for sign in ["+", "-"] {
        if let rows @ 1.. = changed.iter().filter(|row| row.starts_with(sign)).count() {
            head.push(diff_style(sign), format_args!(" {sign}{rows}"));
        }
    }
    let mut lines = hang(&Line::new(GOOD, "± "), head.wrap(width.saturating_sub(2)));
    let shown = changed.iter().take(DIFF_LINES).map(|row| Line::new(diff_style(row), row));
    let rest = omitted(changed.len().saturating_sub(DIFF_LINES), "more line");
    lines.extend(shown.chain(rest).map(|row| quoted(&row).clip(width.min(WIDEST))));
    lines
}

pub fn plan(steps: &[PlanStep], width: usize) -> Vec<Line> {
    let steps = steps.iter().flat_map(|step| {
        let (mark, style) = match step.status {
            StepStatus::Completed => (Line::new(GOOD, "  [x] "), DIM),
            StepStatus::InProgress => (Line::new(THREAD, "  [>] "), BOLD),
            StepStatus::Pending => (Line::new(DIM, "  [ ] "), PLAIN),
        };
        beside(&mark, style, &step.text, width)
    });
    [Line::new(DIM, "≡ plan")].into_iter().chain(steps).collect()
}

pub fn reasoning(text: &str, width: usize) -> Vec<Line> {
    let lines = markdown::render(text, width.saturating_sub(2));
    hang(&Line::new(DIM, "~ "), lines.into_iter().map(|line| line.restyle(|_| DIM.italic())))
}

pub fn diff_style(row: &str) -> Style {
    match row.chars().next() {
        Some('+') => GOOD,
        Some('-') => BAD,
        _ => DIM,
    }
}

/// A bar marks text from a tool or an agent, so that it cannot pass for Loom's own.
pub fn quoted(line: &Line) -> Line {
    Line::new(DIM, "  │ ").then(line)
}

/// The last lines of a command's output, as a terminal would have left them.
fn tail(output: &str, most: usize) -> impl Iterator<Item = Line> {
    let rows: Vec<_> = output.lines().filter(|row| !row.trim().is_empty()).collect();
    let earlier = rows.len().saturating_sub(most);
    let last = rows.into_iter().skip(earlier).map(|row| {
        let last_drawn = row.trim_end().rsplit('\r').next().unwrap_or(row);
        Line::plain(anstream::adapter::strip_str(last_drawn))
    });
    omitted(earlier, "earlier line").into_iter().chain(last)
}

fn omitted(number: usize, noun: &str) -> Option<Line> {
    (number > 0).then(|| Line::new(DIM, format_args!("… {}", count(number, noun))))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plain;

    fn shell(input: &str, status: ToolStatus, exit_code: Option<i32>, output: &str) -> String {
        let (call, name, input) = ("1".into(), "Bash".into(), input.into());
        let call = ToolCall { call, tool: ToolKind::Shell, name, input };
        plain(&result(&ToolResult { call, status, output: output.into(), exit_code }, 40))
    }

    #[test]
    fn a_success_takes_one_line() {
        assert_eq!(shell("cd a\nls", ToolStatus::Succeeded, Some(0), "x"), "✓ $ cd a ↵ ls\n");
    }

    #[test]
    fn a_failure_keeps_its_exit_code_and_the_end_of_its_output() {
        let command = "cargo test --workspace --all-targets --locked";
        let output = "1\n2\n3\n4\n\n5\n6\n10%\r100%\r\n\x1b[31merror\x1b[0m: it broke\n";
        insta::assert_snapshot!(shell(command, ToolStatus::Failed, Some(101), output), @r"
        ✗ $ cargo test --workspace --…  exit 101
          │ … 2 earlier lines
          │ 3
          │ 4
          │ 5
          │ 6
          │ 100%
          │ error: it broke
        ");
    }

    #[test]
    fn an_edit_shows_its_first_changes() {
        let diff = format!("@@ -1,2 +1,10 @@\n same\n-old\n{}", "+new\n".repeat(9));
        let change = FileEdit { path: "src/\x1b[2Ja.rs".into(), change: Change::Modified, diff };
        insta::assert_snapshot!(plain(&edit(&change, 40)), @r"
        ± changed src/␛[2Ja.rs +9 -1
          │ -old
          │ +new
          │ +new
          │ +new
          │ +new
          │ +new
          │ +new
          │ +new
          │ … 2 more lines
        ");
    }
}
