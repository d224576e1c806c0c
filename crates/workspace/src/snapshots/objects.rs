//! The objects of a bare git directory. Loom names and packs new ones; git indexes and reads them.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Output, Stdio};
use std::sync::Mutex;

use bstr::ByteSlice;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::error::{Error, Result};
use super::git::Git;
use super::lock;

/// New objects wait in memory until there are this many bytes of them.
const PACK_BYTES: usize = 8_000_000;
/// Fewer bytes are stored without asking if they are there. Merging packs drops what is doubled.
const UNASKED_BYTES: usize = 64_000;

/// An object's id in a SHA-256 repository.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct Hash(pub [u8; 32]);

/// With the numbers that a pack uses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Commit = 1,
    Tree = 2,
    Blob = 3,
}

impl Hash {
    pub fn of(content: &[u8]) -> Self {
        Self::of_kind(Kind::Blob, content)
    }

    fn of_kind(kind: Kind, content: &[u8]) -> Self {
        let header =
            format!("{} {}\0", ["commit", "tree", "blob"][kind as usize - 1], content.len());
        Self(Sha256::new().chain_update(header).chain_update(content).finalize().into())
    }

    pub fn parse(id: &str) -> Option<Self> {
        Some(Self(hex::decode(id).ok()?.try_into().ok()?))
    }

    pub fn id(self) -> String {
        hex::encode(self.0)
    }
}

pub(super) struct Objects<'a> {
    folder: &'a Path,
    git: &'a Git,
    unwritten: Mutex<Batch>,
    reader: Mutex<Option<Reader>>,
}

#[derive(Default)]
struct Batch {
    objects: BTreeMap<Hash, (Kind, Vec<u8>)>,
    bytes: usize,
}

/// A running `git cat-file --batch`.
struct Reader(Child, BufReader<ChildStdout>);

impl<'a> Objects<'a> {
    pub fn new(folder: &'a Path, git: &'a Git) -> Self {
        Self { folder, git, unwritten: Mutex::default(), reader: Mutex::default() }
    }

    /// The object can be read at once, and outlasts `self` after [`Self::flush`].
    pub fn put(&self, kind: Kind, content: Vec<u8>) -> Result<Hash> {
        let (hash, bytes) = (Hash::of_kind(kind, &content), content.len());
        let mut batch = lock(&self.unwritten);
        if batch.objects.insert(hash, (kind, content)).is_none() {
            batch.bytes += bytes;
        }
        if batch.bytes > PACK_BYTES {
            let full = std::mem::take(&mut *batch);
            drop(batch);
            self.write(full)?;
        }
        Ok(hash)
    }

    pub fn flush(&self) -> Result<()> {
        self.write(std::mem::take(&mut *lock(&self.unwritten)))
    }

    pub fn get(&self, kind: Kind, hash: Hash) -> Result<Vec<u8>> {
        if let Some((_, content)) = lock(&self.unwritten).objects.get(&hash) {
            return Ok(content.clone());
        }
        let mut reader = lock(&self.reader);
        let reader = match &mut *reader {
            Some(reader) => reader,
            none => none.insert(Reader::start(self.git(["cat-file", "--batch=%(objectsize)"]))?),
        };
        reader.read(hash).filter(|it| Hash::of_kind(kind, it) == hash).ok_or(Error::Damaged)
    }

    /// Git in this directory, with none of the user's settings.
    pub fn git<const N: usize>(&self, arguments: [&str; N]) -> Command {
        let mut git = self.git.without_settings();
        git.current_dir(self.folder).env("GIT_DIR", ".").args(arguments);
        git
    }

    fn write(&self, Batch { mut objects, bytes }: Batch) -> Result<()> {
        if bytes > UNASKED_BYTES && fs::exists(self.folder.join("packed-refs"))? {
            let ids: String = objects.keys().map(|hash| hash.id() + "\n").collect();
            let check = self.git(["cat-file", "--batch-check=", "--buffer"]);
            let answers = run(check, ids.as_bytes())?;
            let mut is_missing = answers.lines().map(|answer| answer.ends_with("missing"));
            // Git claims to have the empty tree, even where it does not.
            objects
                .retain(|_, (_, content)| is_missing.next() != Some(false) || content.is_empty());
        }
        if !objects.is_empty() {
            run(self.git(["index-pack", "--stdin"]), &pack(objects.into_values())?)?;
        }
        Ok(())
    }
}

/// Gives `git` its input, and returns its output.
pub(super) fn run(mut git: Command, input: &[u8]) -> Result<String> {
    git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = git.spawn().map_err(Error::NoGit)?;
    let mut stdin = child.stdin.take().expect("it is piped");
    check(std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output()
    })?)
}

pub(super) fn check(output: Output) -> Result<String> {
    if !output.status.success() {
        return Err(Error::Git(output.stderr.trim().into()));
    }
    Ok(output.stdout.as_bstr().to_string())
}

/// As in gitformat-pack(5), without deltas.
fn pack(objects: impl ExactSizeIterator<Item = (Kind, Vec<u8>)>) -> Result<Vec<u8>> {
    let mut pack = [*b"PACK", 2_u32.to_be_bytes(), (objects.len() as u32).to_be_bytes()].concat();
    let mut zlib = ZlibEncoder::new(Vec::new(), Compression::fast());
    for (kind, content) in objects {
        let (mut byte, mut rest) =
            ((kind as u8) << 4 | content.len() as u8 & 0xf, content.len() >> 4);
        while rest > 0 {
            pack.push(byte | 0x80);
            (byte, rest) = (rest as u8 & 0x7f, rest >> 7);
        }
        pack.push(byte);
        zlib.write_all(&content)?;
        pack.extend(zlib.reset(Vec::new())?);
    }
    pack.extend(Sha256::digest(&pack));
    Ok(pack)
}

impl Reader {
    fn start(mut git: Command) -> Result<Self> {
        git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = git.spawn().map_err(Error::NoGit)?;
        let output = BufReader::new(child.stdout.take().expect("it is piped"));
        Ok(Self(child, output))
    }

    fn read(&mut self, hash: Hash) -> Option<Vec<u8>> {
        let Self(child, output) = self;
        child.stdin.as_ref()?.write_all((hash.id() + "\n").as_bytes()).ok()?;
        let size: usize = output.lines().next()?.ok()?.parse().ok()?;
        let mut content = vec![0; size + "\n".len()];
        output.read_exact(&mut content).ok()?;
        content.pop();
        Some(content)
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}
