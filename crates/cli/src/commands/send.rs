use std::path::PathBuf;

use loompad_protocol::limits::ATTACHMENT_BYTES;
use loompad_protocol::{Attachment, NewMessage, Timing};

use super::options::Turn;
use crate::exit::Result;
use crate::input;
use crate::workplace::Workplace;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    turn: Turn,
    /// Send this image or file along. Repeat it for several
    #[arg(long, value_name = "FILE")]
    attach: Vec<PathBuf>,
    /// Stop the run that is in the way, in place of waiting for it
    #[arg(long)]
    interrupt: bool,
    /// Add the message to the run in progress, where the agent can take it
    #[arg(long, conflicts_with_all = ["interrupt", "native"])]
    steer: bool,
    /// Run the text as one of the agent's own commands or skills, such as /compact
    #[arg(long, conflicts_with_all = ["attach", "fallback"])]
    native: bool,
    /// The message, or `-` to read it from stdin. Put `--` before one that starts with a dash
    #[arg(required_unless_present = "attach")]
    text: Vec<String>,
}

pub async fn run(args: Args, chat: Option<&str>) -> Result {
    let text = input::text(&args.text)?;
    let workplace = Workplace::enter(chat).await?;
    let attachments = upload(&workplace, &args.attach).await?;
    let timing = match (args.interrupt, args.steer) {
        (true, _) => Timing::Interrupt,
        (_, true) => Timing::Steer,
        _ => Timing::Queue,
    };
    let (native, dispatch) = (args.native, args.turn.dispatch());
    let message = NewMessage { text, attachments, native, timing, dispatch };
    let ack = workplace.project.send(workplace.chat_or_first().await?, &message).await?;
    args.turn.follow_or_detach(&workplace, &ack).await
}

pub async fn upload(workplace: &Workplace, files: &[PathBuf]) -> Result<Vec<Attachment>> {
    let mut attachments = Vec::new();
    for path in files {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let content = input::bytes(path, ATTACHMENT_BYTES)?;
        attachments.push(workplace.project.upload(name, content).await?);
    }
    Ok(attachments)
}
