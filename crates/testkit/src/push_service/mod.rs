//! A push service on loopback, and the browsers behind it. Its cryptography is Node's, not Loom's.

use loompad_protocol::{Push, PushSubscription};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::certificate::Certificate;
use crate::servant::Servant;
use crate::{Sandbox, wait_until};

pub struct PushService {
    /// What `notify.push_hosts` has to name.
    pub host: String,
    servant: Servant,
}

/// A request that reached the service.
#[derive(Debug, Serialize, Deserialize)]
pub struct Delivery {
    pub endpoint: String,
    /// The VAPID key that signed it.
    pub key: String,
    pub push: Push,
}

impl PushService {
    /// Only a daemon that starts after this trusts the service's certificate.
    pub fn start(sandbox: &mut Sandbox) -> Self {
        let Certificate { file, key } = Certificate::new(sandbox, "localhost");
        sandbox.set_env("SSL_CERT_FILE", &file);
        let script = sandbox.write("../push-service.cjs", include_str!("service.js"));
        let (servant, host) = Servant::start(sandbox.command("node").args([script, file, key]));
        let config = sandbox.loom_home().join("config.toml");
        let rest = sandbox.read(&config).unwrap_or_default();
        sandbox.write(config, format!("notify.push_hosts = [\"{host}\"]\n{rest}"));
        Self { host, servant }
    }

    /// A new browser's subscription.
    pub fn subscribe(&mut self) -> PushSubscription {
        self.servant.ask(&json!({ "order": "subscribe" }))
    }

    /// Has the service give these statuses to the endpoint's next requests. 0 is no answer at all.
    pub fn answer(&mut self, endpoint: &str, statuses: &[u16]) {
        let order = json!({ "order": "answer", "endpoint": endpoint, "statuses": statuses });
        self.servant.ask::<()>(&order);
    }

    /// All requests so far. One that cannot be verified or decrypted fails the test.
    #[track_caller]
    pub fn deliveries(&mut self) -> Vec<Delivery> {
        let all: Vec<Result<_, String>> = self.servant.ask(&json!({ "order": "deliveries" }));
        all.into_iter().collect::<Result<_, _>>().expect("each push should be valid")
    }

    /// Waits for at least this many, and gives all.
    #[track_caller]
    pub fn wait_for(&mut self, count: usize) -> Vec<Delivery> {
        wait_until("the push arrives", || self.deliveries().len() >= count);
        self.deliveries()
    }
}
