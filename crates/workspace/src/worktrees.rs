//! Adding and removing worktrees: the only code that changes the user's repository.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use loompad_protocol::{Code, Environment, Problem};

use crate::Checkout;
use crate::program::without_relative_path;

/// These would lead git to another repository than the one that it is run in.
const MISLEADING: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"];

/// The worktrees of the repository around one tree. None of the user's hooks is run.
pub struct Worktrees {
    top: PathBuf,
    env: Environment,
}

impl Worktrees {
    pub fn new(top: &Path, env: &Environment) -> Self {
        Self { top: top.to_owned(), env: without_relative_path(env.clone()) }
    }

    /// The name of the branch that goes with the worktree at `path`.
    pub fn branch_for(path: &Path) -> String {
        format!("loom/{}", path.file_name().unwrap_or_default().display())
    }

    /// Whether the tree is the top of a repository that has a commit.
    pub fn can_add(&self) -> bool {
        matches!(Checkout::at(&self.top), Ok(Some(_)))
            && run(self.git(["rev-parse", "--verify", "HEAD"])).is_ok()
    }

    /// Checks out the tree's `HEAD` at `path`: on a new branch, or else detached.
    pub fn add(&self, path: &Path, branch: Option<&str>) -> Result<Checkout, Problem> {
        let mut git = self.git(["worktree", "add", "--quiet"]);
        git.args(branch.map_or(vec!["--detach"], |branch| vec!["-b", branch])).arg(path);
        let added = run(git)
            .and_then(|_| Checkout::linked_at(path).ok_or_else(|| failure("git made none")));
        added.map_err(|cause| {
            failure(format!("cannot add a worktree: {cause}"))
                .hint("Check that `git worktree add` works in this repository.")
        })
    }

    /// Removes a worktree unless it has anything uncommitted, or commits that no branch has.
    pub fn remove_if_clean(&self, path: &Path) -> Result<(), Problem> {
        if Checkout::linked_at(path).is_some_and(|checkout| checkout.branch().is_none()) {
            return Err(Problem::new(Code::Conflict, "it is on no branch"));
        }
        // Git itself would remove ignored files without a word.
        let mut untracked =
            self.git(["ls-files", "--others", "--directory", "--no-empty-directory"]);
        untracked.current_dir(path);
        if path.exists() && !run(untracked)?.is_empty() {
            return Err(Problem::new(Code::Conflict, "it has files that git does not track"));
        }
        self.remove(path, self.git(["worktree", "remove"]))
    }

    /// Removes a worktree or a plain folder, with all that is in it. A locked worktree stays.
    pub fn erase(&self, path: &Path) -> Result<(), Problem> {
        let remove = || self.remove(path, self.git(["worktree", "remove", "--force"]));
        if Checkout::linked_at(path).is_some() {
            return remove();
        }
        // Half of a tree would look like a change that deletes the rest.
        let doomed = path.with_extension("removed");
        match fs::rename(path, &doomed).and_then(|()| fs::remove_dir_all(doomed)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => _ = remove(),
            outcome => outcome.map_err(failure)?,
        }
        Ok(())
    }

    /// Its branch goes too, if all of that has been merged.
    fn remove(&self, path: &Path, mut git: Command) -> Result<(), Problem> {
        git.arg(path);
        run(git)?;
        _ = run(self.git(["branch", "--delete", &Self::branch_for(path)]));
        Ok(())
    }

    fn git<const N: usize>(&self, arguments: [&str; N]) -> Command {
        let mut git = Command::new("git");
        git.env_clear()
            .envs(self.env.iter().filter(|(name, _)| !MISLEADING.contains(&name.as_str())));
        git.env("GIT_TERMINAL_PROMPT", "0").current_dir(&self.top);
        git.args(["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor="]).args(arguments);
        git
    }
}

fn run(mut git: Command) -> Result<Vec<u8>, Problem> {
    let output = git.output().map_err(|error| failure(format!("git cannot be run ({error})")))?;
    let said = String::from_utf8_lossy(&output.stderr);
    let cause = said.lines().next().unwrap_or("git failed").trim_start_matches("fatal: ");
    if output.status.success() { Ok(output.stdout) } else { Err(failure(cause)) }
}

fn failure(cause: impl Display) -> Problem {
    Problem::new(Code::Storage, cause)
}
