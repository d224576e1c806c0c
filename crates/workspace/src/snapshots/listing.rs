//! What a snapshot is made of, and how a path is found in one.
//!
//! A git tree can hold neither a file's permissions nor a name that was left out. So each folder
//! has a second tree, its listing, with names such as `600: key` and `ignored: target`.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use bstr::{BStr, BString, ByteSlice};
use loompad_protocol::Untracked;
use serde::{Deserialize, Serialize};

use super::error::Result;
use super::objects::{Hash, Kind, Objects};
use super::path;
use super::store::Store;

/// The names in one folder, sorted.
pub(super) type Listing = Vec<(BString, Node)>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Node {
    File(File),
    /// The hash of its listing.
    Folder(Hash),
    LeftOut(Reason),
}

impl Node {
    pub fn file(self) -> Option<File> {
        if let Self::File(file) = self { Some(file) } else { None }
    }

    pub fn folder(self) -> Option<Hash> {
        if let Self::Folder(listing) = self { Some(listing) } else { None }
    }

    /// Why it is left out, unless the user asked for that.
    pub fn skipped(self) -> Option<Reason> {
        match self {
            Self::LeftOut(reason) if reason != Reason::Ignored => Some(reason),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct File {
    pub mode: Mode,
    /// The hash of its bytes, or of a link's target.
    pub content: Hash,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Mode {
    Regular { permissions: u16 },
    Link,
}

impl Mode {
    pub fn in_git(self) -> &'static str {
        match self {
            Self::Link => "120000",
            Self::Regular { permissions } if permissions & 0o100 != 0 => "100755",
            Self::Regular { .. } => "100644",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Reason {
    Ignored,
    TooLarge,
    Unreadable,
    Special,
    Changing,
    Crowded,
    TooDeep,
}

/// The words are part of the stored format.
const REASONS: [(Reason, &str); 7] = [
    (Reason::Ignored, "ignored"),
    (Reason::TooLarge, "too large"),
    (Reason::Unreadable, "unreadable"),
    (Reason::Special, "not a regular file"),
    (Reason::Changing, "being written"),
    (Reason::Crowded, "too many files"),
    (Reason::TooDeep, "nested too deeply"),
];

impl Reason {
    pub fn at(self, path: &BStr) -> Untracked {
        Untracked { path: path::show(path), reason: self.words() }
    }

    fn words(self) -> String {
        REASONS.iter().filter(|(reason, _)| *reason == self).map(|(_, words)| *words).collect()
    }
}

/// A folder as it is stored.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Trees {
    pub files: Hash,
    pub listing: Hash,
}

/// A folder's two trees in the making. Each entry is a name, a mode and an object.
#[derive(Default)]
pub(super) struct Builder {
    files: Vec<(Vec<u8>, &'static str, Hash)>,
    listing: Vec<(Vec<u8>, &'static str, Hash)>,
}

const TREE: &str = "40000";

impl Builder {
    /// A folder comes with its tree of `files`.
    pub fn add(&mut self, name: &[u8], node: Node, files: Option<Hash>) {
        let (label, mode, object) = match node {
            Node::File(File { mode, content }) => {
                self.files.push((name.into(), mode.in_git(), content));
                match mode {
                    Mode::Regular { permissions } => {
                        (format!("{permissions:o}"), "100644", content)
                    }
                    Mode::Link => ("link".into(), "100644", content),
                }
            }
            Node::Folder(listing) => ("folder".into(), TREE, listing),
            Node::LeftOut(reason) => (reason.words(), "100644", Hash::of(b"")),
        };
        self.files.extend(files.map(|files| (name.into(), TREE, files)));
        self.listing.push(([label.as_bytes(), b": ", name].concat(), mode, object));
    }

    pub fn store(self, objects: &Objects) -> Result<Trees> {
        objects.put(Kind::Blob, Vec::new())?;
        let [files, listing] = [self.files, self.listing].map(|mut entries| {
            // Git sorts a folder as if its name ended in a slash.
            entries.sort_by_cached_key(|(name, mode, _)| {
                [name, &b"/"[..usize::from(*mode == TREE)]].concat()
            });
            let entries = entries
                .iter()
                .flat_map(|(name, mode, object)| [mode.as_bytes(), b" ", name, b"\0", &object.0]);
            objects.put(Kind::Tree, bstr::concat(entries))
        });
        Ok(Trees { files: files?, listing: listing? })
    }
}

pub(super) fn decode(mut tree: &[u8]) -> Option<Listing> {
    let mut listing = Listing::new();
    while let Some((entry, rest)) = tree.split_once_str("\0") {
        let (label, name) = entry.split_once_str(" ")?.1.split_once_str(": ")?;
        let (object, rest) = rest.split_first_chunk()?;
        let file = |mode| Node::File(File { mode, content: Hash(*object) });
        let node = match label.to_str().ok()? {
            "folder" => Node::Folder(Hash(*object)),
            "link" => file(Mode::Link),
            label => match u16::from_str_radix(label, 8) {
                Ok(permissions) => file(Mode::Regular { permissions }),
                Err(_) => Node::LeftOut(REASONS.iter().find(|(_, words)| *words == label)?.0),
            },
        };
        listing.push((name.into(), node));
        tree = rest;
    }
    listing.sort_by(|a, b| a.0.cmp(&b.0));
    Some(listing)
}

/// Finds paths in one snapshot, reading each listing once.
pub(super) struct View<'a> {
    store: &'a Store<'a>,
    root: Hash,
    listings: HashMap<Hash, Listing>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Found {
    Nothing,
    File(File),
    Folder(Hash),
    /// The path was left out, or a folder around it was.
    LeftOut(Reason),
}

impl<'a> View<'a> {
    pub fn new(store: &'a Store, root: Hash) -> Self {
        Self { store, root, listings: HashMap::new() }
    }

    pub fn find(&mut self, path: &BStr) -> Result<Found> {
        let mut found = Found::Folder(self.root);
        for name in path.split_str("/").filter(|name| !matches!(*name, b"" | b".")) {
            let listing = match found {
                Found::Folder(hash) => self.listing(hash)?,
                Found::LeftOut(_) => break,
                Found::Nothing | Found::File(_) => return Ok(Found::Nothing),
            };
            let index = listing.binary_search_by(|(other, _)| other.as_slice().cmp(name));
            found = match index.map(|index| listing[index].1) {
                Ok(Node::File(file)) => Found::File(file),
                Ok(Node::Folder(hash)) => Found::Folder(hash),
                Ok(Node::LeftOut(reason)) => Found::LeftOut(reason),
                Err(_) => Found::Nothing,
            };
        }
        Ok(found)
    }

    fn listing(&mut self, hash: Hash) -> Result<&Listing> {
        Ok(match self.listings.entry(hash) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => unknown.insert(self.store.listing(hash)?),
        })
    }
}
