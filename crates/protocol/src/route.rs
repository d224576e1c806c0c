//! Routes, which take one task through several agents in turn, and suggested handoffs.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{AgentId, Body, ChatId, Event, EventId, Mode, Problem, RequestId, RunId, TreeId};

/// Stands in for the agent in a run of a route's check. No configured agent can have this name.
pub const CHECKER: &str = "loom:check";

/// Starts the last line of a step's orders, and the task's event id follows. By that, a reader of
/// an agent's own record can tell the steps of one route from messages that the user repeated.
pub const TASK_FOLLOWS: &str = "The task follows this block, as the user gave it in #";

/// A task, and who is to work on it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewRoute {
    /// A second call with the same id changes nothing and returns the first one's route.
    pub id: Option<RequestId>,
    /// A route's name, `auto`, or a list of `ROLE`, `AGENT` and `ROLE:AGENT` with commas between.
    pub spec: String,
    /// The user's own words. Each step is a request for this one message.
    pub task: String,
    /// A shell command that has to pass after each step that does the work. Giving it approves it.
    pub check: Option<String>,
    /// The mode of the steps that do the work, in place of their agents'. No step gets a wider one.
    pub mode: Option<Mode>,
    /// In place of the route's own.
    pub limit: Option<u32>,
    /// Who takes over a step, in order. Without it, the config's.
    pub fallback: Option<Vec<AgentId>>,
}

/// A route with an agent for each role. It is fixed when the route starts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct RoutePlan {
    pub name: String,
    pub steps: Vec<RouteStep>,
    /// The steps are choices, not an order.
    pub auto: bool,
    /// How often the work may be sent back. For `auto`, how many turns agents get in all.
    pub limit: u32,
    pub fallback: Option<Vec<AgentId>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct RouteStep {
    pub role: String,
    pub duty: Duty,
    pub agent: AgentId,
    /// A check in `full` mode runs without asking.
    pub mode: Mode,
    pub model: Option<String>,
    pub effort: Option<String>,
    /// What the agent is told beyond its duty. For a check, the shell command.
    pub instruction: String,
}

/// What a step is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Duty {
    Plan,
    Execute,
    /// Is handed the diff, and gives a verdict.
    Review,
    /// Runs a command, whose exit status is the verdict.
    Check,
}

/// A route that could be started.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct RouteOffer {
    pub name: String,
    /// Who would do what. Empty if there is a problem.
    pub steps: Vec<RouteStep>,
    pub problem: Option<Problem>,
}

#[derive(Clone, Debug, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct RouteQuery {
    pub tree: TreeId,
}

/// A route that has started. A chat has one at a time.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Route {
    /// Its `route_started` event. Subscribe from just before it to follow the route.
    pub id: EventId,
    pub chat: ChatId,
    /// The user's message.
    pub task: EventId,
    pub plan: RoutePlan,
    pub state: RouteState,
    /// Why it has paused or ended.
    pub reason: String,
    /// The steps that it has taken, oldest first.
    pub hops: Vec<Hop>,
    /// The snapshot of the tree as its first run found it.
    pub base: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum RouteState {
    /// A step is queued or runs. It may be waiting for an approval or an answer.
    Running,
    /// The helper is picking the next step.
    Choosing,
    /// A step ended with a question. The answer resumes the route.
    Asking,
    /// It goes on only if the user resumes it.
    Paused,
    Done,
    /// It reached its limit, or was rejected with nobody to send the work back to.
    Failed,
    Aborted,
}

impl RouteState {
    /// Whether it takes further steps by itself.
    pub fn is_moving(self) -> bool {
        matches!(self, Self::Running | Self::Choosing)
    }

    pub fn is_over(self) -> bool {
        matches!(self, Self::Done | Self::Failed | Self::Aborted)
    }
}

/// One go at a step.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Hop {
    /// Its `route_stepped` event.
    pub id: EventId,
    /// An index into the plan's steps.
    pub step: usize,
    pub reason: String,
    /// The step's own agent, unless a fallback or a retry has moved it.
    pub agent: AgentId,
    pub request: Option<RequestId>,
    pub run: Option<RunId>,
    /// Null while its request is open.
    pub result: Option<StepResult>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum StepResult {
    Done,
    /// An executor is done, and the route has changed no file so far.
    Unchanged,
    /// The reviewer approved, or the check passed.
    Accepted,
    Rejected,
    /// The reviewer gave no verdict.
    Undecided,
    /// It left a question for the user.
    Asked,
    /// The daemon stopped or died during it.
    Cut,
    /// The user interrupted, cancelled or refused it.
    Stopped,
    Failed,
}

impl Route {
    /// The route that a `route_started` event begins.
    pub fn started_by(event: &Event) -> Option<Self> {
        let Body::RouteStarted { task, plan, .. } = &event.body else { return None };
        Some(Self {
            id: event.id,
            chat: event.chat?,
            task: *task,
            plan: plan.clone(),
            state: RouteState::Running,
            reason: String::new(),
            hops: Vec::new(),
            base: None,
        })
    }

    /// Takes in a later event of its chat. Returns whether that concerned it.
    pub fn apply(&mut self, event: &Event) -> bool {
        match (&event.body, self.hops.last_mut()) {
            (Body::RouteChanged { state, reason }, _) => {
                (self.state, self.reason) = (*state, reason.clone());
            }
            (Body::RouteStepped { step, reason, .. }, _) if *step < self.plan.steps.len() => {
                (self.state, self.reason) = (RouteState::Running, String::new());
                self.hops.push(Hop {
                    id: event.id,
                    step: *step,
                    reason: reason.clone(),
                    agent: self.plan.steps[*step].agent.clone(),
                    request: None,
                    run: None,
                    result: None,
                });
            }
            (Body::RequestQueued { request, options, .. }, Some(hop))
                if options.hop == Some(hop.id) =>
            {
                hop.agent = event.agent.clone().unwrap_or_else(|| hop.agent.clone());
                (hop.request, hop.result) = (Some(request.clone()), None);
            }
            (Body::RunStarted { request, snapshot, .. }, Some(hop))
                if hop.request.as_ref() == Some(request) =>
            {
                hop.run = event.run;
                self.base = self.base.take().or_else(|| snapshot.clone());
            }
            (Body::RouteStepEnded { result, .. }, Some(hop)) => hop.result = Some(*result),
            _ => return false,
        }
        true
    }

    pub fn step_of(&self, hop: &Hop) -> &RouteStep {
        &self.plan.steps[hop.step]
    }

    /// The hop whose request is queued or runs.
    pub fn open_hop(&self) -> Option<&Hop> {
        self.hops.last().filter(|hop| hop.result.is_none())
    }
}

/// Who Loom would hand the chat to. Nothing happens until the user hands off, or at a limit retries.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Suggestion {
    pub agent: AgentId,
    pub after: Milestone,
    /// The agent that got there.
    pub from: AgentId,
    /// Its request.
    pub request: RequestId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Milestone {
    Plan,
    Implementation,
    Limit,
}
