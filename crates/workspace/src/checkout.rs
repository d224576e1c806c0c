//! Which git repository and worktree hold a folder.
//!
//! This reads the three small files of git's documented repository layout instead of running git,
//! because every command needs the answer and a process would cost a quarter of its time.

use std::fs;
use std::path::{Path, PathBuf};

use crate::Fingerprint;

/// One worktree of a repository.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checkout {
    /// The same for all worktrees: the main one's folder, or else the bare repository.
    pub root: PathBuf,
    /// The top folder of this worktree.
    pub top: PathBuf,
    /// Git's name for a linked worktree, with a mark that tells it from an earlier one of that
    /// name. `None` for the main one.
    pub linked: Option<String>,
    pub(crate) git_dir: PathBuf,
}

#[derive(Debug, thiserror::Error)]
#[error("{} does not lead to a git repository", .0.display())]
pub struct BrokenWorktree(pub PathBuf);

impl Checkout {
    /// The innermost worktree around `folder`, which must be a canonical path.
    pub fn holding(folder: &Path) -> Result<Option<Self>, BrokenWorktree> {
        folder.ancestors().find_map(|top| Self::at(top).transpose()).transpose()
    }

    /// The linked worktree whose top folder this is.
    pub fn linked_at(top: &Path) -> Option<Self> {
        Self::at(top).ok()?.filter(|checkout| checkout.linked.is_some())
    }

    /// The worktree whose top folder is `top`.
    pub(crate) fn at(top: &Path) -> Result<Option<Self>, BrokenWorktree> {
        let dot_git = top.join(".git");
        if dot_git.is_file() {
            let git_dir = follow(&dot_git, "gitdir:").ok_or(BrokenWorktree(dot_git))?;
            return Ok(Some(Self::new(top, git_dir)));
        }
        Ok(dot_git.join("HEAD").is_file().then(|| Self::new(top, dot_git)))
    }

    fn new(top: &Path, git_dir: PathBuf) -> Self {
        let top = top.to_owned();
        let Some(mut root) = follow(&git_dir.join("commondir"), "") else {
            return Self { root: top.clone(), top, linked: None, git_dir };
        };
        if root.ends_with(".git") {
            root.pop();
        }
        let mark = Fingerprint::of(&git_dir).map(Fingerprint::mark).unwrap_or_default();
        let linked = git_dir.file_name().map(|name| format!("{}{mark}", name.display()));
        Self { root, top, linked, git_dir }
    }

    /// Where git keeps what all the worktrees share.
    pub(crate) fn common_dir(&self) -> PathBuf {
        follow(&self.git_dir.join("commondir"), "").unwrap_or_else(|| self.git_dir.clone())
    }

    /// If this is a copy of a linked worktree, the one that git still knows.
    pub fn original(&self) -> Option<PathBuf> {
        let registered =
            follow(&self.git_dir.join("gitdir"), "").filter(|_| self.linked.is_some())?;
        registered.parent().filter(|top| *top != self.top).map(Path::to_owned)
    }

    /// `None` if HEAD is detached.
    pub fn branch(&self) -> Option<String> {
        let head = fs::read_to_string(self.git_dir.join("HEAD")).ok()?;
        let branch = head.trim_end().strip_prefix("ref: refs/heads/")?;
        // A repository that keeps its refs in a reftable has this placeholder.
        (branch != ".invalid").then(|| branch.to_owned())
    }
}

/// The folder that `file` names after `prefix`, which may be relative to the file.
fn follow(file: &Path, prefix: &str) -> Option<PathBuf> {
    let content = fs::read_to_string(file).ok()?;
    file.parent()?.join(content.strip_prefix(prefix)?.trim()).canonicalize().ok()
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    fn git(folder: &Path, arguments: &str) {
        let output = Command::new("git")
            .args(["-c", "user.name=Test", "-c", "user.email=test@example.invalid"])
            .args(arguments.split(' '))
            .current_dir(folder)
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
    }

    fn repository() -> (tempfile::TempDir, PathBuf) {
        let scratch = tempfile::tempdir().unwrap();
        let base = scratch.path().canonicalize().unwrap();
        git(&base, "init -b trunk app");
        git(&base.join("app"), "commit --allow-empty -m first");
        (scratch, base)
    }

    fn holding(folder: &Path) -> Checkout {
        Checkout::holding(folder).unwrap().unwrap()
    }

    #[test]
    fn subfolders_and_linked_worktrees_share_a_root() {
        let (_scratch, base) = repository();
        git(&base.join("app"), "worktree add -b feature/x ../side");
        fs::create_dir_all(base.join("app/src/deep")).unwrap();

        let (main, side) = (holding(&base.join("app/src/deep")), holding(&base.join("side")));

        assert_eq!((&main.root, &main.top, &main.linked), (&base.join("app"), &main.root, &None));
        assert_eq!((&side.root, &side.top), (&main.root, &base.join("side")));
        assert!(side.linked.as_ref().unwrap().starts_with("side"));
        assert_eq!([main.branch(), side.branch()].map(Option::unwrap), ["trunk", "feature/x"]);
    }

    #[test]
    fn the_worktrees_of_a_bare_repository_share_a_root() {
        let (_scratch, base) = repository();
        git(&base, "clone --bare app bare.git");
        git(&base.join("bare.git"), "worktree add --detach ../one");

        let one = holding(&base.join("one"));

        assert_eq!((one.branch(), one.root), (None, base.join("bare.git")));
    }

    #[test]
    fn a_worktree_whose_repository_moved_is_reported() {
        let (_scratch, base) = repository();
        git(&base.join("app"), "worktree add ../side");
        fs::rename(base.join("app"), base.join("moved")).unwrap();

        let BrokenWorktree(file) = Checkout::holding(&base.join("side")).unwrap_err();

        assert_eq!(file, base.join("side/.git"));
    }
}
