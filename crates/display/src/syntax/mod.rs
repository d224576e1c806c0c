//! Colours code by its tokens, in one pass.
//!
//! A terminal's few colours tell apart little more than comments, strings, words and numbers.
//! Editors' grammars would add megabytes to the binary and to memory, and be too slow for a frame.

mod languages;

use self::languages::{Language, Shape};
use crate::line::Line;
use crate::style::{BAD, BLUE, BOLD, DIM, GOOD, MOSS, ORANGE, PLAIN, Style, TEAL, VIOLET};

const COMMENT: Style = DIM.italic();
const STRING: Style = MOSS;
const CONSTANT: Style = ORANGE;
const KEYWORD: Style = VIOLET;
/// A function, a command, a key or a tag.
const NAME: Style = BLUE;
/// A type, an attribute or a shell's variable.
const TYPE: Style = TEAL;

const CONSTANTS: [&str; 9] =
    ["true", "false", "null", "nil", "undefined", "nullptr", "True", "False", "None"];

/// The lines of a block of code. Those of an unknown language are plain.
pub fn highlight(language: &str, code: &str) -> Vec<Line> {
    let Some(language) = languages::named(language) else {
        return code.lines().map(Line::plain).collect();
    };
    let mut lexer = Lexer { language, code, at: 0, last: "\n", is_in_tag: false };
    let (mut lines, mut line) = (Vec::new(), Line::default());
    while let Some((style, token)) = lexer.next_token() {
        for (index, part) in token.split('\n').enumerate() {
            lines.extend((index > 0).then(|| std::mem::take(&mut line)));
            line.push(style, part);
        }
    }
    lines.extend((!line.is_empty()).then_some(line));
    lines
}

struct Lexer<'a> {
    language: &'static Language,
    code: &'a str,
    at: usize,
    /// The last token but for spaces.
    last: &'a str,
    is_in_tag: bool,
}

/// With its length in bytes.
type Token = (Style, usize);

impl<'a> Lexer<'a> {
    fn next_token(&mut self) -> Option<(Style, &'a str)> {
        let rest = self.rest();
        let first = rest.chars().next()?;
        let (style, length) = match self.language.shape {
            Shape::Diff if first != '\n' => (diff_style(rest), line_length(rest)),
            _ if first == ' ' => (PLAIN, run(rest, |c| c == ' ')),
            Shape::Markup if !self.is_in_tag && first != '<' => (PLAIN, run(rest, |c| c != '<')),
            _ => (self.comment())
                .or_else(|| self.string())
                .or_else(|| self.marked())
                .or_else(|| self.word())
                .unwrap_or((PLAIN, first.len_utf8())),
        };
        let token = &rest[..length];
        self.at += length;
        self.is_in_tag = token == "<" || self.is_in_tag && token != ">";
        if first == '\n' || !first.is_whitespace() {
            self.last = token;
        }
        Some((style, token))
    }

    fn comment(&self) -> Option<Token> {
        let rest = self.rest();
        let (open, close) = self.language.comments.iter().find(|it| rest.starts_with(it.0))?;
        // As in `$#`, or the fragment of a URL.
        let is_in_word = *open == "#" && self.before().is_some_and(|c| !c.is_whitespace());
        let length = match *close {
            _ if is_in_word => return None,
            "\n" => line_length(rest),
            _ => rest[open.len()..]
                .find(close)
                .map_or(rest.len(), |at| open.len() + at + close.len()),
        };
        Some((COMMENT, length))
    }

    /// A quote that its line does not close is no string, unless strings of its kind run on.
    fn string(&self) -> Option<Token> {
        let (rest, Language { quotes, long_quotes, shape, .. }) = (self.rest(), self.language);
        if *shape == Shape::Data && self.before().is_some_and(is_in_word) {
            return None;
        }
        let is_pattern = *shape == Shape::Script && ["(", ",", "=", ":"].contains(&self.last);
        let length = match long_quotes.iter().find(|it| rest.starts_with(it.0)) {
            Some((open, close)) => quoted(rest, open, close, true).unwrap_or(rest.len()),
            None if rest.starts_with(|c| quotes.contains(c) || c == '/' && is_pattern) => {
                quoted(rest, &rest[..1], &rest[..1], false)?
            }
            None => character(rest)?,
        };
        Some((if self.is_key(length) { NAME } else { STRING }, length))
    }

