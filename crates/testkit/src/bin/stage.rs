//! A sandbox with a scripted model, for tests that are not written in Rust.
//!
//! `stage LOOM` prints the sandbox as a line of JSON. It then answers each [`Order`] on its input
//! with a line. When the input ends, it stops the sandbox's daemon and removes the sandbox.
//!
//! After `LOOM`, `--push` adds a [`PushService`], and `--tailnet` puts it all in a [`Tailnet`].

use std::collections::HashMap;
use std::io::{Write, stdin, stdout};

use anyhow::{Context, Result};
use loompad_protocol::StepStatus;
use loompad_testkit::github::{GitHub, Login, Ticket};
use loompad_testkit::namespaces::{Tailnet, move_to_desk};
use loompad_testkit::push_service::PushService;
use loompad_testkit::tailscale::State;
use loompad_testkit::{Failure, Gate, Loom, Reply};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Order {
    Script(Vec<Line>),
    ScriptHelper(Vec<Line>),
    Release(String),
    Requests,
    Reset,
    /// Starts the stand-in for GitHub, or changes it.
    Github {
        login: Login,
        tickets: Vec<Ticket>,
    },
    Tailscale(State),
    PushSubscription,
    Pushes,
}

/// A [`Reply`], whose gates have names.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Line {
    #[serde(default)]
    text: String,
    #[serde(default)]
    reasoning: String,
    act: Option<Act>,
    tokens: Option<(u64, u64)>,
    held_by: Option<String>,
    paused_by: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Act {
    Shell(String),
    ShellWithApproval(String),
    Write { path: String, content: String },
    Edit { path: String, old: String, new: String },
    Plan(Vec<(String, StepStatus)>),
    Question { text: String, options: Vec<String> },
    Mcp { server: String, tool: String, input: Value },
    UsageLimit,
}

struct Stage {
    loom: Loom,
    gates: HashMap<String, Gate>,
    github: Option<GitHub>,
    push: Option<PushService>,
    tailnet: Option<Tailnet>,
}

fn main() -> Result<()> {
    let wants = |flag| std::env::args_os().any(|argument| argument == flag);
    if wants("--tailnet") {
        move_to_desk().context("cannot run unshare")?;
    }
    let mut loom = Loom::new(std::env::args_os().nth(1).context("usage: stage LOOM")?);
    let push = wants("--push").then(|| PushService::start(&mut loom));
    let tailnet = wants("--tailnet").then(|| Tailnet::start(&loom));
    let phone = tailnet.as_ref().map(|it| json!({ "run": it.on_phone, "browser": it.browser }));
    let sandbox = json!({ "root": loom.root(), "project": loom.project(), "env": loom.env(), "phone": phone });
    writeln!(stdout(), "{sandbox}")?;
    let mut stage = Stage { loom, gates: HashMap::new(), github: None, push, tailnet };
    for order in stdin().lines() {
        writeln!(stdout(), "{}", stage.obey(serde_json::from_str(&order?)?))?;
    }
    Ok(())
}

impl Stage {
    fn obey(&mut self, order: Order) -> Value {
        let Self { loom, gates, github, push, tailnet } = self;
        let reply = |line: Line| line.into_reply(gates);
        match order {
            Order::Script(lines) => loom.model().script(lines.into_iter().map(reply)),
            Order::ScriptHelper(lines) => loom.model().script_helper(lines.into_iter().map(reply)),
            Order::Release(gate) => gates.entry(gate).or_default().release(),
            Order::Reset => loom.model().reset(),
            Order::Github { login, tickets } => {
                let github = github.get_or_insert_with(|| GitHub::start(loom));
                github.set_login(loom, login);
                github.set_tickets(tickets);
            }
            Order::Tailscale(state) => {
                tailnet.as_ref().expect("that needs --tailnet").tailscale.set_state(state);
            }
            Order::PushSubscription => {
                return json!(push.as_mut().expect("that needs --push").subscribe());
            }
            Order::Pushes => return json!(push.as_mut().expect("that needs --push").deliveries()),
            Order::Requests => {
                let requests = loom.model().requests().into_iter().map(|it| {
                    json!({ "agent": it.agent.name(), "model": it.model, "text": it.text(), "body": it.body })
                });
                return requests.collect();
            }
        }
        Value::Null
    }
}

impl Line {
    fn into_reply(self, gates: &mut HashMap<String, Gate>) -> Reply {
        let reply = self.act.map_or_else(|| Reply::text(""), Act::into_reply);
        let mut reply = reply.saying(self.text).reasoning(self.reasoning);
        if let Some((input, output)) = self.tokens {
            reply = reply.tokens(input, output);
        }
        if let Some(gate) = self.held_by {
            reply = reply.held_by(gates.entry(gate).or_default());
        }
        if let Some(gate) = self.paused_by {
            reply = reply.paused_by(gates.entry(gate).or_default());
        }
        reply
    }
}

impl Act {
    fn into_reply(self) -> Reply {
        match self {
            Self::Shell(command) => Reply::shell(command),
            Self::ShellWithApproval(command) => Reply::shell_with_approval(command),
            Self::Write { path, content } => Reply::write_file(path, content),
            Self::Edit { path, old, new } => Reply::edit_file(path, &old, &new),
            Self::Plan(steps) => {
                Reply::plan(&steps.iter().map(|(text, at)| (&**text, *at)).collect::<Vec<_>>())
            }
            Self::Question { text, options } => {
                Reply::question(text, &options.iter().map(String::as_str).collect::<Vec<_>>())
            }
            Self::Mcp { server, tool, input } => Reply::mcp(&server, &tool, input),
            Self::UsageLimit => Reply::failure(Failure::UsageLimit),
        }
    }
}
