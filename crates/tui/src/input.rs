//! All that can happen to the app.

use std::path::PathBuf;

use crossterm::event::KeyEvent;
use loompad_protocol::{
    Activity, Agent, AgentCommand, AgentId, Card, Comparison, Diff, Event, EventId, Frame, Hit,
    Ledger, Memory, Model, Overview, Pin, Preview, Problem, ProjectId, RequestId, Route,
    RouteOffer,
};

use crate::effect::{Page, Query};
use crate::scene::Site;

#[derive(Debug)]
pub enum Input {
    Key(KeyEvent),
    Paste(String),
    /// Rows to scroll down by, or up if negative.
    Wheel(isize),
    /// `$EDITOR` has left this text.
    Edited(String),
    Attachable(Vec<PathBuf>),
    /// A paste that looked like the paths of images is only text.
    Unattachable(String),
    Frame(Frame),
    Overview(Overview),
    Disconnected,
    Answer(Answer),
    Unanswered(Query, Problem),
    Outcome(Outcome),
    /// Time has passed, or the screen has changed its size.
    Tick,
}

/// What a [`Query`] found.
#[derive(Debug)]
pub enum Answer {
    Page(Page, Vec<Event>),
    Activity(Activity),
    Agents(Vec<Agent>),
    Models(AgentId, Vec<Model>),
    Commands(AgentId, Vec<AgentCommand>),
    Files(Vec<String>),
    /// What the user had sent, oldest first, and the event before which there may be more.
    History(Vec<String>, Option<EventId>),
    QueuedText(RequestId, String),
    Hits(Vec<Hit>),
    Located(Site, Option<EventId>),
    Cards(ProjectId, Vec<Card>),
    Memories(Vec<Memory>),
    Pins(Vec<Pin>),
    Ledger(Ledger),
    Diff(Diff),
    Preview(Preview),
    RouteOffers(Vec<RouteOffer>),
    Route(Option<Route>),
    Comparison(Option<Comparison>),
}

/// What came of an [`Order`](crate::effect::Order).
#[derive(Debug)]
pub enum Outcome {
    /// With words for the user, unless the thread tells of it.
    Done(Option<String>),
    Failed(Problem),
    /// It failed, and this is what the user had written for it.
    Refused(Problem, String),
    /// There is a new chat where there was none.
    Began(Site),
    /// The order made this chat, for the user to go to.
    Made(Site),
    /// Every message gets one of these, in the order of their sending.
    Sent(Result<(), Problem>),
    /// Nothing was undone, because some of these changes may be the user's own.
    Unsure(Diff),
}
