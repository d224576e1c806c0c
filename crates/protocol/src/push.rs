//! Web Push: telling a user who is not looking.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{ChatId, ProjectId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Alert {
    NeedsYou,
    Finished,
    Failed,
    Limited,
    /// A test, which the user asked for.
    Ping,
}

/// What a device decrypts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Push {
    pub alert: Alert,
    pub title: String,
    pub body: String,
    /// The page of the web app that a tap opens.
    pub path: String,
    /// The same for each push about one chat, so that the newest replaces the rest.
    pub tag: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct PushState {
    /// The daemon's public VAPID key, in base64url: a browser's `applicationServerKey`.
    pub key: String,
    /// Where this device's pushes go. Null if it has not subscribed, or that has expired.
    pub endpoint: Option<String>,
}

/// As a browser's `PushSubscription.toJSON()` gives it. Other fields are ignored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct PushSubscription {
    pub endpoint: String,
    pub keys: PushKeys,
}

/// Both are in base64url.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct PushKeys {
    pub p256dh: String,
    pub auth: String,
}

/// One message from a client on the presence WebSocket.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum Attention {
    /// A person has this chat in a window with the focus, and has just done something there. It
    /// holds for a minute. Never send it by a timer.
    Looking {
        project: ProjectId,
        chat: ChatId,
    },
    Away,
}
