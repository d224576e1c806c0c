//! Runs any adapter: the process, the pipes, the deadlines and the clean-up.

mod driver;
mod environment;
mod ledger;
mod problems;
mod process;
mod run;
mod silence;
mod steers;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use loompad_protocol::Reply;
use tokio::sync::mpsc;

use self::driver::Driver;
use self::ledger::Ledger;
use crate::supervision::Commands;
use crate::sync::lock;
use crate::{Adapter, AskKey, Launch, Report, Supervisor, Turn};

/// One running agent. Its methods return at once, and what follows comes as [`Report`]s. Dropping
/// it closes it.
#[derive(Debug)]
pub struct Session {
    orders: mpsc::UnboundedSender<Order>,
    commands: Arc<Mutex<Option<Commands>>>,
}

#[derive(Debug)]
enum Order {
    Prompt(Turn),
    Steer { id: String, text: String },
    Reply(AskKey, Reply),
    ListCommands,
    Interrupt,
    Close,
}

/// While this many reports are unread, the agent's output is not read either.
const UNREAD_REPORTS: usize = 256;

impl Session {
    /// Starts the agent. Must be called within a Tokio runtime.
    pub fn spawn(
        supervisor: &Supervisor,
        adapter: &'static dyn Adapter,
        launch: Launch,
    ) -> (Self, mpsc::Receiver<Report>) {
        let (orders, inbox) = mpsc::unbounded_channel();
        let (outlet, reports) = mpsc::channel(UNREAD_REPORTS);
        let commands = Arc::default();
        let driver = Driver {
            adapter,
            orders: inbox,
            reports: outlet,
            commands: Arc::clone(&commands),
            ledger: Ledger::default(),
            waiting: VecDeque::new(),
        };
        tokio::spawn(driver.drive(supervisor.clone(), launch));
        (Self { orders, commands }, reports)
    }

    /// Begins a turn, once the agent is ready and any earlier turn has ended. A prompt that comes
    /// too late for a closing session gets no report but [`Report::Closed`].
    pub fn prompt(&self, turn: Turn) {
        self.order(Order::Prompt(turn));
    }

    /// Adds a message to the open turn. [`Report::Steered`] says whether that worked, unless it
    /// comes too late for a closing session.
    pub fn steer(&self, id: String, text: String) {
        self.order(Order::Steer { id, text });
    }

    /// Answers an approval or a question. Does nothing if it is no longer open.
    pub fn reply(&self, key: AskKey, reply: Reply) {
        self.order(Order::Reply(key, reply));
    }

    /// Asks an agent that is ready and idle for its own commands and skills. An ACP agent that has
    /// none may never answer.
    pub fn list_commands(&self) {
        self.order(Order::ListCommands);
    }

    /// Stops the turn and the commands that it started. An agent that will not stop is closed.
    pub fn interrupt(&self) {
        self.order(Order::Interrupt);
    }

    /// Interrupts any turn, then ends the agent and all that it started.
    pub fn close(&self) {
        self.order(Order::Close);
    }

    /// The agent's commands that still run, without its MCP servers and helpers. This reads the
    /// process table, which takes a few milliseconds.
    pub fn commands(&self) -> Vec<String> {
        let commands = lock(&self.commands).clone();
        commands.as_ref().map(Commands::list).unwrap_or_default()
    }

    /// Whether a live process descends from this agent, also while that is starting. This reads
    /// the process table.
    pub fn owns(&self, pid: u32) -> bool {
        let commands = lock(&self.commands).clone();
        commands.is_some_and(|commands| commands.family().includes(pid))
    }

    fn order(&self, order: Order) {
        // It fails only after `Closed`, which tells the owner all that there is to know.
        let _ = self.orders.send(order);
    }
}
