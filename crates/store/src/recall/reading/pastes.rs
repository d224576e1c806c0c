//! Tells typed lines from pasted ones. In doubt a line is typed, since typed text is never cut.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use loompad_protocol::EntryKind;
use regex::bytes::{Regex, RegexBuilder};

use super::sentences::after_bullet;
use crate::is_filler;

/// Fewer lines of code or output than this are quoted in passing, and count as typed.
const PASTED_LINES: usize = 3;

/// Nobody types a line of this length that does not read as prose.
const PASTED_LINE_BYTES: usize = 1_000;

/// With more sentences than this between its lines, it is the program that talks.
const ASIDES: usize = 5;

const BOILERPLATE_LINES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Typed,
    /// Prose amid a paste. It may be the user's aside, or the program's advice, and counts as typed.
    Unsure,
    Pasted(EntryKind),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Look {
    Blank,
    Prose,
    Code,
    Output,
    /// Too short to tell, or indented.
    Neutral,
}

struct Line<'a> {
    text: &'a str,
    look: Look,
    origin: Origin,
}

/// Divides all of `text` into stretches of one origin.
pub fn blocks(text: &str) -> Vec<(Origin, Range<usize>)> {
    let mut lines: Vec<_> = (text.split_inclusive('\n'))
        .map(|text| Line { text, look: look(text), origin: Origin::Typed })
        .collect();
    mark_fences(&mut lines);
    for unfenced in lines.split_mut(|line| line.origin != Origin::Typed) {
        unfenced.split_mut(|line| line.look == Look::Blank).for_each(|paragraph| {
            mark_paragraph(paragraph);
            mark_boilerplate(paragraph);
        });
    }

    let mut blocks: Vec<(Origin, Range<usize>)> = Vec::new();
    let mut start = 0;
    for line in lines {
        let end = start + line.text.len();
        match blocks.last_mut() {
            Some((origin, range)) if *origin == line.origin || line.look == Look::Blank => {
                range.end = end;
            }
            _ => blocks.push((line.origin, start..end)),
        }
        start = end;
    }
    blocks
}

/// A fence that is never closed marks nothing, or it would swallow what was typed after it.
fn mark_fences(lines: &mut [Line]) {
    let is_fence = |line: &Line| {
        line.text.trim_start().starts_with("```") && line.text.matches("```").count() == 1
    };
    let fences: Vec<_> = (0..lines.len()).filter(|&at| is_fence(&lines[at])).collect();
    for pair in fences.chunks_exact(2) {
        let fenced = &mut lines[pair[0]..=pair[1]];
        let origin = Origin::Pasted(kind_of(fenced));
        fenced.iter_mut().for_each(|line| line.origin = origin);
        // "``` and why is that?" closes the fence and goes on typing.
        if let Some(last) = fenced.last_mut().filter(|last| last.text.trim().contains(' ')) {
            last.origin = Origin::Unsure;
        }
    }
}

/// A paste runs from a paragraph's first line of code or output to its last.
fn mark_paragraph(lines: &mut [Line]) {
    let is_machine = |line: &Line| matches!(line.look, Look::Code | Look::Output);
    let (Some(first), Some(last)) =
        (lines.iter().position(is_machine), lines.iter().rposition(is_machine))
    else {
        return;
    };
    let run = &mut lines[first..=last];
    let machine = run.iter().filter(|line| is_machine(line));
    let is_long = machine.clone().any(|line| line.text.len() > PASTED_LINE_BYTES);
    let count = machine.count();
    if (count < PASTED_LINES && !is_long) || count * 3 < run.len() {
        return;
    }
    let mut prose = HashMap::new();
    for line in run.iter().filter(|line| line.look == Look::Prose) {
        *prose.entry(line.text.trim()).or_insert(0) += 1;
    }
    let origin = Origin::Pasted(kind_of(run));
    for line in run {
        let may_be_aside = prose.len() <= ASIDES && prose.get(line.text.trim()) == Some(&1);
        line.origin = if may_be_aside { Origin::Unsure } else { origin };
    }
}

/// Sentences that start alike, line after line, with names and numbers filled in, were probably
/// written by a program. A list's items often start alike too, and are not counted.
fn mark_boilerplate(lines: &mut [Line]) {
    fn opening<'a>(line: &Line<'a>) -> Option<Vec<&'a str>> {
        let tokens = line.text.split_whitespace();
        let is_filled_in = tokens.clone().any(|token| token.is_ascii() && !is_plain(token))
            && after_bullet(line.text.trim()).is_none();
        is_filled_in.then(|| tokens.filter(|token| is_plain(token)).take(3).collect())
    }
    let openings: Vec<_> = lines.iter().map(opening).collect();
    let mut counts = HashMap::new();
    openings.iter().flatten().for_each(|opening| *counts.entry(opening).or_insert(0) += 1);
    let repeated: Vec<_> = (0..lines.len())
        .filter(|&at| openings[at].as_ref().is_some_and(|opening| counts[opening] > 1))
        .collect();
    if let [first, .., last] = repeated[..]
        && repeated.len() >= BOILERPLATE_LINES
        && repeated.len() * 3 > last - first
    {
        let typed = lines[first..=last].iter_mut().filter(|line| line.origin == Origin::Typed);
        typed.for_each(|line| line.origin = Origin::Unsure);
    }
}

