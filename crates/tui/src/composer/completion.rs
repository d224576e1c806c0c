//! What `@` and `/` offer, and what a message that begins with a slash means.

use loompad_display::Line;
use loompad_display::style::DIM;
use loompad_protocol::AgentCommand;

use crate::actions::{self, Action};
use crate::widgets::{List, fuzzy};

/// The word before the cursor, where it can be completed. It is held without its sign.
#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    File(String),
    Command(String),
}

impl Token {
    pub fn before(cursor: &str, is_first_line: bool) -> Option<Self> {
        let word = cursor.rsplit(char::is_whitespace).next().filter(|word| word.len() < 200)?;
        match word.split_at_checked(1)? {
            ("@", path) => Some(Self::File(path.to_owned())),
            ("/", name) if is_first_line && word == cursor => Some(Self::Command(name.to_owned())),
            _ => None,
        }
    }

    /// With its sign.
    pub fn bytes(&self) -> usize {
        let (Self::File(word) | Self::Command(word)) = self;
        word.len() + 1
    }
}

pub struct Completion {
    pub token: Token,
    pub offers: Vec<Offer>,
    pub list: List,
}

pub struct Offer {
    pub label: Line,
    /// What takes the token's place.
    pub text: String,
    /// It is what the user meant, and needs no argument, so Enter runs it.
    pub is_whole: bool,
}

pub fn files(paths: Vec<String>) -> Vec<Offer> {
    let offer = |path: String| Offer {
        label: Line::plain(&path),
        text: match path {
            _ if path.contains(char::is_whitespace) => format!("@\"{path}\" "),
            _ if path.ends_with('/') => format!("@{path}"),
            _ => format!("@{path} "),
        },
        is_whole: false,
    };
    paths.into_iter().map(offer).collect()
}

/// Loom's commands and the agent's. One of the agent's that Loom's would hide takes two slashes.
pub fn commands(typed: &str, agent: &str, own: &[AgentCommand]) -> Vec<Offer> {
    let offer = |name: String, usage: &str, about: String, is_whole| {
        let label = Line::plain(format_args!("/{usage:<18} ")).and(DIM, about);
        (Offer { label, text: format!("/{name} "), is_whole }, name)
    };
    let looms = actions::commands().map(|entry| {
        offer(
            entry.name().to_owned(),
            entry.command,
            entry.title.to_owned(),
            !entry.needs_argument() && entry.name().starts_with(typed),
        )
    });
    let agents = own.iter().map(|AgentCommand { name, description }| {
        let is_hidden = actions::by_command(name).is_some() || typed.starts_with('/');
        let name = format!("{}{name}", if is_hidden { "/" } else { "" });
        offer(name.clone(), &name, format!("{agent}: {description}"), name == typed)
    });
    let (mut offers, names): (Vec<_>, Vec<_>) =
        looms.chain(agents).map(|(offer, name)| (Some(offer), name)).unzip();
    fuzzy(typed, &names).into_iter().filter_map(|index| offers[index].take()).collect()
}

#[derive(Debug, PartialEq)]
pub enum Meaning<'a> {
    Message,
    /// With its argument, which may be empty.
    Action(Action, &'a str),
    /// The command of this name, with text that it has no use for.
    Misuse(&'static str),
    /// One of the agent's own commands, as the agent takes it.
    Native(&'a str),
}

pub fn meaning(text: &str) -> Meaning<'_> {
    let Some(command) = text.strip_prefix('/') else { return Meaning::Message };
    let (name, argument) = command.split_once(char::is_whitespace).unwrap_or((command, ""));
    let is_name = |name: &str| name.starts_with(char::is_alphanumeric) && !name.contains('/');
    match (actions::by_command(name), name.strip_prefix('/')) {
        (Some(entry), _) if !entry.takes_argument() && !argument.trim().is_empty() => {
            Meaning::Misuse(entry.name())
        }
        (Some(entry), _) => Meaning::Action(entry.action, argument.trim()),
        (None, Some(name)) if is_name(name) => Meaning::Native(command),
        (None, _) if is_name(name) => Meaning::Native(text),
        (None, _) => Meaning::Message,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_or_a_comment_is_no_command() {
        for text in ["/usr/bin is full", "// TODO: why?", "/* a */", "/", " /undo", "see /undo"] {
            assert_eq!(meaning(text), Meaning::Message, "{text}");
        }
        assert_eq!(meaning("/pin  use tabs "), Meaning::Action(Action::Pin, "use tabs"));
        assert_eq!(meaning("/compact now"), Meaning::Native("/compact now"));
        assert_eq!(meaning("//model opus"), Meaning::Native("/model opus"));
    }

    #[test]
    fn only_a_word_of_its_own_is_completed() {
        assert_eq!(Token::before("see @src/語", false), Some(Token::File("src/語".into())));
        assert_eq!(Token::before("/mo", true), Some(Token::Command("mo".into())));
        for text in ["me@example.com", "a /mo", "/mo ", "語", ""] {
            assert_eq!(Token::before(text, true), None, "{text}");
        }
    }
}
