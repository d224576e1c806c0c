//! Finding the sessions that an agent keeps.

use std::path::{Path, PathBuf};

use loompad_protocol::{Environment, Millis};

use crate::{Format, Result, Source, claude, codex, opencode};

/// An agent as the user has set it up.
#[derive(Clone, Debug)]
pub struct Installation {
    /// The program and the user's arguments for it. Empty if it is not installed.
    pub command: Vec<String>,
    pub env: Environment,
    /// The top folder of the tree whose sessions are wanted.
    pub top: PathBuf,
    /// Where a program's output may be kept while it is read.
    pub scratch: PathBuf,
}

/// One agent's own records, which are only ever read. Every method may block.
pub trait Records: Send + Sync {
    fn format(&self) -> Format;

    /// The sessions that were held in the tree, but for those that show Loom began them.
    fn list(&self) -> Result<Vec<Listed>>;

    /// `None` if it has no such session.
    fn open(&self, session: &str) -> Result<Option<Source>>;

    /// Whether Loom began a session, where the list cannot tell.
    fn began_in_loom(&self, _session: &Source) -> Result<bool> {
        Ok(false)
    }

    /// Whether a process that is not `ours` has the session open. An agent that refuses to resume
    /// such a session need not say.
    fn is_open_elsewhere(&self, _id: &str, _session: &Source, _ours: &dyn Fn(u32) -> bool) -> bool {
        false
    }

    /// Whether opening a session takes seconds.
    fn is_slow(&self) -> bool {
        false
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listed {
    pub id: String,
    /// Where it was held, relative to the tree.
    pub folder: PathBuf,
    /// One that the session itself may not hold.
    pub title: Option<String>,
    pub updated: Millis,
}

/// `kind` is that of an adapter. `None` if Loom cannot read such an agent's sessions.
pub fn records_of(kind: &str, installation: Installation) -> Option<Box<dyn Records>> {
    Some(match kind {
        "claude" => Box::new(claude::Projects(installation)),
        "codex" => Box::new(codex::Threads(installation)),
        "opencode" => Box::new(opencode::Sessions::new(installation)),
        _ => return None,
    })
}

impl Installation {
    /// The folder that `variable` names, or else `usual` in the user's home.
    pub(crate) fn home(&self, variable: &str, usual: &str) -> Option<PathBuf> {
        let value = |name| self.env.get(name).filter(|value| !value.is_empty());
        let in_home = || Some(Path::new(value("HOME")?).join(usual));
        value(variable).map(|folder| self.top.join(folder)).or_else(in_home)
    }

    /// `cwd` relative to the tree, unless it lies outside, or in a checkout of its own within.
    pub(crate) fn folder_of(&self, cwd: &str) -> Option<PathBuf> {
        let cwd = Path::new(cwd).canonicalize().unwrap_or_else(|_| cwd.into());
        let folder = cwd.strip_prefix(&self.top).ok()?;
        let mut below_top = cwd.ancestors().take_while(|it| *it != self.top);
        let is_nested = below_top.any(|it| it.join(".git").exists());
        (!is_nested).then(|| if cwd.is_dir() { folder.to_owned() } else { PathBuf::new() })
    }
}
