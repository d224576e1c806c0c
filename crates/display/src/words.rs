//! Numbers, times and states in a few words.

use std::sync::LazyLock;
use std::{env, fs};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use loompad_protocol::{
    AgentId, Blocker, Chat, Code, EntryId, Event, HelperResult, Hold, LedgerAction, LedgerEdit,
    Millis, Problem, Reason, Receipt, Reply, Settlement, Supply, Unit, Usage,
};
use serde::Serialize;

/// `TimeZone::system` first lists every zone to find this one's name, which takes a millisecond or two.
static ZONE: LazyLock<TimeZone> = LazyLock::new(|| {
    let rules = env::var_os("TZ").is_none().then(|| fs::read("/etc/localtime").ok()).flatten();
    rules.and_then(|rules| TimeZone::tzif("local", &rules).ok()).unwrap_or_else(TimeZone::system)
});

/// "1 line", "2 lines".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn agent(event: &Event) -> &str {
    event.agent.as_ref().map_or("the agent", AgentId::as_str)
}

pub fn chat(chat: &Chat) -> String {
    match chat.title.as_str() {
        "" => format!("chat {}", chat.id),
        title => format!("chat {} ({title})", chat.id),
    }
}

pub fn duration(millis: Millis) -> String {
    match millis.max(0) / 1000 {
        0..10 => format!("{:.1}s", millis.max(0) as f64 / 1000.0),
        seconds @ ..60 => format!("{seconds}s"),
        seconds @ ..3600 => format!("{}m {}s", seconds / 60, seconds % 60),
        seconds => format!("{}h {}m", seconds / 3600, seconds % 3600 / 60),
    }
}

/// A time that is still running, whose tenths would only flicker.
pub fn seconds(millis: Millis) -> String {
    if millis < 10_000 { format!("{}s", millis.max(0) / 1000) } else { duration(millis) }
}

pub fn now() -> Millis {
    Timestamp::now().as_millisecond()
}

pub fn ago(time: Millis) -> String {
    match (now() - time) / 60_000 {
        ..1 => "just now".to_owned(),
        minutes @ ..60 => format!("{minutes}m ago"),
        minutes @ ..1440 => format!("{}h ago", minutes / 60),
        minutes => format!("{}d ago", minutes / 1440),
    }
}

/// The local date and time.
pub fn clock(time: Millis) -> String {
    let time = Timestamp::from_millisecond(time).unwrap_or_default();
    time.to_zoned_datetime(ZONE.clone()).strftime("%b %-d %H:%M").to_string()
}

/// What the agent reported. Whatever it did not report is not shown as zero.
pub fn usage(usage: &Usage) -> Vec<String> {
    let cached = usage.cached_tokens.filter(|&cached| cached > 0);
    let cached = cached.map(|cached| format!(" ({} cached)", tokens(cached))).unwrap_or_default();
    let parts = [
        usage.input_tokens.map(|input| format!("{} in{cached}", tokens(input))),
        usage.output_tokens.map(|output| format!("{} out", tokens(output))),
        usage.cost_usd.map(|cost| match cost {
            ..0.01 if cost > 0.0 => "<$0.01".to_owned(),
            _ => format!("${cost:.2}"),
        }),
    ];
    let known: Vec<_> = parts.into_iter().flatten().collect();
    if known.is_empty() { vec!["usage not reported".to_owned()] } else { known }
}

pub fn receipt(receipt: &Receipt) -> String {
    let left_out = receipt.left_out.iter().chain(&receipt.words_left_out);
    let parts = [
        (receipt.exact.len(), "exact"),
        (receipt.shortened.len(), "shortened"),
        (receipt.referenced.len(), "referenced"),
        (
            receipt.instructions.iter().filter(|file| file.state != Supply::Earlier).count(),
            "from instruction files",
        ),
        (receipt.memories.len(), "from memory"),
        (receipt.withdrawn.len(), "withdrawn"),
        (receipt.summaries.len(), "from the helper's summaries"),
        (left_out.map(|gap| gap.count as usize).sum(), "left out"),
    ];
    let size = format!("~{} tokens", tokens(receipt.estimated_tokens.into()));
    let parts = parts.iter().filter(|(number, _)| *number > 0);
    let summary = parts.fold(size, |all, (number, how)| format!("{all}, {number} {how}"));
    let remarks = [
        (receipt.condensed, "; your words are condensed"),
        (receipt.refresh, "; your words again, after its compaction"),
        (!receipt.has_tools && receipt.left_out.is_some(), "; it has no tools to look up the rest"),
    ];
    remarks.iter().filter(|(applies, _)| *applies).fold(summary, |all, (_, remark)| all + remark)
}

pub fn hold(Hold { needed, ceiling, .. }: &Hold) -> String {
    format!("your words and pins need about {needed} tokens, and the packet's ceiling is {ceiling}")
}

