use std::path::PathBuf;

use loompad_protocol::{Loss, Project, ProjectId, Restore, Restored};

use super::options::Format;
use crate::exit::{Exit, Result, cannot};
use crate::keyboard::Keyboard;
use crate::ui::{self, words};
use crate::workplace::connect;

#[derive(clap::Args)]
pub struct Args {
    /// A folder that `loom backup` wrote
    folder: PathBuf,
    /// Restore only this project [default: all that the backup has]
    #[arg(long, value_name = "ID")]
    project: Option<ProjectId>,
    /// Go ahead even where that loses what has happened since the backup
    #[arg(long)]
    replace: bool,
    #[command(flatten)]
    format: Format,
}

pub async fn run(Args { folder, project, replace, format }: Args) -> Result {
    let folder = folder.canonicalize().map_err(cannot(format!("find {}", folder.display())))?;
    let (client, mut restore) = (connect().await?, Restore { folder, project, replace });
    loop {
        let restored = client.restore(&restore).await?;
        if format.json {
            ui::out().json(&restored);
        }
        match restored {
            Restored::Done { projects, config, worktrees } if !format.json => {
                projects.iter().for_each(tell);
                for path in worktrees {
                    let path = path.display();
                    ui::err().say(format!("Kept {path}, whose chat is gone. It may hold work."));
                }
                config.then(|| ui::out().say("Restored your config."));
                return Ok(Exit::Done);
            }
            Restored::Done { .. } => return Ok(Exit::Done),
            Restored::Unsure { losses } => losses.iter().for_each(warn),
        }
        let Some(keyboard) = Keyboard::find().filter(|_| !format.json) else {
            ui::err().hint("Nothing was changed. `loom backup` keeps the present state, and `--replace` gives it up.");
            return Ok(Exit::Waiting);
        };
        if !keyboard.confirm("Give that up, for good?").await {
            ui::err().say("Nothing was changed.");
            return Ok(Exit::Failed);
        }
        restore.replace = true;
    }
}

fn tell(Project { id, name, root }: &Project) {
    ui::out().say(format!("Restored {name}, at {}.", root.display()));
    if !root.exists() {
        ui::err().hint(format!(
            "That folder is gone. Say where it is with `loom project relink {id} PATH`."
        ));
    }
}

fn warn(Loss { project: Project { name, .. }, events }: &Loss) {
    ui::err().say(match events {
        Some(count) => {
            format!("{name} has {} that the backup lacks.", words::count(*count as usize, "event"))
        }
        None => format!("The log of {name} cannot be read, so it may have more than the backup."),
    });
}
