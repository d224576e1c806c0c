use std::path::Path;

use loompad_protocol::{Code, Problem};

pub(super) type Result<T, E = Error> = std::result::Result<T, E>;

/// A refusal that is already worded for the user, or a fault of the store.
#[derive(Debug, thiserror::Error)]
pub(super) enum Error {
    #[error(transparent)]
    Refused(#[from] Problem),
    #[error("git cannot be run ({0})")]
    NoGit(std::io::Error),
    #[error("git said \"{0}\"")]
    Git(bstr::BString),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Threads(#[from] rayon::ThreadPoolBuildError),
    #[error("some content is missing or damaged")]
    Damaged,
    #[error("a newer version of Loom wrote them")]
    Newer,
}

impl Error {
    pub fn into_problem(self, folder: &Path) -> Problem {
        if let Self::Refused(problem) = self {
            return problem;
        }
        let message = format!("the snapshots in {} cannot be used: {self}", folder.display());
        Problem::new(Code::Storage, message).hint(match self {
            Self::Newer => "Upgrade Loom.",
            Self::NoGit(_) => "Install git 2.32 or later, then run `loom down`.",
            _ => "Free some disk space, or delete that folder to start the snapshots afresh.",
        })
    }
}
