//! What one snapshot learned that makes the next one quick: how each folder looked, and what git
//! said. It is a file, so an idle tree costs no memory, and a restart no speed.

use std::collections::BTreeMap;
use std::fs;
use std::sync::Mutex;

use bstr::{BStr, BString};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::error::Result;
use super::lock;
use super::objects::Hash;
use super::store::Store;

pub(super) const FILE: &str = "loom-cache";

pub(super) struct Cache<'a> {
    last: BTreeMap<&'a BStr, &'a BStr>,
    /// Only what this snapshot used, so the cache names no object that the snapshot lacks.
    /// `None` stands for the last value.
    next: Mutex<BTreeMap<BString, Option<BString>>>,
}

impl<'a> Cache<'a> {
    /// It starts empty if the `saved` one is of a snapshot that is no longer kept.
    pub fn new(saved: &'a [u8], store: &Store) -> Self {
        let last = postcard::from_bytes(saved).ok().filter(|(commit, _)| store.holds(*commit));
        Self { last: last.map(|(_, entries)| entries).unwrap_or_default(), next: Mutex::default() }
    }

    pub fn get<T: DeserializeOwned>(&self, key: &BStr) -> Option<T> {
        let value = self.last.get(key)?;
        lock(&self.next).insert(key.into(), None);
        postcard::from_bytes(value).ok()
    }

    pub fn set(&self, key: &BStr, value: &impl Serialize) {
        lock(&self.next).insert(key.into(), Some(encode(value).into()));
    }

    pub fn save(&self, store: &Store, commit: Hash) -> Result<()> {
        let next = lock(&self.next);
        let entries = next.iter().map(|(key, value)| {
            let key: &BStr = key.as_ref();
            (key, value.as_ref().map_or_else(|| self.last[key], BString::as_ref))
        });
        let entries: BTreeMap<&BStr, &BStr> = entries.collect();
        if entries != self.last {
            let draft = store.folder.join("draft");
            fs::write(&draft, encode(&(commit, entries)))?;
            fs::rename(draft, store.folder.join(FILE))?;
        }
        Ok(())
    }
}

pub(super) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("plain data can be encoded")
}
