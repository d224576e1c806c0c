use loompad_protocol::{EntryId, EntryKind, LedgerAction};

use super::options::{Format, variant_parser};
use crate::exit::{Exit, Result};
use crate::input;
use crate::ui::style::DIM;
use crate::ui::{Line, knowledge, words};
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
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the stretches of the chat, with their most frequent words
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

pub async fn run(Args { action, all, format }: Args, chat: Option<&str>) -> Result {
    let workplace = Workplace::enter(chat).await?;
    let (project, chat) = (&workplace.project, workplace.existing_chat()?);
    let edit = match action {
        None => {
            let mut entries = project.ledger(chat).await?.entries;
            entries.retain(|it| {
                all || it.pinned || !(it.kind == EntryKind::Remark || it.kind.is_pasted())
            });
            format.list(
                &entries,
                "The ledger has nothing of note. `--all` lists the rest.",
                knowledge::ledger_entry,
            );
            return Ok(Exit::Done);
        }
        Some(Action::Topics) => {
            format.list(
                &project.ledger(chat).await?.topics,
                "The chat has no topics yet.",
                |topic| {
                    let size = words::count(topic.messages as usize, "message");
                    [
                        Line::new(DIM, topic.source),
                        Line::new(DIM, size),
                        Line::plain(topic.words.join(", ")),
                    ]
                },
            );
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
