//! Codex's errors, as problems with a next step.

use loompad_protocol::{Code, Millis, Problem};

use super::PRODUCT;
use super::wire::{RateLimits, TurnError};
use crate::Outbox;
use crate::retries::Retries;

/// What Codex has lately said of its provider.
#[derive(Default)]
pub struct Provider {
    /// When each window of the allowance comes back, if it is spent.
    spent_until: [Option<Millis>; 2],
    retries: Retries,
}

impl Provider {
    /// A spent window is no limit by itself, since credits may carry the account on.
    pub fn learn(&mut self, limits: &RateLimits) {
        for (until, window) in self.spent_until.iter_mut().zip([&limits.primary, &limits.secondary])
        {
            // An update names only some windows.
            let Some(window) = window else { continue };
            let reset = window.resets_at.filter(|_| window.used_percent >= 100.0);
            *until = reset.and_then(|seconds| seconds.checked_mul(1000));
        }
    }

    pub fn answered(&mut self) {
        self.retries = Retries::default();
    }

    pub fn retrying(&mut self, error: &TurnError, out: &mut Outbox) {
        let code = if is_unanswered(error) { Code::Silent } else { code(error) };
        let cause = error.additional_details.as_ref().unwrap_or(&error.message);
        PRODUCT.retrying(code, cause, self.retries.persists(code), out);
    }

    pub fn failure(&self, error: &TurnError) -> Problem {
        // The key of a provider from the user's config. Codex has no name for this error.
        if error.message.starts_with("Missing environment variable") {
            return PRODUCT
                .problem(Code::SignedOut, &error.message)
                .hint("Set that variable in your shell, then run `loom retry`.");
        }
        let cause = if error.message.is_empty() { "it gave no reason" } else { &error.message };
        let problem = PRODUCT.problem(code(error), cause);
        let until = self.spent_until.into_iter().flatten().max();
        Problem { until: until.filter(|_| problem.code == Code::Limited), ..problem }
    }
}

fn code(error: &TurnError) -> Code {
    match (error.codex_error_info.as_str().unwrap_or_default(), status(error)) {
        ("unauthorized", _) | (_, Some(401)) => Code::SignedOut,
        (name, _) if name.ends_with("LimitExceeded") => Code::Limited,
        ("sessionBudgetExceeded", _) | (_, Some(429)) => Code::Limited,
        ("serverOverloaded" | "flexUnavailable", _) | (_, Some(503 | 529)) => Code::Overloaded,
        ("contextWindowExceeded", _) => Code::ContextFull,
        ("modelNotFound", _) => Code::Invalid,
        _ => Code::AgentFailed,
    }
}

/// Errors of the connection are objects, which hold the HTTP status if there was one.
fn is_unanswered(error: &TurnError) -> bool {
    error.codex_error_info.is_object() && status(error).is_none()
}

fn status(error: &TurnError) -> Option<u64> {
    error.codex_error_info.as_object()?.values().next()?["httpStatusCode"].as_u64()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_limit_lasts_until_its_last_spent_window_resets() {
        let error =
            TurnError { codex_error_info: "usageLimitExceeded".into(), ..Default::default() };
        let mut provider = Provider::default();
        for (hours, week, until) in [(100, 100, Some(9000)), (100, 99, Some(2000)), (99, 99, None)]
        {
            let limits = json!({
                "primary": { "usedPercent": hours, "resetsAt": 2 },
                "secondary": { "usedPercent": week, "resetsAt": 9 },
            });
            provider.learn(&serde_json::from_value(limits).unwrap());
            provider.learn(&RateLimits { primary: None, secondary: None });
            assert_eq!(provider.failure(&error).until, until);
        }
    }
}
