//! Drives a [`Session`] in a [`Sandbox`], and gathers its reports.

use std::ops::Deref;
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use loompad_agents::{
    Abilities, Adapter, AskKey, Ending, Launch, Report, Resume, Session, Supervisor, Turn,
};
use loompad_protocol::{
    AgentCommand, Approval, Channel, Delivery, FileEdit, Model, Problem, Question, Reply,
    ToolResult, ToolStatus, TurnOptions, Usage,
};
use loompad_testkit::{Agent, PATIENCE, Sandbox};
use serde_json::Value;
use tokio::sync::mpsc::Receiver;

pub const APPROVE: Reply = Reply::Approve { for_chat: false };
pub const DENY: Reply = Reply::Deny { reason: None };
/// That of a [`native`] turn.
pub const PACKET: &str = "What went before.";

/// A session, and all that it has reported.
pub struct Driven {
    pub session: Session,
    pub supervisor: Supervisor,
    pub seen: Reports,
    reports: Receiver<Report>,
    /// Where in `seen` the latest prompt was sent.
    turn_start: usize,
}

impl Driven {
    /// Starts a real agent with a new session, and waits until it is ready.
    pub async fn start(sandbox: &Sandbox, agent: Agent) -> Self {
        Self::start_with(sandbox, agent.name(), launch(sandbox, agent)).await
    }

    pub async fn start_with(sandbox: &Sandbox, kind: &str, launch: Launch) -> Self {
        let mut driven = Self::spawn(sandbox, kind, launch);
        driven.until(|report| matches!(report, Report::Ready { .. }).then_some(())).await;
        driven
    }

    /// Starts a real agent that may not write, with a new session.
    pub async fn start_read_only(sandbox: &Sandbox, agent: Agent) -> Self {
        let launch = Launch { read_only: true, ..launch(sandbox, agent) };
        Self::start_with(sandbox, agent.name(), launch).await
    }

    /// Starts the next process of a real agent on this one's session.
    pub async fn start_again(&self, sandbox: &Sandbox, agent: Agent) -> Self {
        let launch = Launch { resume: self.resume(), ..launch(sandbox, agent) };
        Self::start_with(sandbox, agent.name(), launch).await
    }

    /// Does not wait for anything.
    pub fn spawn(sandbox: &Sandbox, kind: &str, launch: Launch) -> Self {
        Self::spawn_adapter(sandbox, adapter(kind), launch)
    }

    pub fn spawn_adapter(sandbox: &Sandbox, adapter: &'static dyn Adapter, launch: Launch) -> Self {
        let supervisor = supervisor(sandbox);
        let (session, reports) = Session::spawn(&supervisor, adapter, launch);
        Self { session, supervisor, seen: Reports::default(), reports, turn_start: 0 }
    }

    /// Runs a turn to its end, and approves all that the agent asks leave for.
    pub async fn say(&mut self, text: &str) -> Reports {
        self.run(turn(text)).await
    }

    pub async fn run(&mut self, turn: Turn) -> Reports {
        self.prompt(turn);
        self.finish().await
    }

    pub fn prompt(&mut self, turn: Turn) {
        self.turn_start = self.seen.len();
        self.session.prompt(turn);
    }

    pub async fn list_commands(&mut self) -> Vec<AgentCommand> {
        self.session.list_commands();
        self.until(|report| match report {
            Report::Commands(commands) => Some(commands.clone()),
            _ => None,
        })
        .await
    }

    /// Returns the steer's id.
    pub fn steer(&self, text: &str) -> String {
        let Turn { id, text, .. } = turn(text);
        self.session.steer(id.clone(), text);
        id
    }

    /// Approves all until the turn ends. Returns the reports since its prompt.
    pub async fn finish(&mut self) -> Reports {
        loop {
            match self.next().await {
                Report::Approval { key, .. } => self.session.reply(key, APPROVE),
                Report::TurnEnded(_) => return Reports(self.seen[self.turn_start..].to_vec()),
                _ => {}
            }
        }
    }

