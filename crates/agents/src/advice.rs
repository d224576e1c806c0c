//! What a stock agent reports as wrong, worded with the user's next step.

use std::fmt::Display;

use loompad_protocol::{Code, Problem};

use crate::{Product, Report};

/// Words the next step for an agent that ran apart from any chat, where there is no request to
/// retry or interrupt. `again` is the command that tries once more.
pub fn outside_a_chat(problem: Problem, again: &str) -> Problem {
    let hint = match problem.code {
        Code::Limited | Code::Overloaded => Some(format!("Run `{again}` later.")),
        Code::Silent => Some(format!("Check the network, then run `{again}`.")),
        _ => problem.hint.as_ref().map(|hint| hint.replace("loom retry", again)),
    };
    Problem { hint, ..problem }
}

impl Product {
    pub fn signed_out(&self) -> Problem {
        self.problem(Code::SignedOut, "it has no credentials")
    }

    pub(crate) fn problem(&self, code: Code, cause: impl Display) -> Problem {
        let Self { name, program, sign_in, .. } = self;
        let elsewhere = "or go on with another agent: `loom retry -a AGENT`";
        let (what, hint) = match code {
            Code::SignedOut => {
                ("is not signed in", format!("Sign in with `{sign_in}`, then run `loom retry`."))
            }
            Code::Limited => {
                ("has reached a limit", format!("Run `loom retry` once it resets, {elsewhere}."))
            }
            Code::Overloaded => {
                ("is overloaded", format!("Run `loom retry` in a moment, {elsewhere}."))
            }
            Code::Silent => (
                "gets no answer from its provider",
                "Check the network, or stop it with `loom interrupt`.".to_owned(),
            ),
            Code::ContextFull => (
                "has run out of context",
                format!("Start afresh with `loom chat new`, {elsewhere}."),
            ),
            Code::Config => {
                ("cannot use its settings", "Correct them, then run `loom retry`.".to_owned())
            }
            Code::Invalid => {
                ("cannot use that model", "Send it again with another `--model`.".to_owned())
            }
            _ => (
                "failed",
                format!("Check that `{program}` works by itself, then run `loom retry`."),
            ),
        };
        Problem::new(code, format!("{name} {what}: {cause}")).hint(hint)
    }

    pub(crate) fn blocked_prompt(&self, reason: Option<&str>) -> Problem {
        let reason = reason.map(|reason| format!(": {reason}")).unwrap_or_default();
        let message = format!("{} did not pass the message to its model{reason}", self.name);
        Problem::new(Code::Forbidden, message)
            .hint("Check your `UserPromptSubmit` hooks, then run `loom retry`.")
    }

    pub(crate) fn unknown_command<'a>(
        &self,
        name: &str,
        offered: impl Iterator<Item = &'a str>,
    ) -> Problem {
        let offered: Vec<_> = offered.map(|name| format!("/{name}")).collect();
        Problem::new(Code::Invalid, format!("{} has no command or skill `/{name}`", self.name))
            .hint(format!("Send it without `--native`, or use one of: {}.", offered.join(", ")))
    }

    pub(crate) fn unknown_effort(&self, effort: &str, offered: &[String]) -> Problem {
        let message = format!("{} has no effort `{effort}` for that model", self.name);
        Problem::new(Code::Invalid, message).hint(match offered {
            [] => "Send it again without `--effort`.".to_owned(),
            _ => format!("Send it again with one of: {}.", offered.join(", ")),
        })
    }

    pub(crate) fn woke(&self) -> Report {
        Report::Notice(format!("{} began a turn by itself, so it was interrupted.", self.name))
    }

    pub(crate) fn refused(&self, request: &str) -> Report {
        let name = self.name;
        Report::Notice(format!(
            "{name} made a request that Loom cannot show, so it was refused: {request}"
        ))
    }
}
