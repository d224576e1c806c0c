use loompad_protocol::{Adopt, Adopted, AgentId, NativeSession, NativeSessionQuery};

use super::import::{note_skipped, with_progress};
use super::options::Format;
use crate::exit::{Exit, Result};
use crate::ui::style::{DIM, THREAD};
use crate::ui::{self, Line, words};
use crate::workplace::Workplace;

/// How much of the end of an id is shown. Codex's ids begin with their time, and so look alike.
const SHORT_ID: usize = 8;

#[derive(clap::Args)]
pub struct Args {
    /// The session's id, or a part of it [default: list them]
    #[arg(group = "which")]
    session: Option<String>,
    /// Adopt the session that was used last
    #[arg(long, group = "which")]
    last: bool,
    /// Look only among this agent's sessions
    #[arg(short, long)]
    agent: Option<AgentId>,
    /// The chat's title [default: the session's]
    #[arg(long, requires = "which")]
    title: Option<String>,
    /// List at most this many [default: 10]
    #[arg(short = 'n', long, value_name = "N", conflicts_with = "which")]
    limit: Option<usize>,
    #[command(flatten)]
    format: Format,
}

pub async fn run(Args { session, last, agent, title, limit, format }: Args) -> Result {
    let Workplace { project, place, .. } = Workplace::enter(None).await?;
    let tree = place.tree;
    if session.is_none() && !last {
        let found = project.native_sessions(&NativeSessionQuery { tree, agent, limit }).await?;
        found.notices.iter().for_each(|notice| ui::err().say(notice));
        format.list(&found.sessions, "No session that began outside Loom was held here.", row);
        if !format.json && !found.sessions.is_empty() {
            ui::err()
                .hint("Adopt one with `loom adopt ID`, or the first with `loom adopt --last`.");
        }
        return Ok(Exit::Done);
    }
    let adopt = Adopt { tree, agent, session, title };
    let adopted = with_progress(&project, project.adopt(&adopt)).await?;
    adopted.notices.iter().for_each(|notice| ui::err().say(notice));
    format.report(&adopted, summary(&adopted));
    note_skipped(&adopted.imported);
    Ok(Exit::Done)
}

fn row(session: &NativeSession) -> [Line; 6] {
    let turns =
        session.turns.map_or("unreadable".into(), |turns| words::count(turns as usize, "turn"));
    [
        Line::plain(short(&session.id)),
        Line::new(THREAD, &session.agent),
        Line::new(DIM, words::ago(session.updated)),
        Line::new(DIM, turns),
        Line::new(DIM, session.chat.map(|chat| format!("chat {chat}")).unwrap_or_default()),
        Line::plain(&session.title),
    ]
}

fn summary(Adopted { agent, session, imported, .. }: &Adopted) -> String {
    let (id, chat) = (short(session), words::chat(&imported.chat));
    let rows = words::count(imported.rows as usize, "row");
    match (imported.chats, imported.rows) {
        (0, 0) => format!("Nothing is new in {agent}'s session {id}. The current chat is {chat}."),
        (0, _) => {
            format!("Added {rows} from {agent}'s session {id} to {chat}, now the current one.")
        }
        _ => {
            format!("Adopted {agent}'s session {id}, with {rows}, as {chat}, now the current one.")
        }
    }
}

fn short(id: &str) -> &str {
    &id[id.ceil_char_boundary(id.len().saturating_sub(SHORT_ID))..]
}
