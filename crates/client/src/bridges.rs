//! Calls about bridges.

use loompad_protocol::{BridgeStatus, NewBridge, TreeId};

use crate::transport::segment;
use crate::{Client, ProjectClient, Result};

impl Client {
    pub async fn remove_bridge(&self, name: &str) -> Result<()> {
        self.socket.delete(&format!("/v1/bridges/{}", segment(name))).await
    }
}

impl ProjectClient {
    /// Asks each one's port, which takes up to three seconds.
    pub async fn bridges(&self, tree: &TreeId) -> Result<Vec<BridgeStatus>> {
        self.socket.get(&self.path(&format!("trees/{}/bridges", segment(tree.as_str())))).await
    }

    pub async fn add_bridge(&self, name: &str, bridge: &NewBridge) -> Result<()> {
        self.socket.put(&self.path(&format!("bridges/{}", segment(name))), bridge).await
    }
}
