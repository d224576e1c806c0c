//! The two things that never travel on: secrets, and earlier packets.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::secrets::{MASK, replace_parts, secrets_in};

/// How every packet starts.
pub const PACKET_OPENING: &str = "<loom-context>\nLoom keeps this chat going across coding agents.";
pub const PACKET_CLOSING: &str = "</loom-context>";

pub(super) const PACKET_NOTE: &str = "(an earlier Loom packet)";

/// Replaces each packet that was pasted, printed or echoed into `text` with a note.
pub fn without_packets(text: &str) -> Cow<'_, str> {
    replace_parts(text, packets_in(text), PACKET_NOTE)
}

/// A packet ends at a closing tag that starts a line, and begins at the last opening before that.
/// Any other tag is only being talked about, and what follows it may be typed.
fn packets_in(text: &str) -> impl Iterator<Item = Range<usize>> {
    static EDGE: LazyLock<Regex> = LazyLock::new(|| {
        let opening = regex::escape(PACKET_OPENING).replace('\n', r"\r?\n");
        Regex::new(&format!(r"{opening}|\n[ \t>]*{PACKET_CLOSING}")).expect("the pattern is valid")
    });
    let mut start = None;
    EDGE.find_iter(text).filter_map(move |edge| {
        if edge.as_str().ends_with(PACKET_CLOSING) {
            return Some(start.take()?..edge.end());
        }
        start = Some(edge.start());
        None
    })
}

/// A text that can be divided without dividing a secret, and without moving any offset.
#[derive(Clone)]
pub(super) struct Veiled {
    /// The text, with a letter and spaces in the place of each hidden part.
    pub text: String,
    hidden: Vec<(usize, usize, &'static str)>,
}

impl Veiled {
    pub fn new(text: &str) -> Self {
        let mut veiled = Self { text: text.to_owned(), hidden: Vec::new() };
        veiled.hide(packets_in(text).collect(), PACKET_NOTE);
        veiled.hide(secrets_in(&veiled.text).collect(), MASK);
        veiled.hidden.sort();
        veiled
    }

    /// A part of the text as it travels on.
    pub fn show(&self, part: Range<usize>) -> String {
        let (mut shown, mut copied) = (String::new(), part.start);
        let first = self.hidden.partition_point(|&(_, end, _)| end <= part.start);
        for &(start, end, note) in self.hidden[first..].iter().take_while(|next| next.0 < part.end)
        {
            if start >= copied {
                shown.extend([&self.text[copied..start], note]);
            }
            copied = copied.max(end.min(part.end));
        }
        shown + &self.text[copied..part.end]
    }

    fn hide(&mut self, parts: Vec<Range<usize>>, note: &'static str) {
        for part in parts {
            self.hidden.push((part.start, part.end, note));
            self.text.replace_range(part.clone(), &("x".to_owned() + &" ".repeat(part.len() - 1)));
        }
    }
}