    /// A token that a sign begins.
    fn marked(&self) -> Option<Token> {
        let mut chars = self.rest().chars();
        let (sign, after) = (chars.next()?, chars.as_str());
        let word = Some(run(after, is_in_word)).filter(|length| *length > 0);
        let (style, length) = match (sign, self.language.shape) {
            ('\\', _) => (PLAIN, chars.next()?.len_utf8()),
            ('$', Shape::Shell) if after.starts_with('{') => {
                (TYPE, 1 + run(&after[1..], |c| is_in_word(c) || c == '}'))
            }
            ('$', Shape::Shell | Shape::Code) => (TYPE, word?),
            ('@', Shape::Code | Shape::Script) => (TYPE, word?),
            ('#', Shape::Code) => (KEYWORD, word?),
            ('[', Shape::Data) if self.before().is_none_or(|c| c == '\n') => {
                (TYPE, word.and(Some(line_length(after)))?)
            }
            _ => return None,
        };
        Some((style, 1 + length))
    }

    fn word(&self) -> Option<Token> {
        let (rest, Language { shape, keywords, .. }) = (self.rest(), self.language);
        let length = match shape {
            Shape::Shell => run(rest, |c| is_in_word(c) || "-./".contains(c)),
            Shape::Data | Shape::Markup => run(rest, |c| is_in_word(c) || "-.".contains(c)),
            _ => with_fraction(rest, run(rest, is_in_word)),
        };
        let word = &rest[..length];
        let (first, after) = (word.chars().next()?, &rest[word.len()..]);
        let is_it =
            |it: &str| it == word || *shape == Shape::Query && it.eq_ignore_ascii_case(word);
        let is_keyword = || keywords.split(' ').any(is_it);
        let begins_command =
            ["\n", "|", "&", ";", "(", "$", "do", "then", "sudo"].contains(&self.last);
        let style = match shape {
            Shape::Markup if ["<", "/"].contains(&self.last) => NAME,
            Shape::Markup => TYPE,
            Shape::Shell if after.starts_with('=') && first != '-' => TYPE,
            Shape::Shell if is_keyword() && (begins_command || word == "in") => KEYWORD,
            Shape::Shell if begins_command && first != '-' => NAME,
            Shape::Shell => PLAIN,
            _ if self.is_key(word.len()) => NAME,
            _ if first.is_ascii_digit() || CONSTANTS.contains(&word) => CONSTANT,
            _ if is_keyword() && self.last != "." => KEYWORD,
            Shape::Data => PLAIN,
            _ if after.starts_with('(') || after.starts_with("!(") || after.starts_with("![") => {
                NAME
            }
            _ if !first.is_uppercase() => PLAIN,
            _ if word.len() > 1 && !word.contains(char::is_lowercase) => CONSTANT,
            _ => TYPE,
        };
        Some((style, word.len()))
    }

    /// Whether the token of this length names a value in a file of settings.
    fn is_key(&self, length: usize) -> bool {
        self.language.shape == Shape::Data
            && ["\n", "-", "{", ",", ";"].contains(&self.last)
            && self.rest()[length..].trim_start_matches(' ').starts_with([':', '='])
    }

    fn rest(&self) -> &'a str {
        &self.code[self.at..]
    }

    fn before(&self) -> Option<char> {
        self.code[..self.at].chars().next_back()
    }
}

/// The length of a string, if it is closed. One with the same quote at both ends has escapes.
fn quoted(text: &str, open: &str, close: &str, runs_on: bool) -> Option<usize> {
    let mut chars = text.char_indices().skip(open.len());
    while let Some((at, c)) = chars.next().filter(|(_, c)| runs_on || *c != '\n') {
        if text[at..].starts_with(close) {
            return Some(at + close.len());
        }
        if c == '\\' && open == close {
            chars.next();
        }
    }
    None
}

/// The length of `'a'` or `'\n'`, where a lone apostrophe is a lifetime or a prime.
fn character(text: &str) -> Option<usize> {
    let inside = text.strip_prefix('\'')?;
    let most = if inside.starts_with('\\') { 12 } else { 2 + inside.chars().next()?.len_utf8() };
    quoted(&text[..text.floor_char_boundary(most)], "'", "'", false)
}

/// The length of a word, with what follows its point if it is a number.
fn with_fraction(text: &str, length: usize) -> usize {
    let is_number = |text: &&str| text.starts_with(|c: char| c.is_ascii_digit());
    let fraction = text[length..].strip_prefix('.').filter(|it| is_number(&text) && is_number(it));
    length + fraction.map_or(0, |fraction| 1 + run(fraction, is_in_word))
}

