//! Tells a secret from source code, where either may follow a name such as `password`.

use std::sync::LazyLock;

use regex::{Regex, RegexBuilder};

/// A name, its `=` or `:`, and any opening quote.
pub const ASSIGNMENT: &str = concat!(
    r"(?:(?i:secret|token|pass(?:word|wd|phrase)|(?:api|access|secret|private)[_-]?key(?:_base)?)|_KEY|_PASS)",
    r"(?:\\?['\x22])? *(?:[:=] *\\?['\x22]|= *|: +)",
);

/// A value is judged by its start, so that a line of nothing but names is not read once for each.
const JUDGED_BYTES: usize = 256;

/// A count or a version has no more characters than this.
const LONGEST_NUMBER: usize = 10;

/// How much of `rest`, which follows a match of [`ASSIGNMENT`], is a secret.
pub fn secret_length(assignment: &str, rest: &str) -> Option<usize> {
    let is_quoted = assignment.ends_with(['\'', '"']);
    let start = value(&rest[..rest.floor_char_boundary(JUDGED_BYTES)], is_quoted);
    let is_password = assignment.to_ascii_lowercase().contains("pass");
    let is_setting = !assignment.contains(char::is_lowercase);
    let is_plausible = if start.contains(|character: char| character.is_ascii_digit()) {
        is_password || !is_number(start)
    } else {
        is_plain_password(assignment, start, &rest[start.len()..])
    };
    let is_secret =
        is_plausible && !is_reference(start) && (is_quoted || !is_expression(start, is_setting));
    is_secret.then(|| value(rest, is_quoted).len())
}

/// With no digit, a password is spelled like a variable, a type or a label. Only its place tells.
fn is_plain_password(assignment: &str, value: &str, after: &str) -> bool {
    let has = |text: &str, words: &[&str]| words.iter().any(|it| text.to_lowercase().contains(it));
    let is_setting = !assignment.contains(char::is_lowercase);
    let is_tight =
        assignment.trim_end_matches(['\'', '"']).ends_with('=') && !assignment.contains(' ');
    // In code, a bare value has a comma or a bracket after it.
    let stands_alone = if assignment.ends_with(['\'', '"']) {
        after.starts_with(['\'', '"', '\\'])
    } else if is_tight {
        after.chars().next().is_none_or(char::is_whitespace)
            || after.strip_prefix([';', '&']).is_some_and(starts_with_field)
    } else {
        is_setting && assignment.contains(':') && after.lines().next().is_none_or(str::is_empty)
    };
    let is_meant = if is_setting && is_tight {
        has(assignment, &["pass", "secret"])
    } else {
        // Names and labels say what they stand for.
        has(assignment, &["passw", "passphrase"]) && !has(value, &["pass", "secret", "str"])
    };
    stands_alone && is_meant && value.contains(char::is_lowercase)
}

/// Whether `value` only says where the secret is: a variable, a placeholder, a path or an address.
pub fn is_reference(value: &str) -> bool {
    let is_word = |word: &str| !word.is_empty() && word.chars().all(|it| it.is_ascii_lowercase());
    let folder = value.strip_prefix('/').and_then(|path| path.split_once('/'));
    ["$", "{", "[", "<", "%(", "#{", "~/", "./", "../"].iter().any(|mark| value.starts_with(mark))
        || folder.or(value.split_once("://")).is_some_and(|(first, _)| is_word(first))
}

fn value(rest: &str, is_quoted: bool) -> &str {
    let ends = |&(at, character): &(usize, char)| match character {
        '\'' | '"' | '`' | '\\' => true,
        '&' | ';' | ',' => !is_quoted && starts_with_field(&rest[at + 1..]),
        _ => !character.is_ascii_graphic(),
    };
    let value = &rest[..rest.char_indices().find(ends).map_or(rest.len(), |(at, _)| at)];
    if is_quoted { value } else { value.trim_end_matches([',', ';', '.', ')', ']', '}']) }
}

/// As in a query or a connection string.
fn starts_with_field(text: &str) -> bool {
    let rest = text.trim_start_matches(|it: char| it.is_ascii_alphabetic() || it == '_');
    rest.len() < text.len() && rest.starts_with('=')
}

fn is_number(value: &str) -> bool {
    value.len() <= LONGEST_NUMBER && !value.contains(char::is_alphabetic)
}

/// After the name of a setting, such as `DB_PASSWORD`, a lone identifier is the password itself.
fn is_expression(value: &str, is_setting: bool) -> bool {
    static CODE: LazyLock<Regex> = LazyLock::new(|| {
        // A random string has more runs of digits than a word does.
        let word = r"[[:alpha:]]+(?:\d+[[:alpha:]]*)?";
        let forms = [
            r"[=>(][[:graph:]]*",                                    // == other
            r"[[:alpha:]_][\w.:]*!?[(\[<][[:graph:]--[$#@%^]]*",     // sha256(input
            &format!(r"[&*_]*{word}(?:(?:[_.?]+|::|->){word})+\??"), // self.token_v2
            r"[[:alpha:]]+\d+(?:[A-Z][a-z]+)+",                      // Uint8Array
        ];
        let pattern = format!("^(?:{})$", forms.join("|"));
        RegexBuilder::new(&pattern).unicode(false).build().expect("the patterns are valid")
    });
    let is_identifier = value.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
    !(is_setting && is_identifier) && CODE.is_match(value)
}
