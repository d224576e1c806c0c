//! A typed client for Loom's daemon, over its Unix socket.
//!
//! [`Home::ensure_daemon`] gives a [`Client`], starting or replacing the daemon if need be. Every
//! failure is a [`Problem`] that can be shown to the user as it is.

mod api;
mod board;
mod bridges;
mod comparisons;
mod devices;
mod feed;
mod helper;
mod home;
mod imports;
mod memories;
mod project;
mod routing;
mod service;
mod storage;
mod subscription;
mod transport;

pub use api::Client;
pub use devices::Lookout;
pub use feed::Feed;
pub use home::{DAEMON_COMMAND, Home, modified};
use loompad_protocol::{Problem, RequestId};
pub use project::ProjectClient;
pub use service::{SERVICE_COMMAND, Service, ServiceStatus};
pub use storage::Download;
pub use subscription::Subscription;

pub type Result<T> = std::result::Result<T, Problem>;

/// A fresh id for a request, short enough to type.
pub fn new_request_id() -> RequestId {
    let mut bytes = [0; 6];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    hex::encode(bytes).into()
}
