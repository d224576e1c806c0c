//! The progress of the chat's route.

use loompad_display::style::{BOLD, DIM};
use loompad_display::{Line, routes};
use loompad_protocol as protocol;
use ratatui::layout::Rect;

use super::{View, say};
use crate::actions::{Action, Scope};
use crate::effect::{Order, Query};
use crate::input::Answer;
use crate::intent::Intent;
use crate::scene::Scene;
use crate::widgets::{Canvas, Item, List, Menu, cut_top};

const NONE: &str = "This chat has had no route. Start one with /route TASK: one agent plans, \
    another carries the plan out, and a third reviews the work.";

#[derive(Default)]
pub struct Route {
    is_known: bool,
    route: Option<protocol::Route>,
    list: List,
}

impl View for Route {
    fn scope(&self) -> Scope {
        Scope::Route
    }

    fn query(&self, _: &Scene) -> Option<Query> {
        Some(Query::Route)
    }

    /// A selection on the last step moves on with the route.
    fn take(&mut self, answer: Answer, _: &Scene) {
        let Answer::Route(route) = answer else { return };
        let steps = |route: &Option<protocol::Route>| route.as_ref().map_or(0, |it| it.hops.len());
        if self.list.selected + 1 >= steps(&self.route) {
            self.list.selected = steps(&route).saturating_sub(1);
        }
        (self.route, self.is_known) = (route, true);
    }

    fn act(&mut self, action: Action, _: &Scene) -> Option<Intent> {
        let route = self.route.as_ref()?;
        match action {
            Action::Move(motion) => self.list.go(motion, route.hops.len()),
            Action::Open => {
                return Some(Intent::Jump(route.chat, route.hops.get(self.list.selected)?.id));
            }
            Action::Keep | Action::Delete if route.state.is_over() => {
                return Some(Intent::Say("The route is over.".to_owned()));
            }
            Action::Keep => return Some(Order::ResumeRoute.into()),
            Action::Delete => {
                let note = "Its step is stopped. The work so far stays in the tree.".to_owned();
                let abort = Item::plain("Abort it", Order::AbortRoute);
                return Some(Menu::confirm("Abort the route?", note, [abort]).into());
            }
            _ => {}
        }
        None
    }

    fn draw(&mut self, canvas: &mut Canvas, mut area: Rect, _: &Scene) {
        let Some(route) = &self.route else {
            return say(canvas, area, if self.is_known { NONE } else { "" });
        };
        let summary = routes::summary(route).wrap(area.width.into());
        canvas.lines(cut_top(&mut area, summary.len() + 1), summary);
        let steps = routes::progress(route, usize::MAX);
        let taken = cut_top(&mut area, steps.len() + 1);
        self.list.draw(canvas, taken, steps.len(), |index, _| steps[index].clone());

        let limit = match route.plan.auto {
            true => format!("Agents get {} turns in all.", route.plan.limit),
            false => format!("The work can be sent back {} times.", route.plan.limit),
        };
        let plan = routes::plan(&route.plan, area.width.into()).into_iter().skip(1);
        let lines = [Line::new(BOLD, "The plan")].into_iter().chain(plan);
        canvas.lines(area, lines.chain([Line::spaces(2).and(DIM, limit)]));
    }
}
