use std::path::PathBuf;

use loompad_client::Client;
use loompad_protocol::{Project, ProjectId, Relink};

use super::options::{Consent, Format};
use super::remains;
use crate::exit::{Error, Exit, Result, cannot};
use crate::ui::Line;
use crate::ui::style::{BOLD, DIM, WARN};
use crate::workplace::connect;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the projects that Loom knows (the default)
    List,
    /// Delete a project's chats, for good. Its files are not touched
    Remove {
        /// The project, as `loom project list` shows it
        id: ProjectId,
        #[command(flatten)]
        consent: Consent,
    },
    /// Say where a project is, after a move that Loom could not follow
    Relink {
        /// The project, as `loom project list` shows it
        id: ProjectId,
        /// Its folder
        #[arg(default_value = ".")]
        path: PathBuf,
    },
}

pub async fn run(Args { action, format }: Args) -> Result {
    let client = connect().await?;
    match action.unwrap_or(Action::List) {
        Action::List => {
            let empty = "There are no projects yet. Run `loom init` in one.";
            format.list(&client.projects().await?, empty, |project| {
                [
                    Line::new(DIM, &project.id),
                    Line::new(BOLD, &project.name),
                    Line::plain(project.root.display()),
                    Line::new(WARN, if project.root.exists() { "" } else { "missing" }),
                ]
            });
        }
        Action::Remove { id, consent } => {
            let Project { name, root, .. } = find(&client, &id).await?;
            if !consent
                .obtain(&format!("Delete every chat of {name}, at {}?", root.display()))
                .await
            {
                return Ok(Exit::Failed);
            }
            let removed = client.project(&id).remove().await?;
            format.report(&removed, format!("Removed {name}. Its files were not touched."));
            remains::tell(&removed.remains);
        }
        Action::Relink { id, path } => {
            let root = path.canonicalize().map_err(cannot(format!("find {}", path.display())))?;
            let project = client.project(&id).relink(&Relink { root }).await?;
            format.report(
                &project,
                format!("{} is now at {}.", project.name, project.root.display()),
            );
        }
    }
    Ok(Exit::Done)
}

async fn find(client: &Client, id: &ProjectId) -> Result<Project> {
    let found = client.projects().await?.into_iter().find(|project| project.id == *id);
    found.ok_or_else(|| {
        Error::not_found(format!("there is no project `{id}`"), "See `loom project list`.")
    })
}
