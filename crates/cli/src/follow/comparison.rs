//! Follows the candidates of a comparison until none is working.

use loompad_protocol::{Body, Candidate, Code, Comparison, Event, EventId, Frame, Progress};
use tokio::signal::unix::{SignalKind, signal};

use crate::exit::{Result, cannot};
use crate::keyboard::Keyboard;
use crate::ui::style::{DIM, THREAD};
use crate::ui::{self, Line, Narrator, words};
use crate::workplace::Workplace;

/// Tells what happens after `since`. Ctrl-C stops them all, and a second one leaves without waiting
/// for that.
pub async fn comparison(workplace: &Workplace, id: EventId, since: EventId) -> Result<Comparison> {
    let project = &workplace.project;
    let mut ctrl_c = signal(SignalKind::interrupt()).map_err(cannot("listen for Ctrl-C"))?;
    tokio::select! {
        ended = watch(workplace, id, since) => return ended,
        _ = ctrl_c.recv() => ui::err().aside("Stopping. Press Ctrl-C again to leave without waiting."),
    }
    let stop = async {
        for candidate in project.comparison(id).await?.candidates {
            project.interrupt(candidate.chat).await?;
        }
        Result::Ok(())
    };
    tokio::select! {
        stopped = stop => stopped?,
        _ = ctrl_c.recv() => {}
    }
    Ok(project.comparison(id).await?)
}

async fn watch(workplace: &Workplace, id: EventId, since: EventId) -> Result<Comparison> {
    let project = &workplace.project;
    let mut frames = project.subscribe(None, since).await?;
    let (mut narrator, mut asked) = (Narrator::default(), Vec::new());
    loop {
        let comparison = project.comparison(id).await?;
        let candidates = &comparison.candidates;
        let mut waiting = candidates.iter().flat_map(|candidate| &candidate.waiting);
        if let Some(keyboard) = Keyboard::find()
            && let Some(ask) = waiting.find(|it| is_ask(&it.body) && !asked.contains(&it.id))
        {
            asked.push(ask.id);
            if let Some(reply) = keyboard.reply_to(ask).await {
                match project.reply(ask.id, &reply).await {
                    Err(problem) if problem.code == Code::Conflict => {
                        ui::err().aside(problem.message);
                    }
                    outcome => _ = outcome?,
                }
            }
            continue;
        }
        if candidates.iter().all(|candidate| candidate.state != Progress::Working) {
            return Ok(comparison);
        }
        loop {
            let event = match frames.next().await? {
                Frame::Event { event } => event,
                Frame::Trouble { problem } => return Err(problem.into()),
                Frame::Delta(_) => continue,
            };
            if candidates.iter().any(|candidate| event.chat == Some(candidate.chat)) {
                ui::err().lines(&progress(&mut narrator, &event, candidates));
                if may_change_a_state(&event.body) {
                    break;
                }
            }
        }
    }
}

/// The first line of each step, under its agent's name. The answers are shown at the end.
fn progress(narrator: &mut Narrator, event: &Event, candidates: &[Candidate]) -> Vec<Line> {
    let longest = candidates.iter().map(|it| it.agent.as_str().len()).max().unwrap_or(0);
    let name = Line::new(THREAD, format_args!("{:longest$}", words::agent(event))).and(DIM, " │ ");
    let width = ui::err().width().saturating_sub(name.width());
    let mut lines = narrator.tell(event, width);
    lines.truncate(match event.body {
        Body::RunStarted { .. }
        | Body::ToolResult(_)
        | Body::FileEdit(_)
        | Body::RunEnded { .. } => 1,
        Body::Notice { .. } | Body::Stalled { .. } | Body::SnapshotFailed { .. } => usize::MAX,
        _ => 0,
    });
    lines.iter().map(|line| name.clone().then(line)).collect()
}

fn is_ask(body: &Body) -> bool {
    matches!(body, Body::ApprovalAsked { automatic: false, .. } | Body::QuestionAsked(_))
}

fn may_change_a_state(body: &Body) -> bool {
    is_ask(body)
        || matches!(
            body,
            Body::RunEnded { .. }
                | Body::RequestHeld { .. }
                | Body::RequestCancelled { .. }
                | Body::Stalled { .. }
        )
}
