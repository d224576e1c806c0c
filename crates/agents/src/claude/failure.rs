//! Claude Code's errors, as problems with a next step.

use loompad_protocol::{Code, Millis, Problem};

use super::PRODUCT;
use super::wire::{Outcome, RateLimit, Retry};
use crate::Outbox;
use crate::retries::Retries;

/// A rate limit passes within a minute. A longer wait is for something else.
const LONGEST_RATE_LIMIT_MS: f64 = 60_000.0;

/// What Claude Code has lately said of its provider.
#[derive(Default)]
pub struct Provider {
    /// When a subscription's allowance comes back, if it is spent.
    spent_until: Option<Millis>,
    retries: Retries,
}

impl Provider {
    pub fn learn(&mut self, limit: &RateLimit) {
        let spent = limit.status == "rejected" && !limit.is_using_overage;
        self.spent_until = limit.resets_at.filter(|_| spent).map(millis);
    }

    /// Adds the reset time to a limit.
    pub fn dated(&self, problem: Problem) -> Problem {
        Problem { until: self.spent_until.filter(|_| problem.code == Code::Limited), ..problem }
    }

    /// Reports a retry, or returns the problem if none can help. Claude Code would go on for
    /// minutes, or for hours.
    pub fn retrying(&mut self, retry: &Retry, out: &mut Outbox) -> Result<(), Problem> {
        if let Some(limit) = &retry.usage_limit {
            let problem = PRODUCT.problem(Code::Limited, "the allowance of its plan is spent");
            return Err(Problem { until: Some(millis(limit.resets_at)), ..problem });
        }
        if retry.attempt == 1 {
            self.retries = Retries::default();
        }
        let code = code(&retry.error).unwrap_or(match retry.error_status {
            None => Code::Silent,
            Some(503 | 529) => Code::Overloaded,
            Some(_) => Code::AgentFailed,
        });
        let persists = self.retries.persists(code);
        if persists && code == Code::SignedOut {
            return Err(PRODUCT.problem(code, "the provider refused its credentials"));
        }
        let cause = match retry.error_status {
            Some(status) => format!("{}, HTTP {status}", retry.error.replace('_', " ")),
            None => "the request got no response".to_owned(),
        };
        let waits_long = code == Code::Limited && retry.retry_delay_ms > LONGEST_RATE_LIMIT_MS;
        PRODUCT.retrying(code, &cause, persists || waits_long, out);
        Ok(())
    }
}

/// Why a turn or a start failed. `error` is the kind that the turn's last message named.
pub fn of_outcome(outcome: &Outcome, error: Option<&str>) -> Problem {
    let reason = outcome.startup_failure_reason.as_deref().or(outcome.terminal_reason.as_deref());
    let error = if outcome.api_error_status == Some(529) { Some("overloaded") } else { error };
    let code = [reason, error].into_iter().flatten().find_map(code).unwrap_or(Code::AgentFailed);
    let said = outcome.result.as_ref().or(outcome.errors.first()).map(String::as_str);
    PRODUCT.problem(code, said.or(reason).unwrap_or("it gave no reason"))
}

/// Claude Code calls a turn a success when a hook kept its prompt from the model.
pub fn of_blocked_prompt() -> Problem {
    PRODUCT.blocked_prompt(None)
}

/// The command's own output has said why.
pub fn of_command(name: &str) -> Problem {
    Problem::new(Code::Invalid, format!("{} could not run `/{name}`", PRODUCT.name))
        .hint("Its output says why. Correct that, then send it again.")
}

fn millis(seconds: i64) -> Millis {
    seconds.saturating_mul(1000)
}

fn code(kind: &str) -> Option<Code> {
    Some(match kind {
        "authentication_failed"
        | "cloud_credential_error"
        | "gateway_signin_required"
        | "oauth_org_not_allowed"
        | "org_signin_ended" => Code::SignedOut,
        "billing_error" | "budget_exhausted" | "rate_limit" => Code::Limited,
        "overloaded" => Code::Overloaded,
        "blocking_limit" | "prompt_too_long" | "rapid_refill_breaker" => Code::ContextFull,
        "config_file_invalid" | "managed_settings_invalid" => Code::Config,
        "model_not_found" => Code::Invalid,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::Report;

    #[test]
    fn only_a_refusal_without_overage_dates_a_limit() {
        let mut provider = Provider::default();
        for (status, overage, until) in [
            ("rejected", false, Some(7000)),
            ("allowed_warning", false, None),
            ("rejected", true, None),
        ] {
            let limit = json!({ "status": status, "resetsAt": 7, "isUsingOverage": overage });
            provider.learn(&serde_json::from_value(limit).unwrap());
            assert_eq!(provider.dated(Problem::new(Code::Limited, "")).until, until);
            assert_eq!(provider.dated(Problem::new(Code::Overloaded, "")).until, None);
        }
    }

    #[test]
    fn a_first_retry_stalls_only_if_its_wait_is_long() {
        for (delay, stalls) in [(612.5, false), (60_000.0, false), (600_000.0, true)] {
            let retry = json!({
                "attempt": 1, "retry_delay_ms": delay, "error": "rate_limit", "error_status": 429,
            });
            let mut out = Outbox::default();
            Provider::default()
                .retrying(&serde_json::from_value(retry).unwrap(), &mut out)
                .unwrap();
            assert_eq!(matches!(out.reports[..], [_, Report::Stalled(_)]), stalls);
        }
    }
}
