//! From the composer to the daemon, and back if that refuses.

use loompad_display::style::{SHUTTLE, WARN};
use loompad_display::{Line, words};
use loompad_protocol::{AgentId, Code, Milestone, Problem, Timing};

use super::App;
use super::decision::Choice;
use crate::actions::{Action, Motion};
use crate::composer::{Draft, Meaning, meaning};
use crate::effect::{Order, Outgoing, Way};
use crate::intent::Intent;

/// Something that one key does, such as going on with another agent at a limit.
pub struct Offer {
    pub reason: Line,
    /// The words for it, if there is anything to do.
    pub deed: Option<(String, Intent)>,
}

impl App {
    /// What Enter does with the draft.
    pub(super) fn submit(&mut self) {
        if self.composer.continues_line() {
            return;
        }
        let draft = self.composer.draft();
        let text = draft.whole();
        // A paste that begins with a slash is text.
        match if draft.text.starts_with('/') { meaning(&text) } else { Meaning::Message } {
            _ if draft.is_empty() && self.scene.has_no_agent() => self.act(Action::Demo),
            _ if draft.is_empty() => {}
            Meaning::Action(action, argument) => {
                self.composer.take_command();
                match argument {
                    "" => self.act(action),
                    _ => self.act_on(action, argument.to_owned()),
                }
            }
            Meaning::Misuse(name) => {
                let problem = Problem::new(Code::Invalid, format!("/{name} takes no text"));
                let hint =
                    "After a space it is a message, and with two slashes the agent's command.";
                self.complain(problem.hint(hint));
            }
            Meaning::Native(_) => self.send(Way::Native),
            Meaning::Message
                if self
                    .decision
                    .as_ref()
                    .is_some_and(|it| it.is_question() && !it.follows_draft)
                    && draft.attachments.is_empty() =>
            {
                self.composer.take();
                self.decide(Choice::Answer(text));
            }
            Meaning::Message => self.send(Way::Message(Timing::Queue)),
        }
    }

    pub(super) fn send(&mut self, way: Way) {
        self.decision.iter_mut().for_each(|decision| decision.follows_draft = false);
        let draft = self.composer.take();
        let whole = draft.whole();
        let text = match meaning(&whole) {
            Meaning::Native(command) if way == Way::Native => command.trim_end().to_owned(),
            _ => whole,
        };
        self.thread.go(Motion::Bottom);
        let dispatch = self.scene.dispatch(self.scene.agent());
        let outgoing =
            Outgoing { text, attachments: draft.attachments.clone(), way: way.clone(), dispatch };
        self.place(Order::Send(outgoing));
        self.sending.push_back((draft, way));
    }

    /// Puts an argument where the draft is, ahead of anything that is there.
    pub(super) fn put_in_draft(&mut self, text: String) {
        let later = self.composer.replace(Draft::default());
        self.composer.replace(Draft::of(text).followed_by(later));
    }

    pub(super) fn take_edited(&mut self, text: String) {
        let attachments = self.composer.draft().attachments;
        self.composer.replace(Draft { attachments, ..Draft::of(text) });
    }

    /// A refused message goes back into the composer.
    pub(super) fn take_receipt(&mut self, receipt: Result<(), Problem>) {
        let Some((draft, way)) = self.sending.pop_front() else { return };
        if let Err(problem) = receipt {
            let later = self.composer.replace(Draft::default());
            self.composer.replace(draft.followed_by(later));
            self.complain(problem);
        } else if matches!(way, Way::Compare(_)) {
            self.act(Action::ShowComparison);
        }
    }

    pub(super) fn offer(&self) -> Option<Offer> {
        let (scene, activity) = (&self.scene, &self.scene.activity);
        scene.site.chat?;
        let retry = |agent: &AgentId| {
            (format!("continue with {agent}"), Order::Retry(scene.redispatch(Some(agent))).into())
        };
        let switch =
            |words: String, agent: &AgentId| Some((words, Intent::UseAgent(agent.clone())));

        let stall = scene.running().and_then(|run| Some((&run.agent, run.stall.as_ref()?)));
        let outage = activity.outages.iter().filter(|it| !it.over && !scene.is_busy());
        let outage = outage
            .map(|it| (&it.agent, &it.problem))
            .find(|it| Some(it.0) == activity.next.as_ref());
        if let Some((agent, problem)) = stall.or(outage) {
            let suggested = activity.suggestion.as_ref().map(|it| &it.agent);
            let others = [scene.choices.agent.as_ref(), suggested, scene.agent_after(Some(agent))];
            let other = others.into_iter().flatten().find(|other| *other != agent);
            let reason = Line::new(WARN, format_args!("! {agent} {}", words::outage(problem)));
            return Some(Offer { reason, deed: other.map(retry) });
        }

        let is_other = |agent: &AgentId| Some(agent) != scene.agent() && !scene.is_busy();
        let (reason, deed) =
            match (&activity.suggestion, activity.outages.iter().find(|it| it.over)) {
                (Some(it), _) if is_other(&it.agent) && it.after == Milestone::Plan => (
                    format!("{} has a plan", it.from),
                    switch(format!("have {} carry it out", it.agent), &it.agent),
                ),
                (Some(it), _) if is_other(&it.agent) && it.after == Milestone::Implementation => (
                    format!("{} has made changes", it.from),
                    switch(format!("have {} review them", it.agent), &it.agent),
                ),
                (_, Some(it)) if is_other(&it.agent) => (
                    format!("{}'s limit has reset", it.agent),
                    switch("go back to it".to_owned(), &it.agent),
                ),
                _ => return None,
            };
        Some(Offer { reason: Line::new(SHUTTLE, format_args!("→ {reason}")), deed })
    }
}
