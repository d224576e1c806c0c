//! A tree's snapshots, as a bare git directory.
//!
//! A snapshot is a commit of the files, with a tag that says when it was taken. What a git tree
//! cannot say is in its [`listing`](super::listing), under `refs/listings/`. All refs are in
//! `packed-refs`, which is replaced in one rename once the objects are safe. A crash therefore
//! leaves neither half of a snapshot nor a lock.

use std::collections::BTreeMap;
use std::fs::{self, DirBuilder, File};
use std::io::ErrorKind;
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;
use std::sync::Mutex;

use jiff::{SignedDuration, Timestamp};
use loompad_protocol::{Code, Problem};

use super::error::{Error, Result};
use super::git::Git;
use super::listing::{self, Listing, Trees};
use super::lock;
use super::objects::{Hash, Kind, Objects};

const VERSION: u32 = 1;
const CONFIG: &str = "[core]\nrepositoryFormatVersion = 1\nbare = true\n\
                      [extensions]\nobjectFormat = sha256\n\
                      [pack]\nwindow = 0\nwriteReverseIndex = false\n\
                      [repack]\nwriteBitmaps = false\nupdateServerInfo = false\n";
/// A tag's name, in UTC.
const TIME: &str = "%Y%m%dT%H%M%S%.6f%z";

pub(super) struct Store<'a> {
    pub folder: &'a Path,
    pub objects: Objects<'a>,
    /// Oldest first.
    pub kept: Vec<Kept>,
    /// The folder, locked for as long as a process has it open.
    pub lock: File,
    memo: &'a Mutex<Memo>,
}

/// `packed-refs` as it was last read or written. With thousands of snapshots, parsing that for
/// each call would take most of a turn.
#[derive(Default)]
pub(super) struct Memo {
    mark: (usize, String),
    kept: Vec<Kept>,
}

impl Memo {
    /// A change either drops snapshots, or ends the file with a new time.
    fn mark_of(packed_refs: &str) -> (usize, String) {
        (packed_refs.len(), packed_refs.lines().next_back().unwrap_or_default().to_owned())
    }
}

#[derive(Clone, Copy)]
pub(super) struct Kept {
    pub commit: Hash,
    pub listing: Hash,
    /// When the tree last came into this state.
    pub taken: Timestamp,
}

impl<'a> Store<'a> {
    pub fn open(folder: &'a Path, git: &'a Git, memo: &'a Mutex<Memo>) -> Result<Self> {
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        let lock = File::open(folder)?;
        lock.lock()?;
        let objects = Objects::new(folder, git);
        let mut store = Self { folder, objects, kept: Vec::new(), lock, memo };
        match store.read("loom-version")?.map(|version| version.trim().parse()) {
            Some(Ok(VERSION)) => {}
            Some(Ok(_)) => return Err(Error::Newer),
            Some(Err(_)) => return Err(Error::Damaged),
            None => store.initialise()?,
        }
        store.kept = store.read_refs()?;
        Ok(store)
    }

    fn read_refs(&self) -> Result<Vec<Kept>> {
        let text = self.read("packed-refs")?.unwrap_or_default();
        let (mut memo, mark) = (lock(self.memo), Memo::mark_of(&text));
        if memo.mark != mark {
            *memo = Memo { mark, kept: parse(&text).ok_or(Error::Damaged)? };
        }
        Ok(memo.kept.clone())
    }

    fn initialise(&self) -> Result<()> {
        fs::create_dir_all(self.folder.join("objects/pack"))?;
        fs::create_dir_all(self.folder.join("refs"))?;
        self.replace("HEAD", "ref: refs/heads/latest\n")?;
        self.replace("config", CONFIG)?;
        self.replace("loom-version", &format!("{VERSION}\n"))
    }

    pub fn blob(&self, hash: Hash) -> Result<Vec<u8>> {
        self.objects.get(Kind::Blob, hash)
    }

    pub fn listing(&self, hash: Hash) -> Result<Listing> {
        listing::decode(&self.objects.get(Kind::Tree, hash)?).ok_or(Error::Damaged)
    }

