//! Calls about the helper.

use loompad_protocol::{ChatId, Helper, HelperChoice, HelperStatus, Recap};

use crate::{Client, ProjectClient, Result};

impl Client {
    pub async fn helper_status(&self) -> Result<HelperStatus> {
        self.socket.get("/v1/helper").await
    }

    /// Starts the agent to check it, which costs no model call.
    pub async fn switch_helper_on(&self, choice: &HelperChoice) -> Result<Helper> {
        self.socket.put("/v1/helper", choice).await
    }

    pub async fn switch_helper_off(&self) -> Result<()> {
        self.socket.delete("/v1/helper").await
    }
}

impl ProjectClient {
    /// With the helper on, this may cost one call.
    pub async fn recap(&self, chat: ChatId) -> Result<Recap> {
        self.socket.post(&self.in_chat(chat, "recap"), &()).await
    }
}
