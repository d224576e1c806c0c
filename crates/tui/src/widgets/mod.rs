//! The parts that the views are made of.

mod canvas;
mod field;
mod list;
mod menu;
mod pager;
mod prompt;
mod scroll;

pub use canvas::{Canvas, cut_bottom, cut_left, cut_top, spread};
pub use field::{Field, with_newlines};
pub use list::{List, fuzzy, marked};
pub use menu::{Item, Menu, Source};
pub use pager::Pager;
pub use prompt::Prompt;
pub use scroll::{Scroll, Spot};
