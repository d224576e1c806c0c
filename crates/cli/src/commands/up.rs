use loompad_client::Home;
use loompad_protocol::{Code, Problem};

use super::options::Format;
use crate::exit::{Exit, Result};
use crate::ui;
use crate::workplace::{origin, program};

#[derive(clap::Args)]
pub struct Args {
    /// The loopback port for the API [default: any free one]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    port: Option<u16>,
    /// Let your other devices reach Loom through Tailscale, from now on
    #[arg(long)]
    tailnet: bool,
    /// Stop that
    #[arg(long, conflicts_with = "tailnet")]
    no_tailnet: bool,
    #[command(flatten)]
    format: Format,
}

pub async fn run(Args { port, tailnet, no_tailnet, format }: Args) -> Result {
    let (client, mut daemon) = Home::from_env()?.ensure_daemon(&program()?, port).await?;
    if let Some(port) = port.filter(|port| !daemon.url.ends_with(&format!(":{port}"))) {
        let message = format!("the daemon is already running at {}", daemon.url);
        let hint = format!("Stop it with `loom down`, then run `loom up --port {port}`.");
        return Err(Problem::new(Code::Conflict, message).hint(hint).into());
    }
    // If this tree is known, its agents get this environment from now on.
    client.locate(&origin()?).await?;
    let is_switching = tailnet || no_tailnet;
    daemon.tailnet =
        if is_switching { client.switch_tailnet(tailnet).await? } else { client.tailnet().await? };

    let mut summary = format!("The daemon is running at {} (pid {}).", daemon.url, daemon.pid);
    match &daemon.tailnet.url {
        Some(url) => {
            summary += &format!("\nOn your tailnet it is {url}. Add a phone with `loom pair`.");
        }
        None if no_tailnet => summary += "\nOnly this machine can reach it.",
        None => {}
    }
    format.report(&daemon, summary);
    let Some(problem) = &daemon.tailnet.problem else { return Ok(Exit::Done) };
    let has_failed = is_switching && daemon.tailnet.url.is_none();
    if has_failed {
        ui::err().problem(problem);
    } else {
        ui::err().warning(problem);
    }
    if daemon.tailnet.on {
        ui::err().aside("Loom keeps trying, until you run `loom up --no-tailnet`.");
    }
    Ok(if has_failed { Exit::Failed } else { Exit::Done })
}
