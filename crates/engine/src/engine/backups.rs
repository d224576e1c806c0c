//! Backups: a folder laid out like `LOOM_HOME`, whose manifest is written last.

use std::fmt::Display;
use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use loompad_protocol::{Backup, Code, Loss, Problem, Project, Restore, Restored};
use loompad_store::{Replacement, Store, copy_store};
use tokio::task::block_in_place;

use super::Engine;
use crate::config::user_file;
use crate::host::unwritable;
use crate::project::{SNAPSHOTS, made_trees, open_snapshots, remove_if_clean};
use crate::registry::PROJECTS;
use crate::{Result, now, write_private_file};

const MANIFEST: &str = "backup.json";
const VERSION: u32 = 1;

/// A project of a backup, ready to take the place of the one here.
struct Staged {
    project: Project,
    folder: PathBuf,
    store: Replacement,
}

impl Engine {
    /// Agents go on working meanwhile. One project's fault does not keep the others out.
    pub async fn back_up(&self, folder: &Path) -> Result<Backup> {
        let _turn = self.upkeep.lock().await;
        let projects = self.projects().await;
        block_in_place(|| {
            claim_folder(folder, self.home())?;
            let mut backup =
                Backup { loom_backup: VERSION, made: now(), projects: vec![], failed: vec![] };
            for project in projects {
                let (from, to) = (place_in(self.home(), &project), place_in(folder, &project));
                let mut fail = |part: &str, cause: &dyn Display| {
                    backup.failed.push(format!("the {part} of {}: {cause}", project.name));
                };
                if let Err(error) = copy_store(&from, &to) {
                    fail("history", &error);
                    continue;
                }
                // After the log, so that they hold all that it names.
                if let Err(problem) = copy_snapshots(&from, &to, &project) {
                    fail("snapshots", &problem);
                }
                backup.projects.push(project);
            }
            copy_config(self.home(), folder)?;
            let manifest =
                serde_json::to_vec_pretty(&backup).map_err(|it| unwritable(folder, it))?;
            write_private_file(&folder.join(MANIFEST), &manifest)?;
            Ok(backup)
        })
    }

    /// Projects that the backup does not have stay as they are.
    pub async fn restore(&self, request: Restore) -> Result<Restored> {
        let _turn = self.upkeep.lock().await;
        let mut staged = Vec::new();
        let chosen = chosen_projects(&request)?;
        let places = self.projects.lock().await.registry.counterparts_of(&chosen);
        for (saved, project) in chosen.into_iter().zip(places) {
            let (source, folder) =
                (place_in(&request.folder, &saved), place_in(self.home(), &project));
            let store = block_in_place(|| stage(&source, &folder, request.replace))
                .map_err(|cause| unusable(&request.folder, format!("{}: {cause}", saved.name)))?;
            staged.push(Staged { project, folder, store });
        }
        let objection = |staged: &[Staged]| {
            let losses: Vec<_> =
                block_in_place(|| staged.iter().filter_map(Staged::loss).collect());
            (!request.replace && !losses.is_empty()).then_some(Restored::Unsure { losses })
        };
        // Before any agent is stopped, and again once nothing more can be written.
        if let Some(unsure) = objection(&staged) {
            return Ok(unsure);
        }
        let mut open = self.projects.lock().await;
        for id in Vec::from_iter(staged.iter().map(|it| it.project.id.clone())) {
            open.close(&id).await;
        }
        if let Some(unsure) = objection(&staged) {
            return Ok(unsure);
        }
        block_in_place(|| {
            let (mut projects, mut worktrees) = (Vec::new(), Vec::new());
            for staged in staged {
                let (Project { id, name, root }, kept) = staged.install(self.home())?;
                worktrees.extend(kept);
                let project = open.registry.save(id.clone(), &root)?;
                let was_renamed = project.name != name;
                projects.push(if was_renamed { open.registry.rename(&id, name)? } else { project });
            }
            self.host.changes.send_replace(());
            let lacks_config = request.project.is_none() && !user_file(self.home()).exists();
            let config = lacks_config && copy_config(&request.folder, self.home())?;
            Ok(Restored::Done { projects, config, worktrees })
        })
    }
}

impl Staged {
    fn loss(&self) -> Option<Loss> {
        let events = self.store.losses().ok();
        (events != Some(0)).then(|| Loss { project: self.project.clone(), events })
    }

