//! The real `loom` program with the real agents, asserting on what reached the model.

#![expect(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

mod access;
mod adoption;
mod api;
mod asks;
mod attachments;
mod board;
mod bridges;
mod browsing;
mod chats;
mod compare;
mod daemon;
mod environment;
mod errors;
mod github;
mod handoff;
mod helpers;
mod imports;
mod inputs;
mod instructions;
mod limits;
mod long_chats;
mod lookups;
mod memory;
mod memory_upkeep;
mod native_ui;
mod notifications;
mod phone;
mod projects;
mod queue;
mod recovery;
mod routes;
mod sdk;
mod service;
mod shells;
mod spending;
mod storage;
mod streams;
mod supervision;
mod support;
mod terminal;
mod tui;
mod undo;
mod worktrees;
