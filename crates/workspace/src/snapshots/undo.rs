//! Plans an undo from three snapshots, without looking at the tree.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use bstr::{BStr, BString};
use loompad_protocol::ChangedFile;

use super::compare::{self, Difference};
use super::error::Result;
use super::listing::{File, Found, Mode, Node, View};
use super::objects::{Hash, Kind};
use super::store::Store;
use super::{path, text};

#[derive(Clone, Debug)]
pub struct UndoPlan {
    /// What the undo does to the tree as it is now, by path.
    pub files: Vec<ChangedFile>,
    /// The paths where later work is in the way. A plan with any cannot be applied.
    pub conflicts: Vec<String>,
    pub(super) steps: Vec<Difference>,
    /// Folders that came with the change. They go if the steps leave them empty.
    pub(super) new_folders: BTreeSet<BString>,
}

pub(super) fn plan(
    store: &Store,
    before: Hash,
    after: Hash,
    now: Hash,
    except: &[String],
) -> Result<UndoPlan> {
    let except: HashSet<_> = except.iter().map(Path::new).collect();
    let mut now = View::new(store, now);
    let (mut wanted, mut conflicts) = (Vec::new(), Vec::new());
    for reversal in compare::differences(store, after, before)? {
        let shown = path::show(reversal.path.as_ref());
        if Path::new(&shown).ancestors().any(|path| except.contains(path)) {
            continue;
        }
        match rebase(store, &reversal, now.find(reversal.path.as_ref())?)? {
            Some(step) if step.from == step.to => {}
            Some(step) => wanted.push(step),
            None => conflicts.push(shown),
        }
    }

    let removals = wanted.iter().filter(|step| step.to.is_none());
    let mut room = Room { store, now, removed: removals.map(|step| step.path.clone()).collect() };
    let mut steps = Vec::new();
    for step in wanted {
        if step.from.is_some() || room.admits(step.path.as_ref())? {
            steps.push(step);
        } else {
            conflicts.push(path::show(step.path.as_ref()));
        }
    }
    conflicts.sort();

    let mut before = View::new(store, before);
    let mut new_folders = BTreeSet::new();
    for folder in room.removed.iter().flat_map(|path| path::folders_around(path.as_ref())) {
        if before.find(folder)? == Found::Nothing {
            new_folders.insert(folder.to_owned());
        }
    }
    store.objects.flush()?;
    Ok(UndoPlan { files: compare::summarise(store, &steps)?, conflicts, steps, new_folders })
}

/// The same change, made to what is there `now`. `None` on a conflict.
fn rebase(store: &Store, change: &Difference, now: Found) -> Result<Option<Difference>> {
    let from = match now {
        Found::File(file) => Some(file),
        Found::Nothing | Found::Folder(_) => None,
        Found::LeftOut(_) => return Ok(None),
    };
    let to = match (change.from, from, change.to) {
        (Some(base), Some(ours), Some(theirs)) => merge(store, [base, ours, theirs])?.map(Some),
        (base, ours, theirs) => pick([base, ours, theirs]),
    };
    Ok(to.map(|to| Difference { path: change.path.clone(), from, to }))
}

fn merge(store: &Store, files: [File; 3]) -> Result<Option<File>> {
    if files.iter().any(|file| file.mode == Mode::Link) {
        return Ok(pick(files));
    }
    let Some(mode) = pick(files.map(|file| file.mode)) else { return Ok(None) };
    let contents = files.map(|file| file.content);
    if let Some(content) = pick(contents) {
        return Ok(Some(File { mode, content }));
    }
    let [base, ours, theirs] = contents.map(|content| store.blob(content));
    let Some(merged) = text::merge(&base?, &ours?, &theirs?) else { return Ok(None) };
    Ok(Some(File { mode, content: store.objects.put(Kind::Blob, merged)? }))
}

/// The three-way merge of something indivisible.
fn pick<T: PartialEq>([base, ours, theirs]: [T; 3]) -> Option<T> {
    if ours == base { Some(theirs) } else { (theirs == base || theirs == ours).then_some(ours) }
}

/// Where a file can be put back, once the undo has removed its files.
struct Room<'a> {
    store: &'a Store<'a>,
    now: View<'a>,
    removed: HashSet<BString>,
}

impl Room<'_> {
    fn admits(&mut self, path: &BStr) -> Result<bool> {
        for folder in path::folders_around(path) {
            if matches!(self.now.find(folder)?, Found::File(_)) {
                return Ok(self.removed.contains(folder));
            }
        }
        match self.now.find(path)? {
            Found::Folder(listing) => self.is_emptied(path, listing),
            _ => Ok(true),
        }
    }

    fn is_emptied(&self, folder: &BStr, listing: Hash) -> Result<bool> {
        for (name, node) in self.store.listing(listing)? {
            let path = path::join(folder, &name);
            let goes = match node {
                Node::Folder(listing) => self.is_emptied(path.as_ref(), listing)?,
                Node::File(_) | Node::LeftOut(_) => self.removed.contains(&path),
            };
            if !goes {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
