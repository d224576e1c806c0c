use loompad_protocol::{Code, Millis, NewPairing, Pairing, PairingEnd, Problem};
use tokio::signal::unix::{SignalKind, signal};

use super::options::Format;
use crate::exit::{Exit, Result, cannot};
use crate::ui::style::{BOLD, DIM};
use crate::ui::table::Table;
use crate::ui::{self, Line, qr, words};
use crate::workplace::connect;

#[derive(clap::Args)]
pub struct Args {
    /// What to call the device [default: what it calls itself]
    name: Option<String>,
    /// Let it do what a terminal can: open shells, choose full mode, add projects, change config
    #[arg(long)]
    terminal: bool,
    /// How long the codes work, up to the default
    #[arg(long, value_name = "N", default_value_t = 300)]
    seconds: u16,
    /// Return at once, without waiting for the device
    #[arg(long)]
    detach: bool,
    #[command(flatten)]
    format: Format,
}

pub async fn run(Args { name, terminal, seconds, detach, format }: Args) -> Result {
    let mut ctrl_c = signal(SignalKind::interrupt()).map_err(cannot("listen for Ctrl-C"))?;
    let client = connect().await?;
    let tailnet = client.tailnet().await?;
    let pairing = client.pair(&NewPairing { name, terminal, seconds: Some(seconds) }).await?;
    if format.json {
        ui::out().json(&pairing);
    } else {
        show(&pairing);
    }
    tailnet.problem.iter().for_each(|problem| ui::err().warning(problem));
    if !tailnet.on {
        ui::err()
            .hint("Only this machine can open that. For a phone, run `loom up --tailnet` first.");
    }
    if detach {
        return Ok(Exit::Done);
    }

    let time = words::duration(Millis::from(seconds) * 1_000);
    ui::err().aside(format!("Waiting for the device. This works once, within {time}."));
    let end = tokio::select! {
        end = client.pairing_end(&pairing.id) => end?,
        _ = ctrl_c.recv() => {
            client.withdraw_pairing(&pairing.id).await?;
            client.pairing_end(&pairing.id).await?
        }
    };
    let cause = match end {
        PairingEnd::Paired { device } => {
            let grant = if device.terminal { ", with the terminal grant" } else { "" };
            format
                .report(&device, format!("Paired {} as device {}{grant}.", device.name, device.id));
            return Ok(Exit::Done);
        }
        PairingEnd::Expired => "no device paired in time",
        PairingEnd::Withdrawn => "the pairing was called off",
    };
    Err(Problem::new(Code::Conflict, cause).hint("Run `loom pair` for a new one.").into())
}

fn show(Pairing { qr, link, url, code, remote, .. }: &Pairing) {
    let out = ui::out();
    if *remote {
        match qr::draw(qr) {
            lines if lines.iter().all(|line| line.width() <= out.width()) => out.lines(&lines),
            _ => ui::err().aside("This window is too narrow for the QR code."),
        }
    }
    let rows = [
        (if *remote { "Scan, or open" } else { "Open" }, Line::plain(link)),
        ("Or go to", Line::plain(url)),
        ("and type", Line::new(BOLD, code)),
    ];
    // A link that is cut or wrapped no longer works.
    out.lines(&Table::new(rows.map(|(label, it)| [Line::new(DIM, label), it])).render(usize::MAX));
}
