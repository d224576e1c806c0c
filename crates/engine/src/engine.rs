mod backups;
mod bridges;
mod checkups;
mod trials;
mod upkeep;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures_util::StreamExt;
use futures_util::future::join_all;
use futures_util::stream::FuturesUnordered;
use loompad_protocol::{
    Agent, AgentCommand, AgentId, Code, Environment, Finding, Helper, HelperChoice, Lookup, Model,
    NewAgent, Origin, Overview, Place, Problem, Project, ProjectId, ProjectState, Setting,
};
use tokio::sync::{Mutex, Notify, watch};
use tokio::task::block_in_place;

use crate::config::{self, Config};
use crate::registry::{Registry, Site};
use crate::{Authority, Host, ProjectHandle, Result, Terminals, project};

/// The projects and settings of one `LOOM_HOME`. It needs a multi-threaded runtime.
pub struct Engine {
    host: Arc<Host>,
    projects: Mutex<Projects>,
    terminals: Terminals,
    /// Held while a store is copied, checked, replaced or deleted from.
    upkeep: Mutex<()>,
    /// The project whose store is being made again, which must stay closed meanwhile.
    rebuilding: watch::Sender<Option<ProjectId>>,
    /// The config's bridges may have changed.
    bridge_news: Notify,
}

struct Projects {
    registry: Registry,
    open: HashMap<ProjectId, ProjectHandle>,
    stopped: bool,
}

/// The config and environment at a folder that need not be in a project.
struct Surroundings {
    site: Site,
    config: Config,
    env: Arc<Environment>,
}

impl Engine {
    /// Returns once everything that an earlier daemon started is gone.
    pub async fn start(host: Host) -> Self {
        host.supervisor.sweep().await;
        let registry = Registry::load(&host.home);
        let projects = Mutex::new(Projects { registry, open: HashMap::new(), stopped: false });
        Self {
            host: Arc::new(host),
            projects,
            terminals: Terminals::default(),
            upkeep: Mutex::new(()),
            rebuilding: watch::Sender::new(None),
            bridge_news: Notify::new(),
        }
    }

    pub fn host(&self) -> &Host {
        &self.host
    }

    pub fn terminals(&self, authority: Authority) -> Result<&Terminals> {
        authority.require_terminal("use a terminal").map(|()| &self.terminals)
    }

    /// A broken config must not keep the daemon from starting, or nothing could report it.
    pub fn configured_port(&self) -> Option<u16> {
        Config::load(&self.host.home, None).ok()?.port
    }

    /// Opens the projects that an earlier daemon left with requests to run or chats to erase.
    pub async fn resume(&self) {
        for Project { id, .. } in self.projects().await {
            let mut projects = self.projects_once_rebuilt(|it| *it == id).await;
            let folder = projects.registry.folder_of(&id);
            if projects.open.contains_key(&id)
                || !block_in_place(|| project::has_work_left(&folder))
            {
                continue;
            }
            if let Err(problem) = projects.handle(&id, &self.host) {
                tracing::error!(project = %id, %problem, "cannot resume");
            }
        }
    }

    /// Ends every agent and terminal. Queued requests stay for the next daemon.
    pub async fn stop(&self, only_if_idle: bool) -> Result<()> {
        let mut projects = self.projects_once_rebuilt(|_| true).await;
        if only_if_idle {
            let paused =
                projects.open.values().map(|project| project.call(|actor| actor.pause_if_idle()));
            if join_all(paused).await.contains(&Ok(false)) || self.terminals.any_is_running() {
                join_all(
                    projects.open.values().map(|project| project.call(|actor| actor.unpause())),
                )
                .await;
                return Err(Problem::new(Code::Conflict, "the daemon is busy")
                    .hint("Wait for its work to end, or stop it anyway with `loom down`."));
            }
        }
        projects.stopped = true;
        self.terminals.close_all(None);
        self.host.changes.send_replace(());
        join_all(projects.open.values().map(ProjectHandle::stop)).await;
        Ok(())
    }