fn kind_of(lines: &[Line]) -> EntryKind {
    let count = |look| lines.iter().filter(|line| line.look == look).count();
    if count(Look::Output) > count(Look::Code).max(count(Look::Prose) / 2) {
        EntryKind::Log
    } else {
        EntryKind::Paste
    }
}

/// The marks of a program's output, wherever they stand in a line.
const OUTPUT: &[&str] = &[
    r"^\W{0,2}(?:\d{4}-\d\d-\d\d[T ]|\w{3} +\d+ )?\d\d:\d\d:\d\d",
    r"\b(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|FAIL|FAILED|PASS|PASSED|ERR!)[\]: ]",
    r"^\s*(?i:error|warning|fatal|panic)(?:\[\w+\])?:",
    r"\w(?:Error|Exception|Warning)\b(?::|$)",
    r"^\s+(?:at |File \x22|-->|\d+: \S+$|\d* *\|)",
    r"^(?:Traceback|Caused by|\$ )",
    r"\.\w{1,5}:\d+",
    r"^\S+\(\d+,\d+\):",
    r"^[VDIWE][ /](?:[A-Z]\w+:|\d+:\d\d)",
    r"\.\.\. \w+$",
    r"\b\w+=\S+ +\w+=\S+",
    r"\x1b\[",
];

static MARKS: LazyLock<Regex> = LazyLock::new(|| {
    RegexBuilder::new(&OUTPUT.join("|")).unicode(false).build().expect("the patterns are valid")
});

/// Words by which a line tells somebody what to do.
const DIRECTIVES: [&str; 10] =
    ["always", "avoid", "do", "don't", "dont", "must", "never", "only", "please", "should"];

fn look(line: &str) -> Look {
    let (line, content) = (line.trim_end(), line.trim());
    let item = after_bullet(content);
    let is_indented = line.starts_with([' ', '\t']) && item.is_none();
    let tokens = item.unwrap_or(content).split_whitespace();
    let (all, plain) =
        (tokens.clone().count(), tokens.clone().filter(|token| is_plain(token)).count());
    let grammar = tokens.filter(|token| is_filler(token.trim_matches(['.', ',', '?']))).count();
    let foreign =
        content.chars().filter(|letter| !letter.is_ascii() && letter.is_alphabetic()).count();
    let is_prose = (plain * 3 >= all * 2 && plain >= 3) || foreign * 8 > content.len();
    let mark = MARKS.find(line.as_bytes());

    if content.is_empty() {
        Look::Blank
    } else if let Some(mark) = mark {
        // "why does main.rs:12 fail?" is a sentence that mentions a line of output.
        let is_mention = mark.start() > 0 && is_prose && (grammar >= 2 || foreign > 0);
        if is_mention || item.is_some() || is_note(line) { Look::Prose } else { Look::Output }
    } else if content.ends_with(['{', '}', '(', '[']) || (content.ends_with(';') && grammar < 3) {
        Look::Code
    } else if item.is_some() || (is_prose && (!is_indented || grammar >= 2)) {
        Look::Prose
    } else if plain * 2 < all && grammar < 2 {
        Look::Code
    } else {
        Look::Neutral
    }
}

/// People label their lines as programs do: "main.rs:12 rename this", "ERROR: must be logged".
fn is_note(line: &str) -> bool {
    let Some((label, note)) = line.split_once(' ') else { return false };
    let words = || note.split_whitespace();
    let is_worded = words().find(|word| *word != "-").is_some_and(is_plain)
        && !note.ends_with(['{', '}', ';'])
        && !MARKS.is_match(note.as_bytes());
    let is_rule = || {
        words().filter(|word| is_plain(word)).count() * 3 >= words().count() * 2
            && words().any(|word| DIRECTIVES.iter().any(|it| it.eq_ignore_ascii_case(word)))
    };
    is_worded && (is_place(label) || (is_plain(label) && is_rule()))
}

/// A file and a line, or lines. A program would add the column, or the text without a space.
fn is_place(label: &str) -> bool {
    let place = label.trim_end_matches([':', ',']).split_once(':');
    place.is_some_and(|(file, lines)| {
        file.contains('.') && lines.split('-').all(|line| line.parse::<u32>().is_ok())
    })
}

/// A word as it stands in a sentence, with no digits or symbols inside.
fn is_plain(token: &str) -> bool {
    let word = token.trim_matches(['.', ',', '?', '!', ':', ';', '"', '\'', '(', ')', '*', '¿']);
    let is_letter = |character: char| character.is_alphabetic() || "'’-".contains(character);
    word.len() < 60 && word.starts_with(char::is_alphabetic) && word.chars().all(is_letter)
}
