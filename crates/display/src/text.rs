//! Keeps other people's text from acting on the terminal.

use std::borrow::Cow;
use std::fmt::Write;

use unicode_width::UnicodeWidthChar;

/// Text with only newlines and tabs for controls. Carriage returns go, and the other controls and
/// the bidirectional overrides become visible. It can be applied to a stream piece by piece.
pub fn harmless(text: &str) -> Cow<'_, str> {
    let needs_spelling = |c| is_active(c) && !matches!(c, '\n' | '\t');
    if !text.contains(needs_spelling) {
        return text.into();
    }
    spell_out(&text.replace('\r', ""), needs_spelling).into()
}

/// Text that hides nothing, for what the user is asked to approve. Only newlines stay as they are.
pub fn revealed(text: &str) -> String {
    spell_out(text, |c| (is_active(c) || is_invisible(c)) && !matches!(c, '\n' | ' '))
}

/// The same JSON, with escapes for the controls that JSON allows in a string.
pub fn harmless_json(json: String) -> String {
    // JSON has escaped all other controls of ASCII already.
    if json.is_ascii() && !json.contains('\x7f') {
        return json;
    }
    let mut safe = String::with_capacity(json.len());
    for c in json.chars() {
        if is_active(c) {
            _ = write!(safe, "\\u{:04x}", u32::from(c));
        } else {
            safe.push(c);
        }
    }
    safe
}

fn spell_out(text: &str, needs_it: impl Fn(char) -> bool) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            _ if !needs_it(c) => safe.push(c),
            '\0'..='\x1f' => safe.extend(char::from_u32(u32::from('␀') + u32::from(c))),
            _ => _ = write!(safe, "<U+{:04X}>", u32::from(c)),
        }
    }
    safe
}

/// Whether it can move the cursor, start an escape sequence or reorder the text around it.
fn is_active(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn is_invisible(c: char) -> bool {
    const BLANK_LETTERS: [char; 2] = ['\u{115f}', '\u{2800}'];
    c.is_whitespace() || c.width() == Some(0) || BLANK_LETTERS.contains(&c)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const HOSTILE: &str = "[\\x00-\\xa0\\u{200b}-\\u{202f}\\u{2060}-\\u{2069}語]*";

    #[test]
    fn escape_sequences_become_text() {
        assert_eq!(harmless_json("\"a\x7f\"".into()), r#""a\u007f""#);
        assert_eq!(harmless("\x1b]0;title\x07\u{9b}2J\r\n\tok"), "␛]0;title␇<U+009B>2J\n\tok");
    }

    #[test]
    fn prose_keeps_its_joiners_and_accents() {
        let prose = "👩\u{200d}💻 cafe\u{301} می\u{200c}خواهم";
        assert_eq!(harmless(prose), prose);
    }

    #[test]
    fn a_command_shows_what_would_hide_in_it() {
        assert_eq!(
            revealed("rm\u{a0}-rf \u{202e}a\u{200b}\u{3164}\u{e0041}\r\tls 語\n"),
            "rm<U+00A0>-rf <U+202E>a<U+200B><U+3164><U+E0041>␍␉ls 語\n"
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_control_survives(text in HOSTILE) {
            prop_assert!(!harmless(&text).replace(['\n', '\t'], "").contains(is_active));
            prop_assert!(!revealed(&text).replace('\n', "").contains(is_active));
        }

        #[test]
        fn json_keeps_its_meaning(text in HOSTILE) {
            let json = harmless_json(serde_json::to_string(&text).unwrap());
            prop_assert!(!json.contains(is_active));
            prop_assert_eq!(serde_json::from_str::<String>(&json).unwrap(), text);
        }
    }
}
