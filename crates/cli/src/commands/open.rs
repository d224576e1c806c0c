use std::io::{self, IsTerminal, Write};
use std::process::ExitStatus;

use loompad_client::{Feed, Subscription};
use loompad_protocol::{
    Acknowledgement, AgentId, Blocker, Body, Code, Delivery, Frame, Millis, NativeSession,
    NativeSessionQuery, NativeUi, OpenQuery, Opening, Outcome, Problem, Reason, Role, RunId,
};
use rustix::termios::{OptionalActions, tcgetattr, tcsetattr};
use tokio::signal::unix::{SignalKind, signal};

use crate::exit::{Error, Exit, Result, cannot};
use crate::internal;
use crate::ui::{self, Narrator, ask, words};
use crate::workplace::Workplace;

#[derive(clap::Args)]
pub struct Args {
    /// Claude Code, Codex or OpenCode, by its name in Loom [default: the chat's]
    agent: Option<AgentId>,
    /// Set the ceiling of this chat's packets, in estimated tokens, and let Loom condense to fit it
    #[arg(long, value_name = "N")]
    budget: Option<u32>,
}

/// Leaves the alternate screen, shows the cursor, and ends every kind of reporting of keys, pastes,
/// focus and the mouse. It enters that screen first, since leaving it puts the cursor where it was
/// last entered, which might be above the agent's last words.
const PLAIN_TERMINAL: &str =
    "\x1b[?1049h\x1b[?1049l\x1b[?25h\x1b[0m\x1b[=0u\x1b[>4m\x1b[?2004;1004;1000;1002;1003;1006l\n";

pub async fn run(Args { agent, budget }: Args, chat: Option<&str>) -> Result {
    if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
        let hint = "Run it at a terminal. A script can use `loom send`.";
        return Err(Error::usage("an agent's own UI needs a terminal", hint));
    }
    let workplace = Workplace::enter(chat).await?;
    let chat = workplace.chat_or_first().await?;
    let mut steps = workplace.project.open_native_ui(chat, &OpenQuery { agent, budget }).await?;
    let Opening::Queued(ack) = steps.next().await? else { return Err(out_of_order()) };
    match &ack.blocker {
        Some(Blocker::User { request, reason }) if *request != ack.request => {
            ui::err().lines(&ask::held(reason, ui::err().width()));
            ui::err().hint(ask::ways_to_release(request, reason));
            return Ok(Exit::Waiting);
        }
        Some(blocker) => ui::err().aside(format!("It {}.", words::blocker(blocker))),
        None => {}
    }

    let frames = workplace.project.subscribe(Some(chat), ack.queued).await?;
    let mut visit = Visit { ack, frames, narrator: Narrator::default(), run: None, messages: 0 };
    let is_briefed = |body: &Body| *body == Body::Delivery { state: Delivery::Retained };
    if let Some(exit) = visit.narrate_until(is_briefed).await? {
        return Ok(exit);
    }
    let began = words::now();
    let status = match steps.next().await {
        Ok(Opening::Ready(ui)) => attend(&ui, steps).await?,
        Ok(Opening::Queued(_)) => return Err(out_of_order()),
        Err(_) => None,
    };
    let exit = visit.narrate_until(|_| false).await?.unwrap_or(Exit::Failed);
    mention_other_session(&workplace, &visit.ack.agent, began).await;
    match status.and_then(|status| status.code()) {
        Some(code @ 1..) => {
            let message = format!("{} exited with status {code}", visit.ack.agent);
            Err(Problem::new(Code::AgentFailed, message).into())
        }
        _ => Ok(exit),
    }
}

/// Gives the terminal to the agent. `None` if the daemon took it back.
async fn attend(ui: &NativeUi, mut steps: Feed<Opening>) -> Result<Option<ExitStatus>> {
    // These keys are the agent's, also at moments when its terminal turns them into signals.
    let _ignored = [SignalKind::interrupt(), SignalKind::quit()].map(signal);
    let modes = tcgetattr(io::stdin()).ok();
    let mut watcher = internal::attend(ui).map_err(cannot("start the agent"))?;
    let leash = watcher.stdin.take();
    let status = tokio::select! {
        status = watcher.wait() => status.ok(),
        _ = steps.next() => None,
    };
    drop(leash);
    _ = watcher.wait().await;
    if !status.is_some_and(|status| status.success()) {
        _ = modes.map(|modes| tcsetattr(io::stdin(), OptionalActions::Flush, &modes));
        _ = io::stdout().write_all(PLAIN_TERMINAL.as_bytes());
    }
    Ok(status)
}

