//! Where the user is, and what the daemon last said about it. Every view reads this.

use std::collections::HashMap;
use std::path::PathBuf;

use loompad_protocol::{
    Activity, Agent, AgentId, Card, ChatId, Dispatch, Millis, Mode, Overview, Project, Pulse,
    Queued, Route, Running, TreeId,
};

/// A chat, or the place where the next message starts one.
#[derive(Clone, Debug, PartialEq)]
pub struct Site {
    pub project: Project,
    pub tree: TreeId,
    /// The top folder of the tree.
    pub path: PathBuf,
    /// Where its agents launch, relative to the tree.
    pub folder: PathBuf,
    pub chat: Option<ChatId>,
}

impl Site {
    pub fn of(project: &Project, card: &Card) -> Self {
        Self {
            project: project.clone(),
            tree: card.chat.tree.clone(),
            path: card.path.clone(),
            folder: card.chat.folder.clone(),
            chat: Some(card.chat.id),
        }
    }

    pub fn cwd(&self) -> PathBuf {
        self.path.join(&self.folder)
    }
}

pub struct Scene {
    pub site: Site,
    /// That of the whole tree.
    pub activity: Activity,
    /// `None` until the daemon has answered.
    pub agents: Option<Vec<Agent>>,
    pub overview: Overview,
    pub choices: Choices,
    pub now: Millis,
}

/// What the user has picked for the next message, over the chat's and the config's defaults.
#[derive(Default)]
pub struct Choices {
    pub agent: Option<AgentId>,
    pub mode: Option<Mode>,
    /// With the effort.
    pub models: HashMap<AgentId, (String, Option<String>)>,
}

impl Scene {
    pub fn new(site: Site, now: Millis) -> Self {
        let (activity, overview, choices) = Default::default();
        Self { site, activity, agents: None, overview, choices, now }
    }

    pub fn installed(&self) -> impl Iterator<Item = &Agent> {
        self.agents.iter().flatten().filter(|agent| agent.program.is_some())
    }

    pub fn has_no_agent(&self) -> bool {
        self.agents.is_some() && self.installed().next().is_none()
    }

    /// Who gets the next message.
    pub fn agent(&self) -> Option<&AgentId> {
        self.choices.agent.as_ref().or(self.activity.next.as_ref())
    }

    /// To pick the chat's own agent is to pick none, so that a retry or a fallback can move it on.
    pub fn choose_agent(&mut self, agent: Option<AgentId>) {
        self.choices.agent = agent.filter(|agent| Some(agent) != self.activity.next.as_ref());
    }

    /// The installed agent that follows this one, in a circle.
    pub fn agent_after(&self, agent: Option<&AgentId>) -> Option<&AgentId> {
        let names = || self.installed().map(|it| &it.name);
        names().skip_while(|name| Some(*name) != agent).nth(1).or_else(|| names().next())
    }

    pub fn mode(&self) -> Mode {
        self.choices.mode.or(self.config().map(|agent| agent.mode)).unwrap_or_default()
    }

    /// With the effort. `None` leaves the choice to the agent.
    pub fn model(&self) -> Option<(&str, Option<&str>)> {
        let chosen = self.choices.models.get(self.agent()?);
        let configured = || Some((self.config()?.model.as_deref()?, None));
        chosen.map(|(model, effort)| (model.as_str(), effort.as_deref())).or_else(configured)
    }

    /// How to send to `agent`.
    pub fn dispatch(&self, agent: Option<&AgentId>) -> Dispatch {
        let chosen = agent.and_then(|agent| self.choices.models.get(agent)).cloned();
        let (model, effort) = chosen.unzip();
        let (agent, effort, mode) = (agent.cloned(), effort.flatten(), self.choices.mode);
        Dispatch { agent, model, effort, mode, ..Dispatch::default() }
    }

    /// A request keeps its own mode, which may be narrower: that of a route's reviewer, say.
    pub fn redispatch(&self, agent: Option<&AgentId>) -> Dispatch {
        Dispatch { mode: self.choices.mode.filter(|mode| !mode.writes()), ..self.dispatch(agent) }
    }

    pub fn is_here(&self, chat: ChatId) -> bool {
        self.site.chat == Some(chat)
    }

    pub fn running(&self) -> Option<&Running> {
        self.activity.running.iter().find(|run| self.is_here(run.chat))
    }

    pub fn queued(&self) -> impl Iterator<Item = &Queued> {
        self.activity.queued.iter().filter(|request| self.is_here(request.chat))
    }

    /// The request whose agent is starting.
    pub fn starting(&self) -> Option<&Queued> {
        self.queued().find(|request| request.blocker.is_none())
    }

    pub fn is_busy(&self) -> bool {
        self.running().is_some() || self.starting().is_some()
    }

    /// The chat's route, unless that is over.
    pub fn route(&self) -> Option<&Route> {
        self.activity.routes.iter().find(|route| self.is_here(route.chat))
    }

    /// All projects together.
    pub fn totals(&self) -> Pulse {
        self.overview.projects.iter().fold(Pulse::default(), |all, it| Pulse {
            working: all.working + it.pulse.working,
            needs_you: all.needs_you + it.pulse.needs_you,
            ..all
        })
    }

    fn config(&self) -> Option<&Agent> {
        self.agents.iter().flatten().find(|agent| Some(&agent.name) == self.agent())
    }
}
