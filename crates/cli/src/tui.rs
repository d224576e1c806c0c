//! `loom` with no command.

use loompad_client::Home;
use loompad_tui::{Farewell, Options};

use crate::exit::{Exit, Result};
use crate::ui::{self, words};
use crate::workplace::{Workplace, origin, program};

pub async fn run(chat: Option<&str>) -> Result {
    let Workplace { place, named, .. } = Workplace::enter(chat).await?;
    let (home, program, origin) = (Home::from_env()?, program()?, origin()?);
    let chat = named.map(|chat| chat.id);
    let farewell = loompad_tui::run(Options { home, program, origin, place, chat }).await?;
    parting_words(&farewell).iter().for_each(|words| ui::err().say(words));
    Ok(if farewell.was_signalled { Exit::Failed } else { Exit::Done })
}

fn parting_words(farewell: &Farewell) -> Vec<String> {
    let chats = |number: u32| (number > 0).then(|| words::count(number as usize, "chat"));
    let way_back = |chat| format!("`loom --chat {chat}` comes back to this chat.");
    let words = [
        chats(farewell.working)
            .map(|chats| format!("Work goes on in {chats}. `loom down` stops it all.")),
        chats(farewell.needs_you).map(|chats| format!("You are needed in {chats}.")),
        farewell.draft.as_ref().map(|draft| match &farewell.trouble {
            None => "Your draft is kept.".to_owned(),
            Some(problem) => format!("Loom {}. Here it is:\n\n{draft}\n", problem.message),
        }),
        farewell.chat.map(way_back),
    ];
    words.into_iter().flatten().collect()
}
