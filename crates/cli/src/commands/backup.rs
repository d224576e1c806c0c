use std::path::{self, PathBuf};

use loompad_protocol::{Code, NewBackup, Problem};

use super::options::Format;
use crate::exit::{Exit, Result, cannot};
use crate::ui::{self, words};
use crate::workplace::connect;

#[derive(clap::Args)]
pub struct Args {
    /// A new or empty folder
    folder: PathBuf,
    #[command(flatten)]
    format: Format,
}

pub async fn run(Args { folder, format }: Args) -> Result {
    let absolute = path::absolute(&folder).map_err(cannot(format!("find {}", folder.display())))?;
    let backup = connect().await?.back_up(&NewBackup { folder: absolute }).await?;
    let projects = words::count(backup.projects.len(), "project");
    format.report(&backup, format!("Backed up {projects} to {}.", folder.display()));
    for part in &backup.failed {
        ui::err().problem(&Problem::new(Code::Storage, format!("the backup lacks {part}")));
    }
    Ok(if backup.failed.is_empty() { Exit::Done } else { Exit::Failed })
}
