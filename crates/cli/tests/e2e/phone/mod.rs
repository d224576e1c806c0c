//! Another device: reaching the daemon, pairing, and being told.

mod grants;
mod pairing;
mod push;
#[cfg(target_os = "linux")]
mod tailnet;
