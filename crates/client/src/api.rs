//! Calls that are about the daemon as a whole.

use loompad_protocol::{
    Agent, AgentCommand, AgentId, Checkup, Code, Daemon, Finding, Lookup, Model, NewAgent,
    NewSetting, NewTrial, Origin, Place, Project, ProjectId, Setting, Stop, Trial,
};
use tokio::io::AsyncReadExt;

use crate::transport::{Socket, segment};
use crate::{ProjectClient, Result};

#[derive(Clone, Debug)]
pub struct Client {
    pub(crate) socket: Socket,
}

impl Client {
    pub(crate) fn new(socket: Socket) -> Self {
        Self { socket }
    }

    pub async fn health(&self) -> Result<Daemon> {
        self.socket.get("/v1/health").await
    }

    /// Returns once the daemon and all its agents are gone.
    pub async fn stop(&self, stop: &Stop) -> Result<()> {
        let mut witness = self.socket.connect().await?;
        match self.socket.post::<()>("/v1/stop", stop).await {
            Err(problem) if problem.code != Code::Unavailable => return Err(problem),
            // It may exit before its answer is written.
            _ => {}
        }
        // Nothing is ever sent on this connection, so the read ends when the daemon does.
        _ = witness.read_u8().await;
        Ok(())
    }

    /// Finds the project and tree that hold a folder, and registers them on first use.
    pub async fn enter(&self, origin: &Origin) -> Result<Place> {
        self.socket.post("/v1/enter", origin).await
    }

    /// Like [`Self::enter`], for a folder that may belong to no project. It registers none.
    pub async fn locate(&self, origin: &Origin) -> Result<Option<Place>> {
        self.socket.post("/v1/locate", origin).await
    }

    /// Reads from the chat of the agent that this process descends from.
    pub async fn look_up(&self, lookup: &Lookup) -> Result<Finding> {
        self.socket.post("/v1/lookups", lookup).await
    }

    pub async fn projects(&self) -> Result<Vec<Project>> {
        self.socket.get("/v1/projects").await
    }

    pub fn project(&self, id: &ProjectId) -> ProjectClient {
        ProjectClient::new(self.socket.clone(), id)
    }

    /// The agents that can be named at `origin`, which need not be in a project.
    pub async fn agents(&self, origin: &Origin) -> Result<Vec<Agent>> {
        self.socket.post("/v1/agents", origin).await
    }

    /// Runs each agent's `--version`.
    pub async fn checkups(&self, origin: &Origin) -> Result<Vec<Checkup>> {
        self.socket.post("/v1/checkups", origin).await
    }

    /// Starts the agent to ask it. This costs no model call.
    pub async fn models(&self, agent: &AgentId, origin: &Origin) -> Result<Vec<Model>> {
        self.socket.post(&format!("/v1/agents/{}/models", segment(agent.as_str())), origin).await
    }

    /// Starts the agent in a scratch folder. This costs a model call only if `trial` says so.
    pub async fn try_agent(&self, agent: &AgentId, trial: &NewTrial) -> Result<Trial> {
        self.socket.post(&format!("/v1/agents/{}/trial", segment(agent.as_str())), trial).await
    }

    /// Starts the agent to ask for its own commands and skills. This costs no model call.
    pub async fn commands(&self, agent: &AgentId, origin: &Origin) -> Result<Vec<AgentCommand>> {
        self.socket.post(&format!("/v1/agents/{}/commands", segment(agent.as_str())), origin).await
    }

    pub async fn add_agent(&self, name: &AgentId, agent: &NewAgent) -> Result<()> {
        self.socket.put(&format!("/v1/agents/{}", segment(name.as_str())), agent).await
    }

    pub async fn remove_agent(&self, name: &AgentId) -> Result<()> {
        self.socket.delete(&format!("/v1/agents/{}", segment(name.as_str()))).await
    }

    /// The settings in force at `origin`, which need not be in a project.
    pub async fn settings(&self, origin: &Origin) -> Result<Vec<Setting>> {
        self.socket.post("/v1/settings", origin).await
    }

    /// Writes the user's own config file.
    pub async fn set(&self, key: &str, value: &str) -> Result<()> {
        let setting = NewSetting { value: value.to_owned() };
        self.socket.put(&format!("/v1/settings/{}", segment(key)), &setting).await
    }

    pub async fn unset(&self, key: &str) -> Result<()> {
        self.socket.delete(&format!("/v1/settings/{}", segment(key))).await
    }
}
