//! The way to the daemon, and the two feeds that outlive it.

use std::path::PathBuf;
use std::time::Duration;

use loompad_client::{Client, Home, ProjectClient, Result};
use loompad_protocol::{ChatId, Code, Origin, Problem};
use tokio::sync::mpsc::Sender;
use tokio::time::sleep;

use super::queries;
use crate::effect::{Page, Query};
use crate::input::{Answer, Input};
use crate::scene::Site;

/// How often to look for a daemon that has gone.
const RETRY: Duration = Duration::from_millis(250);

pub struct Link {
    pub home: Home,
    pub program: PathBuf,
    /// Where Loom was opened, and with what environment.
    pub origin: Origin,
    pub first_site: Site,
}

impl Link {
    pub fn client(&self) -> Client {
        self.home.client()
    }

    pub fn project(&self, site: &Site) -> ProjectClient {
        self.client().project(&site.project.id)
    }

    /// This terminal's environment is for this project alone.
    pub fn origin_at(&self, site: &Site) -> Origin {
        let is_own = site.project.id == self.first_site.project.id;
        Origin { cwd: site.cwd(), env: self.origin.env.clone().filter(|_| is_own) }
    }

    /// Starts the daemon if need be, and tells it the environment, which it keeps only in memory.
    pub async fn enter(&self, site: &Site) -> Result<()> {
        let (client, _) = self.home.ensure_daemon(&self.program, None).await?;
        // The chat of a tree that has gone can still be read, forked and deleted.
        _ = client.locate(&self.origin_at(site)).await;
        Ok(())
    }

    /// A daemon that crashed is started again. One that the user stopped is waited for.
    pub async fn follow_overview(&self, inbox: Sender<Input>) -> Option<()> {
        loop {
            if let Ok(mut overviews) = self.client().overviews().await {
                while let Ok(overview) = overviews.next().await {
                    inbox.send(Input::Overview(overview)).await.ok()?;
                }
            }
            inbox.send(Input::Disconnected).await.ok()?;
            loop {
                sleep(RETRY).await;
                let is_due = self.home.daemon_has_crashed() || self.client().health().await.is_ok();
                if is_due && self.enter(&self.first_site).await.is_ok() {
                    break;
                }
            }
        }
    }

    /// The chat's latest page, and then all that follows it.
    pub async fn follow_chat(&self, site: &Site, chat: ChatId, inbox: Sender<Input>) -> Option<()> {
        let problem = loop {
            match self.pass_on(site, chat, &inbox).await {
                Err(problem) if problem.code == Code::Unavailable => sleep(RETRY).await,
                ended => break ended.err()?,
            }
        };
        inbox.send(Input::Unanswered(Query::Page(Page::Latest), problem)).await.ok()
    }

    async fn pass_on(&self, site: &Site, chat: ChatId, inbox: &Sender<Input>) -> Result<()> {
        let project = self.project(site);
        let events = queries::page(&project, chat, Page::Latest).await?;
        let last = events.last().map(|event| event.id).unwrap_or_default();
        let mut frames = project.subscribe(Some(chat), last).await?;
        let mut input = Input::Answer(Answer::Page(Page::Latest, events));
        while inbox.send(input).await.is_ok() {
            input = loop {
                match frames.next().await {
                    Ok(frame) => break Input::Frame(frame),
                    Err(Problem { code: Code::Unavailable, .. }) => {
                        sleep(RETRY).await;
                        frames.reconnect().await?;
                    }
                    Err(problem) => return Err(problem),
                }
            };
        }
        Ok(())
    }
}
