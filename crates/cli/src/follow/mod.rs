//! Follows one request from the queue to the end of its run.

mod comparison;
mod draft;
mod route;
mod transcript;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use loompad_client::Subscription;
use loompad_protocol::{
    Acknowledgement, Blocker, Body, ChatId, Code, Delivery, Event, EventId, Frame, Millis, Outcome,
    Problem, RequestId, RouteState, RunId, Running,
};
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::time::MissedTickBehavior;

pub use self::comparison::comparison;
pub use self::route::{exit_of, route};
use self::transcript::Transcript;
use crate::exit::{Exit, Result, cannot};
use crate::keyboard::Keyboard;
use crate::ui::{self, ask, line, routes, words};
use crate::workplace::Workplace;

/// A script waits for a limit that resets within this time, and is told of any other.
const SHORT_WAIT: Millis = 60_000;

const FRAME_TIME: Duration = Duration::from_millis(33);

/// Follows a request that has just been acknowledged. With `json`, its events are the output.
pub async fn request(workplace: &Workplace, ack: &Acknowledgement, json: bool) -> Result {
    if let Some(exit) = report_hold(ack) {
        return Ok(exit);
    }
    let mut follower = Follower::new(workplace, ack.chat, &ack.request, ack.queued, json).await?;
    follower.transcript.activity = format!("starting {}", ack.agent);
    if let Some(blocker) = &ack.blocker {
        follower.explain(blocker).await?;
    }
    follower.follow().await
}

/// Follows the rest of a run, from the event after `since`.
pub async fn run(workplace: &Workplace, running: &Running, since: EventId) -> Result {
    let mut follower =
        Follower::new(workplace, running.chat, &running.request, since, false).await?;
    follower.run = Some(running.run);
    follower.transcript.narrator.join(running.run, running.started);
    follower.transcript.activity = format!("{} is working", running.agent);
    let waiting = workplace.status().await?.activity.waiting.into_iter();
    let earlier = waiting.filter(|ask| ask.run == follower.run && ask.id < since);
    follower.backlog = earlier.map(|ask| Frame::Event { event: ask.into() }).collect();
    follower.follow().await
}

/// Gives the choices, if the request cannot run until the user releases it or an earlier one.
pub fn report_hold(ack: &Acknowledgement) -> Option<Exit> {
    let Some(Blocker::User { request, reason }) = &ack.blocker else { return None };
    if *request != ack.request {
        ui::err().say("Your message is queued behind an earlier one.");
    }
    ui::err().lines(&ask::held(reason, ui::err().width()));
    ui::err().hint(ask::ways_to_release(request, reason));
    Some(Exit::Waiting)
}

struct Follower<'a> {
    workplace: &'a Workplace,
    chat: ChatId,
    request: RequestId,
    run: Option<RunId>,
    json: bool,
    frames: Subscription,
    /// What came while a prompt was open.
    backlog: VecDeque<Frame>,
    /// Questions that the agent did not stop for. They are put to the user after the run.
    questions: VecDeque<Arc<Event>>,
    transcript: Transcript,
    ctrl_c: Signal,
    /// A fallback has taken over, so the end of `run` is not the end.
    moving: bool,
    stopping: bool,
    /// How the route stands, if it follows one.
    route: Option<RouteState>,
}

/// `Some` ends the command.
type Step = Result<Option<Exit>>;

impl<'a> Follower<'a> {
    async fn new(
        workplace: &'a Workplace,
        chat: ChatId,
        request: &RequestId,
        since: EventId,
        json: bool,
    ) -> Result<Self> {
        Ok(Self {
            ctrl_c: signal(SignalKind::interrupt()).map_err(cannot("listen for Ctrl-C"))?,
            frames: workplace.project.subscribe(Some(chat), since).await?,
            workplace,
            chat,
            request: request.clone(),
            run: None,
            json,
            backlog: VecDeque::new(),
            questions: VecDeque::new(),
            transcript: Transcript::new(),
            moving: false,
            stopping: false,
            route: None,
        })
    }

    async fn follow(mut self) -> Result {
        let exit = ui::batched(self.follow_to_the_end()).await;
        if !self.json && exit.as_ref().err().is_none_or(|error| error.problem.code == Code::Limited)
        {
            self.pass_on_suggestion().await;
        }
        exit
    }

