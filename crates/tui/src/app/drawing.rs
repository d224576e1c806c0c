//! Where each part goes on the screen.

use loompad_display::line::beside;
use loompad_display::style::{self, DIM, PLAIN, SHUTTLE, WARN};
use loompad_display::{Line, routes};
use ratatui::layout::{Margin, Rect};

use super::{App, Notice, Overlay};
use crate::actions::{self, Action, Motion, Scope};
use crate::views::{chrome, welcome};
use crate::widgets::{Canvas, Source, cut_bottom, cut_top, spread};

const DISCONNECTED: &str =
    "The daemon is not running. Loom reconnects by itself, and sending a message starts it.";

impl App {
    pub fn draw(&mut self, canvas: &mut Canvas) {
        let mut area = canvas.area();
        let (header, footer) = (padded(cut_top(&mut area, 1)), padded(cut_bottom(&mut area, 1)));
        let scope = self.views.first().map_or(Scope::Thread, |view| view.scope());
        canvas.line(header, chrome::header(&self.scene, scope, header.width.into()));
        canvas.rule(cut_top(&mut area, 1));
        canvas.line(footer, self.footer(footer.width.into()));

        if let Some(Overlay::Prompt(prompt)) = &self.overlay {
            prompt.draw(canvas, &mut area);
        } else if self.views.is_empty() {
            self.draw_composer(canvas, &mut area);
        }
        if self.views.is_empty() {
            let is_whole = self.decision.as_mut().is_some_and(|it| it.draw(canvas, &mut area));
            self.thread.hide(self.decision.as_ref().filter(|_| is_whole).map(|it| it.id()));
        }
        let status = self.status(padded(area).width.into());
        let most = usize::from(area.height / 2);
        canvas.lines(padded(cut_bottom(&mut area, status.len().min(most))), status);

        match self.views.last_mut() {
            Some(view) => {
                cut_bottom(&mut area, 1);
                view.draw(canvas, padded(area), &self.scene);
            }
            None if self.thread.is_blank() => {
                canvas.lines(area, welcome::lines(&self.scene, area.width.into()));
            }
            None => self.draw_thread(canvas, area),
        }
        if let Some(Overlay::Menu(menu)) = &mut self.overlay {
            canvas.fade(Rect { height: footer.y, ..canvas.area() });
            menu.draw(canvas, canvas.area());
        }
    }

    fn draw_thread(&mut self, canvas: &mut Canvas, mut area: Rect) {
        let last = cut_bottom(&mut area, 1);
        canvas.lines(
            area,
            self.thread.lay_out(area.width.saturating_sub(1).into(), area.height.into()),
        );
        if self.thread.is_held() {
            let key = actions::key_of(Action::Move(Motion::Bottom));
            let more = Line::new(DIM, format_args!("↓ more below · {key}"));
            canvas.line(last, spread(Line::default(), more, last.width.saturating_sub(1).into()));
        }
    }

    fn draw_composer(&mut self, canvas: &mut Canvas, area: &mut Rect) {
        let agent = self.scene.agent().map(|agent| agent.as_str());
        let placeholder = match (&self.decision, agent) {
            _ if self.thread.is_browsing() => "Esc goes back to writing".to_owned(),
            (Some(decision), _) if decision.is_question() => "Or type your own answer".to_owned(),
            (_, Some(agent)) if self.scene.is_busy() => format!("Queue a message for {agent}"),
            (_, Some(agent)) => format!("Message {agent}. @ finds a file, and / a command"),
            (_, None) => String::new(),
        };
        self.composer.draw(canvas, area, agent.map_or(PLAIN, style::hue), &placeholder);
        if self.thread.is_browsing() || self.decision.as_ref().is_some_and(|it| it.has_keyboard) {
            canvas.cursor = None;
        }
    }

    /// The rows between the thread or view and what is below it.
    fn status(&self, width: usize) -> Vec<Line> {
        let mut lines = Vec::new();
        if let Some(Notice::Problem(problem)) = &self.notice {
            lines.extend(chrome::problem(problem, width));
        }
        if !self.is_connected {
            return [lines, beside(&Line::new(WARN, "! "), WARN, DISCONNECTED, width)].concat();
        }
        lines.extend(self.scene.activity.trouble.iter().flat_map(|it| chrome::problem(it, width)));
        if self.decision.is_some() && !self.views.is_empty() {
            let key = actions::key_of(Action::ShowThread);
            lines.push(Line::new(WARN, "? The chat waits for you in its thread").details([key]));
        }
        if self.views.is_empty() {
            let route = self.scene.route().map(routes::summary);
            let key = actions::key_of(Action::ShowRoute);
            lines.extend(route.map(|route| Line::new(SHUTTLE, "≡ ").then(&route).details([key])));
            lines.extend(self.offer().into_iter().flat_map(|offer| {
                chrome::offer(offer.reason, offer.deed.map(|(words, _)| words), width)
            }));
            lines.extend(chrome::progress(
                &self.scene,
                self.thread.doing(),
                self.is_asked(),
                width,
            ));
        }
        lines
    }

    fn footer(&self, width: usize) -> Line {
        let scope = self.scope();
        let target =
            if scope == Scope::Thread { chrome::target(&self.scene) } else { Line::default() };
        let room = width.saturating_sub(target.width() + 2);
        let hints = match (&self.notice, &self.overlay, &self.decision) {
            (Some(Notice::Remark(text, _)), ..) => return Line::plain(text),
            (Some(Notice::Waiting(text)), ..) => return Line::plain(text),
            (Some(Notice::Quitting(_)), ..) => {
                return Line::plain("Press ctrl+c again to quit. The agents keep working.");
            }
            (_, Some(Overlay::Menu(menu)), _) if menu.source == Source::YesOrNo => {
                chrome::hints([("y", "yes"), ("n", "no"), ("enter", "choose")], room)
            }
            (_, Some(Overlay::Menu(_)), _) => {
                chrome::hints([("enter", "choose"), ("esc", "close")], room)
            }
            (_, Some(Overlay::Prompt(_)), _) => {
                chrome::hints([("enter", "done"), ("esc", "cancel")], room)
            }
            (_, _, Some(decision)) if scope == Scope::Thread => match decision.has_keyboard {
                true => chrome::hints(
                    [("enter", "choose"), ("tab", "write"), ("esc", "interrupt")],
                    room,
                ),
                false if decision.is_question() => {
                    chrome::hints([("enter", "answer"), ("tab", "back to the choices")], room)
                }
                false => chrome::hints([("tab", "back to the choices")], room),
            },
            _ => chrome::hints_of(&scope.with_outer(), room),
        };
        if scope == Scope::Thread { spread(target, hints, width) } else { hints }
    }
}

fn padded(area: Rect) -> Rect {
    area.inner(Margin::new(1, 0))
}
