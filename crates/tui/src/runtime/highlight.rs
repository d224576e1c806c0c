//! Colours code, away from the thread that draws. No grammar is loaded until there is code.

use std::sync::{LazyLock, Mutex, PoisonError};

use loompad_display::Line;
use loompad_display::style::{BAD, BLUE, DIM, GOOD, MOSS, ORANGE, PLAIN, Style, TEAL, VIOLET};
use syntect::easy::ScopeRegionIterator;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxSet};

use crate::thread::{Code, Coloured};

/// A compiled grammar takes megabytes, so all are dropped when one more than this is needed.
const MOST_GRAMMARS: usize = 3;

/// Grammars can take seconds over a minified line.
const LONGEST_LINE: usize = 1_000;

/// The first that fits a scope applies.
static STYLES: LazyLock<Vec<(Scope, Style)>> = LazyLock::new(|| {
    let styles = [
        ("comment", DIM.italic()),
        ("string", MOSS),
        ("constant", ORANGE),
        ("keyword.operator", PLAIN),
        ("keyword", VIOLET),
        ("storage", VIOLET),
        ("entity.name.function", BLUE),
        ("entity.name.tag", BLUE),
        ("support.function", BLUE),
        ("support.macro", BLUE),
        ("variable.function", BLUE),
        ("entity", TEAL),
        ("support", TEAL),
        ("markup.inserted", GOOD),
        ("markup.deleted", BAD),
    ];
    styles.iter().filter_map(|(name, style)| Some((Scope::new(name).ok()?, *style))).collect()
});

/// With the languages that have been used.
static GRAMMARS: Mutex<Option<(SyntaxSet, Vec<String>)>> = Mutex::new(None);

pub async fn colour(code: Code) -> Coloured {
    let work = move || Coloured { lines: lines(&code), code };
    tokio::task::spawn_blocking(work).await.expect("a panic ends the process")
}

fn lines(Code { language, text }: &Code) -> Vec<Line> {
    let mut grammars = GRAMMARS.lock().unwrap_or_else(PoisonError::into_inner);
    grammars.take_if(|(_, used)| used.len() == MOST_GRAMMARS && !used.contains(language));
    let (set, used) =
        grammars.get_or_insert_with(|| (two_face::syntax::extra_newlines(), Vec::new()));
    let token = if language == "shell" { "sh" } else { language };
    let Some(syntax) = set.find_syntax_by_token(token) else {
        return text.lines().map(Line::plain).collect();
    };
    if !used.contains(language) {
        used.push(language.clone());
    }
    let (mut state, mut scopes) = (ParseState::new(syntax), ScopeStack::new());
    let mut colour = |source: &str| {
        let changes =
            state.parse_line(Some(source).filter(|it| it.len() < LONGEST_LINE)?, set).ok()?;
        let mut line = Line::default();
        for (part, change) in ScopeRegionIterator::new(&changes, source) {
            scopes.apply(change).ok()?;
            line.push(style(&scopes), part.trim_end_matches('\n'));
        }
        Some(line)
    };
    let rows = text.split_inclusive('\n');
    rows.map(|row| colour(row).unwrap_or_else(|| Line::plain(row.trim_end()))).collect()
}

/// That of the innermost scope which has one.
fn style(scopes: &ScopeStack) -> Style {
    let of = |scope: &Scope| STYLES.iter().find(|(known, _)| known.is_prefix_of(*scope));
    scopes.as_slice().iter().rev().find_map(of).map_or(PLAIN, |(_, style)| *style)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn coloured(language: &str, text: &str) -> Vec<Line> {
        lines(&Code { language: language.into(), text: text.into() })
    }

    #[test]
    fn a_comment_runs_on_over_lines_and_an_unknown_language_stays_plain() {
        let lines = coloured("rust", "/* a\nb */ let s = \"c\";\n");
        let expected = Line::new(DIM.italic(), "b */").and(PLAIN, " ").and(VIOLET, "let");
        assert_eq!(lines[1], expected.and(PLAIN, " s = ").and(MOSS, "\"c\"").and(PLAIN, ";"));
        assert_eq!(coloured("no-such", "let\n\n"), [Line::plain("let"), Line::default()]);
    }
}
