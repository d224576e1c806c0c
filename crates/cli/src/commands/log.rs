use loompad_protocol::limits::PAGE_EVENTS;
use loompad_protocol::{Body, ChatId, Code, Event, EventId, EventQuery, Frame, Role};

use super::options::Format;
use crate::exit::{Exit, Result};
use crate::ui::style::{BAD, BOLD, DIM};
use crate::ui::{self, Line, Narrator, line, words};
use crate::workplace::Workplace;

#[derive(clap::Args)]
pub struct Args {
    /// Stay and show events as they happen
    #[arg(short, long)]
    follow: bool,
    /// Show only the events after this one
    #[arg(long, value_name = "ID")]
    since: Option<EventId>,
    /// Show only the last N events, or the first N after --since
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
    /// Show every chat of the project
    #[arg(long)]
    all_chats: bool,
    #[command(flatten)]
    format: Format,
}

pub async fn run(args: Args, chat: Option<&str>) -> Result {
    let workplace = Workplace::enter(chat).await?;
    let chat = match workplace.chat() {
        _ if args.all_chats => None,
        Some(chat) => Some(chat),
        None if args.follow => Some(first_chat(&workplace).await?),
        None => {
            ui::err().aside("There is no chat here yet.");
            return Ok(Exit::Done);
        }
    };
    ui::batched(show(&workplace, chat, args)).await?;
    Ok(Exit::Done)
}

async fn show(workplace: &Workplace, chat: Option<ChatId>, args: Args) -> Result<()> {
    let Stretch { start, mut since, length } = match (args.since, args.limit) {
        (None, Some(count)) => Stretch::last(workplace, chat, count).await?,
        (since, count) => Stretch {
            start: Vec::new(),
            since: since.unwrap_or_default(),
            length: count.unwrap_or(usize::MAX),
        },
    };
    let remaining = if args.follow && args.since.is_none() { usize::MAX } else { length };
    let mut printer =
        Printer { json: args.format.json, remaining, chat, narrator: Narrator::default() };
    if remaining == 0 || start.iter().any(|event| printer.print(event)) {
        return Ok(());
    }
    if args.follow {
        return watch(workplace, chat, since, |event| printer.print(event).then_some(())).await;
    }
    loop {
        let limit = Some(printer.remaining.min(PAGE_EVENTS));
        let query = EventQuery { chat, since: Some(since), before: None, limit };
        let page = workplace.project.events(&query).await?;
        match page.last() {
            Some(last) if !page.iter().any(|event| printer.print(event)) => since = last.id,
            _ => return Ok(()),
        }
    }
}

/// The part of the log that is asked for.
struct Stretch {
    /// Its first events, if finding it has read them already.
    start: Vec<Event>,
    /// The rest come after this one.
    since: EventId,
    length: usize,
}

impl Stretch {
    /// Reads back from the end, and keeps only the earliest page, which is mostly the only one.
    async fn last(workplace: &Workplace, chat: Option<ChatId>, count: usize) -> Result<Self> {
        let (mut start, mut length) = (Vec::<Event>::new(), 0);
        while length < count {
            let (before, limit) =
                (start.first().map(|it| it.id), (count - length).min(PAGE_EVENTS));
            let query = EventQuery { chat, since: None, before, limit: Some(limit) };
            let page = workplace.project.events(&query).await?;
            if page.is_empty() {
                break;
            }
            (length, start) = (length + page.len(), page);
        }
        let since = match start.last() {
            Some(event) => event.id,
            None if count == 0 => workplace.project.head().await?,
            None => EventId::default(),
        };
        Ok(Self { start, since, length })
    }
}

/// Waits for the tree to get a chat.
async fn first_chat(workplace: &Workplace) -> Result<ChatId> {
    let since = workplace.project.head().await?;
    if let Some(chat) = workplace.status().await?.activity.chat {
        return Ok(chat);
    }
    ui::err().aside("Waiting for the first chat.");
    watch(workplace, None, since, |event| match &event.body {
        Body::ChatCreated { tree, .. } if *tree == workplace.place.tree => event.chat,
        _ => None,
    })
    .await
}

/// Hands each event to `until`, through restarts of the daemon, until that returns something.
async fn watch<T>(
    workplace: &Workplace,
    chat: Option<ChatId>,
    since: EventId,
    mut until: impl FnMut(&Event) -> Option<T>,
) -> Result<T> {
    let mut frames = workplace.project.subscribe(chat, since).await?;
    loop {
        match frames.next().await {
            Ok(Frame::Event { event }) => {
                if let Some(found) = until(&event) {
                    return Ok(found);
                }
            }
            Ok(Frame::Delta(_)) => {}
            Ok(Frame::Trouble { problem }) => ui::err().problem(&problem),
            Err(problem) if problem.code == Code::Unavailable => {
                ui::err().aside("The daemon has stopped. Waiting for the next one.");
                frames.reconnect().await?;
            }
            Err(problem) => return Err(problem.into()),
        }
    }
}

struct Printer {
    json: bool,
    remaining: usize,
    /// The chat that the reader takes the next event to be in.
    chat: Option<ChatId>,
    narrator: Narrator,
}

impl Printer {
    /// Returns whether the output is complete.
    fn print(&mut self, event: &Event) -> bool {
        if self.json {
            ui::out().json(event);
        } else {
            ui::out().lines(&self.describe(event));
        }
        self.remaining -= 1;
        self.remaining == 0 || ui::out().failure().is_some()
    }

    fn describe(&mut self, event: &Event) -> Vec<Line> {
        let gutter = Line::new(DIM, format_args!("{:>4}  ", event.id));
        let width = ui::out().width().saturating_sub(gutter.width());
        let mut told = self.narrator.tell(event, width);
        let mut lines = Vec::new();
        match &event.body {
            Body::Message { role: Role::User, .. } | Body::Command { .. } => {
                told.insert(0, Line::new(BOLD, "you").details([words::clock(event.ts)]));
                lines.push(Line::default());
            }
            // An imported reply has no run, whose header would have named its agent.
            Body::Message { .. } if event.run.is_none() => {
                told.insert(0, Line::new(BOLD, words::agent(event)));
            }
            Body::RunEnded { error: Some(problem), .. } => {
                let cause = line::beside(&Line::spaces(2), BAD, &words::problem(problem), width);
                told.splice(1..1, cause);
            }
            _ => {}
        }
        if let Some(chat) = event.chat.filter(|_| event.chat != self.chat && !told.is_empty()) {
            self.chat = event.chat;
            lines.push(Line::new(BOLD.underline(), format_args!("chat {chat}")));
        }
        lines.extend(line::hang(&gutter, told));
        lines
    }
}