    pub async fn projects(&self) -> Vec<Project> {
        self.projects.lock().await.registry.list()
    }

    /// Wakes at once, and then whenever the overview may have changed.
    pub fn changes(&self) -> watch::Receiver<()> {
        let mut changes = self.host.changes.subscribe();
        changes.mark_changed();
        changes
    }

    /// It opens no project. It fails only when the daemon stops.
    pub async fn overview(&self) -> Result<Overview> {
        let (listed, open) = match &*self.projects.lock().await {
            Projects { stopped: true, .. } => return Err(project::stopped()),
            Projects { registry, open, .. } => (registry.list(), open.clone()),
        };
        let state = async |project: Project| {
            let pulse = match open.get(&project.id) {
                Some(handle) => handle.call(|actor| actor.pulse()).await.ok(),
                None => None,
            };
            ProjectState { project, pulse: pulse.unwrap_or_default() }
        };
        Ok(Overview { projects: join_all(listed.into_iter().map(state)).await })
    }

    pub async fn project(&self, id: &ProjectId) -> Result<ProjectHandle> {
        self.projects_once_rebuilt(|it| it == id).await.handle(id, &self.host)
    }

    /// Answers a process that descends from an agent, from that agent's chat.
    pub async fn look_up_as(&self, pid: Option<u32>, lookup: Lookup) -> Result<Finding> {
        // All at once, so that a project which is held up does not hold up another's agents.
        let (open, mut answers) = (self.open_projects().await, FuturesUnordered::new());
        for (project, pid) in open.iter().filter_map(|project| Some((project, pid?))) {
            let lookup = lookup.clone();
            answers.push(project.call(move |actor| actor.look_up_as(pid, lookup)));
        }
        while let Some(answer) = answers.next().await {
            if let Some(later) = answer? {
                return later.await.map_err(|_| project::stopped())?;
            }
        }
        Err(Problem::new(Code::Forbidden, "this is for an agent that Loom runs")
            .hint("Use a chat's own `lookups`, as `loom mcp` does."))
    }

    /// Where `origin` is, registering its project on first use.
    pub async fn enter(&self, origin: Origin) -> Result<Place> {
        self.bridge_news.notify_one();
        let (site, project) = {
            let registry = &mut self.projects.lock().await.registry;
            let site = registry.site(&origin.cwd)?;
            let project =
                registry.find(&site.root)?.map_or_else(|| registry.register(&site.root), Ok)?;
            (site, project)
        };
        self.visit(project, site, origin.env).await
    }

    /// Where `origin` is, if that is in a project already.
    pub async fn locate(&self, origin: Origin) -> Result<Option<Place>> {
        let site = self.site(&origin.cwd).await?;
        let project = self.projects.lock().await.registry.find(&site.root)?;
        let Some(project) = project else { return Ok(None) };
        self.visit(project, site, origin.env).await.map(Some)
    }

    pub async fn rename_project(&self, id: &ProjectId, name: String) -> Result<Project> {
        crate::check_name("project's name", &name)?;
        let project = self.projects.lock().await.registry.rename(id, name)?;
        self.host.changes.send_replace(());
        Ok(project)
    }

    pub async fn relink(&self, id: &ProjectId, root: &Path) -> Result<Project> {
        let site = self.site(root).await?;
        let project = self.projects.lock().await.registry.relink(id, &site.root)?;
        Ok(self.visit(project, site, None).await?.project)
    }

    pub async fn agents(&self, origin: Origin) -> Result<Vec<Agent>> {
        let Surroundings { config, env, .. } = self.surroundings(origin).await?;
        Ok(config.agents.iter().map(|agent| agent.describe(&env)).collect())
    }

    pub async fn models(&self, name: &AgentId, origin: Origin) -> Result<Vec<Model>> {
        let Surroundings { site, config, env } = self.surroundings(origin).await?;
        let agent = config.agent(name)?;
        agent.models(&self.host.supervisor, agent.launch(&site.top, site.cwd, &env, false)?).await
    }

