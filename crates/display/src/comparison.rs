//! The candidates of a comparison, side by side.

use loompad_protocol::{Candidate, Progress};

use super::line::{Line, beside};
use super::style::{BAD, DIM, GOOD, THREAD, WARN};
use super::{changes, markdown, words};

/// In narrower columns prose is hard to read, so the candidates go one below the other.
const NARROWEST: usize = 36;

const GUTTER: &str = " │ ";

/// A pipe has no edge, and gets them one below the other too.
pub fn side_by_side(candidates: &[Candidate], width: usize) -> Vec<Line> {
    let gutter = Line::new(DIM, GUTTER);
    let count = candidates.len().max(1);
    let column = width.saturating_sub(gutter.width() * (count - 1)) / count;
    if column < NARROWEST || width == usize::MAX {
        let blocks: Vec<_> = candidates
            .iter()
            .flat_map(|it| sections(it, width))
            .filter(|it| !it.is_empty())
            .collect();
        return blocks.join(&Line::default());
    }

    let columns: Vec<_> = candidates.iter().map(|candidate| sections(candidate, column)).collect();
    let mut lines = Vec::new();
    for section in 0..SECTIONS {
        let height = columns.iter().map(|sections| sections[section].len()).max().unwrap_or(0);
        // A spare row parts each section from the next.
        for row in 0..height + usize::from(height > 0) {
            let cells = columns
                .iter()
                .map(|sections| sections[section].get(row).cloned().unwrap_or_default());
            let line = cells.enumerate().fold(Line::default(), |line, (index, cell)| {
                if index == 0 {
                    return cell;
                }
                let padding = (index * (column + gutter.width()) - gutter.width())
                    .saturating_sub(line.width());
                line.then(&Line::spaces(padding)).then(&gutter).then(&cell)
            });
            lines.push(line.trim_end());
        }
    }
    lines.pop();
    lines
}

const SECTIONS: usize = 3;

/// Who it is, what it said and what it changed.
fn sections(candidate: &Candidate, width: usize) -> [Vec<Line>; SECTIONS] {
    let Candidate { chat, agent, model, state, problem, answer, files, more, .. } = candidate;
    let name = Line::new(THREAD.bold(), agent).details(model).details([format!("chat {chat}")]);
    let style = match state {
        Progress::Completed => GOOD,
        Progress::Failed => BAD,
        Progress::Working | Progress::Waiting | Progress::Interrupted => WARN,
    };
    let state = Line::new(style, words::name(state)).details(candidate.picked.map(|_| "picked"));
    let has_ended = !matches!(candidate.state, Progress::Working | Progress::Waiting);
    let state = state.details(words::usage(&candidate.usage).into_iter().filter(|_| has_ended));
    let mut head = [name.wrap(width), state.wrap(width)].concat();

    let missed: Vec<_> = candidate.missed.iter().map(|id| format!("#{id}")).collect();
    let stale =
        candidate.stale.then(|| format!("stale: it was not sent your later {}", missed.join(", ")));
    let lost = candidate
        .untracked
        .iter()
        .map(|file| format!("a pick leaves out {} ({})", file.path, file.reason));
    for warning in stale.into_iter().chain(problem.iter().map(words::problem)).chain(lost) {
        head.extend(beside(&Line::new(WARN, "! "), WARN, &warning, width));
    }

    let mut changed = changes::files(files, *more);
    if changed.is_empty() {
        changed.push(Line::new(DIM, "no files changed"));
    }
    changed.extend(
        candidate.path.iter().map(|path| Line::new(DIM, format_args!("in {}", path.display()))),
    );
    [head, markdown::render(answer, width), changed]
        .map(|lines| lines.iter().flat_map(|line| line.fold(width)).collect())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::plain;

    fn candidates() -> Vec<Candidate> {
        let common = json!({
            "snapshot": "", "waiting": [], "usage": {}, "more": 0, "untracked": [], "state": "completed",
            "files": [], "stale": false, "missed": [],
        });
        let own = [
            json!({
                "chat": 2, "agent": "claude", "model": "opus", "picked": 40,
                "answer": "I made the parser **iterative**, so that 日本語 input of any depth works.",
                "files": [{ "path": "src/parser.rs", "change": "modified", "lines": [12, 3] }],
            }),
            json!({ "chat": 3, "agent": "codex", "answer": "No \u{1b}[2J need.", "stale": true, "missed": [31] }),
        ];
        let merge = |own: serde_json::Value| {
            let mut all = common.as_object().unwrap().clone();
            all.extend(own.as_object().unwrap().clone());
            serde_json::from_value(all.into()).unwrap()
        };
        own.map(merge).into()
    }

    #[test]
    fn the_sections_of_the_candidates_line_up() {
        insta::assert_snapshot!(plain(&side_by_side(&candidates(), 80)), @r"
        claude · opus · chat 2                 │ codex · chat 3
        completed · picked · usage not         │ completed · usage not reported
        reported                               │ ! stale: it was not sent your later
                                               │   #31
                                               │
        I made the parser iterative, so that   │ No ␛[2J need.
        日本語 input of any depth works.       │
                                               │
        changed src/parser.rs +12 -3           │ no files changed
        ");
    }

    #[test]
    fn a_narrow_screen_has_one_below_the_other() {
        let lines = side_by_side(&candidates(), 60);
        assert!(lines.iter().all(|line| line.width() <= 60));
        assert!(plain(&lines).contains("changed src/parser.rs +12 -3\n\ncodex · chat 3\n"));
    }
}
