//! What is stored stays whole: through an export, a deletion, and a later version of Loom.

#![expect(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

mod deletion;
mod exports;
mod formats;
mod sample;
mod support;
