use loompad_protocol::{Agent, AgentId, Mode, Model, NewAgent};

use super::agent_check;
use super::options::{Format, mode_parser};
use crate::exit::{Exit, Result};
use crate::ui::style::{BOLD, DIM, GOOD, THREAD};
use crate::ui::{self, Line};
use crate::workplace::{connect, origin};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the agents that can be named here (the default)
    List,
    /// Add a named agent to your config
    Add {
        /// What to call it in `loom send -a NAME`
        name: AgentId,
        /// How it is driven: claude, codex, opencode, gemini, grok, or acp for any ACP program
        #[arg(long)]
        kind: String,
        /// What it is for, in words that it is told
        #[arg(long)]
        role: Option<String>,
        /// Its model, as `loom agent models` names it
        #[arg(long)]
        model: Option<String>,
        /// What it may do without asking
        #[arg(long, value_parser = mode_parser())]
        mode: Option<Mode>,
        /// The program and its first arguments, in place of the kind's own
        #[arg(last = true)]
        command: Vec<String>,
    },
    /// Try an agent's handshake and abilities, and ask before spending a turn
    Check(agent_check::Args),
    /// Remove an agent from your config
    Remove {
        /// Its name, as in `loom agent list`
        name: AgentId,
    },
    /// List the models that an agent offers
    Models {
        /// Its name, as in `loom agent list`
        name: AgentId,
    },
}

pub async fn run(Args { action, format }: Args) -> Result {
    let client = connect().await?;
    match action.unwrap_or(Action::List) {
        Action::List => list(&client.agents(&origin()?).await?, format),
        Action::Add { name, kind, role, model, mode, command } => {
            client.add_agent(&name, &NewAgent { kind, role, model, mode, command }).await?;
            ui::err().say(format!("Added {name}. Use it with `loom send -a {name} TEXT`."));
        }
        Action::Check(args) => return agent_check::run(&client, args, format).await,
        Action::Remove { name } => {
            client.remove_agent(&name).await?;
            ui::err().say(format!("Removed {name} from your config."));
        }
        Action::Models { name } => {
            let models = client.models(&name, &origin()?).await?;
            format.list(&models, &format!("{name} offers no choice of model."), model_row);
        }
    }
    Ok(Exit::Done)
}

pub fn list(agents: &[Agent], format: Format) {
    format.list(agents, "There are no agents.", |agent| {
        let found = agent.program.is_some();
        let kind = Line::new(DIM, if found { "installed" } else { "not installed" })
            .details(Some(&agent.kind).filter(|kind| *kind != agent.name.as_str()));
        let install = agent.install.as_ref().filter(|_| !found);
        let mode = Some(agent.mode).filter(|mode| *mode != Mode::default());
        [
            if found { Line::new(GOOD, "✓") } else { Line::new(DIM, "-") },
            Line::new(if found { BOLD } else { DIM }, &agent.name),
            kind.details(&agent.model).details(mode).details(&agent.role).details(install),
        ]
    });
}

fn model_row(model: &Model) -> [Line; 4] {
    [
        Line::new(THREAD, if model.default { "*" } else { "" }),
        Line::new(BOLD, &model.id),
        Line::plain(&model.name),
        Line::new(DIM, model.efforts.join(" ")),
    ]
}
