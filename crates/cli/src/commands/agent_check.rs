//! `loom agent check`

use loompad_client::Client;
use loompad_protocol::{AgentId, NewTrial, Trial, TrialTurn};

use super::options::Format;
use crate::exit::{Exit, Result};
use crate::keyboard::Keyboard;
use crate::ui::style::{BAD, DIM, GOOD, PLAIN};
use crate::ui::{self, Line, words};
use crate::workplace::origin;

#[derive(clap::Args)]
pub struct Args {
    /// Its name, as in `loom agent list`
    name: AgentId,
    /// Spend one short turn without asking
    #[arg(long)]
    turn: bool,
}

pub async fn run(client: &Client, Args { name, turn }: Args, format: Format) -> Result {
    let mut request = NewTrial { origin: origin()?, turn };
    let mut trial = client.try_agent(&name, &request).await?;
    if format.json {
        ui::out().json(&trial);
    } else {
        ui::out().lines(&handshake(&trial));
        let question = format!("Spend one short turn of {name}, to try a prompt and a resume?");
        if !turn
            && let Some(keyboard) = Keyboard::find()
            && keyboard.confirm(&question).await
        {
            request.turn = true;
            trial = client.try_agent(&name, &request).await?;
        }
        match &trial.turn {
            Some(turn) => ui::out().lines(&describe(turn)),
            None => ui::err().aside("No turn was spent. `--turn` tries a prompt and a resume too."),
        }
    }
    match trial.turn {
        Some(TrialTurn { problem: Some(problem), .. }) => Err(problem.into()),
        Some(TrialTurn { read_packet: false, .. }) => Ok(Exit::Failed),
        _ => Ok(Exit::Done),
    }
}

fn handshake(trial: &Trial) -> [Line; 6] {
    [
        has(true, "handshake"),
        has(trial.models > 0, "a choice of models")
            .details((trial.models > 0).then_some(trial.models)),
        has(trial.images, "images"),
        has(trial.steering, "steering"),
        has(trial.tools, "Loom's tools"),
        has(trial.read_only, "read-only mode"),
    ]
}

fn describe(turn: &TrialTurn) -> Vec<Line> {
    let lacks = |what| Line::new(BAD, format_args!("✗ {what}"));
    if turn.problem.is_some() {
        return vec![lacks("a turn")];
    }
    let packet = match turn.read_packet {
        true => has(true, "the packet"),
        false => lacks("the packet").details([format!("it replied: {}", turn.reply)]),
    };
    vec![
        has(true, "a turn").details(words::usage(&turn.usage)),
        packet,
        has(turn.resumed, "resume"),
    ]
}

fn has(is_there: bool, what: &str) -> Line {
    match is_there {
        true => Line::new(GOOD, "✓ ").and(PLAIN, what),
        false => Line::new(DIM, format_args!("- {what}")),
    }
}
