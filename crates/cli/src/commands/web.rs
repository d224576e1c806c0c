use std::process::Command;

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
    let page = format!("{}/app/{page}", client.health().await?.url);
    let url = format!("{page}#pair={}", pairing.token);
    if format.json {
        ui::out().json(&json!({ "url": url, "expires": pairing.expires }));
        return Ok(Exit::Done);
    }
    // A browser's arguments show in the process list, and whoever uses the link first gets a shell.
    let (shown, lead) = match no_open || is_alone() {
        true => (&url, "Opening your browser. If it does not, use"),
        false => (&page, "Opening your browser. Others use this machine, so to sign in, use"),
    };
    let lead = if !no_open && open::that_detached(shown).is_ok() { lead } else { "Open" };
    ui::err().say(format!("{lead} this link, which signs in once, within five minutes:"));
    ui::out().line(Line::plain(url));
    Ok(Exit::Done)
}

/// Whether no other person has a process here. The system's own accounts do not count.
fn is_alone() -> bool {
    const FIRST_PERSON: i64 = if cfg!(target_os = "macos") { 501 } else { 1_000 };
    const NOBODY: [i64; 2] = [65_534, u32::MAX as i64 - 1];
    let own = i64::from(rustix::process::getuid().as_raw());
    let is_harmless = |uid: i64| uid == own || uid < FIRST_PERSON || NOBODY.contains(&uid);
    Command::new("ps").args(["-A", "-o", "uid="]).output().is_ok_and(|ps| {
        let owners = String::from_utf8_lossy(&ps.stdout);
        ps.status.success() && owners.split_whitespace().all(|it| it.parse().is_ok_and(is_harmless))
    })
}
