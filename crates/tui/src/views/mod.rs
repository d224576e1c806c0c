//! What fills the screen in place of the thread, a file for each, and what surrounds it.

mod board;
mod brain;
mod changes;
mod chats;
pub mod chrome;
mod compare;
mod help;
mod packet;
mod patch;
mod route;
pub mod welcome;

use loompad_display::Line;
use loompad_display::line::beside;
use loompad_display::style::DIM;
use ratatui::layout::Rect;

pub use self::board::Board;
pub use self::brain::Brain;
pub use self::changes::Changes;
pub use self::chats::Chats;
pub use self::compare::Compare;
pub use self::help::Help;
pub use self::packet::Packet;
pub use self::route::Route;
use crate::actions::{Action, Scope};
use crate::effect::Query;
use crate::input::Answer;
use crate::intent::Intent;
use crate::scene::Scene;
use crate::widgets::Canvas;

pub trait View {
    /// Whose keys it takes.
    fn scope(&self) -> Scope;

    /// What it shows. That is asked for when it opens, when this changes, and when a project does.
    fn query(&self, scene: &Scene) -> Option<Query>;

    fn take(&mut self, answer: Answer, scene: &Scene);

    fn act(&mut self, action: Action, scene: &Scene) -> Option<Intent>;

    fn draw(&mut self, canvas: &mut Canvas, area: Rect, scene: &Scene);
}

/// What a view says when it has nothing to show.
fn say(canvas: &mut Canvas, area: Rect, text: &str) {
    canvas.lines(area, beside(&Line::spaces(2), DIM, text, area.width.into()));
}