    /// A tree whose chats go with the old log goes too, unless it may hold work. Those are returned.
    fn install(self, home: &Path) -> Result<(Project, Vec<PathBuf>)> {
        let Self { project, folder, store } = self;
        // A log that cannot be read is the very thing to replace.
        let made = Store::open(&folder).ok().and_then(|old| made_trees(home, &old).ok());
        let deserted = &made.unwrap_or_default() - &made_trees(home, store.store())?;
        store.detach(now())?;
        store.install()?;
        let store = Store::open(&folder)?;
        store.drop_unclaimed_attachments()?;
        store.purge()?;
        Ok((project, deserted.into_iter().filter(|path| !remove_if_clean(path)).collect()))
    }
}

fn stage(
    source: &Path,
    folder: &Path,
    despite_damage: bool,
) -> std::result::Result<Replacement, String> {
    let store = Replacement::from_backup(source, folder).map_err(|error| error.to_string())?;
    store.bring(source, SNAPSHOTS).map_err(|error| error.to_string())?;
    let found = store.store().check();
    match found.damage.iter().chain(&found.inconsistencies).next() {
        Some(fault) if !despite_damage => {
            Err(format!("{fault}; `--replace` would restore it as it is"))
        }
        _ => Ok(store),
    }
}

fn chosen_projects(Restore { folder, project, .. }: &Restore) -> Result<Vec<Project>> {
    let manifest = fs::read(folder.join(MANIFEST)).map_err(|error| match error.kind() {
        ErrorKind::NotFound => {
            unusable(folder, format!("it has no {MANIFEST}, so it is not a whole backup"))
        }
        _ => unusable(folder, error),
    })?;
    let broken = |error| unusable(folder, format!("{MANIFEST}: {error}"));
    let manifest: serde_json::Value = serde_json::from_slice(&manifest).map_err(broken)?;
    if let Some(found) = manifest["loom_backup"].as_u64().filter(|it| *it > VERSION.into()) {
        let cause = format!("it is version {found}, and this Loom reads up to version {VERSION}");
        return Err(unusable(folder, cause).hint("Upgrade Loom. Nothing was changed."));
    }
    let Backup { mut projects, .. } = serde_json::from_value(manifest).map_err(broken)?;
    let is_plain = |id: &str| !id.is_empty() && id.bytes().all(|it| it.is_ascii_alphanumeric());
    if !projects.iter().all(|project| is_plain(project.id.as_str())) {
        return Err(unusable(folder, format!("{MANIFEST} has a project with a malformed id")));
    }
    let Some(id) = project else { return Ok(projects) };
    let names: Vec<_> = projects.iter().map(|it| format!("{} ({})", it.id, it.name)).collect();
    projects.retain(|project| project.id == *id);
    if projects.is_empty() {
        return Err(Problem::new(Code::NotFound, format!("the backup has no project {id}"))
            .hint(format!("It has: {}.", names.join(", "))));
    }
    Ok(projects)
}

/// Makes it an empty folder that only the user can read.
fn claim_folder(folder: &Path, home: &Path) -> Result<()> {
    let refuse = |cause: &dyn Display| {
        Problem::new(Code::Invalid, format!("cannot back up to {}: {cause}", folder.display()))
            .hint("Name a new or empty folder outside LOOM_HOME.")
    };
    let nearest = folder.ancestors().find_map(|it| it.canonicalize().ok());
    let is_inside =
        nearest.zip(home.canonicalize().ok()).is_some_and(|(it, home)| it.starts_with(home));
    if !folder.is_absolute() || is_inside {
        return Err(refuse(&"it is not an absolute path outside LOOM_HOME"));
    }
    let prepare = || -> io::Result<()> {
        fs::create_dir_all(folder)?;
        if folder.read_dir()?.next().is_some() {
            return Err(ErrorKind::DirectoryNotEmpty.into());
        }
        fs::set_permissions(folder, Permissions::from_mode(0o700))
    };
    prepare().map_err(|error| refuse(&error))
}

fn copy_snapshots(from: &Path, to: &Path, project: &Project) -> Result<()> {
    for tree in fs::read_dir(from.join(SNAPSHOTS)).into_iter().flatten().flatten() {
        let copy = to.join(SNAPSHOTS).join(tree.file_name());
        open_snapshots(tree.path(), project.root.clone()).copy_to(&copy)?;
    }
    Ok(())
}

/// Returns whether there is one.
fn copy_config(from: &Path, to: &Path) -> Result<bool> {
    match fs::read(user_file(from)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        Err(error) => Err(unwritable(&user_file(to), error)),
        Ok(config) => write_private_file(&user_file(to), &config).map(|()| true),
    }
}

fn place_in(home: &Path, project: &Project) -> PathBuf {
    home.join(PROJECTS).join(project.id.as_str())
}

fn unusable(folder: &Path, cause: impl Display) -> Problem {
    Problem::new(Code::Invalid, format!("cannot restore from {}: {cause}", folder.display()))
        .hint("Nothing was changed. Name a folder that `loom backup` wrote.")
}
