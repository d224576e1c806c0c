//! Trees that Loom makes. They are in `LOOM_HOME/worktrees`, where no removal of a project's
//! history takes their work with it.

use std::collections::BTreeSet;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, thread};

use loompad_protocol::{
    Body, Chat, ChatId, Code, Environment, NewChat, Problem, Roots, TreeId, Worktree,
};
use loompad_store::{NewEvent, Store};
use loompad_workspace::{Checkout, Snapshots, Worktrees};

use super::snapshots::{daemon_environment, folder_of};
use super::{Later, ProjectActor};
use crate::host::unwritable;
use crate::registry::tree_id;
use crate::{Result, random_hex};

/// In a project's folder. It has a file for each [`Plot`], with the path of its source.
const UNCLAIMED: &str = "unclaimed-worktrees";

/// The most characters of a title that go into the name of a folder and a branch.
const NAME_LENGTH: usize = 30;

/// A tree that the log does not have yet. Unless it is claimed it is erased, even after a crash.
pub(super) struct Plot {
    pub tree: TreeId,
    pub path: PathBuf,
    source: PathBuf,
    project: PathBuf,
    marker: PathBuf,
}

impl Plot {
    /// Without a commit to start from, it is an empty folder.
    pub fn check_out(&mut self, env: &Environment, branch: Option<&str>) -> Result<()> {
        let worktrees = Worktrees::new(&self.source, env);
        if worktrees.can_add() {
            self.tree = tree_id(&worktrees.add(&self.path, branch)?);
        } else if branch.is_some() {
            return Err(Problem::new(
                Code::Invalid,
                "a worktree needs a git repository with a commit",
            )
            .hint("Make the first commit, with `git init` before it if need be."));
        }
        self.make_folder(Path::new(""))
    }

    /// Git has no empty folders, and a chat may have been started in one.
    pub fn make_folder(&self, folder: &Path) -> Result<()> {
        fs::create_dir_all(self.path.join(folder)).map_err(|error| unwritable(&self.path, error))
    }

    pub fn located(&self) -> NewEvent {
        NewEvent::in_project(Body::TreeLocated { tree: self.tree.clone(), path: self.path.clone() })
    }
}

impl Drop for Plot {
    fn drop(&mut self) {
        if self.marker.exists() {
            // After a crash, only the checkout still tells which tree it was.
            let tree = Checkout::linked_at(&self.path).as_ref().map(tree_id);
            _ = fs::remove_dir_all(folder_of(&self.project, tree.as_ref().unwrap_or(&self.tree)));
            _ = Worktrees::new(&self.source, &daemon_environment()).erase(&self.path);
            _ = fs::remove_file(&self.marker);
        }
    }
}

impl ProjectActor {
    /// The worktree has the `HEAD` of `new.tree`, and none of its uncommitted work.
    pub fn create_worktree(&mut self, new: NewChat) -> Result<Later<Worktree>> {
        self.chat_created(new.clone())?;
        let NewChat { tree: source, folder, title } = new;
        let mut plot = self.plot(&source, title.as_deref().unwrap_or_default())?;
        let (branch, env) = (Worktrees::branch_for(&plot.path), self.environment(&source));
        let roots = Roots { source, branch: Some(branch), comparison: None, snapshot: None };
        let check_out = {
            let (branch, folder) = (roots.branch.clone(), folder.clone());
            move |_: &mut Snapshots| {
                plot.check_out(&env, branch.as_deref())?;
                plot.make_folder(&folder).map(|()| plot)
            }
        };
        self.answer_with_snapshots(&roots.source.clone(), check_out, move |actor, plot| {
            let (chat, tree) = (actor.store().next_chat_id()?, plot.tree.clone());
            let bodies = [
                Body::ChatCreated { tree: tree.clone(), folder, title },
                Body::WorktreeAdded(roots.clone()),
            ];
            let events = bodies.map(|body| NewEvent::in_chat(chat, body));
            actor.journal.commit([plot.located()].into_iter().chain(events))?;
            actor.claim_plot(&plot, &roots.source);
            Ok(Worktree { tree, chat, path: plot.path.clone(), roots })
        })
    }

    pub fn worktrees(&self) -> Result<Vec<Worktree>> {
        Ok(self.store().worktrees()?)
    }

    /// A place for a new tree, with a name that is made from `title`.
    pub(super) fn plot(&self, source: &TreeId, title: &str) -> Result<Plot> {
        let plot = self.plot_named(
            &format!("{}-{}", slug(title), random_hex::<3>()),
            self.tree(source)?.path,
        )?;
        fs::create_dir_all(self.folder.join(UNCLAIMED))
            .and_then(|()| fs::write(&plot.marker, plot.source.as_os_str().as_bytes()))
            .map_err(|error| unwritable(&plot.marker, error))?;
        Ok(plot)
    }

