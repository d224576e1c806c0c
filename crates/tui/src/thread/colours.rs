//! Highlighted code. Grammars are slow, so code is drawn plain until its colours have been worked
//! out elsewhere.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use loompad_display::Line;

/// Past this many lines, all are forgotten, and those in sight are asked for again.
const MOST_LINES: usize = 8_000;

/// The whole lines of a fenced block.
#[derive(Clone, Debug, PartialEq)]
pub struct Code {
    pub language: String,
    pub text: String,
}

#[derive(Debug)]
pub struct Coloured {
    pub code: Code,
    pub lines: Vec<Line>,
}

#[derive(Default)]
pub struct Colours {
    /// By a hash of the block up to the line, so that a growing block keeps the colours it has.
    lines: HashMap<u64, Line>,
    /// The last block that was drawn without all its colours.
    wanted: Option<Code>,
    is_waiting: bool,
}

impl Colours {
    pub fn paint(&mut self, language: &str, text: &str) -> Vec<Line> {
        let whole = &text[..text.rfind('\n').map_or(0, |newline| newline + 1)];
        let known = keys(language, whole).map_while(|key| self.lines.get(&key).cloned());
        let mut lines: Vec<_> = known.collect();
        if lines.len() < whole.lines().count() && !language.is_empty() {
            self.wanted = Some(Code { language: language.to_owned(), text: whole.to_owned() });
        }
        lines.extend(text.lines().skip(lines.len()).map(Line::plain));
        lines
    }

    /// One block at a time.
    pub fn next_wanted(&mut self) -> Option<Code> {
        let code = self.wanted.take_if(|_| !self.is_waiting)?;
        self.is_waiting = true;
        Some(code)
    }

    pub fn learn(&mut self, Coloured { code, lines }: Coloured) {
        if self.lines.len() > MOST_LINES {
            self.lines.clear();
        }
        self.lines.extend(keys(&code.language, &code.text).zip(lines));
        (self.wanted, self.is_waiting) = (None, false);
    }
}

fn keys(language: &str, text: &str) -> impl Iterator<Item = u64> {
    let mut hasher = DefaultHasher::new();
    language.hash(&mut hasher);
    text.lines().map(move |line| {
        line.hash(&mut hasher);
        hasher.finish()
    })
}