    /// Approves all until a file exists, for which a command of the running turn is to create it.
    pub async fn approve_until_exists(&mut self, path: impl AsRef<Path>) {
        let deadline = tokio::time::Instant::now() + PATIENCE;
        while !path.as_ref().exists() {
            assert!(tokio::time::Instant::now() < deadline, "no file after {:#?}", self.seen);
            let moment = Duration::from_millis(10);
            if let Ok(Report::Approval { key, .. }) =
                tokio::time::timeout(moment, self.next()).await
            {
                self.session.reply(key, APPROVE);
            }
        }
    }

    pub async fn approval(&mut self) -> (AskKey, Approval) {
        self.until(|report| match report {
            Report::Approval { key, approval } => Some((key.clone(), approval.clone())),
            _ => None,
        })
        .await
    }

    pub async fn question(&mut self) -> (AskKey, Question) {
        self.until(|report| match report {
            Report::Question { key, question } => Some((key.clone(), question.clone())),
            _ => None,
        })
        .await
    }

    pub async fn until_said(&mut self, word: &str) {
        let said = |it: &Report| matches!(it, Report::Delta { text, .. } if text.trim() == word);
        self.until(|report| said(report).then_some(())).await;
    }

    /// Reads until `pick` takes a report. The turn or the session must not end first.
    pub async fn until<T>(&mut self, mut pick: impl FnMut(&Report) -> Option<T>) -> T {
        loop {
            let report = self.next().await;
            if let Some(picked) = pick(&report) {
                return picked;
            }
            let ended = matches!(report, Report::TurnEnded(_) | Report::Closed(_));
            assert!(!ended, "it ended too soon: {:#?}", self.seen);
        }
    }

    pub async fn next(&mut self) -> Report {
        let report = self.next_within(PATIENCE).await;
        report.unwrap_or_else(|| panic!("no report came after {:#?}", self.seen))
    }

    pub async fn next_within(&mut self, time: Duration) -> Option<Report> {
        let report = tokio::time::timeout(time, self.reports.recv()).await.ok()??;
        self.seen.0.push(report.clone());
        Some(report)
    }

    /// Closes the session. Returns the reports from here to `Closed`.
    pub async fn close(&mut self) -> Reports {
        self.session.close();
        self.closed().await
    }

    /// Waits for the session to close by itself. Returns the reports from here to `Closed`.
    pub async fn closed(&mut self) -> Reports {
        let start = self.seen.len();
        while !matches!(self.next().await, Report::Closed(_)) {}
        assert_eq!(self.reports.recv().await, None, "`Closed` should be the last report");
        Reports(self.seen[start..].to_vec())
    }

    /// What a later launch needs to carry on with this session.
    pub fn resume(&self) -> Option<Resume> {
        Some(Resume {
            session: self.seen.ready().0.to_owned(),
            spent: self.seen.usage(),
            unsettled: None,
        })
    }
}

/// Why an agent does not start. It must report nothing else.
pub async fn startup_problem(sandbox: &Sandbox, kind: &str, launch: Launch) -> Problem {
    let reports = Driven::spawn(sandbox, kind, launch).closed().await;
    let [Report::Closed(Some(problem))] = &reports[..] else { panic!("{reports:#?}") };
    problem.clone()
}

/// A writing launch of a real agent, with a new session.
pub fn launch(sandbox: &Sandbox, agent: Agent) -> Launch {
    launch_of(sandbox, &sandbox.program(agent))
}

pub fn launch_of(sandbox: &Sandbox, program: &Path) -> Launch {
    Launch {
        program: program.to_owned(),
        arguments: Vec::new(),
        tree: sandbox.project(),
        cwd: sandbox.project(),
        env: sandbox.env(),
        read_only: false,
        resume: None,
        tools: None,
        errand: None,
    }
}

/// A turn in `edit` mode, with no packet.
pub fn turn(text: &str) -> Turn {
    static TURNS: AtomicU32 = AtomicU32::new(1);
    let id = format!("00000000-0000-4000-8000-{:012x}", TURNS.fetch_add(1, Ordering::Relaxed));
    Turn {
        id,
        packet: String::new(),
        text: text.to_owned(),
        options: TurnOptions::default(),
        native: false,
        images: Vec::new(),
    }
}

/// A turn that names one of the agent's own commands.
pub fn native(text: &str) -> Turn {
    Turn { native: true, packet: PACKET.into(), ..turn(text) }
}

