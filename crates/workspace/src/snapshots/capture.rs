//! The second half of a snapshot: stores what the survey found changed.

use std::sync::{Mutex, PoisonError};

use bstr::BStr;
use loompad_protocol::{Code, Problem, Untracked};
use rayon::prelude::*;

use super::disk::{self, Reading};
use super::error::Result;
use super::limits::SKIPPED_NAMED;
use super::listing::{Builder, File, Node, Reason, Trees};
use super::objects::{Hash, Kind, Objects};
use super::survey::{Finding, Folder, Record, Scope, survey};
use super::{lock, path};

/// The top folder, and what is left out though no pattern ignores it.
pub(super) fn capture(scope: &Scope, objects: &Objects) -> Result<(Trees, Vec<Untracked>)> {
    let capture = Capture { scope, objects, skipped: Mutex::default() };
    let top = match capture.node("".into(), b"", survey(scope)?)? {
        Some((Node::Folder(listing), Some(files))) => Trees { files, listing },
        other => return Err(no_tree(scope, other.map(|(node, _)| node)).into()),
    };
    let mut skipped = capture.skipped.into_inner().unwrap_or_else(PoisonError::into_inner);
    skipped.sort_by(|a, b| a.path.cmp(&b.path));
    skipped.truncate(SKIPPED_NAMED);
    Ok((top, skipped))
}

struct Capture<'a> {
    scope: &'a Scope<'a>,
    objects: &'a Objects<'a>,
    skipped: Mutex<Vec<Untracked>>,
}

impl Capture<'_> {
    /// A folder comes with its tree of files. `None` for something that has vanished.
    fn node(
        &self,
        folder: &BStr,
        name: &[u8],
        finding: Finding,
    ) -> Result<Option<(Node, Option<Hash>)>> {
        let subfolder = |trees: Trees| Some((Node::Folder(trees.listing), Some(trees.files)));
        let node = match finding {
            Finding::Gone => None,
            Finding::Known(node) => Some(node),
            Finding::Unread => self.file(path::join(folder, name).as_ref())?,
            Finding::Unchanged(trees) => return Ok(subfolder(trees)),
            Finding::Folder(folder) => return self.folder(*folder).map(subfolder),
        };
        if let Some(reason) = node.and_then(Node::skipped) {
            lock(&self.skipped).push(reason.at(path::join(folder, name).as_ref()));
        }
        Ok(node.map(|node| (node, None)))
    }

    fn file(&self, path: &BStr) -> Result<Option<Node>> {
        Ok(match disk::read(rustix::fs::CWD, &path::on_disk(self.scope.top, path)) {
            Reading::Nothing => None,
            Reading::LeftOut(reason) => Some(Node::LeftOut(reason)),
            Reading::File(mode, content) => {
                Some(Node::File(File { mode, content: self.objects.put(Kind::Blob, content)? }))
            }
        })
    }

    fn folder(&self, Folder { path, excludes, entries }: Folder) -> Result<Trees> {
        let entries = entries.into_par_iter().filter_map(|(sighting, finding)| {
            let node = self.node(path.as_ref(), &sighting.name, finding).transpose()?;
            Some(node.map(|node| (sighting, node)))
        });
        let mut builder = Builder::default();
        let entries =
            entries.collect::<Result<Vec<_>>>()?.into_iter().map(|(sighting, (node, files))| {
                builder.add(&sighting.name, node, files);
                (sighting, node)
            });
        let entries = entries.collect();
        let trees = builder.store(self.objects)?;
        self.scope.cache.set(path.as_ref(), &Record { excludes, trees, entries });
        Ok(trees)
    }
}

fn no_tree(scope: &Scope, found: Option<Node>) -> Problem {
    let top = scope.top.display();
    if found == Some(Node::LeftOut(Reason::Crowded)) {
        let most = scope.limits.folder_names;
        let message = format!("{top} has more than {most} names, too many for a snapshot");
        return Problem::new(Code::TooLarge, message).hint("Move some into an ignored folder.");
    }
    Problem::new(Code::Storage, format!("{top} cannot be read"))
        .hint("Check that the folder is still there, and that you may open it.")
}