    /// The log has it now.
    pub(super) fn claim_plot(&mut self, plot: &Plot, source: &TreeId) {
        _ = fs::remove_file(&plot.marker);
        self.tree_environments.insert(plot.tree.clone(), self.environment(source));
    }

    /// Erases the trees that an earlier daemon did not live to use.
    pub(super) fn clear_plots(&self) -> Result<()> {
        for marker in fs::read_dir(self.folder.join(UNCLAIMED)).into_iter().flatten().flatten() {
            let source = fs::read_to_string(marker.path()).unwrap_or_default();
            let (name, worktrees) = (marker.file_name(), self.store().worktrees()?);
            if worktrees.iter().any(|worktree| worktree.path.ends_with(&name)) {
                _ = fs::remove_file(marker.path());
            } else {
                let plot = self.plot_named(&name.to_string_lossy(), source.into())?;
                thread::spawn(|| drop(plot));
            }
        }
        Ok(())
    }

    fn plot_named(&self, name: &str, source: PathBuf) -> Result<Plot> {
        Ok(Plot {
            tree: format!("copy-{name}").into(),
            path: grounds(&self.host.home)?.join(name),
            source,
            project: self.folder.clone(),
            marker: self.folder.join(UNCLAIMED).join(name),
        })
    }

    /// A tree that Loom made has the environment of its source, until the user works in it.
    pub(super) fn set_environment(&mut self, tree: &TreeId, env: Arc<Environment>) -> Result<()> {
        let last = self.tree_environments.insert(tree.clone(), env.clone());
        for worktree in self.store().worktrees()?.into_iter().filter(|it| it.roots.source == *tree)
        {
            let own = self.tree_environments.entry(worktree.tree).or_insert_with(|| env.clone());
            if last.as_ref().is_some_and(|last| Arc::ptr_eq(last, own)) {
                own.clone_from(&env);
            }
        }
        Ok(())
    }

    /// For a chat that is being deleted. A worktree that holds work, or another chat, stays, and
    /// then its path is returned.
    pub(super) fn remove_worktree_of(&self, chat: &Chat) -> Result<Option<PathBuf>> {
        let (path, own) = (self.tree(&chat.tree)?.path, self.worktree_of(chat.id)?);
        let is_ours = path.starts_with(grounds(&self.host.home)?);
        let is_shared = |other: &Chat| other.tree == chat.tree && other.id != chat.id;
        let is_last = is_ours && !self.store().chats()?.iter().any(is_shared);
        if is_last {
            // Once the chat that it was made for is gone, only git knows where it came from.
            let source = match &own {
                Some(own) => Some(self.tree(&own.roots.source)?.path),
                None => Checkout::linked_at(&path).map(|checkout| checkout.root),
            };
            let env = self.environment(&chat.tree);
            if let Some(Err(reason)) =
                source.map(|it| Worktrees::new(&it, &env).remove_if_clean(&path))
            {
                tracing::info!(?path, %reason, "kept");
            }
        }
        Ok(Some(path).filter(|path| (is_last || own.is_some()) && path.exists()))
    }

    pub(super) fn worktree_of(&self, chat: ChatId) -> Result<Option<Worktree>> {
        Ok(self.store().worktrees()?.into_iter().find(|worktree| worktree.chat == chat))
    }
}

/// Where this Loom makes trees. A restored log can name another's, which it must not remove.
pub(super) fn grounds(home: &Path) -> Result<PathBuf> {
    Ok(home.canonicalize().map_err(|error| unwritable(home, error))?.join("worktrees"))
}

/// The trees that this Loom made, and that a chat of `store` is in.
pub(crate) fn made_trees(home: &Path, store: &Store) -> Result<BTreeSet<PathBuf>> {
    let (grounds, mut paths) = (grounds(home)?, BTreeSet::new());
    for id in BTreeSet::from_iter(store.chats()?.into_iter().map(|chat| chat.tree)) {
        let path = store.tree(&id)?.map(|tree| tree.path);
        paths.extend(path.filter(|path| path.starts_with(&grounds) && path.exists()));
    }
    Ok(paths)
}

/// For a tree that no chat is in any longer. Returns whether it is gone.
pub(crate) fn remove_if_clean(path: &Path) -> bool {
    Checkout::linked_at(path).is_some_and(|checkout| {
        Worktrees::new(&checkout.root, &daemon_environment()).remove_if_clean(path).is_ok()
    })
}

/// Safe in the name of a folder and of a branch.
fn slug(title: &str) -> String {
    let words = title.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let slug = words.collect::<Vec<_>>().join("-").to_ascii_lowercase();
    match slug[..slug.len().min(NAME_LENGTH)].trim_end_matches('-') {
        "" => "chat".to_owned(),
        slug => slug.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn any_title_makes_a_safe_name() {
        let long = "word ".repeat(20);
        assert_eq!(
            ["Fix the --login ../bug.lock", "日本語", &long].map(super::slug),
            ["fix-the-login-bug-lock", "chat", "word-word-word-word-word-word"]
        );
    }
}
