//! Calls about where projects and chats stand.

use loompad_protocol::{Card, Overview};

use crate::{Client, Feed, ProjectClient, Result};

impl Client {
    /// The first overview comes at once, and another after each change.
    pub async fn overviews(&self) -> Result<Feed<Overview>> {
        Feed::open(&self.socket, "/v1/overview", &()).await
    }
}

impl ProjectClient {
    /// Every chat with where it stands, the most recently used first.
    pub async fn cards(&self) -> Result<Vec<Card>> {
        self.socket.get(&self.path("cards")).await
    }
}
