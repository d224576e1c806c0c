//! A scripted `tailscale` for a sandbox.

use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Sandbox;

/// The machine's name in the tailnet.
pub const NAME: &str = "desk.tail1234.ts.net";

/// Its state lies in two files, which the program reads each time that it runs.
pub struct Tailscale {
    pub(crate) folder: PathBuf,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum State {
    Ready,
    /// Its daemon does not run.
    Down,
    SignedOut,
    Stopped,
    AwaitingApproval,
    NoCertificates,
    NotOperator,
}

impl Tailscale {
    /// It is ready, and says that the machine has this address.
    pub fn install(sandbox: &Sandbox, address: &str) -> Self {
        let folder = sandbox.root().join("tailscale");
        let script = sandbox.write(folder.join("tailscale.cjs"), include_str!("tailscale.js"));
        let run = format!("#!/bin/sh\nexec node '{}' {NAME} {address} \"$@\"\n", script.display());
        let tailscale = Self { folder };
        tailscale.set_state(State::Ready);
        sandbox.install_script("tailscale", &run);
        tailscale
    }

    pub fn set_state(&self, state: State) {
        self.write("state.json", &state);
    }

    /// What `tailscale serve status --json` prints.
    pub fn served(&self) -> Value {
        let json = fs::read(self.folder.join("serve.json")).ok();
        json.and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default()
    }

    pub fn set_served(&self, config: &Value) {
        self.write("serve.json", config);
    }

    fn write(&self, name: &str, content: &impl Serialize) {
        let (draft, json) = (self.folder.join("draft"), serde_json::json!(content).to_string());
        fs::write(&draft, json)
            .and_then(|()| fs::rename(draft, self.folder.join(name)))
            .expect("the sandbox should be writable");
    }
}
