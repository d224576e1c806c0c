//! Exporting, checking, rebuilding and deleting a project's history.

use std::path::Path;

use futures_util::Stream;
use loompad_protocol::{
    ChatId, Code, DeletedChat, ExportQuery, Integrity, Problem, ProjectId, Remains, RemovedProject,
};
use loompad_store::{Replacement, Store};
use tokio::sync::MutexGuard;
use tokio::task::block_in_place;

use super::{Engine, Projects};
use crate::Result;

impl Engine {
    pub async fn export(
        &self,
        id: &ProjectId,
        query: ExportQuery,
    ) -> Result<impl Stream<Item = Result<String>> + use<>> {
        let name = self.projects.lock().await.registry.get(id)?.name;
        self.project(id).await?.export(name, query).await
    }

    /// Reads beside the project's actor, which goes on working and need not even be able to start.
    pub async fn check(&self, id: &ProjectId) -> Result<Integrity> {
        let _turn = self.upkeep.lock().await;
        let folder = {
            let registry = &self.projects.lock().await.registry;
            registry.folder_of(&registry.get(id)?.id)
        };
        Ok(match block_in_place(|| Store::open(&folder).map(|store| store.check())) {
            Ok(integrity) => integrity,
            Err(error @ loompad_store::Error::NewerSchema { .. }) => return Err(error.into()),
            Err(error) => {
                let damage = vec![format!("the log cannot be opened: {error}")];
                Integrity { damage, ..Integrity::default() }
            }
        })
    }

    /// Makes all that is derived from the log again. The project must be idle.
    pub async fn rebuild(&self, id: &ProjectId) -> Result<()> {
        let _turn = self.upkeep.lock().await;
        let mut projects = self.projects.lock().await;
        let name = projects.registry.get(id)?.name;
        // A damaged table may keep the actor from answering, and then nothing runs either.
        if let Some(project) = projects.open.get(id)
            && project.call(|actor| actor.pause_if_idle()).await == Ok(false)
        {
            return Err(Problem::new(Code::Conflict, format!("an agent is at work in {name}"))
                .hint("Wait for it, or stop it with `loom interrupt`."));
        }
        projects.close(id).await;
        let folder = projects.registry.folder_of(id);
        self.rebuilding.send_replace(Some(id.clone()));
        drop(projects);
        let rebuilt = block_in_place(|| Replacement::rebuilt(&folder)?.install());
        self.rebuilding.send_replace(None);
        Ok(rebuilt?)
    }

    /// Locks the projects at a time when none that is `needed` is being rebuilt.
    pub(super) async fn projects_once_rebuilt(
        &self,
        needed: impl Fn(&ProjectId) -> bool,
    ) -> MutexGuard<'_, Projects> {
        let mut rebuilding = self.rebuilding.subscribe();
        loop {
            let projects = self.projects.lock().await;
            if !rebuilding.borrow_and_update().as_ref().is_some_and(&needed) {
                return projects;
            }
            drop(projects);
            _ = rebuilding.changed().await;
        }
    }

    /// Returns once the chat is erased from the disk.
    pub async fn delete_chat(&self, id: &ProjectId, chat: ChatId) -> Result<DeletedChat> {
        let _turn = self.upkeep.lock().await;
        self.project(id).await?.call_and_wait(move |actor| actor.delete_chat(chat)).await
    }

    /// Deletes a project's history, once its agents have stopped.
    pub async fn remove_project(&self, id: &ProjectId) -> Result<RemovedProject> {
        let _turn = self.upkeep.lock().await;
        let mut projects = self.projects.lock().await;
        let project = projects.registry.get(id)?;
        projects.close(id).await;
        block_in_place(|| {
            // A log that cannot be read can still be removed.
            let remains = remains_of(&projects.registry.folder_of(id)).unwrap_or_default();
            projects.registry.remove(id)?;
            self.terminals.close_all(Some(id));
            self.host.changes.send_replace(());
            self.host.empty_logs()?;
            self.bridge_news.notify_one();
            Ok(RemovedProject { project, remains })
        })
    }
}

fn remains_of(project: &Path) -> loompad_store::Result<Remains> {
    let store = Store::open(project)?;
    let worktrees = store.worktrees()?.into_iter().map(|it| it.path).filter(|it| it.exists());
    let (sessions, worktrees) = (store.native_records(None)?, worktrees.collect());
    Ok(Remains { sessions, worktrees, ..Remains::default() })
}

impl Projects {
    /// Ends its agents and closes its store. The next use opens it again.
    pub(super) async fn close(&mut self, id: &ProjectId) {
        if let Some(handle) = self.open.remove(id) {
            handle.stop().await;
        }
    }
}