    /// The request's own outcome stands, whether or not this can be had.
    async fn pass_on_suggestion(&mut self) {
        let suggestion = self.workplace.status().await.ok().and_then(|it| it.activity.suggestion);
        if let Some(suggestion) = suggestion.filter(|it| it.request == self.request) {
            self.transcript.progress(&routes::suggestion(&suggestion, ui::err().width()));
        }
    }

    async fn follow_to_the_end(&mut self) -> Result {
        let animated = ui::out().is_styled() && !self.json;
        let mut clock = tokio::time::interval(FRAME_TIME);
        clock.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            let step = match self.backlog.pop_front() {
                Some(frame) => self.on_frame(frame).await?,
                None => tokio::select! {
                    frame = self.frames.next() => self.on_frame(frame?).await?,
                    _ = self.ctrl_c.recv() => self.on_ctrl_c().await?,
                    _ = clock.tick(), if animated => {
                        self.transcript.redraw();
                        None
                    }
                },
            };
            if let Some(exit) = step {
                return Ok(exit);
            }
        }
    }

    async fn explain(&mut self, blocker: &Blocker) -> Result<()> {
        self.note(&format!("queued as {}: it {}", self.request, words::blocker(blocker)));
        self.transcript.activity = "waiting".to_owned();
        if let Blocker::Request { chat, agent, .. } = blocker {
            let waiting = self.workplace.status().await?.activity.waiting;
            if let Some(event) = waiting.iter().find(|event| event.chat == Some(*chat)) {
                self.note(&format!("{agent} in turn waits for you. {}", ask::remedy(event)));
            }
        }
        Ok(())
    }

    /// Passes on what holds up the run that this request is behind.
    fn explain_delay(&mut self, event: &Event) {
        let agent = words::agent(event);
        match &event.body {
            Body::ApprovalAsked { automatic: false, .. } | Body::QuestionAsked(_) => {
                self.note(&format!("{agent} in turn waits for you. {}", ask::remedy(event)));
            }
            Body::Stalled { problem } => self.note(&format!("{agent} {}", words::outage(problem))),
            _ => {}
        }
    }

    async fn on_frame(&mut self, frame: Frame) -> Step {
        match frame {
            Frame::Event { event } => self.on_event(event).await,
            Frame::Trouble { problem } => Err(problem.into()),
            Frame::Delta(delta) => {
                if Some(delta.run) == self.run && !self.json {
                    self.transcript.delta(&delta);
                }
                Ok(None)
            }
        }
    }

    async fn on_event(&mut self, event: Arc<Event>) -> Step {
        if let Body::RunStarted { request, .. } | Body::Steered { request, .. } = &event.body
            && *request == self.request
        {
            self.run = event.run;
            self.transcript.activity = format!("{} is working", words::agent(&event));
        }
        self.track_route(&event);
        if !self.concerns(&event) {
            self.explain_delay(&event);
            return Ok(None);
        }
        if self.json {
            ui::out().json(&event);
        }
        match &event.body {
            Body::QuestionAsked(question) if !question.blocking => {
                self.note(&format!(
                    "{} has a question for you, and carries on",
                    words::agent(&event)
                ));
                self.questions.push_back(event);
                return Ok(None);
            }
            Body::ApprovalAsked { automatic: false, .. } | Body::QuestionAsked(_) => {
                return self.settle(&event).await;
            }
            Body::RequestHeld { .. } => return Ok(Some(self.leave_waiting(&event))),
            _ if self.json => {}
            _ => self.transcript.event(&event),
        }
        match &event.body {
            Body::Steered { request, state: Delivery::Failed } if *request == self.request => {
                self.run = None;
                Ok(None)
            }
            Body::Stalled { problem } => Ok(self.on_stall(problem)),
            Body::RequestMoved { to, .. } => {
                (self.request, self.moving) = (to.clone(), true);
                self.transcript.activity = format!("starting {}", words::agent(&event));
                Ok(None)
            }
            Body::RunEnded { .. } | Body::RouteChanged { .. } | Body::RequestCancelled { .. }
                if self.route.is_some() =>
            {
                self.follow_route_on(&event).await
            }
            Body::RunEnded { .. } if self.moving => {
                (self.run, self.moving) = (None, false);
                Ok(None)
            }
            Body::RunEnded { error: Some(problem), .. } => Err(problem.clone().into()),
            Body::RunEnded { outcome: Outcome::Completed, .. } => self.settle_questions().await,
            Body::RunEnded { .. } | Body::RequestCancelled { .. } | Body::ChatDeleted => {
                Ok(Some(Exit::Failed))
            }
            _ => Ok(None),
        }
    }

    /// The chat's stream also carries the requests before and after this one.
    fn concerns(&self, event: &Event) -> bool {
        match &event.body {
            Body::RequestCancelled { request } => *request == self.request,
            // If an earlier request is held, so is this one.
            Body::RequestHeld { .. } => self.run.is_none(),
            _ if event.run.is_some() => event.run == self.run,
            Body::RouteStarted { .. } | Body::RouteStepped { .. } | Body::RouteChanged { .. } => {
                self.route.is_some()
            }
            Body::CommandsEnded { .. }
            | Body::Notice { .. }
            | Body::TreeChanged(_)
            | Body::ChatDeleted => true,
            _ => false,
        }
    }

    /// The run goes on waiting in any case.
    fn on_stall(&mut self, problem: &Problem) -> Option<Exit> {
        self.note("`loom retry -a AGENT` moves the request, and `loom interrupt` stops it");
        let is_long = problem.until.is_some_and(|until| until > words::now() + SHORT_WAIT);
        (is_long && Keyboard::find().is_none()).then_some(Exit::Waiting)
    }

    async fn on_ctrl_c(&mut self) -> Step {
        if std::mem::replace(&mut self.stopping, true) {
            return Ok(Some(Exit::Failed));
        }
        self.note("stopping; press Ctrl-C again to leave without waiting");
        let project = &self.workplace.project;
        let stop = async {
            // The run may have started without our having heard yet.
            if self.run.is_some() || project.cancel(&self.request).await.is_err() {
                project.interrupt(self.chat).await?;
            }
            Ok(None)
        };
        tokio::select! {
            biased;
            stopped = stop => stopped,
            _ = self.ctrl_c.recv() => Ok(Some(Exit::Failed)),
        }
    }

    /// Puts an ask to the user, unless it has been settled in the meantime.
    async fn settle(&mut self, event: &Event) -> Step {
        let waiting = self.workplace.status().await?.activity.waiting;
        if self.stopping || waiting.iter().all(|open| open.id != event.id) {
            return Ok(None);
        }
        let Some(keyboard) = Keyboard::find() else { return Ok(Some(self.leave_waiting(event))) };
        self.transcript.make_way();
        let reply = tokio::select! {
            reply = keyboard.reply_to(event) => reply,
            settled = settled_elsewhere(event.id, &mut self.frames, &mut self.backlog) => {
                return settled.map(|()| None);
            }
            _ = self.ctrl_c.recv() => return match self.run {
                Some(_) => self.on_ctrl_c().await,
                None => Ok(Some(remind(event))),
            },
        };
        let Some(reply) = reply else { return Ok(Some(remind(event))) };
        match self.workplace.project.reply(event.id, &reply).await {
            // The run is over, so the answer went as a message, which is followed in its turn.
            Ok(Some(ack)) if self.run.is_none() => self.request = ack.request,
            Ok(_) => {}
            Err(Problem { code: Code::Conflict, message, .. }) => self.note(&message),
            Err(problem) => return Err(problem.into()),
        }
        Ok(None)
    }

    async fn settle_questions(&mut self) -> Step {
        self.run = None;
        let finished = self.request.clone();
        while let Some(question) = self.questions.pop_front() {
            let step = self.settle(&question).await?;
            if step.is_some() || self.request != finished {
                return Ok(step);
            }
        }
        Ok(Some(Exit::Done))
    }

    fn leave_waiting(&mut self, event: &Event) -> Exit {
        self.transcript.close();
        self.transcript.progress(&ask::describe(event, ui::err().width()));
        remind(event)
    }

    fn note(&mut self, text: &str) {
        self.transcript.progress(&line::note(text, ui::err().width()));
    }
}

fn remind(event: &Event) -> Exit {
    ui::err().hint(ask::remedy(event));
    Exit::Waiting
}

/// Keeps all that comes for later, and returns when the ask has been settled.
async fn settled_elsewhere(
    id: EventId,
    frames: &mut Subscription,
    backlog: &mut VecDeque<Frame>,
) -> Result<()> {
    let settles = |frame: &Frame| match frame {
        Frame::Event { event } => match event.body {
            Body::AskSettled { ask, .. } => ask == id,
            Body::ChatDeleted => true,
            _ => false,
        },
        Frame::Trouble { .. } => true,
        Frame::Delta(_) => false,
    };
    while !backlog.back().is_some_and(settles) {
        backlog.push_back(frames.next().await?);
    }
    Ok(())
}
