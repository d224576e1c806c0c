//! What an agent's errors mean, as far as agents agree on it.

use jiff::{SignedDuration, Timestamp};
use loompad_protocol::{Code, Millis, Problem};
use serde_json::Value;

use super::wire;
use crate::retries::Retries;
use crate::rpc::RpcError;
use crate::{Outbox, Product, Report};

/// Lends Loom's usual words to an agent of which nothing is known.
pub(super) const UNNAMED: Product =
    Product { name: "The agent", program: "", install: "", sign_in: "", billing: &[], tested: &[] };

/// A rate limit passes within this. A longer wait is for an allowance to come back.
const LONGEST_RATE_LIMIT: SignedDuration = SignedDuration::from_mins(1);

/// A model call failed, and the agent will make it again.
pub(super) struct Retry {
    pub cause: String,
    pub status: Option<i64>,
    pub at: Option<Timestamp>,
}

impl Retry {
    pub fn report(&self, product: Product, earlier: &mut Retries, out: &mut Outbox) {
        let code = provider_code(self.status, &self.cause);
        match self.at.filter(|at| at.duration_since(Timestamp::now()) > LONGEST_RATE_LIMIT) {
            Some(at) if matches!(code, Code::Limited | Code::Overloaded) => {
                let until = Some(at.as_millisecond());
                out.report(Report::Stalled(Problem {
                    until,
                    ..product.problem(code, &self.cause)
                }));
            }
            _ => product.retrying(code, &self.cause, earlier.persists(code), out),
        }
    }
}

/// `provider` is what the profile made of the error. Failing that, it is read by its code, as which
/// many agents pass on their provider's HTTP status.
pub(super) fn problem(
    product: Option<Product>,
    provider: Option<Code>,
    error: &RpcError,
) -> Problem {
    let cause = cause(error);
    let code = provider.or_else(|| status_code(error.code)).unwrap_or(Code::AgentFailed);
    let problem = match (product, code) {
        (Some(product), _) => product.problem(code, &cause),
        (None, Code::Limited | Code::Overloaded) => {
            Problem { message: cause.clone(), ..UNNAMED.problem(code, &cause) }
        }
        (None, _) => Problem::new(code, &cause),
    };
    Problem { until: reset_time(&cause).filter(|_| code == Code::Limited), ..problem }
}

pub(super) fn cause(error: &RpcError) -> String {
    let message = error.message.trim_start_matches("Internal error: ");
    let data = &error.data;
    match [data, &data["details"], &data["message"]].into_iter().find_map(Value::as_str) {
        Some(details) if message == "Internal error" => details.to_owned(),
        Some(details) => format!("{message}: {details}"),
        None => words(message),
    }
}

/// The message in a provider's error, where an agent passes on the whole body.
pub(super) fn words(text: &str) -> String {
    let body: Value = text.parse().unwrap_or_default();
    body["error"]["message"].as_str().map_or_else(|| text.to_owned(), words)
}

/// What a provider's refusal means, by its HTTP status or else by its words.
pub(super) fn provider_code(status: Option<i64>, message: &str) -> Code {
    const PHRASES: [(Code, &[&str]); 4] = [
        (
            Code::ContextFull,
            &["prompt is too long", "token count", "context length", "context window"],
        ),
        (
            Code::Limited,
            &["quota", "rate limit", "usage limit", "too many requests", "credit balance"],
        ),
        (Code::SignedOut, &["api key", "unauthorized", "unauthenticated", "authentication"]),
        (Code::Overloaded, &["overloaded", "service unavailable", "high demand"]),
    ];
    let message = message.to_lowercase().replace(['-', '_'], " ");
    let said = PHRASES.iter().find(|(_, phrases)| phrases.iter().any(|it| message.contains(it)));
    status.and_then(status_code).or(said.map(|(code, _)| *code)).unwrap_or(Code::AgentFailed)
}

fn status_code(status: i64) -> Option<Code> {
    match status {
        401 | wire::AUTH_REQUIRED => Some(Code::SignedOut),
        402 | 429 => Some(Code::Limited),
        503 | 529 => Some(Code::Overloaded),
        _ => None,
    }
}

fn reset_time(message: &str) -> Option<Millis> {
    let reset = Timestamp::now().checked_add(wait(message)?).ok()?;
    Some(reset.as_millisecond())
}

/// How long a message says to wait.
fn wait(message: &str) -> Option<SignedDuration> {
    const CUES: [&str; 6] =
        ["retry in ", "retrying in ", "retry after ", "again in ", "reset after ", "resets in "];
    let message = message.to_lowercase();
    let (_, rest) = CUES.iter().find_map(|cue| message.split_once(cue))?;
    let words: Vec<_> = rest.split_whitespace().take(4).collect();
    (1..=words.len()).rev().find_map(|length| {
        words[..length].join(" ").trim_end_matches(|c: char| !c.is_alphabetic()).parse().ok()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_status_outranks_words_and_a_quota_outranks_the_key_that_it_names() {
        for (status, message, code) in [
            (Some(503), "Quota service is unavailable.", Code::Overloaded),
            (Some(400), "prompt is too long: 300000 tokens", Code::ContextFull),
            (None, "This API key has exceeded its quota.", Code::Limited),
            (None, "invalid x-api-key", Code::SignedOut),
            (Some(500), "Something broke.", Code::AgentFailed),
        ] {
            assert_eq!(provider_code(status, message), code, "{message}");
        }
    }

    #[test]
    fn a_wait_is_read_from_the_providers_words() {
        for (message, seconds) in [
            ("Quota exceeded. Please retry in 34.07s.", Some(34)),
            ("Your quota will reset after 21h30m5s.", Some(77_405)),
            ("Try again in 2 hours 5 minutes, or upgrade.", Some(7500)),
            ("Rate limit exceeded. Try again in a moment.", None),
        ] {
            assert_eq!(wait(message).map(|wait| wait.as_secs()), seconds, "{message}");
        }
    }
}
