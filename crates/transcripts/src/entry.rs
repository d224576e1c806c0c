//! What readers find, in terms that fit every format.

use loompad_protocol::{AgentId, Body, Mark, Millis, Question};

use crate::Result;

/// Takes each entry as it is found. An error ends the reading.
pub type Sink<'a> = &'a mut dyn FnMut(Entry) -> Result<()>;

#[derive(Clone, Debug, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "nearly all are of the large kind")]
pub enum Entry {
    /// What follows belongs to the chat with this name. Most formats hold one chat, and never say.
    Chat(String),
    Title(String),
    Deed {
        time: Option<Millis>,
        agent: Option<AgentId>,
        deed: Deed,
    },
    /// A row of this type, which the reader does not know.
    Unknown(String),
    /// A later reading of the session that starts from this mark finds only what follows.
    Reached(Mark),
}

#[derive(Clone, Debug, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "nearly all are of the large kind")]
pub enum Deed {
    /// The user's message.
    Prompt { text: String, files: Vec<File> },
    /// The user's answers to an agent's question.
    Answers { question: Question, answers: Vec<String> },
    /// Something to remember in every chat of the project.
    Decision(String),
    /// Whatever the log can take as it is.
    Event(Body),
}

/// An attachment, with its content.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    pub name: String,
    pub content: Vec<u8>,
}
