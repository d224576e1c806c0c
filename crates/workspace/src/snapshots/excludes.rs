//! Which names git would ignore in a folder, by the rules of gitignore(5).

use std::path::Path;
use std::sync::{Arc, OnceLock};

use bstr::{BStr, ByteSlice};
use gix_ignore::glob::pattern::Case;
use gix_ignore::glob::{Pattern, wildmatch};

use super::disk::{self, Reading};
use super::git::Tracked;
use super::listing::Mode;
use super::objects::Hash;
use super::path;
use super::survey::Scope;
use crate::Checkout;

/// The patterns in force in one folder.
#[derive(Clone)]
pub(super) struct Excludes {
    /// While this stays the same, so does every verdict of `matches` in the folder.
    pub digest: Hash,
    /// Later lists, and later patterns in each, override earlier ones.
    lists: Vec<Arc<PatternList>>,
    case: Case,
    repository: Option<Arc<Repository>>,
}

struct PatternList {
    /// The length of the part of a path that leads to the patterns' folder.
    base: usize,
    patterns: Vec<Pattern>,
}

struct Repository {
    base: usize,
    checkout: Checkout,
    /// Asked for when a pattern first matches.
    tracked: OnceLock<Tracked>,
}

impl Excludes {
    /// For the top of the tree or of a repository in it, where no outer pattern applies.
    pub fn starting_at(scope: &Scope, folder: &BStr, checkout: Option<Checkout>) -> Self {
        let settings = scope.git.settings(scope.cache, checkout.as_ref());
        let files = [
            settings.excludes_file.map(|file| path::on_disk(scope.top, folder).join(file)),
            checkout.as_ref().map(|checkout| checkout.common_dir().join("info/exclude")),
        ];
        let repository = checkout.map(|checkout| {
            Arc::new(Repository { base: base(folder), checkout, tracked: OnceLock::new() })
        });
        let mut excludes = Self {
            digest: Hash::of(&[settings.ignore_case.into()]),
            lists: Vec::new(),
            case: if settings.ignore_case { Case::Fold } else { Case::Sensitive },
            repository,
        };
        // Git follows a link to one of these, but not to a `.gitignore`.
        for file in files.into_iter().flatten().filter_map(|file| file.canonicalize().ok()) {
            excludes.add_file(folder, &file);
        }
        excludes
    }

    pub fn add_file(&mut self, folder: &BStr, file: &Path) {
        if let Reading::File(Mode::Regular { .. }, text) = disk::read(rustix::fs::CWD, file) {
            self.add(folder, &text);
        }
    }

    pub fn add(&mut self, folder: &BStr, text: &[u8]) {
        self.digest = Hash::of(&[&self.digest.0, folder.as_bytes(), b"\0", text].concat());
        let patterns = gix_ignore::parse(text, false).map(|(pattern, ..)| pattern).collect();
        self.lists.push(Arc::new(PatternList { base: base(folder), patterns }));
    }

    pub fn matches(&self, path: &BStr, is_folder: bool) -> bool {
        let decisive = self.lists.iter().rev().find_map(|list| {
            let path = &path[list.base..];
            let name = path.rfind_byte(b'/').map(|slash| slash + 1);
            let mode = wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
            list.patterns.iter().rfind(|pattern| {
                pattern.matches_repo_relative_path(path, name, Some(is_folder), self.case, mode)
            })
        });
        decisive.is_some_and(|pattern| !pattern.is_negative())
    }

    /// Whether git tracks `path` or something in it, which outweighs any pattern.
    pub fn is_tracked(&self, scope: &Scope, path: &BStr) -> bool {
        let Some(repository) = &self.repository else { return false };
        let ask = || scope.git.tracked(scope.cache, &repository.checkout);
        repository.tracked.get_or_init(ask).reaches(&path[repository.base..])
    }
}

fn base(folder: &BStr) -> usize {
    if folder.is_empty() { 0 } else { folder.len() + "/".len() }
}
