//! Which folder is which project. Each has a `project.json` beside its log.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use loompad_protocol::{Code, Problem, Project, ProjectId, TreeId, limits};
use loompad_workspace::{Checkout, Fingerprint};
use serde::{Deserialize, Serialize};

use crate::host::unwritable;
use crate::{Result, random_hex, write_private_file};

/// In `LOOM_HOME` or a backup. It has a folder for each project.
pub(crate) const PROJECTS: &str = "projects";

const RECORD_FILE: &str = "project.json";

pub(crate) struct Registry {
    folder: PathBuf,
    projects: Vec<(ProjectId, Record)>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Record {
    root: PathBuf,
    fingerprint: Option<Fingerprint>,
    /// In place of the folder's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    name: Option<String>,
}

/// A folder, placed in its tree.
#[derive(Clone, Debug)]
pub(crate) struct Site {
    pub root: PathBuf,
    pub tree: TreeId,
    pub top: PathBuf,
    pub cwd: PathBuf,
}

impl Registry {
    pub fn load(home: &Path) -> Self {
        let folder = home.join(PROJECTS);
        let read = |entry: fs::DirEntry| {
            let bytes = fs::read(entry.path().join(RECORD_FILE)).ok()?;
            let record = serde_json::from_slice(&bytes).inspect_err(
                |error| tracing::error!(folder = ?entry.path(), %error, "unreadable project"),
            );
            Some((ProjectId(entry.file_name().into_string().ok()?), record.ok()?))
        };
        let projects =
            fs::read_dir(&folder).into_iter().flatten().flatten().filter_map(read).collect();
        Self { folder, projects }
    }

    pub fn list(&self) -> Vec<Project> {
        let mut projects: Vec<_> = self.projects.iter().map(describe).collect();
        projects.sort_by(|a, b| a.root.cmp(&b.root));
        projects
    }

    pub fn get(&self, id: &ProjectId) -> Result<Project> {
        self.projects.iter().find(|(known, _)| known == id).map(describe).ok_or_else(|| {
            Problem::new(Code::NotFound, format!("there is no project {id}"))
                .hint("See the ids with `loom project list`.")
        })
    }

    pub fn folder_of(&self, id: &ProjectId) -> PathBuf {
        self.folder.join(id.as_str())
    }

    /// Places `cwd` in its worktree, or else in the plain folder that is a project or would be one.
    pub fn site(&self, cwd: &Path) -> Result<Site> {
        let cwd = canonical_folder(cwd)?;
        let checkout = Checkout::holding(&cwd).map_err(|broken| {
            Problem::new(Code::Invalid, broken)
                .hint("If the repository moved, run `git worktree repair` in it.")
        })?;
        if let Some(original) = checkout.as_ref().and_then(Checkout::original) {
            return Err(Problem::new(Code::Invalid, format!("this is a copy of the worktree {}", original.display()))
                .hint("Git takes the two for one. Work in that one, or make another with `git worktree add`."));
        }
        // A repository of dotfiles does not make everything under the home directory one project.
        Ok(match checkout.filter(|checkout| !is_too_wide(&checkout.top)) {
            Some(checkout) => {
                Site { tree: tree_id(&checkout), root: checkout.root, top: checkout.top, cwd }
            }
            None => {
                let known = cwd.ancestors().find(|folder| self.position(folder).is_some());
                let root = known.unwrap_or(&cwd).to_owned();
                Site { top: root.clone(), root, tree: "main".into(), cwd }
            }
        })
    }

    /// The project at `root`, which is followed if it has moved there.
    pub fn find(&mut self, root: &Path) -> Result<Option<Project>> {
        let Some(position) = self.position(root) else { return Ok(None) };
        let id = self.projects[position].0.clone();
        self.save(id, root).map(Some)
    }

    pub fn register(&mut self, root: &Path) -> Result<Project> {
        if is_too_wide(root) {
            return Err(Problem::new(
                Code::Invalid,
                format!("{} is too wide to be a project", root.display()),
            )
            .hint("Change to a project's folder first."));
        }
        if self.projects.len() >= limits::PROJECTS {
            let (held, limit) = (self.projects.len(), limits::PROJECTS);
            let message = format!("Loom has {held} projects, and the limit is {limit}");
            return Err(Problem::new(Code::TooLarge, message)
                .hint("Find old ones with `loom project list`, and `loom project remove` them."));
        }
        self.save(ProjectId(random_hex::<5>()), root)
    }

