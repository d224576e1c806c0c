//! Each order, as calls to the daemon.

use std::sync::Arc;

use loompad_client::{ProjectClient, Result, new_request_id};
use loompad_display::words::count;
use loompad_protocol::{
    ChatId, Code, Contender, Discard, Dispatch, Fork, KeptTree, MemoryEdit, NewChat, NewComparison,
    NewMemory, NewMessage, NewRoute, Problem, Timing, Undone, Vantage,
};
use tokio::sync::mpsc::{Sender, UnboundedReceiver};

use super::attachments;
use super::link::Link;
use super::queries::{locate, no_chat};
use crate::effect::{Order, Outgoing, Way};
use crate::input::{Input, Outcome};
use crate::scene::Site;

/// With where the user was, and a number that changes whenever they go elsewhere.
pub struct Placed {
    pub order: Order,
    pub site: Site,
    pub visit: u64,
}

/// Carries orders out one by one, until there are no more.
pub async fn work(link: Arc<Link>, mut orders: UnboundedReceiver<Placed>, inbox: Sender<Input>) {
    // The chat that a visit began, for its orders that were given before the app heard of that.
    let mut begun = None;
    while let Some(Placed { order, mut site, visit }) = orders.recv().await {
        site.chat = site.chat.or(begun.filter(|(its, _)| *its == visit).map(|(_, chat)| chat));
        let is_message = matches!(order, Order::Send(_));
        let begins = site.chat.is_none() && (is_message || matches!(order, Order::Pin(_)));
        let writing = order.writing();
        let outcome = async {
            link.enter(&site).await?;
            if begins {
                let chat = link.project(&site).create_chat(&new_chat(&site, None)).await?.id;
                (site.chat, begun) = (Some(chat), Some((visit, chat)));
                _ = inbox.send(Input::Outcome(Outcome::Began(site.clone()))).await;
            }
            carry_out(&link, &site, order).await
        };
        let outcome = match (outcome.await, writing) {
            (outcome, _) if is_message => Outcome::Sent(outcome.map(drop)),
            (Err(problem), Some(writing)) => Outcome::Refused(problem, writing),
            (outcome, _) => outcome.unwrap_or_else(Outcome::Failed),
        };
        _ = inbox.send(Input::Outcome(outcome)).await;
    }
}

async fn carry_out(link: &Link, site: &Site, order: Order) -> Result<Outcome> {
    let project = link.project(site);
    let chat = || chat_of(site);
    let from = Vantage { tree: site.tree.clone(), chat: site.chat };
    let said = |words: &str| Ok(Outcome::Done(Some(words.to_owned())));
    match order {
        Order::Send(outgoing) => send(link, site, outgoing).await?,
        Order::Interrupt => _ = project.interrupt(chat()?).await?,
        Order::Retry(dispatch) => _ = project.retry(chat()?, &dispatch).await?,
        Order::Reply(ask, reply) => _ = project.reply(ask, &reply).await?,
        Order::Revise(request, text) => _ = project.revise(&request, text).await?,
        Order::Withdraw(request) => project.cancel(&request).await?,
        Order::Undo(undo) => {
            return match project.undo(chat()?, &undo).await? {
                Undone::Done { files, .. } => {
                    said(&format!("Undid the changes to {}.", count(files.len(), "file")))
                }
                Undone::Unsure(diff) => Ok(Outcome::Unsure(diff)),
            };
        }

        Order::Pin(text) => return project.pin(chat()?, &text).await.and(said("Pinned.")),
        Order::Unpin(pin) => _ = project.unpin(chat()?, pin).await?,
        Order::Repin(old, text) => {
            if project.pin(chat()?, &text).await?.id != old {
                project.unpin(chat()?, old).await?;
            }
        }
        Order::Remember(text) => {
            let memory = NewMemory { text, ..NewMemory::default() };
            return project.remember(&from, &[memory]).await.and(said("Remembered."));
        }
        Order::EditMemory(id, text) => {
            let edit = MemoryEdit { text, ..MemoryEdit::default() };
            return project.edit_memory(&from, id, &edit).await.and(said("Kept, as your own."));
        }
        Order::Forget(id) => {
            let words = "Forgotten. Agents that have it are told on their next turn.";
            return project.forget_memory(id).await.and(said(words));
        }
        Order::EditLedger(edit) => project.edit_ledger(chat()?, &edit).await?,

        Order::ResumeRoute => _ = project.resume_route(chat()?).await?,
        Order::AbortRoute => _ = project.abort_route(chat()?).await?,
        Order::TellCandidates(id, text) => _ = project.tell_candidates(id, text).await?,
        Order::Pick(id, pick) => {
            let picked = project.pick(id, &pick).await?;
            return said(&format!("Picked {}'s work.{}", picked.agent, kept(&picked.kept)));
        }
        Order::Discard(id) => {
            return said(&format!(
                "Discarded.{}",
                kept(&project.discard(id, &Discard::default()).await?)
            ));
        }

        Order::NewWorktree(title) => {
            let worktree = project.create_worktree(&new_chat(site, Some(title))).await?;
            return locate(link, site, worktree.chat).await.map(Outcome::Made);
        }
        Order::Rename(it, title) => {
            _ = link.project(&it).rename_chat(chat_of(&it)?, &title).await?;
        }
        Order::Delete(it) => _ = link.project(&it).delete_chat(chat_of(&it)?).await?,
        Order::Fork(it, through) => {
            let fork =
                link.project(&it).fork_chat(chat_of(&it)?, &Fork { through, title: None }).await?;
            return Ok(Outcome::Made(Site { chat: Some(fork.id), ..it }));
        }
    }
    Ok(Outcome::Done(None))
}

