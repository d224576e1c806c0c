//! Which files differ between two snapshots.

use std::collections::BTreeMap;

use bstr::{BStr, BString};
use loompad_protocol::{Change, ChangedFile};

use super::error::Result;
use super::listing::{File, Node};
use super::objects::Hash;
use super::path;
use super::store::Store;
use super::text::Differ;

/// One file's change. `None` is no file.
#[derive(Clone, Debug)]
pub(super) struct Difference {
    pub path: BString,
    pub from: Option<File>,
    pub to: Option<File>,
}

impl Difference {
    pub fn change(&self) -> Change {
        match (self.from, self.to) {
            (None, _) => Change::Added,
            (_, None) => Change::Deleted,
            _ => Change::Modified,
        }
    }

    pub fn reversed(&self) -> Self {
        Self { path: self.path.clone(), from: self.to, to: self.from }
    }

    /// The bytes on each side, empty where there is no file.
    pub fn contents(&self, store: &Store) -> Result<[Vec<u8>; 2]> {
        let read =
            |file: Option<File>| file.map_or(Ok(Vec::new()), |file| store.blob(file.content));
        Ok([read(self.from)?, read(self.to)?])
    }
}

/// By path. It reads only the listings that differ.
pub(super) fn differences(store: &Store, before: Hash, after: Hash) -> Result<Vec<Difference>> {
    let mut found = Vec::new();
    compare_folders(store, "".into(), [Some(before), Some(after)], &mut found)?;
    found.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(found)
}

fn compare_folders(
    store: &Store,
    folder: &BStr,
    listings: [Option<Hash>; 2],
    found: &mut Vec<Difference>,
) -> Result<()> {
    if listings[0] == listings[1] {
        return Ok(());
    }
    let mut names = BTreeMap::<BString, [Option<Node>; 2]>::new();
    for (side, listing) in listings.into_iter().enumerate() {
        let Some(listing) = listing else { continue };
        for (name, node) in store.listing(listing)? {
            names.entry(name).or_default()[side] = Some(node);
        }
    }
    for (name, nodes) in names {
        let is_unknown = nodes.iter().any(|node| matches!(node, Some(Node::LeftOut(_))));
        if is_unknown || nodes[0] == nodes[1] {
            continue;
        }
        let path = path::join(folder, &name);
        compare_folders(store, path.as_ref(), nodes.map(|node| node?.folder()), found)?;
        let [from, to] = nodes.map(|node| node?.file());
        if from != to {
            found.push(Difference { path, from, to });
        }
    }
    Ok(())
}

pub(super) fn summarise(store: &Store, differences: &[Difference]) -> Result<Vec<ChangedFile>> {
    let differ = Differ::new();
    let summarise = |difference: &Difference| {
        let [old, new] = difference.contents(store)?;
        Ok(ChangedFile {
            path: path::show(difference.path.as_ref()),
            change: difference.change(),
            lines: differ.diff(&old, &new).map(|diff| diff.added_and_removed()),
            unexplained: false,
        })
    };
    differences.iter().map(summarise).collect()
}
