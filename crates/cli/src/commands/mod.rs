//! The commands, a file for each.

mod adopt;
mod agent;
mod agent_check;
mod answer;
mod approve;
mod backup;
mod bridge;
mod chat;
mod compare;
mod completions;
mod config;
mod context;
mod demo;
mod deny;
mod device;
mod diff;
mod doctor;
mod down;
mod export;
mod handoff;
mod helper;
mod import;
mod init;
mod interrupt;
mod ledger;
mod log;
mod man;
mod mcp;
mod memory;
mod memory_sync;
mod open;
mod options;
mod pair;
mod pin;
mod project;
mod queue;
mod remains;
mod remember;
mod reply;
mod restore;
mod retry;
mod route;
mod search;
mod send;
mod service;
mod status;
mod undo;
mod up;
mod usage;
mod web;

use clap::Subcommand;

use crate::exit::Result;

// Only the arguments of the command that was given are built.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Send a message to an agent, and stream its reply
    Send(send::Args),
    /// Choose the agent that gets the next message
    Handoff(handoff::Args),
    /// Work in an agent's own terminal UI, and have Loom record it
    Open(open::Args),
    /// Open the web app, signed in
    Web(web::Args),
    /// Give one message to several agents, each in a copy of the tree, and pick the best
    Compare(compare::Args),
    /// Stop the chat's run, and the commands that it started
    Interrupt,
    /// Try the last request again, with the same agent or another
    Retry(retry::Args),
    /// Take a task through several agents in turn: plan, execute, review
    Route(route::Args),
    /// List, edit or cancel the requests that wait their turn
    Queue(queue::Args),
    /// Let an agent do what it asked to
    Approve(approve::Args),
    /// Refuse an agent's request, or decline its question
    Deny(deny::Args),
    /// Answer an agent's question
    Answer(answer::Args),
    /// Show what runs, what is queued and what waits for you
    Status(status::Args),
    /// Show the chat's history
    Log(log::Args),
    /// Search the chat's messages, tool results and paths
    Search(search::Args),
    /// Show what a run changed in the tree
    Diff(diff::Args),
    /// Revert what a run changed, and keep later work
    Undo(undo::Args),
    /// Show tokens, cost and time, as the agents reported them
    Usage(usage::Args),
    /// Print the packet that the next message would carry
    Context(context::Args),
    /// Start, list, switch, rename, fork and delete chats
    Chat(chat::Args),
    /// Pin text that every packet of this chat carries whole
    Pin(pin::Args),
    /// List and correct what Loom takes for your instructions, decisions and open questions
    Ledger(ledger::Args),
    /// Add to what the project knows in every chat, with every agent
    Remember(remember::Args),
    /// List, search and correct the project's memories
    Memory(memory::Args),
    /// Pick up a session that began in Claude Code, Codex or OpenCode itself
    Adopt(adopt::Args),
    /// Read a session file, an export or a transcript into a new chat
    Import(import::Args),
    /// Write the chat or the project to a file, as JSON Lines or Markdown
    Export(export::Args),
    /// Copy every project's history and your config to a folder
    Backup(backup::Args),
    /// Put projects back as a backup has them
    Restore(restore::Args),
    /// Register this project, and show the agents that were found
    Init(init::Args),
    /// List, add, check and remove agents
    Agent(agent::Args),
    /// Watch and brief an agent that lives in an IDE
    Bridge(bridge::Args),
    /// List, remove and relink projects
    Project(project::Args),
    /// Read and change settings
    Config(config::Args),
    /// Switch on a cheap model for titles, memories and summaries, or ask for a recap
    Helper(helper::Args),
    /// Sign a phone in, with a QR code or a short typed one
    Pair(pair::Args),
    /// List, ping and revoke paired devices, and give out tokens for the API
    Device(device::Args),
    /// Check the daemon, the config, the project's log and each agent
    Doctor(doctor::Args),
    /// Serve the chat's history over MCP on stdio, to an agent that runs outside Loom
    Mcp(mcp::Args),
    /// Start the daemon
    Up(up::Args),
    /// Stop the daemon and its agents
    Down,
    /// Run the daemon as a systemd or launchd user service
    Service(service::Args),
    /// Print the script by which a shell completes `loom`
    Completions(completions::Args),
    /// Write a man page for each command
    Man(man::Args),
    /// Watch a handoff between two scripted agents, with no account
    Demo,
    #[command(name = crate::demo::COMMAND, hide = true)]
    DemoAgent(crate::demo::Args),
}

impl Command {
    pub async fn run(self, chat: Option<&str>) -> Result {
        match self {
            Self::Send(args) => send::run(args, chat).await,
            Self::Handoff(args) => handoff::run(args, chat).await,
            Self::Open(args) => open::run(args, chat).await,
            Self::Web(args) => web::run(args, chat).await,
            Self::Compare(args) => compare::run(args, chat).await,
            Self::Interrupt => interrupt::run(chat).await,
            Self::Retry(args) => retry::run(args, chat).await,
            Self::Route(args) => route::run(args, chat).await,
            Self::Queue(args) => queue::run(args, chat).await,
            Self::Approve(args) => approve::run(args, chat).await,
            Self::Deny(args) => deny::run(args, chat).await,
            Self::Answer(args) => answer::run(args, chat).await,
            Self::Status(args) => status::run(args, chat).await,
            Self::Log(args) => log::run(args, chat).await,
            Self::Search(args) => search::run(args, chat).await,
            Self::Diff(args) => diff::run(args, chat).await,
            Self::Undo(args) => undo::run(args, chat).await,
            Self::Usage(args) => usage::run(args, chat).await,
            Self::Context(args) => context::run(args, chat).await,
            Self::Chat(args) => chat::run(args, chat).await,
            Self::Pin(args) => pin::run(args, chat).await,
            Self::Remember(args) => remember::run(args, chat).await,
            Self::Memory(args) => memory::run(args, chat).await,
            Self::Ledger(args) => ledger::run(args, chat).await,
            Self::Adopt(args) => adopt::run(args).await,
            Self::Import(args) => import::run(args).await,
            Self::Export(args) => export::run(args, chat).await,
            Self::Backup(args) => backup::run(args).await,
            Self::Restore(args) => restore::run(args).await,
            Self::Bridge(args) => bridge::run(args).await,
            Self::Init(args) => init::run(args).await,
            Self::Agent(args) => agent::run(args).await,
            Self::Project(args) => project::run(args).await,
            Self::Config(args) => config::run(args).await,
            Self::Helper(args) => helper::run(args, chat).await,
            Self::Pair(args) => pair::run(args).await,
            Self::Device(args) => device::run(args).await,
            Self::Doctor(args) => doctor::run(args).await,
            Self::Mcp(args) => mcp::run(args, chat).await,
            Self::Up(args) => up::run(args).await,
            Self::Down => down::run().await,
            Self::Service(args) => service::run(args).await,
            Self::Completions(args) => completions::run(args),
            Self::Man(args) => man::run(args),
            Self::Demo => demo::run().await,
            Self::DemoAgent(args) => crate::demo::serve(args),
        }
    }
}
