//! Each format, from a file to its entries.

#![allow(clippy::unwrap_used)]

mod claude;
mod codex;
mod legacy;
mod opencode;
mod plain;
mod properties;
mod support;
