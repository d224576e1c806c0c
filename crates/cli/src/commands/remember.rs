use std::path::{Path, PathBuf};

use jiff::civil::Date;
use jiff::{Span, Timestamp, ZonedDateTime};
use loompad_protocol::{Code, MemoryId, MemoryKind, Millis, NewMemory, Problem, Scope, limits};

use super::options::{Format, variant_parser};
use crate::exit::{Exit, Result};
use crate::input;
use crate::ui::{self, words};
use crate::workplace::Workplace;

#[derive(clap::Args)]
pub struct Args {
    /// What to remember, or `-` to read it from stdin
    #[arg(required_unless_present = "file")]
    text: Vec<String>,
    /// Read one memory a line, as text or JSON, and add all of them or none
    #[arg(long, conflicts_with_all = ["text", "supersedes"])]
    file: Option<PathBuf>,
    #[command(flatten)]
    details: Details,
    /// Where it applies [default: project]
    #[arg(long, value_parser = variant_parser::<Scope>(&["project", "chat"]))]
    scope: Option<Scope>,
    /// The memory that this one replaces
    #[arg(long, value_name = "ID")]
    supersedes: Option<MemoryId>,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Args)]
pub struct Details {
    /// What it is; a new memory is a fact by default
    #[arg(long, value_parser = variant_parser::<MemoryKind>(MemoryKind::NAMES))]
    pub kind: Option<MemoryKind>,
    /// A path, symbol or name that it is about, besides those in its text
    #[arg(long = "entity", value_name = "NAME")]
    pub entities: Vec<String>,
    /// When it lapses: a span such as 3d, a date, or a time with its offset
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    pub expires: Option<Millis>,
}

pub async fn run(args: Args, chat: Option<&str>) -> Result {
    let mut memories = match &args.file {
        Some(file) => read(file)?,
        None => vec![NewMemory { text: input::text(&args.text)?, ..NewMemory::default() }],
    };
    for memory in &mut memories {
        memory.kind = memory.kind.or(args.details.kind);
        memory.scope = memory.scope.or(args.scope);
        memory.expires = memory.expires.or(args.details.expires);
        memory.supersedes = memory.supersedes.or(args.supersedes);
        memory.entities.extend_from_slice(&args.details.entities);
    }
    let workplace = Workplace::enter(chat).await?;
    let mut from = workplace.vantage();
    if memories.iter().any(|memory| memory.scope == Some(Scope::Chat)) {
        from.chat = Some(workplace.chat_or_first().await?);
    }
    let outcomes = workplace.project.remember(&from, &memories).await?;

    let added = outcomes.iter().filter(|outcome| outcome.is_new).count();
    match outcomes[..] {
        _ if args.format.json => outcomes.iter().for_each(|outcome| ui::out().json(outcome)),
        [one] if one.is_new => ui::out().say(format!("Added memory {}.", one.id)),
        [one] => ui::out().say(format!("That is memory {} already.", one.id)),
        _ => ui::out().say(format!(
            "Added {added} of {}; {} known already.",
            outcomes.len(),
            words::count(outcomes.len() - added, "line")
        )),
    }
    Ok(Exit::Done)
}

fn read(file: &Path) -> Result<Vec<NewMemory>> {
    let unusable = |cause: String| {
        Problem::new(Code::Invalid, format!("{} {cause}", file.display())).hint(
            r#"Nothing was added. Save it as UTF-8, with text or {"text":"…","kind":"fact"} on each line."#,
        )
    };
    let bytes = input::bytes(file, limits::MEMORY_IMPORT_BYTES)?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed || text.contains('\0') {
        return Err(unusable("is not text".to_owned()).into());
    }
    let text = text.replace("\r\n", "\n");
    let memories = parse(&text).map_err(|(line, error)| {
        // Its place is within the line, and would contradict the file's.
        let error = error.to_string();
        let cause = error.rsplit_once(" at line ").map_or(&*error, |(cause, _)| cause);
        unusable(format!("has no memory on line {line}: {cause}"))
    })?;
    if memories.is_empty() { Err(unusable("is empty".to_owned()).into()) } else { Ok(memories) }
}

/// A memory a line, or one JSON array of them. A fault comes with its line.
fn parse(text: &str) -> std::result::Result<Vec<NewMemory>, (usize, serde_json::Error)> {
    if text.trim_start().strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with('{')) {
        return serde_json::from_str(text).map_err(|error| (error.line(), error));
    }
    let lines = (1..).zip(text.split(['\n', '\r']).map(str::trim));
    let is_aside =
        |line: &str| line.is_empty() || line.starts_with("```") || line.starts_with("//");
    let memories = lines.filter(|(_, line)| !is_aside(line)).map(|(number, line)| {
        if line.starts_with(['{', '}']) || line == "[" || line.starts_with("[{") {
            return serde_json::from_str(line).map_err(|error| (number, error));
        }
        Ok(NewMemory { text: line.to_owned(), ..NewMemory::default() })
    });
    memories.collect()
}

fn moment(text: &str) -> std::result::Result<Millis, &'static str> {
    let now = ZonedDateTime::now();
    let after = || Ok(now.checked_add(text.parse::<Span>()?)?.timestamp());
    let on = || Ok(text.parse::<Date>()?.to_zoned_datetime(now.time_zone().clone())?.timestamp());
    let time = text.parse::<Timestamp>().or_else(|_| after()).or_else(|_: jiff::Error| on());
    time.map(Timestamp::as_millisecond)
        .map_err(|_: jiff::Error| "expected a span such as 3d, or a date such as 2030-01-31")
}
