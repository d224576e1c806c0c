//! Masks recognisable secrets. This is best effort: a bare password looks like any other word.

mod assigned;

use std::borrow::Cow;
use std::iter;
use std::ops::Range;
use std::sync::LazyLock;

use regex::{Regex, RegexBuilder};

use self::assigned::{ASSIGNMENT, is_reference, secret_length};

pub(crate) const MASK: &str = "[secret]";

/// Anything shorter is more likely a placeholder.
const SHORTEST: usize = 6;

/// A key has a random stretch at least this long between its hyphens.
const SHORTEST_STRETCH: usize = 12;

/// Credentials that their issuers make easy to recognise.
const TOKENS: &[&str] = &[
    r"sk-[\w-]{20,}",                          // Anthropic, OpenAI, OpenRouter
    r"(?:xai-|gsk_|hf_|npm_)[[:alnum:]]{30,}", // xAI, Groq, Hugging Face, npm
    r"gh[pousr]_[[:alnum:]]{20,}",
    r"(?:github_pat_|glpat-|pypi-AgE|ya29\.)[\w-]{20,}",
    r"(?:AKIA|ASIA)[0-9A-Z]{16}",                        // AWS
    r"AIza[\w-]{30,}",                                   // Google
    r"xox[abeprs]-[\w-]{10,}",                           // Slack
    r"(?:[sr]k_live|[sr]k_test|whsec)_[[:alnum:]]{16,}", // Stripe
    r"tskey-[a-z]+-[\w-]{16,}",                          // Tailscale
    r"loom_[0-9a-f]{64}",
    r"eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}", // JSON Web Token
];

/// Places where whatever stands is a secret. The group is the part to mask.
const CONTEXTS: &[&str] = &[
    // The lines of a key may carry a diff's sign, a file viewer's numbers or JSON's escapes.
    concat!(
        r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(",
        r"(?:(?:\\[nr]|[\s\d:|>+-])+[A-Z][[:alpha:]-]+: (?u:[^\r\n\\])*)*", // Proc-Type: 4,ENCRYPTED
        r"(?:(?:\\[nr]|[\s\d:|>+-])+[[:alnum:]+/=]{16,})+",
        r"(?:(?:\\[nr]|[\s\d:|>+-])+[[:alnum:]+/=]*[[:alpha:]=][[:alnum:]+/=]*(?:\\n|\r?\n))?)",
    ),
    r"(?i:authorization)['\x22]?: *['\x22]?(?i:bearer|basic|token) +([\w.~+/=-]{12,})",
    r"://[\w.%+~-]*:([[:graph:]--[/?'\x22]]+)@",
];

static SECRET: LazyLock<Regex> = LazyLock::new(|| {
    // A colour code or an escaped newline can come right before a token, and hides the boundary.
    let pattern = format!(
        r"(?:\b|\x1b\[[\d;]*m|\\n)({})|{}|{ASSIGNMENT}",
        TOKENS.join("|"),
        CONTEXTS.join("|")
    );
    RegexBuilder::new(&pattern).unicode(false).build().expect("the patterns are valid")
});

pub fn mask_secrets(text: &str) -> Cow<'_, str> {
    replace_parts(text, secrets_in(text), MASK)
}

/// Puts `note` in the place of each of the `parts`, which are in order.
pub(crate) fn replace_parts<'a>(
    text: &'a str,
    parts: impl Iterator<Item = Range<usize>>,
    note: &str,
) -> Cow<'a, str> {
    let (mut replaced, mut copied) = (String::new(), 0);
    for part in parts {
        replaced.extend([&text[copied..part.start], note]);
        copied = part.end;
    }
    if copied == 0 { text.into() } else { (replaced + &text[copied..]).into() }
}

