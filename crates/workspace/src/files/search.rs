//! Searching the text of a tree's files, with ripgrep's engine.

use std::time::{Duration, Instant};

use grep_matcher::{Match, Matcher};
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::Searcher;
use grep_searcher::sinks::UTF8;
use loompad_protocol::{
    Code, FileContent, FileMatches, LineMatch, Problem, TextMatches, TextQuery, limits,
};

use super::Files;
use crate::finder::walk;

const MOST_LINES: usize = 500;
const PATIENCE: Duration = Duration::from_secs(5);

/// How large a compiled expression may be. Its time is linear in the text, whatever it is.
const EXPRESSION_BYTES: usize = 2_000_000;

/// How much of a line is shown before its match, of the match, and after it.
const SHOWN_BYTES: (usize, usize, usize) = (40, 200, 120);

impl Files {
    /// Searches what the viewer shows as text, except for what is ignored. It stops early once the
    /// answer is no longer wanted.
    pub fn search(
        &self,
        query: &TextQuery,
        is_wanted: impl Fn() -> bool,
    ) -> Result<TextMatches, Problem> {
        let (matcher, mut searcher) = (compile(query)?, Searcher::new());
        let (began, mut room, mut files) = (Instant::now(), MOST_LINES, Vec::new());
        for entry in walk(&self.top).sort_by_file_name(Ord::cmp).build().flatten() {
            if room == 0 || began.elapsed() > PATIENCE || !is_wanted() {
                break;
            }
            let is_file = entry.file_type().is_some_and(|kind| kind.is_file());
            let path = entry.path().strip_prefix(&self.top).ok().filter(|_| is_file);
            let Some((path, Ok(FileContent::Text { text }))) =
                path.map(|it| (it, self.content(it)))
            else {
                continue;
            };
            let mut lines = Vec::new();
            let note = UTF8(|number, line| {
                let line = line.trim_end_matches(['\r', '\n']);
                let found = matcher.find(line.as_bytes()).ok().flatten();
                lines.extend(found.map(|found| excerpt(number, line, found)));
                Ok(lines.len() < room)
            });
            _ = searcher.search_slice(&matcher, text.as_bytes(), note);
            if !lines.is_empty() {
                room -= lines.len();
                files.push(FileMatches { path: path.to_string_lossy().into_owned(), lines });
            }
        }
        Ok(TextMatches { files, truncated: room == 0 || began.elapsed() > PATIENCE })
    }
}

fn compile(query: &TextQuery) -> Result<RegexMatcher, Problem> {
    if query.text.is_empty() || query.text.len() > limits::QUERY_BYTES {
        let message = format!("a search takes from 1 to {} bytes of text", limits::QUERY_BYTES);
        return Err(Problem::new(Code::Invalid, message).hint("Give a part of one line."));
    }
    RegexMatcherBuilder::new()
        .fixed_strings(!query.regex)
        .case_insensitive(!query.match_case)
        .word(query.whole_word)
        .multi_line(true)
        .crlf(true)
        .line_terminator(Some(b'\n'))
        .size_limit(EXPRESSION_BYTES)
        .dfa_size_limit(EXPRESSION_BYTES)
        .build(&query.text)
        .map_err(|error| {
            // The lines before the last only draw the expression.
            let error = error.to_string();
            let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
            Problem::new(Code::Invalid, format!("cannot search for that: {cause}"))
                .hint("Mend the expression, or search for a part of one line as plain text.")
        })
}

fn excerpt(number: u64, line: &str, found: Match) -> LineMatch {
    // An expression such as `(?-u:.)` can match part of a character.
    let (start, end) =
        (line.floor_char_boundary(found.start()), line.ceil_char_boundary(found.end()));
    let (before, found, after) = (line[..start].trim_start(), &line[start..end], &line[end..]);
    let head = |text: &str, bytes| match text.split_at(text.floor_char_boundary(bytes)) {
        (whole, "") => whole.to_owned(),
        (head, _) => format!("{head}…"),
    };
    let cut = before.ceil_char_boundary(before.len().saturating_sub(SHOWN_BYTES.0));
    LineMatch {
        line: number,
        before: format!("{}{}", if cut > 0 { "…" } else { "" }, &before[cut..]),
        found: head(found, SHOWN_BYTES.1),
        after: head(after, SHOWN_BYTES.2),
    }
}