    pub async fn commands(&self, name: &AgentId, origin: Origin) -> Result<Vec<AgentCommand>> {
        let Surroundings { site, config, env } = self.surroundings(origin).await?;
        let agent = config.agent(name)?;
        agent.commands(&self.host.supervisor, agent.launch(&site.top, site.cwd, &env, false)?).await
    }

    pub async fn switch_helper_on(&self, choice: HelperChoice) -> Result<Helper> {
        let Surroundings { env, .. } = self.surroundings(choice.origin).await?;
        self.host.switch_helper_on(choice.agent, &env).await
    }

    pub async fn settings(&self, origin: &Origin) -> Result<Vec<Setting>> {
        config::settings(&self.host.home, Some(&self.site(&origin.cwd).await?.top))
    }

    /// Without a value, the key goes back to its default.
    pub async fn set(&self, key: &str, value: Option<&str>) -> Result<()> {
        block_in_place(|| match value {
            Some(value) => config::edit::set(self.home(), key, value),
            None => config::edit::unset(self.home(), key),
        })?;
        self.bridge_news.notify_one();
        if key.starts_with("packet") || key.starts_with("daily_cap") {
            let open = self.open_projects().await;
            join_all(open.iter().map(|it| it.call(|actor| actor.reconsider_holds()))).await;
        }
        Ok(())
    }

    pub fn add_agent(&self, name: &AgentId, agent: NewAgent) -> Result<()> {
        config::edit::add_agent(self.home(), name, agent)
    }

    pub fn remove_agent(&self, name: &AgentId) -> Result<()> {
        config::edit::remove_agent(self.home(), name)
    }

    async fn open_projects(&self) -> Vec<ProjectHandle> {
        self.projects.lock().await.open.values().filter(|it| it.is_alive()).cloned().collect()
    }

    fn home(&self) -> &PathBuf {
        &self.host.home
    }

    async fn site(&self, cwd: &Path) -> Result<Site> {
        self.projects.lock().await.registry.site(cwd)
    }

    async fn visit(&self, project: Project, site: Site, env: Option<Environment>) -> Result<Place> {
        let Site { tree, top: path, cwd, .. } = site;
        let folder = cwd.strip_prefix(&path).unwrap_or(Path::new("")).to_owned();
        let handle = self.project(&project.id).await?;
        handle
            .call(move |actor| {
                let chat = actor.visit(&tree, &path, env)?;
                Ok(Place { project, tree, path, folder, chat })
            })
            .await
    }

    async fn surroundings(&self, origin: Origin) -> Result<Surroundings> {
        let site = self.site(&origin.cwd).await?;
        let config = Config::load(self.home(), Some(&site.top))?;
        let env = match origin.env {
            Some(env) => Arc::new(env),
            None => self.environment_at(&site).await?,
        };
        Ok(Surroundings { site, config, env })
    }

    /// What an agent would start with there, for a caller such as a browser, which brings none.
    async fn environment_at(&self, site: &Site) -> Result<Arc<Environment>> {
        let project = self.projects.lock().await.registry.find(&site.root)?;
        let Some(project) = project else {
            return Ok(block_in_place(|| self.host.login_environment()));
        };
        let tree = site.tree.clone();
        self.project(&project.id).await?.call(move |actor| Ok(actor.environment(&tree))).await
    }
}

impl Projects {
    fn handle(&mut self, id: &ProjectId, host: &Arc<Host>) -> Result<ProjectHandle> {
        if self.stopped {
            return Err(project::stopped());
        }
        if let Some(handle) = self.open.get(id).filter(|handle| handle.is_alive()) {
            return Ok(handle.clone());
        }
        self.registry.get(id)?;
        let handle =
            block_in_place(|| ProjectHandle::open(&self.registry.folder_of(id), host.clone()))?;
        self.open.insert(id.clone(), handle.clone());
        Ok(handle)
    }
}