pub(crate) fn secrets_in(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut next = 0;
    let candidates = iter::from_fn(move || {
        // Most texts have no match, and that is found out without room for the groups.
        let start = SECRET.find_at(text, next)?.start();
        let found = SECRET.captures_at(text, start)?;
        let whole = found.get(0)?;
        let secret = match found.iter().skip(1).flatten().next() {
            Some(part) if is_reference(part.as_str()) || is_slug(part.as_str()) => None,
            Some(part) => Some(part.range()),
            None => secret_length(whole.as_str(), &text[whole.end()..])
                .map(|length| whole.end()..whole.end() + length),
        };
        next = whole.end().max(secret.as_ref().map_or(0, |secret| secret.end));
        Some(secret)
    });
    candidates.flatten().filter(|secret| secret.len() >= SHORTEST)
}

/// `sk-` is also how somebody with those initials starts the name of a branch.
fn is_slug(token: &str) -> bool {
    let is_word = |word: &str| {
        word.len() < SHORTEST_STRETCH || word.chars().all(|letter| letter.is_ascii_lowercase())
    };
    token.strip_prefix("sk-").is_some_and(|rest| rest.contains('-') && rest.split('-').all(is_word))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Samples are put together here, so that scanners find no token in the source.
    fn token(prefix: &str, length: usize) -> String {
        format!("{prefix}{}", "A1B2C3D4E5".chars().cycle().take(length).collect::<String>())
    }

    #[test]
    fn every_kind_of_token_is_masked_wherever_it_stands() {
        let samples = [
            token("sk-ant-api03-", 90),
            token("sk-proj-", 48),
            token("xai-", 80),
            token("hf_", 34),
            token("npm_", 36),
            token("ghp_", 36),
            token("github_pat_", 82),
            token("glpat-", 20),
            token("AKIA", 16),
            token("AIza", 35),
            token("xoxb-", 40),
            token("sk_live_", 24),
            token("tskey-auth-", 40),
            token("loom_", 64).to_lowercase(),
            [token("eyJ", 30), token("eyJ", 60), token("", 43)].join("."),
        ];
        for pattern in TOKENS {
            let pattern = Regex::new(pattern).unwrap();
            assert!(samples.iter().any(|sample| pattern.is_match(sample)), "no sample: {pattern}");
        }
        for sample in samples {
            for (before, after) in
                [("", ""), ("键", "。"), ("\x1b[1;31m", "\x1b[0m"), (r"a\n", "\"")]
            {
                let text = format!("{before}{sample}{after}");
                assert_eq!(mask_secrets(&text), format!("{before}[secret]{after}"));
            }
        }
    }

    #[test]
    fn secrets_known_by_their_place_are_masked() {
        for (text, masked) in [
            ("DB_PASSWORD=hunter2hunter", "DB_PASSWORD=[secret]"),
            (r#"{"apiKey": "f00dfacef00d"}"#, r#"{"apiKey": "[secret]"}"#),
            ("postgres://app:s3cr3t@db/main", "postgres://app:[secret]@db/main"),
            ("-H 'Authorization: Bearer abcdefghijklm'", "-H 'Authorization: Bearer [secret]'"),
        ] {
            assert_eq!(mask_secrets(text), masked);
            assert_eq!(mask_secrets(masked), masked);
        }
    }

    #[test]
    fn an_assigned_secret_is_masked_whole_and_nothing_beside_it() {
        let random = token("wJalr/", 34);
        for (before, secret, after) in [
            ("aws_secret_access_key = ", random.as_str(), "\nregion = eu-west-1"),
            ("  POSTGRES_PASSWORD: ", "s3cretpassw0rd", " # local"),
            ("api_key: ", "9f8e7d6c5b4a", ""),
            ("-H 'X-Api-Key: ", "9f8e7d6c5b4a", "'"),
            ("SECRET_KEY_BASE=", "9f8e7d6c5b4a", ""),
            ("STRIPE_KEY=", "9f8e7d6c5b4a", ""),
            ("DB_PASSWORD=", "Xk9$mP2&vL8qzz", ""),
            ("DB_PASSWORD=", "abc123$rest", ""),
            ("DB_PASSWORD=", "super_secret1", ""),
            ("export DB_PASSWORD=", "mysecretpassword", "\nDB_USER=app"),
            ("JWT_SECRET=\"", "keyboardcat", "\""),
            ("  POSTGRES_PASSWORD: ", "correct-horse", "\r\n"),
            ("mysql --password=", "correcthorse", " main"),
            ("User=app;Password=", "CorrectHorse!", ";Host=db"),
            (r#"{"password": ""#, "correcthorse", r#""}"#),
            ("password=", "12345678", ";Host=db"),
            ("/hook?token=none&secret=", "9f8e7d6c", "&page=2"),
            (r#"{\"password\": \""#, "a(1);b=2,", r#"\"}"#),
            ("postgres://app:", "p$ss9word", "@db/main"),
            ("token: https://app:", "p@ss#word", "@db/main"),
        ] {
            let masked = format!("{before}[secret]{after}");
            assert_eq!(mask_secrets(&format!("{before}{secret}{after}")), masked);
            assert_eq!(mask_secrets(&masked), masked);
        }
    }

    #[test]
    fn a_private_key_is_masked_however_its_lines_are_shown() {
        let line = token("MIIE", 60);
        let openings = [
            "-----BEGIN RSA PRIVATE KEY-----",
            "-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0F\n",
            "-----BEGIN PGP PRIVATE KEY BLOCK-----\nVersion: GnuPG v2\nComment: Zoë's\n",
        ];
        let newlines = ["\n", "\r\n", r"\n", "\n+", "\n    12\t"];
        for (opening, newline) in openings.iter().flat_map(|it| newlines.map(|end| (it, end))) {
            let text =
                format!("{opening}\n{line}\n{line}\nZm9v==\n-----END RSA").replace('\n', newline);
            let masked = mask_secrets(&text);
            assert!(!masked.contains("MIIE") && !masked.contains("Zm9v"), "{masked}");
            assert!(masked.ends_with("-----END RSA"), "{masked}");
        }
    }

    #[test]
    fn ordinary_code_and_prose_stay() {
        for text in [
            "MAX_TOKENS=100000000",
            "max_token=128000",
            "branch sk-refactor-the-login-flow-today",
            "branch sk-1234-fix-oauth2-authentication",
            "let token = next_token();",
            "let secret = sha256(input + salt);",
            "let token = self.oauth2_token.clone();",
            "if token == other_v2 {",
            "secret: Uint8Array;",
            "token: Option<Base64>,",
            "connect(token=token_v2)",
            r#"api_key = os.environ["X"]"#,
            r#"jsonwebtoken = "9.3.10""#,
            "TOKEN=$OTHER_2",
            "API_KEY = settings.S3_KEY",
            "SSH_KEY=/home/me/.ssh/id_ed25519",
            "postgres://app:${DB_PASSWORD}@db/main",
            "TOKEN=process.env.GITHUB_TOKEN",
            "let token = next_token_v2_from(input);",
            "password: String,",
            "connect(user=name, password=entered)",
            "self.password=password",
            "password = entered",
            "val password: CharArray",
            "  DB_PASSWORD: string\n",
            "{ DB_PASSWORD: entered, }",
            "DB_PASSWORD=FROM_VAULT",
            "PASSWORD=getpass()",
            "SORT_KEY=created",
            r#"{"password": "Password", "newPassword": "Choose another"}"#,
            r#"RESET_PASSWORD = "reset_password""#,
            "Wrong password: please try again",
            "the task-queue-worker-with-a-long-name crate",
            "http://localhost:8080/@scope/package",
            "git@example.invalid:team/repo.git",
            "commit 9d905d5c2f1e4b7a8c3d6e0f1a2b3c4d5e6f7a8b",
        ] {
            assert_eq!(mask_secrets(text), text);
        }
    }
}
