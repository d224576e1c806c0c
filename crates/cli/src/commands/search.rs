use loompad_protocol::SearchQuery;

use super::options::Format;
use crate::exit::{Exit, Result};
use crate::input;
use crate::ui::style::{DIM, WARN};
use crate::ui::{self, Line, search};
use crate::workplace::Workplace;

#[derive(clap::Args)]
pub struct Args {
    /// Show at most N hits, up to 200
    #[arg(short = 'n', long, value_name = "N", default_value_t = 20)]
    limit: usize,
    /// Search every chat of the project
    #[arg(long)]
    all_chats: bool,
    #[command(flatten)]
    format: Format,
    /// Words, paths or symbols, or `-` to read them from stdin. No character is special
    #[arg(required = true)]
    query: Vec<String>,
}

pub async fn run(Args { limit, all_chats, format, query }: Args, chat: Option<&str>) -> Result {
    let text = input::text(&query)?;
    let workplace = Workplace::enter(chat).await?;
    let chat = workplace.chat().filter(|_| !all_chats);
    if chat.is_none() && !all_chats {
        ui::err().aside("There is no chat here yet.");
        return Ok(Exit::Done);
    }
    let hits = workplace.project.search(&SearchQuery { text, chat, limit: Some(limit) }).await?;
    let empty = if all_chats {
        "Nothing matches."
    } else {
        "Nothing in this chat matches. Try `--all-chats`."
    };
    format.list(&hits, empty, |hit| {
        let chat = if all_chats { format!("chat {}", hit.chat) } else { String::new() };
        let (author, text) = (Line::plain(search::author(hit)), search::snippet(hit, WARN.bold()));
        [Line::new(DIM, hit.id), Line::new(DIM, chat), author, text]
    });
    Ok(Exit::Done)
}