pub fn supervisor(sandbox: &Sandbox) -> Supervisor {
    let program = env!("CARGO_BIN_EXE_test-supervisor").into();
    Supervisor::new(program, Vec::new(), sandbox.loom_home().join("leases"))
}

pub fn adapter(kind: &str) -> &'static dyn Adapter {
    *loompad_agents::adapters().iter().find(|adapter| adapter.kind() == kind).unwrap()
}

/// Some reports in order, with a view for each kind.
#[derive(Clone, Debug, Default)]
pub struct Reports(pub Vec<Report>);

macro_rules! pick {
    ($reports:expr, $pattern:pat => $value:expr) => {
        $reports.iter().filter_map(|report| match report {
            $pattern => Some($value),
            _ => None,
        })
    };
}

impl Reports {
    /// The session's id and its models.
    #[track_caller]
    pub fn ready(&self) -> (&str, &[Model]) {
        let mut ready =
            pick!(self, Report::Ready { session, models, .. } => (&**session, &**models));
        ready.next_back().expect("the agent should have become ready")
    }

    #[track_caller]
    pub fn abilities(&self) -> Abilities {
        let mut ready = pick!(self, Report::Ready { abilities, .. } => *abilities);
        ready.next_back().expect("the agent should have become ready")
    }

    /// The id of each steer, and whether it was taken.
    pub fn steers(&self) -> Vec<(&str, bool)> {
        pick!(self, Report::Steered { id, taken } => (&**id, *taken)).collect()
    }

    pub fn stalls(&self) -> Vec<&Problem> {
        pick!(self, Report::Stalled(problem) => problem).collect()
    }

    /// How the one turn among these reports ended.
    #[track_caller]
    pub fn ending(&self) -> &Ending {
        let endings: Vec<_> = pick!(self, Report::TurnEnded(ending) => ending).collect();
        assert_eq!(endings.len(), 1, "one turn should have ended: {self:#?}");
        endings[0]
    }

    /// Why the one turn among these reports failed.
    #[track_caller]
    pub fn failure(&self) -> &Problem {
        let Ending::Failed(problem) = self.ending() else { panic!("no failure: {self:#?}") };
        problem
    }

    /// The whole texts on a channel.
    pub fn texts(&self, wanted: Channel) -> Vec<&str> {
        let texts = pick!(self, Report::Text { channel, text } => (*channel, &**text));
        texts.filter(|(channel, _)| *channel == wanted).map(|(_, text)| text).collect()
    }

    pub fn answer(&self) -> String {
        self.texts(Channel::Message).join("\n")
    }

    pub fn results(&self) -> Vec<&ToolResult> {
        pick!(self, Report::ToolResult(result) => result).collect()
    }

    pub fn statuses(&self) -> Vec<ToolStatus> {
        pick!(self, Report::ToolResult(result) => result.status).collect()
    }

    pub fn deliveries(&self) -> Vec<Delivery> {
        pick!(self, Report::Delivery(delivery) => *delivery).collect()
    }

    /// What each approval was asked for.
    pub fn subjects(&self) -> Vec<&str> {
        pick!(self, Report::Approval { approval, .. } => &*approval.subject).collect()
    }

    pub fn edits(&self) -> Vec<&FileEdit> {
        pick!(self, Report::FileEdit(edit) => edit).collect()
    }

    pub fn approvals(&self) -> Vec<&Approval> {
        pick!(self, Report::Approval { approval, .. } => approval).collect()
    }

    pub fn notices(&self) -> Vec<&str> {
        pick!(self, Report::Notice(text) => &**text).collect()
    }

    pub fn unknown(&self) -> Vec<(&str, &Value)> {
        pick!(self, Report::Unknown { kind, message } => (&**kind, message)).collect()
    }

    pub fn commands_ended(&self) -> Vec<&str> {
        pick!(self, Report::CommandsEnded(lines) => lines).flatten().map(|line| &**line).collect()
    }

    /// The sum of what was spent.
    pub fn usage(&self) -> Usage {
        let mut sum = Usage::default();
        pick!(self, Report::Usage(usage) => *usage).for_each(|usage| sum += usage);
        sum
    }
}

impl Deref for Reports {
    type Target = [Report];

    fn deref(&self) -> &[Report] {
        &self.0
    }
}
