//! Where a window keeps its draft, and the images that were pasted into it.
//!
//! Each window locks a numbered folder for as long as it is open, so none touches another's. The
//! folders lie in the project's, and so go when that is removed.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use loompad_client::Home;
use tempfile::NamedTempFile;

use crate::composer::Draft;
use crate::scene::Site;

const DRAFT: &str = "draft.json";
const LOCK: &str = "lock";

pub struct Drafts {
    /// The path of the tree's folders, but for their number.
    stem: PathBuf,
    /// This window's folder and its lock, once it has something to keep.
    own: Option<(PathBuf, File)>,
}

impl Drafts {
    /// With the newest draft that a closed window has left in this tree.
    pub fn open(home: &Home, site: &Site) -> (Self, Draft) {
        let project = home.path().join("projects").join(site.project.id.as_str());
        let stem = project.join(format!("draft-{}", site.tree));
        let mut left: Vec<_> = folders(&stem).take_while(|folder| folder.exists()).collect();
        left.sort_by_key(|it| fs::metadata(it.join(DRAFT)).and_then(|it| it.modified()).ok());
        let adopt = |folder: PathBuf| {
            let lock = lock(&folder).ok()??;
            let draft = serde_json::from_slice(&fs::read(folder.join(DRAFT)).ok()?).ok()?;
            Some(((folder, lock), draft))
        };
        let (own, draft) = left.into_iter().rev().find_map(adopt).unzip();
        (Self { stem, own }, draft.unwrap_or_default())
    }

    pub fn save(&mut self, draft: &Draft) -> io::Result<()> {
        if draft.is_empty() {
            let saved = self.own.as_ref().map(|(folder, _)| folder.join(DRAFT));
            return saved.filter(|path| path.exists()).map_or(Ok(()), fs::remove_file);
        }
        let folder = self.folder()?;
        let mut file = NamedTempFile::new_in(&folder)?;
        file.write_all(&serde_json::to_vec(draft)?)?;
        file.persist(folder.join(DRAFT)).map(drop).map_err(|failure| failure.error)
    }

    pub fn keep_image(&mut self, png: &[u8]) -> io::Result<PathBuf> {
        let folder = self.folder()?;
        let mut paths = (1_u32..).map(|number| folder.join(format!("pasted-{number}.png")));
        let path = paths.find(|path| !path.exists()).unwrap_or_default();
        fs::write(&path, png).map(|()| path)
    }

    /// Saves the draft for the last time, and removes the images that are no part of it.
    pub fn close(mut self, draft: &Draft) -> io::Result<()> {
        self.save(draft)?;
        let files = self.own.iter().flat_map(|(folder, _)| folder.read_dir()).flatten().flatten();
        for path in files.map(|file| file.path()) {
            if !(path.ends_with(DRAFT) || path.ends_with(LOCK) || draft.attachments.contains(&path))
            {
                _ = fs::remove_file(path);
            }
        }
        Ok(())
    }

    /// A window that has none takes the first that is neither locked nor holds a draft.
    fn folder(&mut self) -> io::Result<PathBuf> {
        let mut others = folders(&self.stem);
        loop {
            if let Some((folder, _)) = &self.own {
                return Ok(folder.clone());
            }
            let folder = others.next().unwrap_or_default();
            let lock = lock(&folder)?.filter(|_| !folder.join(DRAFT).exists());
            self.own = lock.map(|lock| (folder, lock));
        }
    }
}

fn folders(stem: &Path) -> impl Iterator<Item = PathBuf> {
    (1_u32..).map(|number| stem.with_added_extension(number.to_string()))
}

/// `None` if another window has the folder.
fn lock(folder: &Path) -> io::Result<Option<File>> {
    match fs::create_dir(folder) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error),
        _ => {}
    }
    let file = File::create(folder.join(LOCK))?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}
