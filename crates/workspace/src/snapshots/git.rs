//! The two things that only the user's git knows: its settings, and which files it tracks.
//!
//! Both questions only read. An answer is kept until a file that it came from changes. Where git
//! fails, the defaults apply and nothing counts as tracked.

use std::ffi::OsStr;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use bstr::{BStr, BString, ByteSlice};
use loompad_protocol::Environment;
use serde::{Deserialize, Serialize};

use super::cache::{self, Cache};
use super::disk::Stamp;
use super::path;
use crate::Checkout;
use crate::program::without_relative_path;

/// What leads to the user's settings. The rest, such as `GIT_INDEX_FILE`, would mislead.
const INHERITED: [&str; 6] = [
    "PATH",
    "HOME",
    "XDG_CONFIG_HOME",
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_SYSTEM",
    "GIT_CONFIG_NOSYSTEM",
];

pub(crate) struct Git {
    env: Environment,
}

pub(super) struct Settings {
    pub excludes_file: Option<PathBuf>,
    pub ignore_case: bool,
}

/// The paths in a repository's index.
pub(super) struct Tracked {
    text: BString,
    /// Sorted by the path that each spans.
    paths: Vec<Range<usize>>,
}

#[derive(Serialize, Deserialize)]
struct Answer {
    /// The files that it came from. `None` for one that did not exist.
    sources: Vec<(BString, Option<Stamp>)>,
    output: BString,
}

impl Git {
    pub fn new(env: &Environment) -> Self {
        let inherited = |name: &str| Some((name.to_owned(), env.get(name)?.clone()));
        Self { env: without_relative_path(INHERITED.into_iter().filter_map(inherited).collect()) }
    }

    /// For Loom's own git directories.
    pub fn without_settings(&self) -> Command {
        let mut git = Command::new("git");
        git.env_clear().envs(self.env.get_key_value("PATH"));
        git.env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_NO_REPLACE_OBJECTS", "1");
        git
    }

    pub(super) fn settings(&self, cache: &Cache, checkout: Option<&Checkout>) -> Settings {
        let arguments = ["config", "--list", "--show-origin", "-z"];
        let output = self.ask(cache, checkout, &arguments, |output| {
            let origins = variables(output).map(|variable| variable.file.to_owned());
            origins.chain(self.config_files(checkout)).collect()
        });
        let last = |key: &str| variables(&output).filter(|it| it.key == key.as_bytes()).last();
        let excludes_file = match last("core.excludesfile").and_then(|variable| variable.value) {
            Some(file) => self.expand(as_path(file)),
            None => self.config_folder().map(|folder| folder.join("ignore")),
        };
        let ignore_case = last("core.ignorecase").is_some_and(|variable| variable.is_true());
        Settings { excludes_file, ignore_case }
    }

    pub(super) fn tracked(&self, cache: &Cache, checkout: &Checkout) -> Tracked {
        // Reading the index would otherwise run the user's file system monitor.
        let arguments = ["-c", "core.fsmonitor=", "ls-files", "-z"];
        let index = |_: &[u8]| vec![checkout.git_dir.join("index")];
        let text = self.ask(cache, Some(checkout), &arguments, index);
        let mut start = 0;
        let paths = text.find_iter("\0").map(|end| std::mem::replace(&mut start, end + 1)..end);
        Tracked { paths: paths.collect(), text }
    }

    fn ask(
        &self,
        cache: &Cache,
        checkout: Option<&Checkout>,
        arguments: &[&str],
        sources: impl FnOnce(&[u8]) -> Vec<PathBuf>,
    ) -> BString {
        let git_dir = checkout.map(|checkout| path::from_os(&checkout.git_dir));
        // No folder's path, which is the other kind of key, has a NUL.
        let question = BString::from(cache::encode(&('\0', git_dir, arguments, &self.env)));
        if let Some(answer) = cache.get::<Answer>(question.as_ref())
            && answer.sources.iter().all(|(file, then)| stamp(as_path(file)) == *then)
        {
            return answer.output;
        }
        let asked = SystemTime::now();
        let Some(output) = self.run(checkout, arguments) else { return BString::default() };
        let mut files = sources(&output);
        files.sort();
        files.dedup();
        let sources = files.iter().map(|file| (path::from_os(file).into(), stamp(file))).collect();
        let answer = Answer { sources, output };
        if answer.sources.iter().filter_map(|source| source.1).all(|it| it.is_settled_at(asked)) {
            cache.set(question.as_ref(), &answer);
        }
        answer.output
    }

