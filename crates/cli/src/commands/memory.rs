use loompad_protocol::{
    Author, Body, Event, Evidence, MemoryEdit, MemoryId, MemoryKind, MemoryQuery,
};

use super::memory_sync;
use super::options::{Format, variant_parser};
use super::remember::Details;
use crate::exit::{Exit, Result};
use crate::input;
use crate::ui::knowledge::{author, one_line};
use crate::ui::style::{DIM, SHUTTLE};
use crate::ui::{Line, knowledge, words};
use crate::workplace::Workplace;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the memories that apply here, oldest first
    List {
        /// Also the forgotten, superseded and expired ones, and those of other chats
        #[arg(long)]
        all: bool,
        #[command(flatten)]
        filter: Filter,
    },
    /// List the memories that bear on a text, the best first
    Search {
        /// Words, names or paths
        #[arg(required = true)]
        text: Vec<String>,
        #[command(flatten)]
        filter: Filter,
    },
    /// Change a memory, which makes it your own
    #[command(group = clap::ArgGroup::new("change").args(["text", "kind", "entities", "expires"]).required(true).multiple(true))]
    Edit {
        /// Its id, as `loom memory list` shows it
        id: MemoryId,
        /// The new text, or `-` to read it from stdin
        text: Vec<String>,
        #[command(flatten)]
        details: Details,
    },
    /// Confirm a memory that is disputed, unsure or stale. What contradicts it goes
    Keep {
        /// Its id, as `loom memory list` shows it
        id: MemoryId,
    },
    /// Stop sending a memory, and tell the agents that have it
    Forget {
        /// Its id, as `loom memory list` shows it
        id: MemoryId,
    },
    /// Show where a memory came from, and all that happened to it
    History {
        /// Its id, as `loom memory list` shows it
        id: MemoryId,
    },
    /// Write memories into AGENTS.md or CLAUDE.md, to share them through git
    Sync(memory_sync::Args),
}

#[derive(clap::Args, Default)]
struct Filter {
    /// Only this kind
    #[arg(long, value_parser = variant_parser::<MemoryKind>(MemoryKind::NAMES))]
    kind: Option<MemoryKind>,
    /// At most this many; a search gives 10 by default
    #[arg(long)]
    limit: Option<usize>,
}

pub async fn run(Args { action, format }: Args, chat: Option<&str>) -> Result {
    let workplace = Workplace::enter(chat).await?;
    let (project, from) = (&workplace.project, &workplace.vantage());
    match action.unwrap_or(Action::List { all: false, filter: Filter::default() }) {
        Action::List { all, filter: Filter { kind, limit } } => {
            let found =
                project.memories(from, &MemoryQuery { text: None, kind, all, limit }).await?;
            format.list(
                &found,
                "There are no memories. Add one with `loom remember TEXT`.",
                knowledge::memory,
            );
        }
        Action::Search { text, filter: Filter { kind, limit } } => {
            let query = MemoryQuery { text: Some(input::text(&text)?), kind, all: false, limit };
            format.list(
                &project.memories(from, &query).await?,
                "No memory bears on that.",
                knowledge::memory,
            );
        }
        Action::Edit { id, text, details: Details { kind, entities, expires } } => {
            let text = (!text.is_empty()).then(|| input::text(&text)).transpose()?;
            let entities = (!entities.is_empty()).then_some(entities);
            let edit = MemoryEdit { text, kind, entities, expires };
            format.report(
                &project.edit_memory(from, id, &edit).await?,
                format!("Changed memory {id}."),
            );
        }
        Action::Keep { id } => {
            let memory = project.edit_memory(from, id, &MemoryEdit::default()).await?;
            format.report(&memory, format!("Kept memory {id}, as your own."));
        }
        Action::Forget { id } => {
            let summary =
                format!("Forgot memory {id}. Agents that have it are told on their next turn.");
            format.report(&project.forget_memory(id).await?, summary);
        }
        Action::Sync(args) => return memory_sync::run(args, format, &workplace).await,
        Action::History { id } => format.list(&project.memory_history(id).await?, "", step),
    }
    Ok(Exit::Done)
}

fn step(event: &Event) -> [Line; 4] {
    let (by, what, evidence) = match &event.body {
        Body::MemoryAdded { note, supersedes, contradicts } => {
            let links = [("superseding", supersedes), ("contradicting", contradicts)].into_iter();
            let links: String =
                links.filter_map(|(how, id)| Some(format!(", {how} {}", (*id)?))).collect();
            (note.author, format!("added {}{links}: {}", event.id, note.text), &note.evidence)
        }
        Body::MemoryUpdated { memory, note, .. } => {
            (note.author, format!("set {memory} to: {}", note.text), &None)
        }
        Body::MemoryForgotten { memory, author, evidence } => {
            (*author, format!("forgot {memory}"), evidence)
        }
        other => (Author::User, words::name(other), &None),
    };
    let grounds = evidence.as_ref().map(|Evidence { text, speaker, source }| {
        format!("{} in #{source}: \"{text}\"", words::name(speaker))
    });
    [
        Line::new(DIM, event.id),
        Line::new(DIM, words::ago(event.ts)),
        Line::new(SHUTTLE, author(by, words::agent(event))),
        Line::plain(one_line(&what)).details(grounds),
    ]
}
