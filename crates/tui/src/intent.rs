//! What the user meant by a key in a view, a menu or a prompt.

use loompad_protocol::{AgentId, ChatId, EventId, Mode, Model};

use crate::actions::Action;
use crate::effect::{Order, Query, Way};
use crate::scene::Site;
use crate::views::View;
use crate::widgets::{Menu, Prompt};

pub enum Intent {
    Nothing,
    Act(Action),
    /// An action with its argument.
    ActOn(Action, String),
    Query(Query),
    /// Send the draft.
    Send(Way),
    Order(Order),
    Copy(String),
    Say(String),
    Visit(Site),
    /// Show this event, of this project.
    Jump(ChatId, EventId),
    Show(Box<dyn View>),
    Menu(Box<Menu>),
    Prompt(Box<Prompt>),
    UseAgent(AgentId),
    UseMode(Mode),
    /// Asks for the effort next, if the model has several.
    UseModel(AgentId, Model),
    UseEffort(AgentId, String),
}

impl Intent {
    pub fn show(view: impl View + 'static) -> Self {
        Self::Show(Box::new(view))
    }
}

impl From<Order> for Intent {
    fn from(order: Order) -> Self {
        Self::Order(order)
    }
}

impl From<Menu> for Intent {
    fn from(menu: Menu) -> Self {
        Self::Menu(Box::new(menu))
    }
}

impl From<Prompt> for Intent {
    fn from(prompt: Prompt) -> Self {
        Self::Prompt(Box::new(prompt))
    }
}
