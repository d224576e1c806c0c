use loompad_protocol::{Diff, EventId};

use super::options::Format;
use crate::exit::{Exit, Result};
use crate::ui::{self, changes};
use crate::workplace::Workplace;

#[derive(clap::Args)]
pub struct Args {
    /// The run, or an undo, as `loom log` numbers it [default: the chat's last run]
    run: Option<EventId>,
    /// List the files, without their changes
    #[arg(long)]
    stat: bool,
    #[command(flatten)]
    format: Format,
}

pub async fn run(args: Args, chat: Option<&str>) -> Result {
    let workplace = Workplace::enter(chat).await?;
    let diff = workplace.project.diff(workplace.existing_chat()?, args.run).await?;
    if args.format.json {
        ui::out().json(&diff);
        return Ok(Exit::Done);
    }
    if args.stat {
        ui::out().lines(&changes::files(&diff.files, diff.more));
    } else {
        print_patch(&diff);
    }
    ui::err().lines(&changes::untracked(&diff.untracked));
    remark(&diff).iter().for_each(|remark| ui::err().aside(remark));
    Ok(Exit::Done)
}

pub fn print_patch(diff: &Diff) {
    if ui::out().is_terminal() {
        ui::out().lines(&changes::patch(&diff.patch));
    } else {
        ui::out().exact(&diff.patch);
    }
    if diff.truncated {
        ui::err().aside("The diff is too long, and stops here.");
    }
}

fn remark(Diff { of, files, untracked, earlier, .. }: &Diff) -> Option<String> {
    let earlier = earlier.map(|run| format!(" `loom diff {run}` shows the last that did."));
    (files.is_empty() && untracked.is_empty())
        .then(|| format!("Run {of} changed no files.{}", earlier.unwrap_or_default()))
}
