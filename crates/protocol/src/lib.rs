//! The words that every part of Loom shares: ids, events, requests and responses.
//!
//! This crate does no I/O. The OpenAPI spec is generated from it, so its doc comments are the
//! API's reference.

mod agent;
mod ask;
mod board;
mod bridge;
mod browsing;
mod changes;
mod compare;
mod daemon;
mod device;
mod error;
mod event;
mod files;
mod github;
mod helper;
#[cfg(feature = "hunk")]
pub mod hunk;
mod ids;
mod import;
mod ledger;
pub mod limits;
mod lookup;
mod memory;
mod native_ui;
mod packet;
mod project;
mod push;
mod request;
mod route;
mod search;
mod spending;
mod storage;
mod stream;
mod sync;
mod terminal;
mod trial;
mod work;

pub use agent::*;
pub use ask::*;
pub use board::*;
pub use bridge::*;
pub use browsing::*;
pub use changes::*;
pub use compare::*;
pub use daemon::*;
pub use device::*;
pub use error::*;
pub use event::*;
pub use files::*;
pub use github::*;
pub use helper::*;
pub use ids::*;
pub use import::*;
pub use ledger::*;
pub use lookup::*;
pub use memory::*;
pub use native_ui::*;
pub use packet::*;
pub use project::*;
pub use push::*;
pub use request::*;
pub use route::*;
pub use search::*;
pub use spending::*;
pub use storage::*;
pub use stream::*;
pub use sync::*;
pub use terminal::*;
pub use trial::*;
pub use work::*;