    /// For each project of a backup, the one that it would take the place of, or else itself. That
    /// has its id or its root, and no two get the same.
    pub fn counterparts_of(&self, saved: &[Project]) -> Vec<Project> {
        let mut taken: HashSet<_> = saved.iter().map(|project| project.id.clone()).collect();
        let counterpart = |saved: &Project| {
            let at_its_root = || {
                let project = describe(&self.projects[self.position(&saved.root)?]);
                taken.insert(project.id.clone()).then_some(project)
            };
            self.get(&saved.id).ok().or_else(at_its_root).unwrap_or_else(|| saved.clone())
        };
        saved.iter().map(counterpart).collect()
    }

    pub fn rename(&mut self, id: &ProjectId, name: String) -> Result<Project> {
        self.save_named(id.clone(), &self.get(id)?.root, Some(name))
    }

    pub fn relink(&mut self, id: &ProjectId, root: &Path) -> Result<Project> {
        self.get(id)?;
        match self.find(root)? {
            Some(other) if other.id != *id => Err(Problem::new(
                Code::Conflict,
                format!("{} is already project {}", root.display(), other.id),
            )
            .hint(format!("If its history can go, run `loom project remove {}` first.", other.id))),
            _ => self.save(id.clone(), root),
        }
    }

    pub fn remove(&mut self, id: &ProjectId) -> Result<()> {
        let folder = self.folder_of(id);
        fs::remove_dir_all(&folder).map_err(|error| unwritable(&folder, error))?;
        self.projects.retain(|(known, _)| known != id);
        Ok(())
    }

    /// The folder itself counts for more than its path, which a fresh clone may have taken over.
    fn position(&self, root: &Path) -> Option<usize> {
        let fingerprint = Fingerprint::of(root);
        let records = || self.projects.iter().map(|(_, record)| record);
        (records().position(|record| fingerprint.is_some() && record.fingerprint == fingerprint))
            .or_else(|| records().position(|record| record.root == root))
    }

    pub fn save(&mut self, id: ProjectId, root: &Path) -> Result<Project> {
        let known = self.projects.iter().find(|(known, _)| *known == id);
        let name = known.and_then(|(_, record)| record.name.clone());
        self.save_named(id, root, name)
    }

    fn save_named(&mut self, id: ProjectId, root: &Path, name: Option<String>) -> Result<Project> {
        let entry =
            (id, Record { root: root.to_owned(), fingerprint: Fingerprint::of(root), name });
        let project = describe(&entry);
        if !self.projects.contains(&entry) {
            let folder = self.folder_of(&project.id);
            fs::create_dir_all(&folder).map_err(|error| unwritable(&folder, error))?;
            let json =
                serde_json::to_vec_pretty(&entry.1).map_err(|error| unwritable(&folder, error))?;
            write_private_file(&folder.join(RECORD_FILE), &json)?;
            self.projects.retain(|(known, _)| *known != project.id);
            self.projects.push(entry);
        }
        Ok(project)
    }
}

pub(crate) fn tree_id(checkout: &Checkout) -> TreeId {
    checkout.linked.as_ref().map_or("main".into(), |name| format!("wt-{name}").into())
}

fn describe((id, Record { root, name, .. }): &(ProjectId, Record)) -> Project {
    let folder = || root.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let name = name.clone().unwrap_or_else(folder);
    Project { id: id.clone(), name, root: root.clone() }
}

fn canonical_folder(path: &Path) -> Result<PathBuf> {
    let usable =
        |folder: &PathBuf| path.is_absolute() && folder.is_dir() && folder.to_str().is_some();
    path.canonicalize().ok().filter(usable).ok_or_else(|| {
        Problem::new(Code::Invalid, format!("cannot work in {}", path.display()))
            .hint("Give the absolute path of a folder that exists, with a UTF-8 name.")
    })
}

/// The home directory, and all that holds it.
fn is_too_wide(folder: &Path) -> bool {
    let home = env::home_dir().and_then(|home| home.canonicalize().ok());
    home.unwrap_or_else(|| "/".into()).starts_with(folder)
}
