use loompad_client::{Home, Service, ServiceStatus};
use loompad_protocol::{Code, Problem};

use super::options::Format;
use crate::exit::{Exit, Result};
use crate::ui;
use crate::workplace::program;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Have systemd or launchd start the daemon at login, and again after a crash
    Install,
    /// Remove the service, and stop its daemon
    Uninstall,
    /// Show whether the service is installed and runs (the default)
    Status,
}

pub async fn run(Args { action, format }: Args) -> Result {
    let service = Service::of(&Home::from_env()?)?;
    match action.unwrap_or(Action::Status) {
        Action::Install => {
            let status = service.install(&program()?).await?;
            format.report(&status, format!("Installed {}.", status.file.display()));
            ui::err().say(describe(&status)?);
        }
        Action::Uninstall => ui::err().say(match service.uninstall().await? {
            Some(file) => format!("Removed {}. Your history is kept.", file.display()),
            None => "No service is installed.".to_owned(),
        }),
        Action::Status => match service.status()? {
            Some(status) if format.json => ui::out().json(&status),
            Some(status) => ui::out().say(describe(&status)?),
            None => ui::err().say("No service is installed. Add one with `loom service install`."),
        },
    }
    Ok(Exit::Done)
}

/// Fails if the service cannot work.
pub fn describe(status: &ServiceStatus) -> std::result::Result<String, Problem> {
    let ServiceStatus { name, program, pid, lingers, .. } = status;
    if program.is_none() {
        return Err(Problem::new(Code::NotFound, format!("the program of {name} has gone"))
            .hint("Run `loom service install` again."));
    }
    let state = match pid {
        Some(pid) => format!("{name} runs the daemon (pid {pid})."),
        None => {
            format!("{name} does not run the daemon now. It will from the daemon's next start.")
        }
    };
    let lingering = "\nIt stops when you log out. To have it run from boot, and while you are \
        away, run `loginctl enable-linger`.";
    Ok(state + if *lingers == Some(false) { lingering } else { "" })
}