pub fn blocker(blocker: &Blocker) -> String {
    match blocker {
        Blocker::Request { agent, chat, .. } => format!("waits for {agent} in chat {chat}"),
        Blocker::NativeUi { agent, chat, .. } => {
            format!("waits for you to leave `loom open {agent}` in chat {chat}")
        }
        Blocker::User { reason: Reason::Room(hold), .. } => {
            format!("waits for a budget of {}", hold.needed)
        }
        Blocker::User { reason: Reason::DailyCap { until, .. }, .. } => {
            format!("waits for the daily cap, until {}", clock(*until))
        }
        Blocker::User { request, reason: Reason::Doubt | Reason::AfterFailure } => {
            format!("waits for your word on request {request}")
        }
    }
}

/// Why a request is held.
pub fn reason(reason: &Reason) -> String {
    match *reason {
        Reason::Room(room) => hold(&room),
        Reason::DailyCap { unit: Unit::Usd, spent, cap, .. } => {
            format!("today's reported cost is ${spent:.2}, and the daily cap is ${cap:.2}")
        }
        Reason::DailyCap { unit: Unit::Tokens, spent, cap, .. } => {
            format!("{spent} tokens were reported today, and the daily cap is {cap}")
        }
        Reason::AfterFailure => {
            "the one before it failed, and it would fail in the same way".into()
        }
        Reason::Doubt => {
            "the daemon died as it was sent, and nobody knows whether the agent acted on it".into()
        }
    }
}

/// What ails an agent, to follow its name.
pub fn outage(problem: &Problem) -> String {
    match (problem.code, problem.until) {
        (Code::Limited, Some(until)) => format!("is limited until {}", clock(until)),
        (Code::Limited, None) => "is limited".into(),
        (Code::Overloaded, _) => "is overloaded".into(),
        (Code::SignedOut, _) => "is signed out".into(),
        (Code::Silent, _) => "is silent".into(),
        _ => "is held up".into(),
    }
}

/// The cause, and when it passes if that is known.
pub fn problem(Problem { message, until, .. }: &Problem) -> String {
    until.map_or(message.clone(), |until| format!("{message} (limited until {})", clock(until)))
}

pub fn ledger_edit(LedgerEdit { source, span, action }: &LedgerEdit) -> String {
    let entry = EntryId { source: *source, span: *span };
    match action {
        LedgerAction::Pin => format!("entry {entry} is pinned"),
        LedgerAction::Unpin => format!("entry {entry} is no longer pinned"),
        LedgerAction::Retire => format!("entry {entry} no longer applies"),
        LedgerAction::Correct { text } => format!("entry {entry} now reads: {text}"),
        LedgerAction::Reclassify { to } => format!("entry {entry} counts as {}", name(to)),
    }
}

/// What the API calls a variant.
pub fn name(variant: &impl Serialize) -> String {
    serde_json::json!(variant).as_str().unwrap_or_default().to_owned()
}

pub fn helper_result(result: &HelperResult) -> String {
    let HelperResult { job, model, kept, dropped, error, .. } = result;
    let outcome = error.as_ref().map_or_else(|| format!("{kept} kept, {dropped} dropped"), problem);
    let parts = model.iter().cloned().chain(usage(&result.usage)).chain([outcome]);
    format!("helper {}: {}", name(job), parts.collect::<Vec<_>>().join(" · "))
}

pub fn limit_reset(agent: &str) -> String {
    format!("{agent}'s limit has reset; `loom handoff {agent}` goes back to it")
}

pub fn reply(reply: &Reply) -> String {
    match reply {
        Reply::Approve { for_chat: false } => "approved".into(),
        Reply::Approve { for_chat: true } => "approved for this chat".into(),
        Reply::Deny { reason: None } => "denied".into(),
        Reply::Deny { reason: Some(reason) } => format!("denied: {reason}"),
        Reply::Answer { answers } => format!("answered: {}", answers.join("; ")),
    }
}

pub fn settlement(settlement: &Settlement) -> String {
    match settlement {
        Settlement::User(given) => reply(given),
        Settlement::Grant => "approved earlier for this chat".into(),
        Settlement::FullMode => "approved by full mode".into(),
        Settlement::Attachment => "approved, since you attached it".into(),
        Settlement::ReadOnlyMode => "denied by read-only mode".into(),
        Settlement::Expired => "no longer asked".into(),
    }
}

pub fn tokens(number: u64) -> String {
    match number {
        ..1_000 => number.to_string(),
        1_000..999_950 => format!("{:.1}k", number as f64 / 1e3),
        _ => format!("{:.1}M", number as f64 / 1e6),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_drop_detail_as_they_grow() {
        let shown = [-5, 420, 12_900, 61_000, 7_500_000].map(duration);
        assert_eq!(shown, ["0.0s", "0.4s", "12s", "1m 1s", "2h 5m"]);
    }

    #[test]
    fn unknown_usage_is_not_zero() {
        assert_eq!(usage(&Usage::default()), ["usage not reported"]);
        let partly = Usage { output_tokens: Some(0), cost_usd: Some(0.004), ..Usage::default() };
        assert_eq!(usage(&partly), ["0 out", "<$0.01"]);
        let cached =
            Usage { input_tokens: Some(12_340), cached_tokens: Some(900), ..Usage::default() };
        assert_eq!(usage(&cached), ["12.3k in (900 cached)"]);
    }
}
