//! Each query, as calls to the daemon.

use std::time::Duration;

use loompad_client::{ProjectClient, Result};
use loompad_protocol::{
    ChatId, Code, Diff, Event, EventId, EventQuery, FileQuery, Ledger, LedgerQuery, MemoryQuery,
    Packet, Preview, PreviewQuery, Problem, Receipt, RouteQuery, SearchQuery, StatusQuery, Vantage,
};
use tokio::time::sleep;

use super::link::Link;
use crate::composer::sent_text;
use crate::effect::{Page, Query};
use crate::input::Answer;
use crate::scene::Site;

/// Finding files walks the tree, so it waits this long for the next key to replace it.
const TYPING_PAUSE: Duration = Duration::from_millis(30);
const FOUND: usize = 50;
/// How many pages one press of Up looks through for an earlier message.
const HISTORY_PAGES: usize = 50;

pub async fn answer(link: &Link, site: &Site, query: Query) -> Result<Answer> {
    let (client, project) = (link.client(), link.project(site));
    let tree = site.tree.clone();
    Ok(match query {
        Query::Activity => {
            Answer::Activity(project.status(&StatusQuery { tree, chat: site.chat }).await?.activity)
        }
        Query::Agents => Answer::Agents(client.agents(&link.origin_at(site)).await?),
        Query::Models(agent) => {
            let models = client.models(&agent, &link.origin_at(site)).await?;
            Answer::Models(agent, models)
        }
        Query::Commands(agent) => {
            let commands = client.commands(&agent, &link.origin_at(site)).await?;
            Answer::Commands(agent, commands)
        }
        Query::Files(text) => {
            sleep(TYPING_PAUSE).await;
            let query = FileQuery { tree, folder: site.folder.clone(), text, limit: Some(FOUND) };
            Answer::Files(project.find_files(&query).await?)
        }
        Query::Search { text, all_chats }
            if text.trim().is_empty() || !all_chats && site.chat.is_none() =>
        {
            Answer::Hits(Vec::new())
        }
        Query::Search { text, all_chats } => {
            let query =
                SearchQuery { text, chat: site.chat.filter(|_| !all_chats), limit: Some(FOUND) };
            Answer::Hits(project.search(&query).await?)
        }
        Query::Locate(chat, event) => Answer::Located(locate(link, site, chat).await?, event),
        Query::Cards(id) => {
            let cards = client.project(&id).cards().await?;
            Answer::Cards(id, cards)
        }
        Query::Memories => {
            let from = Vantage { tree, chat: site.chat };
            Answer::Memories(project.memories(&from, &MemoryQuery::default()).await?)
        }
        Query::RouteOffers => {
            Answer::RouteOffers(project.route_offers(&RouteQuery { tree }).await?)
        }
        Query::Packet(run) => Answer::Preview(Preview::Ready(project.packet(run).await?)),
        Query::CandidateDiff(id, chat) => Answer::Diff(project.candidate_diff(id, chat).await?),
        Query::Comparison(Some(id)) => Answer::Comparison(Some(project.comparison(id).await?)),
        query => match site.chat {
            Some(chat) => about_chat(&project, chat, query).await?,
            None => nothing_yet(&query)?,
        },
    })
}

async fn about_chat(project: &ProjectClient, chat: ChatId, query: Query) -> Result<Answer> {
    Ok(match query {
        Query::Page(part) => Answer::Page(part, page(project, chat, part).await?),
        Query::History(before) => history(project, chat, before).await?,
        Query::QueuedText(request, message) => {
            let text = project.event(message).await?.as_ref().and_then(sent_text);
            Answer::QueuedText(request, text.unwrap_or_default())
        }
        Query::Pins => Answer::Pins(project.pins(chat).await?),
        Query::Ledger => Answer::Ledger(project.ledger(chat, &LedgerQuery::default()).await?),
        Query::Diff(of) => match project.diff(chat, of).await {
            Err(Problem { code: Code::NotFound, .. }) if of.is_none() => {
                Answer::Diff(Diff::default())
            }
            diff => Answer::Diff(diff?),
        },
        Query::NextPacket { agent, text } => {
            let text = Some(text).filter(|text| !text.trim().is_empty());
            Answer::Preview(
                project.preview(chat, &PreviewQuery { agent, budget: None, text }).await?,
            )
        }
        Query::Route => Answer::Route(project.route(chat).await?),
        Query::Comparison(None) => {
            Answer::Comparison(match project.comparisons(chat).await?.first() {
                Some(last) => Some(project.comparison(last.id).await?),
                None => None,
            })
        }
        query => nothing_yet(&query)?,
    })
}

/// The answers for a chat that has not begun.
fn nothing_yet(query: &Query) -> Result<Answer> {
    Ok(match query {
        Query::Pins => Answer::Pins(Vec::new()),
        Query::Ledger => Answer::Ledger(Ledger::default()),
        Query::Diff(_) => Answer::Diff(Diff::default()),
        Query::NextPacket { .. } => Answer::Preview(Preview::Ready(Packet {
            text: String::new(),
            receipt: Receipt::default(),
        })),
        Query::Route => Answer::Route(None),
        Query::Comparison(_) => Answer::Comparison(None),
        _ => return Err(no_chat()),
    })
}

pub fn no_chat() -> Problem {
    Problem::new(Code::NotFound, "there is no chat here yet").hint("Send a message to start one.")
}

pub async fn page(project: &ProjectClient, chat: ChatId, page: Page) -> Result<Vec<Event>> {
    let read = async |since, before| {
        project.events(&EventQuery { chat: Some(chat), since, before, limit: None }).await
    };
    match page {
        Page::Latest => read(None, None).await,
        Page::Before(id) => read(None, Some(id)).await,
        Page::After(id) => read(Some(id), None).await,
        Page::Around(id) => {
            Ok([read(None, Some(EventId(id.0 + 1))).await?, read(Some(id), None).await?].concat())
        }
    }
}

pub async fn locate(link: &Link, near: &Site, chat: ChatId) -> Result<Site> {
    let cards = link.project(near).cards().await?;
    let card = cards.iter().find(|card| card.chat.id == chat);
    let gone = || Problem::new(Code::NotFound, format!("chat {chat} is gone"));
    Ok(Site::of(&near.project, card.ok_or_else(gone)?))
}

async fn history(project: &ProjectClient, chat: ChatId, before: EventId) -> Result<Answer> {
    let (mut sent, mut unread) = (Vec::new(), Some(before));
    for _ in 0..HISTORY_PAGES {
        let Some(before) = unread.filter(|_| sent.is_empty()) else { break };
        let events = page(project, chat, Page::Before(before)).await?;
        unread = events.first().map(|event| event.id);
        sent.extend(events.iter().filter_map(sent_text));
    }
    Ok(Answer::History(sent, unread))
}
