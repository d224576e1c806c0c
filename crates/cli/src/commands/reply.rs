//! What `approve`, `deny` and `answer` have in common.

use loompad_protocol::{Body, Event, EventId, Reply};

use crate::exit::{Error, Exit, Result};
use crate::follow;
use crate::ui::{self, ask, line, words};
use crate::workplace::Workplace;

#[derive(clap::Args)]
pub struct Then {
    /// Stay and stream the rest of the run
    #[arg(short, long)]
    follow: bool,
}

/// What a command can settle.
#[derive(Clone, Copy)]
pub enum Wanted {
    Approval,
    Question,
    Either,
}

impl Wanted {
    fn matches(self, event: &Event) -> bool {
        matches!(
            (self, &event.body),
            (Self::Approval | Self::Either, Body::ApprovalAsked { .. })
                | (Self::Question | Self::Either, Body::QuestionAsked(_))
        )
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Approval => "approval",
            Self::Question => "question",
            Self::Either => "approval or question",
        }
    }
}

/// The ask with that id, or else the only one that waits.
pub async fn pick(workplace: &Workplace, wanted: Wanted, id: Option<EventId>) -> Result<Event> {
    let noun = wanted.noun();
    let missing = |message| Error::not_found(message, "See what waits with `loom status`.");
    if let Some(id) = id {
        let event = workplace.project.event(id).await?.filter(|event| wanted.matches(event));
        return event.ok_or_else(|| missing(format!("there is no {noun} with the id {id}")));
    }
    let mut waiting = workplace.status().await?.activity.waiting;
    waiting.retain(|event| wanted.matches(event));
    waiting.retain(|event| workplace.named.as_ref().is_none_or(|chat| event.chat == Some(chat.id)));
    if waiting.len() > 1 {
        waiting
            .iter()
            .for_each(|event| ui::err().lines(&ask::with_remedy(event, ui::err().width())));
        return Err(Error::usage(
            format!("more than one {noun} is waiting"),
            "Give the id of one.",
        ));
    }
    waiting.pop().ok_or_else(|| missing(format!("no {noun} is waiting")))
}

pub async fn send(workplace: &Workplace, event: &Event, reply: Reply, then: Then) -> Result {
    // Looked up first, because the run may be over a moment after the reply.
    let running = workplace.status().await?.activity.running;
    let running = running.iter().find(|running| Some(running.run) == event.run);

    let ack = workplace.project.reply(event.id, &reply).await?;
    match (ack, running) {
        (Some(ack), _) if then.follow => follow::request(workplace, &ack, false).await,
        (None, Some(running)) if then.follow => follow::run(workplace, running, event.id).await,
        _ => {
            ui::err().lines(&ask::describe(event, ui::err().width()));
            ui::err().lines(&line::note(&words::reply(&reply), ui::err().width()));
            Ok(Exit::Done)
        }
    }
}
