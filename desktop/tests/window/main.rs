//! The real window under Xvfb, with a real daemon and a real agent. `cargo xtask desktop` runs these.

#![cfg(target_os = "linux")]
#![expect(clippy::unwrap_used, reason = "whatever goes wrong here fails a test")]

mod desk;
mod driver;
mod life;
mod notifications;
mod work;
