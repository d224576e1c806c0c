use std::num::NonZeroU16;

use loompad_protocol::{BridgeStatus, NewBridge};

use super::options::Format;
use crate::exit::{Error, Exit, Result};
use crate::ui::style::{BOLD, DIM, GOOD, WARN};
use crate::ui::{self, Line};
use crate::workplace::{Workplace, connect};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List this tree's bridges, and what each IDE shows (the default)
    List,
    /// Watch an IDE, and keep a brief for its agent in this tree
    Add {
        /// What to call it
        name: String,
        /// The port that the IDE was given with --remote-debugging-port
        #[arg(long)]
        port: NonZeroU16,
        /// antigravity, kiro or devtools [default: its name if that is one, or else devtools]
        #[arg(long)]
        kind: Option<String>,
    },
    /// Print the settings that give an IDE's agent Loom's tools
    Mcp {
        /// Its name, as in `loom bridge list`
        name: String,
    },
    /// Remove a bridge from your config, and its briefs from their trees
    Remove {
        /// Its name, as in `loom bridge list`
        name: String,
    },
}

pub async fn run(Args { action, format }: Args) -> Result {
    match action.unwrap_or(Action::List) {
        Action::List => {
            let Workplace { project, place, .. } = Workplace::enter(None).await?;
            let empty = "This tree has no bridges. Add one with `loom bridge add NAME --port N`.";
            format.list(&project.bridges(&place.tree).await?, empty, row);
        }
        Action::Add { name, port, kind } => {
            let workplace = Workplace::enter(None).await?;
            let tree = workplace.place.tree.clone();
            workplace.project.add_bridge(&name, &NewBridge { kind, port, tree }).await?;
            let bridge = find(&workplace, &name).await?;
            let brief = bridge.brief.strip_prefix(&workplace.place.path).unwrap_or(&bridge.brief);
            format.report(
                &bridge,
                format!("Added {name}. Tell its agent to read {}.", brief.display()),
            );
            bridge.trouble.iter().for_each(|cause| ui::err().say(no_brief(cause)));
            if bridge.presence.is_none() {
                ui::err().say(format!(
                    "Nothing answers there yet. Start the IDE with --remote-debugging-port={port}."
                ));
            }
            ui::err().hint(format!("`loom bridge mcp {name}` gives its agent Loom's tools too."));
        }
        Action::Mcp { name } => {
            let bridge = find(&Workplace::enter(None).await?, &name).await?;
            ui::err().aside(format!("Add this to {}:", bridge.mcp_place));
            ui::out().exact(&format!("{}\n", bridge.mcp_settings));
        }
        Action::Remove { name } => {
            connect().await?.remove_bridge(&name).await?;
            ui::err().say(format!("Removed {name} from your config."));
        }
    }
    Ok(Exit::Done)
}

async fn find(Workplace { project, place, .. }: &Workplace, name: &str) -> Result<BridgeStatus> {
    let found = project.bridges(&place.tree).await?.into_iter().find(|it| it.name == name);
    found.ok_or_else(|| {
        Error::not_found(format!("this tree has no bridge `{name}`"), "See `loom bridge list`.")
    })
}

fn row(bridge: &BridgeStatus) -> [Line; 4] {
    let (mark, state) = match &bridge.presence {
        Some(presence) => {
            let titles = presence.targets.iter().map(|target| &target.title);
            (Line::new(GOOD, "✓"), Line::plain("here").details(titles))
        }
        None => (Line::new(DIM, "-"), Line::new(DIM, "away")),
    };
    let trouble = bridge.trouble.as_deref().map(|cause| format!("  {}", no_brief(cause)));
    [
        mark,
        Line::new(BOLD, &bridge.name),
        Line::new(DIM, format_args!("port {}", bridge.port)),
        state.and(WARN, trouble.unwrap_or_default()),
    ]
}

fn no_brief(cause: &str) -> String {
    format!("Its brief cannot be written: {cause}.")
}
