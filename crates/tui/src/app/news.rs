//! What comes from the daemon.

use loompad_protocol::{Activity, Body, Code, Frame, Overview, Problem};

use super::{App, Notice, Overlay, menus};
use crate::composer::{Draft, sent_text};
use crate::effect::{Order, Page, Query};
use crate::input::{Answer, Outcome};
use crate::scene::Site;
use crate::views::Changes;
use crate::widgets::{Item, Prompt, Source};

impl App {
    pub(super) fn take_frame(&mut self, frame: Frame) {
        match frame {
            Frame::Event { event } if event.body == Body::ChatDeleted => {
                let views = std::mem::take(&mut self.views);
                self.visit(Site { chat: None, ..self.scene.site.clone() });
                self.views = views;
                self.say("The chat was deleted.");
            }
            Frame::Event { event } => self.thread.take_event(&event),
            Frame::Delta(delta) => self.thread.take_delta(delta),
            // The status has it too, and says when it is over.
            Frame::Trouble { .. } => {}
        }
    }

    pub(super) fn take_overview(&mut self, overview: Overview) {
        let revision = |overview: &Overview| {
            let here =
                overview.projects.iter().find(|it| it.project.id == self.scene.site.project.id);
            here.map(|it| it.pulse.revision)
        };
        let is_revised = revision(&overview) != revision(&self.scene.overview);
        let is_back = !std::mem::replace(&mut self.is_connected, true);
        if is_revised || is_back {
            self.ask(Query::Activity);
        }
        if is_back {
            self.ask(Query::Agents);
            self.thread.resume();
        }
        if is_revised || is_back || matches!(self.view_query, Some(Query::Cards(_))) {
            self.view_query = None;
        }
        self.scene.overview = overview;
    }

    pub(super) fn take_answer(&mut self, answer: Answer) {
        match answer {
            Answer::Page(page, events) => {
                if page == Page::Latest && self.thread.is_loading() {
                    let sent = events.iter().filter_map(sent_text);
                    self.composer.history.add_older(sent.collect(), events.first().map(|it| it.id));
                }
                self.thread.take_page(page, events);
            }
            Answer::Activity(activity) => self.take_activity(activity),
            Answer::Agents(agents) => {
                self.scene.agents = Some(agents);
                let (items, present) = menus::agents(&self.scene);
                self.fill_menu(|source| *source == Source::Agents, items, present);
                let items = menus::contenders(&self.scene);
                self.fill_menu(|source| *source == Source::Contenders, items, None);
            }

            Answer::Commands(agent, commands) => self.composer.take_commands(agent, commands),
            Answer::Files(paths) => self.composer.take_files(paths),
            Answer::History(sent, unread) => {
                self.composer.history.add_older(sent, unread);
                self.composer.recall_older();
            }
            Answer::QueuedText(request, text) => {
                self.obey(
                    Prompt::new("Queued message", &text, |it| Order::Revise(request, it)).into(),
                );
            }

            Answer::Models(agent, models) => {
                let chosen = self.scene.model().map(|(id, _)| id);
                let present = models.iter().position(|model| Some(&*model.id) == chosen);
                let items = models.into_iter().map(|model| menus::model(&agent, model)).collect();
                self.fill_menu(|source| *source == Source::Models(agent), items, present);
            }
            Answer::RouteOffers(offers) => {
                self.fill_menu(
                    |source| *source == Source::Routes,
                    offers.into_iter().map(menus::route).collect(),
                    None,
                );
            }
            Answer::Hits(hits) => {
                let items = hits.into_iter().map(menus::hit).collect();
                self.fill_menu(|source| matches!(source, Source::Search { .. }), items, None);
            }
            Answer::Located(site, event) => {
                self.visit(site);
                event.into_iter().for_each(|event| self.thread.show(event));
            }
            answer => {
                if let Some(view) = self.views.last_mut() {
                    view.take(answer, &self.scene);
                }
            }
        }
    }

    pub(super) fn take_refusal(&mut self, query: Query, problem: Problem) {
        match query {
            // The user did not ask for these, and a lost daemon has a row of its own.
            Query::Files(_) | Query::Commands(_) => {}
            _ if problem.code == Code::Unavailable && !self.is_connected => {}
            Query::Activity => self.scene.activity.trouble = Some(problem),
            Query::Models(_) | Query::RouteOffers => {
                self.overlay = None;
                self.complain(problem);
            }
            _ => self.complain(problem),
        }
    }

    pub(super) fn take_outcome(&mut self, outcome: Outcome) {
        if !matches!(outcome, Outcome::Began(_)) {
            self.notice.take_if(|notice| matches!(notice, Notice::Waiting(_)));
        }
        match outcome {
            Outcome::Done(words) => words.into_iter().for_each(|words| self.say(words)),
            Outcome::Failed(problem) => self.complain(problem),
            Outcome::Refused(mut problem, writing) => {
                self.composer.history.add(Draft::of(writing));
                let hint = problem.hint.take().map(|hint| hint + " ").unwrap_or_default();
                self.complain(problem.hint(hint + "Up in the composer brings your text back."));
            }
            Outcome::Began(site) if self.scene.site == Site { chat: None, ..site.clone() } => {
                self.follow(site);
            }
            Outcome::Began(_) => {}
            Outcome::Made(site) => self.visit(site),
            Outcome::Sent(receipt) => self.take_receipt(receipt),
            Outcome::Unsure(diff) => self.obey(Changes::doubt(&diff).into()),
        }
    }

    fn take_activity(&mut self, activity: Activity) {
        self.scene.activity = activity;
        self.scene.choose_agent(self.scene.choices.agent.clone());
        self.find_decision();
    }

    /// `present` is the item that is in use.
    fn fill_menu(
        &mut self,
        is_its: impl FnOnce(&Source) -> bool,
        items: Vec<Item>,
        present: Option<usize>,
    ) {
        if let Some(Overlay::Menu(menu)) = &mut self.overlay
            && is_its(&menu.source)
        {
            let is_search = matches!(menu.source, Source::Search { .. });
            let none =
                if is_search { "No message has these whole words." } else { "Nothing matches." };
            menu.if_empty = none.to_owned();
            menu.fill(items);
            menu.select(present);
        }
    }
}