/// Such as one that `/clear` began. It could as well be another terminal's, so Loom only says so.
async fn mention_other_session(workplace: &Workplace, agent: &AgentId, since: Millis) {
    let (tree, agent) = (workplace.place.tree.clone(), Some(agent.clone()));
    let query = NativeSessionQuery { tree, agent, limit: Some(2) };
    let sessions = workplace.project.native_sessions(&query).await.map(|it| it.sessions);
    let is_new = |session: &&NativeSession| session.chat.is_none() && session.updated > since;
    if let Some(NativeSession { agent, id, title, .. }) = sessions.iter().flatten().find(is_new) {
        ui::err().say(format!("{agent} has another session, which is not in this chat: {title}"));
        ui::err().hint(format!("`loom adopt {id}` picks it up."));
    }
}

struct Visit {
    ack: Acknowledgement,
    frames: Subscription,
    narrator: Narrator,
    run: Option<RunId>,
    /// How many of the user's have been recorded.
    messages: usize,
}

impl Visit {
    /// Tells all of the run but what the user saw in the UI. `Some` if the request ended first.
    async fn narrate_until(&mut self, is_awaited: impl Fn(&Body) -> bool) -> Result<Option<Exit>> {
        loop {
            let event = match self.frames.next().await? {
                Frame::Event { event } => event,
                Frame::Trouble { problem } => return Err(problem.into()),
                Frame::Delta(_) => continue,
            };
            match &event.body {
                Body::RunStarted { request, .. } if *request == self.ack.request => {
                    self.run = event.run;
                }
                Body::RequestCancelled { request } if *request == self.ack.request => {
                    ui::err().say("The request was cancelled.");
                    return Ok(Some(Exit::Failed));
                }
                Body::RequestHeld { reason, .. } if self.run.is_none() => {
                    return Ok(Some(held(reason)));
                }
                Body::CommandsEnded { .. } | Body::Notice { .. } if event.run.is_none() => {}
                _ if self.run.is_none() || event.run != self.run => continue,
                Body::Message { role: Role::User, .. } => {
                    self.messages += 1;
                    continue;
                }
                Body::RunEnded { error: Some(problem), .. } => return Err(problem.clone().into()),
                Body::RunEnded { outcome, .. } => return Ok(Some(self.close(*outcome))),
                body if is_awaited(body) => return Ok(None),
                Body::PacketPrepared { .. }
                | Body::Notice { .. }
                | Body::SnapshotFailed { .. }
                | Body::TreeChanged(_) => {}
                _ => continue,
            }
            ui::err().lines(&self.narrator.tell(&event, ui::err().width()));
        }
    }

    fn close(&self, outcome: Outcome) -> Exit {
        let recorded = words::count(self.messages, "message");
        if outcome == Outcome::Completed {
            ui::err().say(format!("Recorded {recorded} of yours, and the work done there."));
            return Exit::Done;
        }
        ui::err().say(format!("Loom was asked to stop this run. It recorded {recorded} of yours."));
        Exit::Failed
    }
}

/// The request goes with this command, so nothing is left to release.
fn held(reason: &Reason) -> Exit {
    ui::err().lines(&ask::held(reason, ui::err().width()));
    if let Reason::Room(hold) = reason {
        ui::err().hint(format!(
            "`loom open --budget {}` makes room for all, and a budget of {} or more condenses.",
            hold.needed, hold.needed_condensed
        ));
    }
    Exit::Waiting
}

fn out_of_order() -> Error {
    Problem::new(Code::Internal, "the daemon's messages came out of order").into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_follows_a_failed_ui_comes_below_all_that_the_shell_shows() {
        let after = |output: &str| {
            let [rows, columns] = [9, 20].map(|size| size.try_into().unwrap());
            let mut terminal = vt100::Parser::new(rows, columns, 0);
            let all = format!("$ loom\n{output}{PLAIN_TERMINAL}Error");
            terminal.process(all.replace('\n', "\r\n").as_bytes());
            terminal.screen().contents()
        };
        assert_eq!(after("Cannot\nconnect"), "$ loom\nCannot\nconnect\nError");
        assert_eq!(after("\x1b[?1049h\n\n\n\nfull screen"), "$ loom\n\nError");
    }
}