fn diff_style(line: &str) -> Style {
    match line.as_bytes() {
        [b'+', b'+', b'+', b' ', ..] | [b'-', b'-', b'-', b' ', ..] => BOLD,
        [b'+', ..] => GOOD,
        [b'-', ..] => BAD,
        [b'@', ..] => DIM,
        _ => PLAIN,
    }
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn line_length(text: &str) -> usize {
    run(text, |c| c != '\n')
}

/// The length of the leading characters that are as wanted.
fn run(text: &str, is_wanted: impl Fn(char) -> bool) -> usize {
    text.find(|c| !is_wanted(c)).unwrap_or(text.len())
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;
    use crate::plain;

    /// Each coloured span as `letter‹text›`.
    fn marked(language: &str, code: &str) -> String {
        let letters = [
            (COMMENT, 'c'),
            (STRING, 's'),
            (CONSTANT, 'v'),
            (KEYWORD, 'k'),
            (NAME, 'n'),
            (TYPE, 't'),
            (GOOD, 'g'),
            (BAD, 'b'),
        ];
        let span = |(style, text): (Style, &str)| match letters.iter().find(|it| it.0 == style) {
            Some((_, letter)) => format!("{letter}‹{text}›"),
            None => text.to_owned(),
        };
        let lines = highlight(language, code);
        lines.iter().map(|line| line.spans().map(span).collect::<String>() + "\n").collect()
    }

    #[test]
    fn each_shape_of_language_has_its_tokens() {
        let samples = [
            (
                "rust",
                "/* a\nb */ fn cut<'a>(s: &'a str) -> Vec<u8> { vec!['\"', r#\"\\\"#, 0..1.5, MAX] }",
            ),
            ("TSX", "const re = /[\"]/; // it's\nreturn <b>Don't {x.default / 2}</b> + `a\nb`;"),
            ("py", "@cache\ndef f(x=None):  # why\n    \"\"\"It's\n    \"so\".\"\"\""),
            ("c", "#include <stdio.h>\nint main(void) { return '\\n'; }"),
            ("bash", "A=1 # one\nif [ $# ]; then git log --all | grep \"if\" ${A}/done; fi"),
            ("json", "{ \"a\": [1, true, \"b\"] }"),
            ("yaml", "- run-on: it's http://a/#b # isn't"),
            ("toml", "[a.b]\nkey = 'c'"),
            ("html", "<a href=\"b\">It's 'c'</a><!-- d -->"),
            ("sql", "SELECT count(*) from t -- all"),
            ("diff", "-old\n+new\n same"),
            ("no-such", "let 1"),
        ];
        insta::assert_snapshot!(samples.map(|(language, code)| marked(language, code)).concat(), @r##"
        c‹/* a›
        c‹b */› k‹fn› cut<'a>(s: &'a k‹str›) -> t‹Vec›<k‹u8›> { n‹vec›![s‹'"'›, s‹r#"\"#›, v‹0›..v‹1.5›, v‹MAX›] }
        k‹const› re = s‹/["]/›; c‹// it's›
        k‹return› <b>t‹Don›'t {x.default / v‹2›}</b> + s‹`a›
        s‹b`›;
        t‹@cache›
        k‹def› n‹f›(x=v‹None›):  c‹# why›
            s‹"""It's›
        s‹    "so"."""›
        k‹#include› <stdio.h>
        k‹int› n‹main›(k‹void›) { k‹return› s‹'\n'›; }
        t‹A›=1 c‹# one›
        k‹if› [ $# ]; k‹then› n‹git› log --all | n‹grep› s‹"if"› t‹${A}›/done; k‹fi›
        { n‹"a"›: [v‹1›, v‹true›, s‹"b"›] }
        - n‹run-on›: it's http://a/#b c‹# isn't›
        t‹[a.b]›
        n‹key› = s‹'c'›
        <n‹a› t‹href›=s‹"b"›>It's 'c'</n‹a›>c‹<!-- d -->›
        k‹SELECT› n‹count›(*) k‹from› t c‹-- all›
        b‹-old›
        g‹+new›
         same
        let 1
        "##);
    }

    #[test]
    fn openings_that_nothing_closes_take_one_pass() {
        for (language, unit) in
            [("js", "\"\\"), ("js", "=/\\"), ("rust", "'"), ("sh", "${"), ("c", "1..")]
        {
            let code = unit.repeat(100_000 / unit.len());
            assert!(plain(&highlight(language, &code)) == code + "\n", "{unit} in {language}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn colour_changes_no_text(
            language in select(languages::ALL.iter().map(|it| it.names).collect::<Vec<_>>()),
            pieces in vec(select(vec![
                "\n", "\r\n", " ", "\t", "if", "語", "1.", "\"", "'", "`", "\\", "/", "*", "#", "<", ">",
                "$", "{", "[", "=", "--", "\"\"\"", "r#\"", "\x1b",
            ]), 0..30),
        ) {
            let (language, code) = (language.split(' ').next().unwrap(), pieces.concat());
            prop_assert_eq!(plain(&highlight(language, &code)), plain(&highlight("", &code)));
        }
    }
}
