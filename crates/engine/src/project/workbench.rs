//! Looking at a tree's files and its git status. None of it holds up the actor.

use std::path::PathBuf;
use std::sync::Arc;

use loompad_protocol::{
    Code, Environment, FileContent, Folder, GitDiff, GitDiffQuery, GitStatus, Problem, TextMatches,
    TextQuery, TreeId,
};
use loompad_workspace::{Files, SourceControl};
use tokio::sync::oneshot;

use super::{ProjectActor, stopped};
use crate::Result;

/// A tree, with the environment that the user last had in it.
pub struct Workbench {
    pub(crate) tree: TreeId,
    pub(crate) top: PathBuf,
    pub(crate) env: Arc<Environment>,
}

impl ProjectActor {
    pub fn workbench(&self, tree: TreeId) -> Result<Workbench> {
        let top = self.tree(&tree)?.path;
        // Refuses a tree that is gone, in whose place a shell would start in the home folder.
        Files::open(&top)?;
        Ok(Workbench { top, env: self.environment(&tree), tree })
    }
}

impl Workbench {
    pub async fn folder(self, path: String) -> Result<Folder> {
        self.with_files(move |files, _| files.list(&path)).await
    }

    pub async fn file(self, path: String) -> Result<FileContent> {
        self.with_files(move |files, _| files.read(&path)).await
    }

    pub async fn search(self, query: TextQuery) -> Result<TextMatches> {
        self.with_files(move |files, is_wanted| files.search(&query, is_wanted)).await
    }

    /// `None` for a plain folder.
    pub async fn git_status(self) -> Result<Option<GitStatus>> {
        let Some(git) = SourceControl::of(&self.top, &self.env) else { return Ok(None) };
        git.status().await.map(Some)
    }

    pub async fn git_diff(self, query: GitDiffQuery) -> Result<GitDiff> {
        let git = SourceControl::of(&self.top, &self.env).ok_or_else(|| {
            Problem::new(Code::Conflict, "this project is not a git repository")
                .hint("Run `git init` in it.")
        })?;
        git.diff(query).await
    }

    /// The job can ask whether its caller still waits.
    async fn with_files<T: Send + 'static>(
        self,
        job: impl FnOnce(Files, &dyn Fn() -> bool) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        tokio::task::spawn_blocking(move || {
            let outcome =
                Files::open(&self.top).and_then(|files| job(files, &|| !reply.is_closed()));
            _ = reply.send(outcome);
        });
        answer.await.map_err(|_| stopped())?
    }
}
