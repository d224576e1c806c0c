#![allow(clippy::unwrap_used)]

mod budgets;
mod chat;
mod helper;
mod ledger;
mod memory;
mod omissions;
mod packet;
mod properties;
mod retrieval;
mod revisions;
mod search;
mod sessions;
