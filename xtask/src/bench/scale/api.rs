//! The HTTP API, from the request to the decoded answer, or to the event that ends a turn.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use loompad_client::{Home, ProjectClient};
use loompad_protocol::{
    Body, ChatId, Contender, Dispatch, EventId, EventQuery, Frame, MemoryQuery, NewComparison,
    NewMemory, NewMessage, NewRoute, Outcome, PreviewQuery, RouteState, SearchQuery, StatusQuery,
    Vantage,
};
use loompad_testkit::Loom;
use tokio::runtime::Builder;

use super::Feature::{self, *};
use super::{Timer, Timings};

const FEATURES: [Feature; 21] = [
    Open, OldEvents, Status, Chats, Board, Search, Hit, Packet, Ledger, Topics, Usage, Pin,
    Remember, Recall, Send, Handoff, Diff, Undo, Route, Fork, Compare,
];

pub fn measure(loom: &Loom, timer: Timer) -> Result<Timings> {
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let client = Home::new(&loom.loom_home())?.client();
    let project = client.project(&runtime.block_on(client.projects())?[0].id);
    timer.time_each(&FEATURES.map(|it| (it, ())), |feature, (), words| {
        runtime.block_on(round(&project, feature, words))
    })
}

async fn round(project: &ProjectClient, feature: Feature, words: &str) -> Result<Duration> {
    let current = project.chats().await?.into_iter().find(|chat| chat.current);
    let (chat, tree) = current.map(|it| (it.id, it.tree)).context("no chat is current")?;
    let (text, script) = (format!("Keep {words}."), format!("say {words}"));
    match feature {
        Handoff => turn(project, chat, "second", &script).await?,
        Diff | Undo => {
            turn(project, chat, "scripted", &format!("shell echo {words} >> file")).await?;
        }
        _ => {}
    }
    let vantage = Vantage { tree: tree.clone(), chat: Some(chat) };
    let (since, start) = (project.head().await?, Instant::now());
    match feature {
        Open | OldEvents => {
            let since = (feature == OldEvents).then_some(EventId(0));
            project.events(&EventQuery { chat: Some(chat), since, ..Default::default() }).await?;
        }
        Status => _ = project.status(&StatusQuery { tree, chat: Some(chat) }).await?,
        Chats => _ = project.chats().await?,
        Board => _ = project.cards().await?,
        Search => {
            project
                .search(&SearchQuery { text: words.into(), chat: Some(chat), limit: None })
                .await?;
        }
        Hit => _ = project.event(EventId(500)).await?,
        Packet => {
            // This agent has no session, so it lacks the whole chat.
            let query =
                PreviewQuery { agent: Some("claude".into()), budget: None, text: Some(text) };
            project.preview(chat, &query).await?;
        }
        Ledger => _ = project.ledger(chat, &Default::default()).await?,
        Topics => _ = project.topics(chat).await?,
        Usage => _ = project.usage(&Default::default()).await?,
        Pin => _ = project.pin(chat, &text).await?,
        Remember => {
            project.remember(&vantage, &[NewMemory { text, ..Default::default() }]).await?;
        }
        Recall => {
            project
                .memories(&vantage, &MemoryQuery { text: Some(text), ..Default::default() })
                .await?;
        }
        Send | Handoff => turn(project, chat, "scripted", &script).await?,
        Diff => _ = project.diff(chat, None).await?,
        Undo => _ = project.undo(chat, &Default::default()).await?,
        Route => {
            let route =
                NewRoute { spec: "second,scripted".into(), task: script, ..Default::default() };
            project.start_route(chat, &route).await?;
            let is_done =
                |body: &Body| matches!(body, Body::RouteChanged { state: RouteState::Done, .. });
            await_events(project, since, 1, is_done).await?;
        }
        Fork => _ = project.fork_chat(chat, &Default::default()).await?,
        Compare => {
            let contenders =
                ["second", "scripted"].map(|it| Contender { agent: it.into(), model: None });
            let comparison =
                NewComparison { text: script, contenders: contenders.into(), ..Default::default() };
            let begun = project.compare(chat, &comparison).await?;
            await_events(project, begun.id, 2, is_end).await?;
        }
        ColdOpen => bail!("no call starts the daemon"),
    }
    Ok(start.elapsed())
}

async fn turn(project: &ProjectClient, chat: ChatId, agent: &str, script: &str) -> Result<()> {
    let dispatch = Dispatch { agent: Some(agent.into()), ..Default::default() };
    let message = NewMessage { text: script.to_owned(), dispatch, ..Default::default() };
    await_events(project, project.send(chat, &message).await?.queued, 1, is_end).await
}

fn is_end(body: &Body) -> bool {
    matches!(body, Body::RunEnded { .. })
}

async fn await_events(
    project: &ProjectClient,
    since: EventId,
    mut count: usize,
    is_awaited: impl Fn(&Body) -> bool,
) -> Result<()> {
    let mut frames = project.subscribe(None, since).await?;
    while count > 0 {
        let Frame::Event { event } = frames.next().await? else { continue };
        if let Body::RunEnded { outcome, error, .. } = &event.body {
            ensure!(*outcome == Outcome::Completed, "a run has failed: {error:?}");
        }
        count -= usize::from(is_awaited(&event.body));
    }
    Ok(())
}