/// If the daemon dies before it answers, the message goes again under its id, and so counts once.
async fn send(link: &Link, site: &Site, outgoing: Outgoing) -> Result<()> {
    let dispatch = Dispatch { id: Some(new_request_id()), ..outgoing.dispatch };
    let outgoing = Outgoing { dispatch, ..outgoing };
    let attempt = async || deliver(&link.project(site), chat_of(site)?, outgoing.clone()).await;
    match attempt().await {
        Err(Problem { code: Code::Unavailable, .. }) => link.enter(site).await?,
        outcome => return outcome,
    }
    attempt().await
}

async fn deliver(project: &ProjectClient, chat: ChatId, outgoing: Outgoing) -> Result<()> {
    let Outgoing { text, attachments: paths, way, dispatch } = outgoing;
    let mut attachments = Vec::new();
    for path in &paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        attachments.push(project.upload(name, attachments::read(path)?).await?);
    }
    let (native, timing) = match way {
        Way::Message(timing) => (false, timing),
        Way::Native => (true, Timing::Queue),
        Way::Route(_) if !paths.is_empty() => {
            let problem = Problem::new(Code::Invalid, "a route's task takes no attachments");
            return Err(problem.hint("Send them in a message first."));
        }
        Way::Route(spec) => {
            let Dispatch { id, mode, .. } = dispatch;
            let route = NewRoute { id, spec, task: text, mode, ..NewRoute::default() };
            return project.start_route(chat, &route).await.map(drop);
        }
        Way::Compare(agents) => {
            let contenders =
                agents.into_iter().map(|agent| Contender { agent, model: None }).collect();
            let Dispatch { id, mode, .. } = dispatch;
            let comparison =
                NewComparison { id, text, attachments, contenders, mode, budget: None };
            return project.compare(chat, &comparison).await.map(drop);
        }
    };
    project.send(chat, &NewMessage { text, attachments, native, timing, dispatch }).await.map(drop)
}

fn chat_of(site: &Site) -> Result<ChatId> {
    site.chat.ok_or_else(no_chat)
}

fn new_chat(site: &Site, title: Option<String>) -> NewChat {
    NewChat { tree: site.tree.clone(), folder: site.folder.clone(), title }
}

fn kept(trees: &[KeptTree]) -> String {
    trees.iter().map(|tree| format!(" {}'s tree stays: {}.", tree.agent, tree.reason)).collect()
}