    fn run(&self, checkout: Option<&Checkout>, arguments: &[&str]) -> Option<BString> {
        let output = self.for_reading(checkout).args(arguments).output().ok()?;
        output.status.success().then(|| output.stdout.into())
    }

    /// With the user's settings. It takes no lock and fetches nothing.
    pub fn for_reading(&self, checkout: Option<&Checkout>) -> Command {
        let mut git = Command::new("git");
        git.env_clear()
            .envs(&self.env)
            .env("GIT_OPTIONAL_LOCKS", "0")
            .env("GIT_NO_LAZY_FETCH", "1");
        match checkout {
            Some(checkout) => git.current_dir(&checkout.top).env("GIT_DIR", &checkout.git_dir),
            None => git.current_dir("/"),
        };
        git
    }

    /// The files that git would read if they existed.
    fn config_files(&self, checkout: Option<&Checkout>) -> impl Iterator<Item = PathBuf> {
        let files = [
            self.path("GIT_CONFIG_GLOBAL"),
            self.path("HOME").map(|home| home.join(".gitconfig")),
            self.config_folder().map(|folder| folder.join("config")),
            checkout.map(|checkout| checkout.common_dir().join("config")),
            checkout.map(|checkout| checkout.git_dir.join("config.worktree")),
        ];
        files.into_iter().flatten()
    }

    fn config_folder(&self) -> Option<PathBuf> {
        let default = || Some(self.path("HOME")?.join(".config"));
        Some(self.path("XDG_CONFIG_HOME").or_else(default)?.join("git"))
    }

    fn expand(&self, file: &Path) -> Option<PathBuf> {
        match file.strip_prefix("~") {
            Ok(rest) => Some(self.path("HOME")?.join(rest)),
            Err(_) => Some(file.to_owned()),
        }
    }

    fn path(&self, variable: &str) -> Option<PathBuf> {
        self.env.get(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
    }
}

impl Tracked {
    /// Whether git tracks `path`, or anything inside it.
    pub fn reaches(&self, path: &BStr) -> bool {
        let inside = path::join(path, b"");
        self.first_from(path) == path || self.first_from(&inside).starts_with(&inside)
    }

    fn first_from(&self, path: &[u8]) -> &[u8] {
        let text = |range: &Range<usize>| &self.text[range.clone()];
        self.paths.get(self.paths.partition_point(|range| text(range) < path)).map_or(b"", text)
    }
}

/// A line of the user's configuration.
struct Variable<'a> {
    file: &'a Path,
    key: &'a [u8],
    value: Option<&'a [u8]>,
}

impl Variable<'_> {
    fn is_true(&self) -> bool {
        let is = |word: &str| self.value.is_none_or(|it| it.eq_ignore_ascii_case(word.as_bytes()));
        ["true", "yes", "on", "1"].into_iter().any(is)
    }
}

/// Parses `file:PATH NUL KEY [LF VALUE] NUL`, repeated.
fn variables(output: &[u8]) -> impl Iterator<Item = Variable<'_>> {
    let mut fields = output.split_str("\0");
    std::iter::from_fn(move || {
        let (_, file) = fields.next()?.split_once_str(":")?;
        let mut parts = fields.next()?.splitn_str(2, "\n");
        Some(Variable { file: as_path(file), key: parts.next()?, value: parts.next() })
    })
}

fn as_path(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

fn stamp(file: &Path) -> Option<Stamp> {
    file.metadata().ok().as_ref().map(Stamp::of)
}
