//! A long made-up chat with the proportions of real ones: by size, about three quarters tool
//! output, a fifth replies, and a little typed and pasted by the user.

use serde_json::json;

const SYLLABLES: [&str; 24] = [
    "ba", "cor", "da", "fen", "gi", "hol", "ja", "kem", "lo", "mar", "nu", "pel", "qui", "ro",
    "sal", "ti", "um", "vor", "wa", "xen", "yo", "zan", "bri", "stu",
];
const VOCABULARY: f64 = 50_000.0;

const TYPED: [&str; 8] = [
    "add a _ to the _ _",
    "the _ _ fails when the _ is empty",
    "why does @ need the _?",
    "never _ a _ without its _",
    "_s stay in /",
    "maybe we could _ the _s later",
    "rename @ in /",
    "yes, the second one",
];
const REPLIED: [&str; 4] = [
    "I changed @ so that the _ is _ before the _ _.",
    "The _ in / does not _ its _, which explains the _ _.",
    "There were # calls to @, and each _ the _ again.",
    "\n1. _ the _\n2. _ every _ _\nWhich do you want?\n",
];
const PRINTED: [&str; 5] = [
    "test _::@ ... ok",
    "/:#: let _ = @(&_, #);",
    "12:00:00 INFO _ _ id=# took=#ms",
    "    // _ the _ of each _ _ _",
    "warning: unused _ `@` at /:#",
];

/// The same text on every run.
pub struct Writer(u64);

impl Writer {
    pub fn new() -> Self {
        Self::seeded(1)
    }

    pub fn seeded(seed: u64) -> Self {
        Self(seed)
    }

    /// A plain transcript of `events` rows, five to a turn.
    pub fn transcript(&mut self, events: usize) -> String {
        let row = |number: usize| match number % 5 {
            0 if number.is_multiple_of(50) => {
                json!({ "type": "user", "text": self.text(&PRINTED, 25, "\n") + "\nwhat is this?" })
            }
            0 => json!({ "type": "user", "text": self.text(&TYPED, 3, ". ") }),
            4 => {
                json!({ "type": "assistant", "agent": "claude", "text": self.text(&REPLIED, 15, " ") })
            }
            _ => json!({
                "type": "tool",
                "agent": "claude",
                "name": "shell",
                "input": self.fill("cargo test _"),
                "output": self.text(&PRINTED, if number % 101 == 1 { 400 } else { 24 }, "\n"),
                "exit_code": u8::from(number.is_multiple_of(23)),
            }),
        };
        (0..events).map(row).map(|row| format!("{row}\n")).collect()
    }

    /// Replaces `_` with a word, `@` with an identifier, `/` with a path and `#` with a number.
    pub fn fill(&mut self, template: &str) -> String {
        let pieces = template.chars().map(|character| match character {
            '_' => self.word(),
            '@' => format!("{}_{}", self.word(), self.word()),
            '/' => format!("src/{}/{}.rs", self.word(), self.word()),
            '#' => self.below(10_000).to_string(),
            _ => character.to_string(),
        });
        pieces.collect()
    }

    fn text(&mut self, templates: &[&str], mean: usize, separator: &str) -> String {
        let count = 1 + self.below(2 * mean - 1);
        let lines = (0..count).map(|_| {
            let template = templates[self.below(templates.len())];
            self.fill(template)
        });
        lines.collect::<Vec<_>>().join(separator)
    }

    /// A few words are very common and most are rare, as by Zipf's law.
    fn word(&mut self) -> String {
        let mut rank = VOCABULARY.powf(self.below(1 << 20) as f64 / f64::from(1 << 20)) as usize
            + SYLLABLES.len();
        let mut word = String::new();
        while rank > 0 {
            word += SYLLABLES[rank % SYLLABLES.len()];
            rank /= SYLLABLES.len();
        }
        word
    }

    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % limit
    }
}
