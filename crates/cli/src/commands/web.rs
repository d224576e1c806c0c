use loompad_protocol::{Code, NewPairing, Place};
use serde_json::json;

use super::options::Format;
use crate::exit::{Exit, Result};
use crate::ui::{self, Line};
use crate::workplace::{Workplace, connect};

#[derive(clap::Args)]
pub struct Args {
    /// Only print the link
    #[arg(long)]
    no_open: bool,
    #[command(flatten)]
    format: Format,
}

pub async fn run(Args { no_open, format }: Args, chat: Option<&str>) -> Result {
    let (client, page) = match Workplace::enter(chat).await {
        Ok(workplace) => {
            let Place { project, .. } = &workplace.place;
            let page = format!("{}/{}", project.id, workplace.chat_or_first().await?);
            (workplace.client, page)
        }
        // The home folder, for one, is no project. The app then lists those that there are.
        Err(error) if chat.is_none() && error.problem.code == Code::Invalid => {
            (connect().await?, String::new())
        }
        Err(error) => return Err(error),
    };
    let browser = NewPairing { name: Some("Browser".into()), terminal: true, seconds: None };
    let pairing = client.pair(&browser).await?;
    let url = format!("{}/app/{page}#pair={}", client.health().await?.url, pairing.token);
    if format.json {
        ui::out().json(&json!({ "url": url, "expires": pairing.expires }));
        return Ok(Exit::Done);
    }
    let is_opening = !no_open && open::that_detached(&url).is_ok();
    let lead = if is_opening { "Opening your browser. If it does not, use" } else { "Open" };
    ui::err().say(format!("{lead} this link, which signs in once, within five minutes:"));
    ui::out().line(Line::plain(url));
    Ok(Exit::Done)
}
