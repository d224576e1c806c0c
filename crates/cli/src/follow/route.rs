//! Follows a route from step to step.

use loompad_protocol::{Body, Event, EventId, Route, RouteState};

use super::{Follower, Step};
use crate::exit::{Exit, Result};
use crate::ui::{self, routes, words};
use crate::workplace::Workplace;

/// Follows a route from the event `first`, until it pauses or ends.
pub async fn route(workplace: &Workplace, route: &Route, first: EventId, json: bool) -> Result {
    let since = EventId(first.0 - 1);
    let mut follower = Follower::new(workplace, route.chat, &"".into(), since, json).await?;
    follower.route = Some(RouteState::Running);
    follower.transcript.activity = "waiting".to_owned();
    follower.follow().await
}

/// For a route that has stopped moving.
pub fn exit_of(state: RouteState) -> Exit {
    match state {
        RouteState::Done => Exit::Done,
        RouteState::Failed | RouteState::Aborted => Exit::Failed,
        _ => Exit::Waiting,
    }
}

impl Follower<'_> {
    /// Keeps up with the request that the route is at. Whoever follows a step follows its route on.
    pub(super) fn track_route(&mut self, event: &Event) {
        match (&event.body, self.route) {
            (Body::RouteStepEnded { .. }, None) if self.run.is_some() && event.run == self.run => {
                self.route = Some(RouteState::Running);
            }
            (Body::RouteChanged { state, .. }, Some(_)) => {
                self.route = Some(*state);
                if *state == RouteState::Choosing {
                    self.transcript.activity = "the helper is choosing".to_owned();
                }
            }
            (Body::RequestQueued { request, options, .. }, Some(_)) if options.hop.is_some() => {
                self.request = request.clone();
                self.transcript.activity = format!("starting {}", words::agent(event));
            }
            (Body::RouteStepped { .. }, Some(_)) => self.route = Some(RouteState::Running),
            _ => {}
        }
    }

    /// Ends the command once the route has stopped, and the run that it left going has too.
    pub(super) async fn follow_route_on(&mut self, event: &Event) -> Step {
        if let Body::RunEnded { error, .. } = &event.body {
            self.run = None;
            if let (Some(problem), false) = (error, std::mem::take(&mut self.moving)) {
                ui::err().problem(problem);
            }
        }
        let Some(state) = self.route.filter(|it| !it.is_moving() && self.run.is_none()) else {
            return Ok(None);
        };
        // A pause may be old news.
        let latest = self.workplace.project.route(self.chat).await?;
        if latest.is_some_and(|latest| latest.id < event.id && latest.state != state) {
            return Ok(None);
        }
        if state != RouteState::Asking {
            self.transcript.close();
            routes::remedy(state).into_iter().for_each(|remedy| ui::err().hint(remedy));
            return Ok(Some(if self.stopping { Exit::Failed } else { exit_of(state) }));
        }
        while let Some(question) = self.questions.pop_front() {
            if let Some(exit) = self.settle(&question).await? {
                return Ok(Some(exit));
            }
        }
        Ok(None)
    }
}
