//! The daemon: its process, its listeners and its API. It translates, and decides nothing but who
//! may call and who is sent a push.

mod access;
mod connections;
mod daemon;
mod devices;
mod endpoint;
mod extract;
mod home;
mod listener;
mod pairings;
mod push;
mod routes;
mod state_file;
mod tailnet;
mod web_app;
mod websocket;

pub use daemon::{Options, run};

use std::sync::Arc;

use loompad_engine::Engine;
use loompad_protocol::Daemon;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

/// What every handler can reach.
struct Shared {
    daemon: Daemon,
    port: u16,
    engine: Engine,
    over_tcp: Arc<connections::Connections>,
    devices: devices::Devices,
    pairings: pairings::Pairings,
    tailnet: tailnet::Link,
    vapid: push::Vapid,
    audience: push::Audience,
    /// Calls and streams in progress, which get a moment to finish before the daemon exits.
    in_flight: TaskTracker,
    exit: CancellationToken,
}

impl Shared {
    fn describe(&self) -> Daemon {
        Daemon { tailnet: self.tailnet.state(), ..self.daemon.clone() }
    }
}

type App = Arc<Shared>;
