//! What the user's git says of a tree.
//!
//! Looking changes nothing and runs nothing but git. It takes no lock, so it never fails an agent's
//! commit. Every setting through which a repository could name a program is switched off.

use std::path::{Path, PathBuf};
use std::process::Command;

use bstr::ByteSlice;
use loompad_protocol::{
    Code, Environment, GitDiff, GitDiffQuery, GitFile, GitState, GitStatus, Problem, limits,
};

use crate::Checkout;
use crate::files::inside;
use crate::program::{self, Answer};
use crate::snapshots::Git;

const STATUS_BYTES: usize = 1_000_000;

/// Looking into a submodule would run git with that one's settings.
const NOT_INTO_SUBMODULES: &str = "--ignore-submodules=dirty";

pub struct SourceControl {
    git: Git,
    checkout: Checkout,
}

impl SourceControl {
    /// `None` for a plain folder.
    pub fn of(top: &Path, env: &Environment) -> Option<Self> {
        Some(Self { git: Git::new(env), checkout: Checkout::at(top).ok()?? })
    }

    pub async fn status(&self) -> Result<GitStatus, Problem> {
        let mut git = self.inert_git().await?;
        git.args(["status", "--porcelain=v2", "-z", "--branch", "--untracked-files=all"]);
        git.arg(NOT_INTO_SUBMODULES);
        let Answer { output, truncated, .. } = answer(git, STATUS_BYTES).await?;
        let mut status = parse_status(&output.to_str_lossy());
        status.truncated = truncated || status.files.len() > limits::LISTED_FILES;
        status.files.truncate(limits::LISTED_FILES);
        status.files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(status)
    }

    pub async fn diff(
        &self,
        GitDiffQuery { path, from }: GitDiffQuery,
    ) -> Result<GitDiff, Problem> {
        let paths: Vec<PathBuf> =
            from.iter().chain([&path]).map(|path| inside(path)).collect::<Result<_, _>>()?;
        let mut git = self.inert_git().await?;
        // `git diff` would refresh the index, optional locks or not.
        git.args(["diff-index", "--patch", "--find-renames", "--no-ext-diff", "--no-textconv"]);
        git.args([NOT_INTO_SUBMODULES, "HEAD", "--"]).args(paths);
        let Answer { mut output, truncated, .. } = answer(git, limits::VIEWED_BYTES).await?;
        output.truncate(output.rfind_byte(b'\n').map_or(0, |end| end + 1));
        Ok(GitDiff { patch: output.to_str_lossy().into_owned(), truncated })
    }

    /// Git has no one switch for filters, so each is looked up and emptied.
    async fn inert_git(&self) -> Result<Command, Problem> {
        let mut list = self.git.for_reading(Some(&self.checkout));
        list.args(["config", "--list", "--name-only", "-z"]);
        let keys = answer(list, usize::MAX).await?.output;
        let filters = keys.split_str("\0").filter(|key| key.starts_with(b"filter."));
        let keys: Vec<_> = filters.chain([&b"core.fsmonitor"[..]]).collect();

        let mut git = self.git.for_reading(Some(&self.checkout));
        git.env("GIT_CONFIG_COUNT", keys.len().to_string());
        for (index, key) in keys.into_iter().enumerate() {
            git.env(format!("GIT_CONFIG_KEY_{index}"), key.to_os_str_lossy());
            git.env(format!("GIT_CONFIG_VALUE_{index}"), "");
        }
        git.env("GIT_WORK_TREE", &self.checkout.top).env("GIT_ALLOW_PROTOCOL", "");
        git.args(["--literal-pathspecs", "-c", "core.quotePath=false"]);
        Ok(git)
    }
}

async fn answer(git: Command, limit: usize) -> Result<Answer, Problem> {
    let answer = program::ask(git, limit).await?;
    let Some((_, complaint)) = &answer.failure else { return Ok(answer) };
    Err(Problem::new(Code::ProgramFailed, format!("git said \"{complaint}\""))
        .hint("Run `git status` there to see more."))
}

/// Reads version 2 of the porcelain format. A record that was cut short is dropped.
fn parse_status(output: &str) -> GitStatus {
    let mut status = GitStatus::default();
    let mut records = output.split_inclusive('\0').filter_map(|it| it.strip_suffix('\0'));
    while let Some((kind, record)) = records.next().and_then(|record| record.split_once(' ')) {
        let fields_before_path = match kind {
            "1" => 7,
            "2" => 8,
            "u" => 9,
            "?" => 0,
            _ => {
                read_header(&mut status, record);
                continue;
            }
        };
        let Some(path) = record.splitn(fields_before_path + 1, ' ').last() else { continue };
        let (state, staged) = match (kind, record.as_bytes()) {
            ("?", _) => (GitState::Untracked, false),
            ("u", _) => (GitState::Conflicted, false),
            (_, [index, tree, ..]) => (state_of([*index, *tree]), *tree == b'.'),
            _ => continue,
        };
        let from = (kind == "2").then(|| records.next()).flatten().map(str::to_owned);
        status.files.push(GitFile { path: path.to_owned(), state, from, staged });
    }
    status
}

fn state_of(letters: [u8; 2]) -> GitState {
    match letters {
        [b'D', _] | [_, b'D'] => GitState::Deleted,
        [b'A' | b'C', _] | [_, b'A'] => GitState::Added,
        [b'R', _] | [_, b'R'] => GitState::Renamed,
        _ => GitState::Modified,
    }
}

fn read_header(status: &mut GitStatus, header: &str) {
    let count = |text: &str| text.trim_start_matches(['+', '-']).parse().unwrap_or(0);
    match header.split(' ').collect::<Vec<_>>()[..] {
        ["branch.oid", "(initial)"] | ["branch.head", "(detached)"] => {}
        ["branch.oid", commit] => status.commit = Some(commit.to_owned()),
        ["branch.head", branch] => status.branch = Some(branch.to_owned()),
        ["branch.upstream", upstream] => status.upstream = Some(upstream.to_owned()),
        ["branch.ab", ahead, behind] => {
            (status.ahead, status.behind) = (count(ahead), count(behind));
        }
        _ => {}
    }
}
