use loompad_protocol::{Chat, EventId, Fork, MemoryQuery, Worktree};

use super::options::{Consent, Format};
use super::remains;
use crate::exit::{Error, Exit, Result};
use crate::ui::style::{BOLD, DIM, PLAIN, THREAD};
use crate::ui::{self, Line, words};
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
    /// Start a chat, and make it the current one
    New {
        /// [default: the start of its first message]
        title: Vec<String>,
        /// Give it a git worktree and a branch of its own, so that it can write while others do
        #[arg(long)]
        worktree: bool,
    },
    /// List the project's chats, the latest first (the default)
    List,
    /// Make a chat the current one
    Use {
        /// Its id or title
        #[arg(value_name = "CHAT")]
        name: String,
    },
    /// Change a chat's title
    #[command(allow_missing_positional = true)]
    Rename {
        /// Its id or title [default: the current chat]
        #[arg(value_name = "CHAT")]
        name: Option<String>,
        /// The new title
        title: String,
    },
    /// Copy the conversation into a new chat, and make that the current one
    Fork {
        /// The last message to keep, as `loom log` numbers it [default: the latest]
        message: Option<EventId>,
        /// The new chat's title
        #[arg(long)]
        title: Option<String>,
    },
    /// Delete a chat and its history, for good
    Delete {
        /// Its id or title
        #[arg(value_name = "CHAT")]
        name: String,
        #[command(flatten)]
        consent: Consent,
    },
}

pub async fn run(Args { action, format }: Args, chat: Option<&str>) -> Result {
    let action = action.unwrap_or(Action::List);
    // The others name their own chat, and must work when `LOOM_CHAT` names one that is gone.
    let chat =
        chat.filter(|_| matches!(action, Action::Rename { name: None, .. } | Action::Fork { .. }));
    let workplace = Workplace::enter(chat).await?;
    let project = &workplace.project;
    let (done, chat) = match action {
        Action::List => {
            let empty = "There are no chats yet. `loom send TEXT` starts one.";
            format.list(&project.chats().await?, empty, |chat| row(chat, &workplace));
            return Ok(Exit::Done);
        }
        Action::New { title, worktree } => {
            let title = Some(title.join(" ")).filter(|title| !title.is_empty());
            if worktree {
                return start_in_worktree(&workplace, title, format).await;
            }
            ("Started", project.create_chat(&workplace.new_chat(title)).await?)
        }
        Action::Use { name } => {
            let chat = workplace.find_chat(&name).await?;
            if chat.tree != workplace.place.tree {
                let message =
                    format!("chat {} belongs to another worktree, {}", chat.id, chat.tree);
                return Err(Error::usage(
                    message,
                    format!("Use it from there, or name it with `--chat {}`.", chat.id),
                ));
            }
            ("Now in", project.select_chat(chat.id).await?)
        }
        Action::Rename { name, title } => {
            let chat = match name {
                Some(name) => workplace.find_chat(&name).await?.id,
                None => workplace.existing_chat()?,
            };
            ("Renamed", project.rename_chat(chat, &title).await?)
        }
        Action::Fork { message, title } => (
            "Forked into",
            project
                .fork_chat(workplace.existing_chat()?, &Fork { through: message, title })
                .await?,
        ),
        Action::Delete { name, consent } => {
            let chat = workplace.find_chat(&name).await?;
            let mut memories =
                project.memories(&workplace.vantage(), &MemoryQuery::default()).await?;
            memories.retain(|memory| memory.chat == Some(chat.id));
            if !memories.is_empty() {
                let ids: Vec<_> = memories.iter().map(|memory| memory.id.to_string()).collect();
                ui::err()
                    .say(format!("The memories from this chat go with it: {}.", ids.join(", ")));
            }
            let question = format!("Delete {} and its {}?", words::chat(&chat), turns(&chat));
            if !consent.obtain(&question).await {
                return Ok(Exit::Failed);
            }
            let deleted = project.delete_chat(chat.id).await?;
            format.report(&deleted, format!("Deleted {}.", words::chat(&chat)));
            remains::tell(&deleted.remains);
            return Ok(Exit::Done);
        }
    };
    format.report(&chat, format!("{done} {}.", words::chat(&chat)));
    Ok(Exit::Done)
}

async fn start_in_worktree(workplace: &Workplace, title: Option<String>, format: Format) -> Result {
    let worktree = workplace.project.create_worktree(&workplace.new_chat(title)).await?;
    let Worktree { chat, path, roots, .. } = &worktree;
    let branch = roots.branch.as_deref().unwrap_or_default();
    if format.json {
        ui::out().json(&worktree);
    } else {
        ui::err().say(format!("Started chat {chat} on the branch {branch}, in:"));
        ui::out().line(Line::plain(path.display()));
        ui::err().hint(format!("Work from that folder, or from here with `--chat {chat}`."));
    }
    Ok(Exit::Done)
}

fn row(chat: &Chat, workplace: &Workplace) -> [Line; 7] {
    let is_here = chat.tree == workplace.place.tree;
    let (mark, style) = if chat.current && is_here { ("*", BOLD) } else { ("", PLAIN) };
    [
        Line::new(THREAD, mark),
        Line::new(style, chat.id),
        if chat.title.is_empty() {
            Line::new(DIM, "untitled")
        } else {
            Line::new(style, &chat.title)
        },
        chat.agent.as_ref().map(Line::plain).unwrap_or_default(),
        Line::new(DIM, turns(chat)),
        Line::new(DIM, words::ago(chat.updated)),
        Line::new(DIM, if is_here { "" } else { chat.tree.as_str() }),
    ]
}

fn turns(chat: &Chat) -> String {
    words::count(chat.turns as usize, "turn")
}
