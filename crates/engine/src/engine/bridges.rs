//! Watching the bridges in the user's config, and keeping their briefs up to date.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use futures_util::future::join_all;
use loompad_agents::{ToolServer, presence};
use loompad_protocol::{
    BridgeStatus, Code, Environment, EventId, NewBridge, Origin, Presence, Problem, ProjectId,
    TreeId,
};
use tokio::task::block_in_place;

use super::Engine;
use crate::Result;
use crate::brief::Brief;
use crate::config::{self, BridgeConfig, Config};
use crate::host::unwritable;

const INTERVAL: Duration = Duration::from_secs(2);

/// What one round of the watch leaves for the next.
#[derive(Default)]
struct Round {
    /// What each project's log last said of each bridge.
    logged: HashMap<(ProjectId, String), Option<Presence>>,
    /// The last event that each brief reflects.
    briefs: HashMap<Brief, Option<EventId>>,
}

impl Engine {
    /// Never returns. With no bridge in the config, it sleeps until a command may have added one.
    pub async fn watch_bridges(&self) {
        let mut last = Round::default();
        loop {
            let bridges = Config::load(self.home(), None).map(|config| config.bridges);
            if let Ok(bridges) = &bridges {
                last = self.watch_round(bridges, last).await;
            }
            let news = self.bridge_news.notified();
            if bridges.is_ok_and(|bridges| !bridges.is_empty()) {
                _ = tokio::time::timeout(INTERVAL, news).await;
            } else {
                news.await;
            }
        }
    }

    /// Those that are told of a tree, as they answer now.
    pub async fn bridges(&self, project: &ProjectId, tree: TreeId) -> Result<Vec<BridgeStatus>> {
        let top = self.top_of(project, tree).await?;
        let mut bridges = Config::load(self.home(), None)?.bridges;
        bridges.retain(|bridge| bridge.trees.iter().any(|it| is_same_folder(it, &top)));
        Ok(join_all(bridges.iter().map(|bridge| self.describe_bridge(bridge, &top))).await)
    }

    /// A bridge that is there already gets the new port, and one more tree.
    pub async fn add_bridge(&self, project: &ProjectId, name: &str, new: NewBridge) -> Result<()> {
        let top = self.top_of(project, new.tree.clone()).await?;
        block_in_place(|| config::edit::add_bridge(self.home(), name, &new, &top))?;
        self.bridge_news.notify_one();
        Ok(())
    }

    /// Its briefs go with it.
    pub fn remove_bridge(&self, name: &str) -> Result<()> {
        config::edit::remove_bridge(self.home(), name).map_err(|problem| match problem.code {
            Code::NotFound => Problem::new(Code::NotFound, format!("there is no bridge {name}"))
                .hint("See `loom bridge list`."),
            _ => problem,
        })?;
        self.bridge_news.notify_one();
        Ok(())
    }

    async fn watch_round(&self, bridges: &[BridgeConfig], mut last: Round) -> Round {
        let mut round = Round::default();
        let watched = bridges.iter().filter(|it| !it.trees.is_empty());
        let seen = join_all(watched.map(async |it| (it, presence(it.bridge, it.port).await))).await;
        for (bridge, presence) in seen {
            for top in &bridge.trees {
                // `loom bridge list` tells of a brief that cannot be written.
                _ = self.tend(&bridge.name, top, &presence, &mut last, &mut round).await;
            }
        }
        for brief in last.briefs.keys().filter(|brief| !round.briefs.contains_key(brief)) {
            _ = block_in_place(|| brief.remove());
        }
        round
    }

    async fn tend(
        &self,
        name: &str,
        top: &Path,
        presence: &Option<Presence>,
        last: &mut Round,
        round: &mut Round,
    ) -> Result<()> {
        let origin = Origin { cwd: top.to_owned(), env: None };
        // A project that cannot be asked just now, as while the daemon stops, keeps its brief.
        let keep = |_: &Problem| _ = round.briefs.insert(Brief::new(top, name), None);
        let Some(place) = self.locate(origin).await.inspect_err(keep)? else { return Ok(()) };
        let project = self.project(&place.project.id).await?;
        let brief = Brief::new(&place.path, name);
        let known = last.briefs.get(&brief).copied().flatten().filter(|_| brief.path.exists());
        round.briefs.insert(brief.clone(), known);

        let key = (place.project.id, name.to_owned());
        if last.logged.get(&key) != Some(presence) {
            let (name, seen) = (name.to_owned(), presence.clone());
            project.call(|actor| actor.note_bridge(name, seen)).await?;
            // For the project's other trees.
            last.logged.insert(key.clone(), presence.clone());
        }
        round.logged.insert(key, presence.clone());

        if let Some((text, head)) = project.call(move |it| it.brief(place.chat, known)).await? {
            block_in_place(|| brief.write(&text)).map_err(|it| unwritable(&brief.path, it))?;
            round.briefs.insert(brief, Some(head));
        }
        Ok(())
    }

    async fn describe_bridge(&self, config: &BridgeConfig, top: &Path) -> BridgeStatus {
        let &BridgeConfig { ref name, bridge, port, .. } = config;
        let brief = Brief::new(top, name);
        // An IDE starts its servers in a folder, and with an environment, of its own choosing.
        let arguments = ["mcp", "--folder", &top.to_string_lossy()].map(str::to_owned).into();
        let server = ToolServer { program: self.host.tools.program.clone(), arguments };
        let env = Environment::from([("LOOM_HOME".into(), self.home().to_string_lossy().into())]);
        BridgeStatus {
            name: name.clone(),
            kind: bridge.kind().to_owned(),
            port,
            presence: presence(bridge, port).await,
            trouble: brief.check().err().map(|error| error.to_string()),
            brief: brief.path,
            mcp_settings: format!("{:#}", bridge.mcp_settings(&server, &env)),
            mcp_place: bridge.mcp_place().to_owned(),
        }
    }

    async fn top_of(&self, project: &ProjectId, tree: TreeId) -> Result<PathBuf> {
        self.project(project).await?.call(move |actor| actor.top_of(&tree)).await
    }
}

fn is_same_folder(named: &Path, top: &Path) -> bool {
    named.canonicalize().is_ok_and(|real| real == top)
}
