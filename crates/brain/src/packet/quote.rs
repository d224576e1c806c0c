//! Keeps each text labelled as what it is.
//!
//! The user's words stand bare under their heading. Every line of anyone else's text is marked,
//! so that no text of an agent or a tool can begin a line, and thus imitate a heading.

use std::borrow::Cow;
use std::sync::LazyLock;

use loompad_store::{mask_secrets, without_packets};
use regex::Regex;

/// Everything that a model might read as the end of a line.
const LINE_BREAKS: [char; 7] = ['\n', '\r', '\x0b', '\x0c', '\u{85}', '\u{2028}', '\u{2029}'];

/// The user's text as it travels on: exact, but for secrets and pasted packets.
pub fn users_words(text: &str) -> String {
    mask_secrets(&without_packets(text)).into_owned()
}

pub fn holds_packet(text: &str) -> bool {
    matches!(without_packets(text), Cow::Owned(_))
}

/// An agent's or a tool's text, as marked lines. Empty for blank text.
pub fn quote(text: &str) -> String {
    mark_lines("> ", text)
}

pub fn mark_lines(mark: &str, text: &str) -> String {
    let text = without_packets(text);
    let text = defuse(&text);
    let mut quoted = String::with_capacity(text.len() + 32);
    for line in text.trim_matches(LINE_BREAKS).trim_end().lines() {
        if line.bytes().fold(true, |is_plain, byte| is_plain & matches!(byte, b' '..=b'~')) {
            quoted.extend([mark, line, "\n"]);
        } else {
            line.split(LINE_BREAKS).for_each(|line| quoted.extend([mark, line, "\n"]));
        }
    }
    quoted
}

/// A name or a path that is not the user's, safe to put inside one of Loom's own lines.
pub fn inline(text: &str) -> String {
    defuse(text).replace(LINE_BREAKS, " ")
}

/// What the user pasted, with a backslash before each line that starts like one of Loom's own.
/// Its other lines are not marked, so that code can be copied from it.
pub fn defuse_paste(text: &str) -> String {
    let text = defuse(text);
    let lines = text.split_inclusive(LINE_BREAKS);
    lines.flat_map(|line| [if imitates_loom(line) { "\\" } else { "" }, line]).collect()
}

fn imitates_loom(line: &str) -> bool {
    static OWN_LINE: LazyLock<Regex> = LazyLock::new(|| {
        let labels = r"#\s*\d|file |attached |a paste of |retired by ";
        let headings = "pinned by|no longer pinned|from earlier in|conversation|state of the work\
            |left out|project memory|the project's instruction";
        Regex::new(&format!(r"(?i-u)^(?:\[(?:{labels})|#+\s*(?:{headings})|your role, from loom)"))
            .expect("the pattern is valid")
    });
    OWN_LINE.is_match(line.trim_start())
}

/// Spoils the tags by which Loom and the agents' own programs speak to the model.
fn defuse(text: &str) -> Cow<'_, str> {
    static TAG: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)<(\s*/?\s*(?:loom|system-reminder)\b)").expect("the pattern is valid")
    });
    TAG.replace_all(text, "‹$1")
}