    pub fn find(&self, id: &str) -> Result<Kept> {
        let commit = Hash::parse(id);
        let kept = self.kept.iter().copied().find(|kept| Some(kept.commit) == commit);
        Ok(kept.ok_or_else(|| {
            Problem::new(Code::NotFound, format!("snapshot {id:.12} is no longer kept"))
                .hint("Old snapshots are pruned. Only more recent changes can be shown or undone.")
        })?)
    }

    /// The top listing of the snapshot `id`.
    pub fn root(&self, id: &str) -> Result<Hash> {
        Ok(self.find(id)?.listing)
    }

    pub fn holds(&self, commit: Hash) -> bool {
        self.kept.iter().any(|kept| kept.commit == commit)
    }

    /// Makes a snapshot of the top folder. Its commit has no parent or date, so that equal trees
    /// have equal ids, and any snapshot can be dropped.
    pub fn commit(&mut self, Trees { files, listing }: Trees) -> Result<Hash> {
        let (tree, by, id) = (files.id(), "Loom <> 0 +0000", listing.id());
        let text =
            format!("tree {tree}\nauthor {by}\ncommitter {by}\n\nSnapshot\n\nListing: {id}\n");
        let commit = self.objects.put(Kind::Commit, text.into_bytes())?;
        if !self.holds(commit) {
            self.objects.flush()?;
        }
        self.add(commit, listing)?;
        Ok(commit)
    }

    /// Makes it the newest, even if the clock was set back.
    pub fn add(&mut self, commit: Hash, listing: Hash) -> Result<()> {
        let taken = match self.kept.last() {
            Some(newest) if newest.commit == commit => return Ok(()),
            Some(newest) => Timestamp::now().max(newest.taken + SignedDuration::from_micros(1)),
            None => Timestamp::now(),
        };
        self.kept.retain(|kept| kept.commit != commit);
        self.kept.push(Kept { commit, listing, taken });
        self.write_refs()
    }

    pub fn write_refs(&self) -> Result<()> {
        let latest = self.kept.last().map(|it| format!("{} refs/heads/latest\n", it.commit.id()));
        let refs = self.kept.iter().map(|Kept { commit, listing, taken }| {
            let (commit, listing, time) = (commit.id(), listing.id(), taken.strftime(TIME));
            format!("{listing} refs/listings/{time}\n{commit} refs/tags/{time}\n")
        });
        let text: String = latest.into_iter().chain(refs).collect();
        self.replace("packed-refs", &text)?;
        *lock(self.memo) = Memo { mark: Memo::mark_of(&text), kept: self.kept.clone() };
        Ok(())
    }

    /// Makes all that was written safe from a power cut.
    pub fn sync(&self) -> Result<()> {
        File::open(self.folder.join("objects/pack"))?.sync_all()?;
        Ok(self.lock.sync_all()?)
    }

    fn read(&self, name: &str) -> Result<Option<String>> {
        match fs::read_to_string(self.folder.join(name)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            text => Ok(Some(text?)),
        }
    }

    fn replace(&self, name: &str, text: &str) -> Result<()> {
        let draft = self.folder.join("draft");
        fs::write(&draft, text)?;
        File::open(&draft)?.sync_data()?;
        Ok(fs::rename(draft, self.folder.join(name))?)
    }
}

/// Also reads the file as `git gc` rewrites it: sorted, and with lines of other kinds.
fn parse(packed_refs: &str) -> Option<Vec<Kept>> {
    let lines = packed_refs.lines().filter(|line| !line.starts_with(['#', '^']));
    let refs = lines.map(|line| line.split_once(" refs/").map(|(id, name)| (name, id)));
    let refs: BTreeMap<_, _> = refs.collect::<Option<_>>()?;
    let times = refs.iter().filter_map(|(name, id)| Some((name.strip_prefix("listings/")?, id)));
    let kept = times.map(|(time, listing)| {
        Some(Kept {
            commit: Hash::parse(refs.get(format!("tags/{time}").as_str())?)?,
            listing: Hash::parse(listing)?,
            taken: Timestamp::strptime(TIME, time).ok()?,
        })
    });
    kept.collect()
}
