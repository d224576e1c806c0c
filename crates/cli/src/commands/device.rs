use loompad_client::Client;
use loompad_protocol::{DeviceId, NewDevice};

use super::options::Format;
use crate::exit::{Error, Exit, Result};
use crate::ui::style::{BOLD, DIM, WARN};
use crate::ui::{self, Line, words};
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
    /// Print a new token for the daemon's loopback API
    Add {
        /// What will hold the token
        name: String,
        /// Let it do what a terminal can: choose full mode, add projects, change config
        #[arg(long)]
        terminal: bool,
    },
    /// List the devices that hold a token (the default)
    List,
    /// Lock a device out, close its connections and stop its push
    Revoke {
        /// Its id or name, as `loom device list` shows it
        device: DeviceId,
    },
    /// Send a test push
    Ping {
        /// Its id or name [default: each device that has push on]
        device: Option<DeviceId>,
    },
}

pub async fn run(Args { action, format }: Args) -> Result {
    let client = connect().await?;
    match action.unwrap_or(Action::List) {
        Action::Add { name, terminal } => {
            let added = client.add_device(&NewDevice { name, terminal }).await?;
            if format.json {
                ui::out().json(&added);
            } else {
                ui::err().say(format!(
                    "Added device {}. Its token is shown only this once:",
                    added.device.id
                ));
                ui::out().line(Line::plain(added.token));
            }
        }
        Action::List => {
            let empty = "There are no devices. Pair one with `loom pair`.";
            format.list(&client.devices().await?, empty, |device| {
                let seen = device.seen.map(|seen| format!("seen {}", words::ago(seen)));
                [
                    Line::new(DIM, &device.id),
                    Line::new(BOLD, &device.name),
                    Line::new(WARN, if device.terminal { "terminal" } else { "" }),
                    Line::plain(if device.push { "push on" } else { "push off" }),
                    Line::plain(seen.unwrap_or_else(|| "never seen".to_owned())),
                    Line::new(DIM, format_args!("added {}", words::ago(device.added))),
                ]
            });
        }
        Action::Ping { device } => return ping(&client, device).await,
        Action::Revoke { device } => {
            let device = client.revoke_device(&device).await?;
            format.report(&device, format!("Revoked the token of {}.", device.name));
        }
    }
    Ok(Exit::Done)
}

async fn ping(client: &Client, device: Option<DeviceId>) -> Result {
    let targets: Vec<_> = match device {
        Some(device) => vec![(device.to_string(), device)],
        None => {
            let subscribed = client.devices().await?.into_iter().filter(|device| device.push);
            subscribed.map(|device| (device.name, device.id)).collect()
        }
    };
    if targets.is_empty() {
        let hint = "Open Loom on a paired device, and switch notifications on.";
        return Err(Error::not_found("no device has push on", hint));
    }
    let mut exit = Exit::Done;
    for (name, id) in targets {
        match client.ping_device(&id).await {
            Ok(()) => ui::err().say(format!("The push service has taken a test push for {name}.")),
            Err(problem) => {
                ui::err().problem(&problem);
                exit = Exit::Failed;
            }
        }
    }
    Ok(exit)
}
