use std::fmt;
use std::num::ParseIntError;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

macro_rules! number_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize, ToSchema)]
        pub struct $name(pub i64);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        impl FromStr for $name {
            type Err = ParseIntError;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                text.trim_start_matches('#').parse().map(Self)
            }
        }
    };
}

macro_rules! name_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize, ToSchema)]
        pub struct $name(pub String);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        impl From<&str> for $name {
            fn from(text: &str) -> Self {
                Self(text.to_owned())
            }
        }

        impl From<String> for $name {
            fn from(text: String) -> Self {
                Self(text)
            }
        }
    };
}

number_id! {
    /// An event's place in its project's log. Ids rise from 1 and are never reused.
    EventId
}
number_id! {
    /// A chat, numbered within its project.
    ChatId
}
number_id! {
    /// One agent's attempt at one request, numbered within its project.
    RunId
}
number_id! {
    /// A memory, by the id of the event that added it.
    MemoryId
}
name_id! {
    /// A project, within one `LOOM_HOME`.
    ProjectId
}
name_id! {
    /// A worktree of a project: `main`, or for a linked one `wt-`, git's name for it and a mark.
    TreeId
}
name_id! {
    /// An agent instance, such as `claude` or a name from the config.
    AgentId
}
name_id! {
    /// Chosen by the client, so that sending again after a lost reply changes nothing.
    RequestId
}
name_id! {
    /// The holder of a token for the TCP listener.
    DeviceId
}
name_id! {
    /// An offer to pair. It is no secret.
    PairingId
}
name_id! {
    /// A terminal, for as long as its daemon lives.
    TerminalId
}

/// Milliseconds since the Unix epoch.
pub type Millis = i64;
