//! Checks on what callers send, made before anything is stored.

use std::borrow::Cow;

use loompad_protocol::{AgentId, Code, Dispatch, Millis, Problem, limits};

use crate::Result;

pub(crate) fn check_text(what: &str, text: &str) -> Result<()> {
    check(what, text, limits::MESSAGE_BYTES, "Put the bulk in a file, and name the file instead.")
}

/// For text that is only matched against, and so may be empty.
pub(crate) fn check_query(text: &str) -> Result<()> {
    check_amount("the text", text.len(), "bytes", limits::MESSAGE_BYTES, "Give a part of it.")
}

pub fn check_name(what: &str, name: &str) -> Result<()> {
    check(what, name, limits::NAME_BYTES, "Choose a shorter one.")?;
    if name.contains(char::is_control) {
        return Err(Problem::new(Code::Invalid, format!("the {what} holds a control character"))
            .hint("Keep it to one line of text."));
    }
    Ok(())
}

pub(crate) fn check_memory(text: &str, entities: &[String], expires: Option<Millis>) -> Result<()> {
    check("memory", text, limits::MEMORY_BYTES, "Keep to one statement a memory.")?;
    let hint = "Name the ones that matter most.";
    check_amount("the memory", entities.len(), "entities", limits::MEMORY_ENTITIES, hint)?;
    if expires.is_some_and(|end| end <= crate::now()) {
        return Err(Problem::new(Code::Invalid, "the memory would have expired already")
            .hint("Give a time in the future."));
    }
    if expires.is_some_and(|end| end >= limits::TIMES.end) {
        return Err(Problem::new(Code::Invalid, "a memory has to expire before the year 9000")
            .hint("Give no time for one that is to last."));
    }
    entities.iter().try_for_each(|entity| check_name("entity", entity))
}

pub(crate) fn check_memory_count(count: usize) -> Result<()> {
    check_amount("the list", count, "memories", limits::MEMORIES_AT_ONCE, "Split it up.")
}

pub(crate) fn check_fallback(order: Option<&[AgentId]>) -> Result<()> {
    let count = order.map_or(0, <[_]>::len);
    check_amount("the fallback order", count, "agents", limits::FALLBACKS, "Name each agent once.")
}

pub(crate) fn check_budget(tokens: Option<u32>) -> Result<()> {
    if tokens == Some(0) {
        return Err(Problem::new(Code::Invalid, "a budget of 0 tokens holds nothing")
            .hint("To start afresh, use `loom chat new`."));
    }
    Ok(())
}

pub(crate) fn check_dispatch(dispatch: &Dispatch) -> Result<()> {
    dispatch.id.iter().try_for_each(|id| check_name("request id", id.as_str()))?;
    dispatch.model.iter().try_for_each(|model| check_name("model's name", model))?;
    dispatch.effort.iter().try_for_each(|effort| check_name("effort", effort))?;
    check_fallback(dispatch.fallback.as_deref())?;
    check_budget(dispatch.budget)
}

/// UTF-8, or whatever a byte order mark says. `None` if the bytes are not valid in it.
pub(crate) fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    (!malformed).then_some(text)
}

pub(crate) fn check_amount(
    of: &str,
    amount: usize,
    unit: &str,
    limit: usize,
    hint: &str,
) -> Result<()> {
    if amount > limit {
        let message = format!("{of} has {amount} {unit}, and the limit is {limit}");
        return Err(Problem::new(Code::TooLarge, message).hint(hint));
    }
    Ok(())
}

fn check(what: &str, text: &str, limit: usize, hint: &str) -> Result<()> {
    check_amount(&format!("the {what}"), text.len(), "bytes", limit, hint)?;
    if text.trim().is_empty() {
        return Err(
            Problem::new(Code::Invalid, format!("the {what} is empty")).hint("Give some text.")
        );
    }
    Ok(())
}
