use loompad_protocol::{EntryId, EntryKind, LedgerAction, LedgerQuery};

use super::options::{Format, variant_parser};
use crate::exit::{Exit, Result};
use crate::input;
use crate::ui::style::DIM;
use crate::ui::{self, Line, knowledge, words};
use crate::workplace::Workplace;

const KINDS: &[&str] = &[
    "goal",
    "instruction",
    "correction",
    "decision",
    "rejection",
    "tentative",
    "open_question",
    "remark",
];

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// List one-off remarks and pastes too
    #[arg(long)]
    all: bool,
    /// List only the newest N entries and the pinned ones, up to 100,000 [default: 500]
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the 200 longest stretches of the chat, with their most frequent words
    Topics,
    /// Put an entry in every packet, uncut
    Pin {
        /// Its id, as `loom ledger` lists it
        entry: EntryId,
    },
    /// Take an entry off the pins
    Unpin {
        /// Its id, as `loom ledger` lists it
        entry: EntryId,
    },
    /// Tell agents that an entry no longer applies
    Retire {
        /// Its id, as `loom ledger` lists it
        entry: EntryId,
    },
    /// Replace an entry with new text
    Correct {
        /// Its id, as `loom ledger` lists it
        entry: EntryId,
        /// The new text, or `-` to read it from stdin
        #[arg(required = true)]
        text: Vec<String>,
    },
    /// Say what kind of entry it is, where Loom took it for another
    Mark {
        /// Its id, as `loom ledger` lists it
        entry: EntryId,
        #[arg(value_parser = variant_parser::<EntryKind>(KINDS))]
        kind: EntryKind,
    },
}

pub async fn run(Args { action, all, limit, format }: Args, chat: Option<&str>) -> Result {
    let workplace = Workplace::enter(chat).await?;
    let (project, chat) = (&workplace.project, workplace.existing_chat()?);
    let edit = match action {
        None => {
            let ledger = project.ledger(chat, &LedgerQuery { notable: !all, limit }).await?;
            format.list(
                &ledger.entries,
                "The ledger has nothing of note. `--all` lists the rest.",
                knowledge::ledger_entry,
            );
            if ledger.has_more {
                ui::err().aside("There are earlier entries. `-n N` lists the newest N.");
            }
            return Ok(Exit::Done);
        }
        Some(Action::Topics) => {
            format.list(&project.topics(chat).await?, "The chat has no topics yet.", |topic| {
                let size = words::count(topic.messages as usize, "message");
                [
                    Line::new(DIM, topic.source),
                    Line::new(DIM, size),
                    Line::plain(topic.words.join(", ")),
                ]
            });
            return Ok(Exit::Done);
        }
        Some(Action::Pin { entry }) => entry.edit(LedgerAction::Pin),
        Some(Action::Unpin { entry }) => entry.edit(LedgerAction::Unpin),
        Some(Action::Retire { entry }) => entry.edit(LedgerAction::Retire),
        Some(Action::Correct { entry, text }) => {
            entry.edit(LedgerAction::Correct { text: input::text(&text)? })
        }
        Some(Action::Mark { entry, kind }) => entry.edit(LedgerAction::Reclassify { to: kind }),
    };
    project.edit_ledger(chat, &edit).await?;
    format.report(&edit, format!("Done: {}", words::ledger_edit(&edit)));
    Ok(Exit::Done)
}
