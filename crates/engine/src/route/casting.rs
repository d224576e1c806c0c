//! From a route's name or list to its steps, each with an agent. No I/O.

use loompad_protocol::{
    AgentId, CHECKER, Code, Duty, Mode, NewRoute, Problem, RoutePlan, RouteStep, limits,
};

use crate::Result;
use crate::config::{AgentConfig, Config, RouteTable, StepTable};

const SHIP: &str = "ship";
const AUTO: &str = "auto";

const DEFAULT_ROUNDS: u32 = 3;
const DEFAULT_TURNS: u32 = 8;

/// Each with the starts of the verbs that describe it.
const STOCK_ROLES: [(&str, Duty, &[&str]); 3] = [
    ("planner", Duty::Plan, &["plan"]),
    ("executor", Duty::Execute, &["execut", "implement"]),
    ("reviewer", Duty::Review, &["review"]),
];

/// The config, and the agents that a role can go to.
pub(crate) struct Cast<'a> {
    pub config: &'a Config,
    /// Those that are installed, the preferred first.
    pub agents: Vec<&'a AgentConfig>,
}

impl<'a> Cast<'a> {
    pub fn route_names(&self) -> Vec<&'a str> {
        let own = self.config.routes.keys().map(String::as_str);
        [SHIP, AUTO].into_iter().chain(own.filter(|name| ![SHIP, AUTO].contains(name))).collect()
    }

    pub fn plan(&self, asked: &NewRoute) -> Result<RoutePlan> {
        let (name, auto) = (asked.spec.trim(), asked.spec.trim() == AUTO);
        // Otherwise a cloned repository could make `loom route reviewer` write.
        let names_steps = name.contains([',', ':'])
            || self.duty_of(name).is_some()
            || self.config.agent(&name.into()).is_ok();
        let named = self.config.routes.get(name).filter(|_| !names_steps || auto || name == SHIP);
        let RouteTable { steps: own, check, limit } = named.cloned().unwrap_or_default();
        let tables = match name {
            SHIP | AUTO if own.is_empty() => self.stock_steps(auto),
            _ if own.is_empty() => name.split(',').map(StepTable::from).collect(),
            _ => own,
        };
        // Typing a command is approving it.
        let typed = asked.check.as_deref().map(|command| gate(command, Mode::Full));
        let after_work = typed.or(check.map(|command| gate(&command, Mode::Edit)));

        let mut steps = Vec::new();
        for table in &tables {
            let is_only_a_check = table.check.is_some() && table.who().is_none();
            let step = (!is_only_a_check).then(|| self.step(table, asked.mode)).transpose()?;
            let works = step.as_ref().is_some_and(|step| step.duty == Duty::Execute);
            steps.extend(step);
            steps.extend(table.check.as_deref().map(|command| gate(command, Mode::Edit)));
            steps.extend(after_work.clone().filter(|_| works && !auto));
        }
        if let Some(check) = after_work.filter(|check| !steps.contains(check)) {
            steps.push(check);
        }
        let usual = if auto { DEFAULT_TURNS } else { DEFAULT_ROUNDS };
        let (limit, fallback) = (asked.limit.or(limit).unwrap_or(usual), asked.fallback.clone());
        fallback.iter().flatten().try_for_each(|name| self.config.agent(name).map(drop))?;
        within_limits(RoutePlan { name: name.to_owned(), steps, auto, limit, fallback })
    }

    /// The first agent that the config gives this role.
    pub fn holder_of(&self, role: &str) -> Option<&'a AgentConfig> {
        match self.config.roles.get(role).and_then(|role| role.agent.as_ref()) {
            Some(name) => self.agents.iter().copied().find(|agent| agent.name == *name),
            None => self.agents.iter().copied().find(|agent| self.has_role(agent, role)),
        }
    }

    /// The role that the config gives an agent, of those that have a duty.
    pub fn role_of(&self, agent: &AgentConfig) -> Option<(&'a str, Duty)> {
        let role = self.role_names().find(|role| self.has_role(agent, role))?;
        Some((role, self.duty_of(role)?))
    }

    fn stock_steps(&self, auto: bool) -> Vec<StepTable> {
        let roles = self.role_names().take(if auto { usize::MAX } else { STOCK_ROLES.len() });
        roles.map(|role| StepTable { role: Some(role.to_owned()), ..Default::default() }).collect()
    }

    fn step(&self, table: &StepTable, asked: Option<Mode>) -> Result<RouteStep> {
        let name = table.who().ok_or_else(|| self.unknown("a step needs a role or an agent"))?;
        let settings = self.config.roles.get(name);
        let named = table.agent.as_ref().or(settings.and_then(|role| role.agent.as_ref()));
        let named = named.map(|name| self.config.agent(name)).transpose()?;
        let known = self.duty_of(name).filter(|_| table.role.is_some());
        let (role, duty, agent) = match (known, self.config.agent(&name.into())) {
            (Some(duty), _) => (name, duty, named.map_or_else(|| self.pick(name, duty), Ok)?),
            (None, Ok(agent)) if named.is_none_or(|named| named.name == agent.name) => {
                let (role, duty) = self.role_of(agent).unwrap_or(("executor", Duty::Execute));
                (role, duty, agent)
            }
            // An agent's own `role` is free text, and names a role as well.
            (None, _) => match self.holder_of(name) {
                Some(holder) => (name, Duty::Execute, named.unwrap_or(holder)),
                None => return Err(self.unknown(format!("`{name}` is no route, role or agent"))),
            },
        };
        let usual_mode = match duty {
            Duty::Execute => asked.unwrap_or(agent.mode),
            _ if agent.adapter.can_be_read_only() => Mode::ReadOnly,
            _ => agent.mode.min(Mode::Edit),
        };
        if asked == Some(Mode::ReadOnly) && !agent.adapter.can_be_read_only() {
            let fault = format!("Loom cannot hold {} to read-only", agent.name);
            return Err(Problem::new(Code::Invalid, fault)
                .hint("Nothing was run. Choose another agent or another mode."));
        }
        let of_role = self.config.roles.get(role).and_then(|role| role.instruction.as_deref());
        let instructions: Vec<_> =
            of_role.into_iter().chain(table.instruction.as_deref()).collect();
        Ok(RouteStep {
            role: role.to_owned(),
            duty,
            agent: agent.name.clone(),
            mode: table.mode.unwrap_or(usual_mode).min(asked.unwrap_or(Mode::Full)),
            model: table.model.clone().or_else(|| agent.model.clone()),
            effort: table.effort.clone().or_else(|| agent.effort.clone()),
            instruction: instructions.join("\n"),
        })
    }

    /// Without a holder, the best agent for the duty. The work goes to another than its reviewer.
    fn pick(&self, role: &str, duty: Duty) -> Result<&'a AgentConfig> {
        let reviewer = (duty == Duty::Execute).then(|| self.pick("reviewer", Duty::Review));
        let reviewer = reviewer.transpose()?.map(|agent| &agent.name);
        let drawbacks = |agent: &&AgentConfig| {
            let is_able = if duty == Duty::Execute {
                agent.mode.writes()
            } else {
                agent.adapter.can_be_read_only()
            };
            let has_another_duty = self.role_of(agent).is_some_and(|(_, own)| own != duty);
            (!is_able, has_another_duty, reviewer == Some(&agent.name))
        };
        let best = || self.agents.iter().copied().min_by_key(drawbacks);
        self.holder_of(role).or_else(best).ok_or_else(|| {
            Problem::new(Code::AgentMissing, format!("found no agent to be the {role}"))
                .hint("See where Loom looked with `loom doctor`.")
        })
    }

    fn role_names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let stock = STOCK_ROLES.map(|(name, ..)| name);
        let own = self.config.roles.keys().map(String::as_str);
        stock.into_iter().chain(own.filter(move |name| !stock.contains(name)))
    }

    fn duty_of(&self, role: &str) -> Option<Duty> {
        let stock = STOCK_ROLES.iter().find(|(name, ..)| *name == role).map(|&(_, duty, _)| duty);
        let own = self.config.roles.get(role).map(|role| role.duty.unwrap_or(Duty::Execute));
        stock.or(own)
    }

    /// By the role's table, the agent's name, or its `role`: "Senior reviewer", "Reviews changes".
    fn has_role(&self, agent: &AgentConfig, role: &str) -> bool {
        let text = agent.role.as_deref().unwrap_or_default().to_lowercase();
        let stock = STOCK_ROLES.iter().find(|(name, ..)| *name == role);
        let is_described = stock.is_some_and(|(_, _, verbs)| {
            text.split(|it: char| !it.is_alphanumeric()).any(|word| word == role)
                || verbs.iter().any(|verb| text.starts_with(verb))
        });
        let is_chosen = |name: Option<&AgentId>| name == Some(&agent.name);
        is_described
            || text == role.to_lowercase()
            || agent.name.as_str() == role
            || self.config.roles.get(role).is_some_and(|role| is_chosen(role.agent.as_ref()))
    }

    fn unknown(&self, message: impl std::fmt::Display) -> Problem {
        let agents: Vec<_> = self.agents.iter().map(|agent| agent.name.as_str()).collect();
        Problem::new(Code::NotFound, message).hint(format!(
            "Nothing was run. Routes: {}. Roles: {}. Agents: {}.",
            self.route_names().join(", "),
            self.role_names().collect::<Vec<_>>().join(", "),
            agents.join(", ")
        ))
    }
}

fn gate(command: &str, mode: Mode) -> RouteStep {
    RouteStep {
        role: "check".to_owned(),
        duty: Duty::Check,
        agent: CHECKER.into(),
        mode,
        model: None,
        effort: None,
        instruction: command.to_owned(),
    }
}

fn within_limits(plan: RoutePlan) -> Result<RoutePlan> {
    use limits::{INSTRUCTION_BYTES, ROUTE_LIMIT, ROUTE_STEPS};
    let is_blank =
        |step: &RouteStep| step.duty == Duty::Check && step.instruction.trim().is_empty();
    let least = u32::from(plan.auto);
    let fault = if plan.steps.len() > ROUTE_STEPS {
        format!("a route can have {ROUTE_STEPS} steps")
    } else if !(least..=ROUTE_LIMIT).contains(&plan.limit) {
        format!("the route's limit must be from {least} to {ROUTE_LIMIT}")
    } else if plan.steps.iter().any(|step| step.instruction.len() > INSTRUCTION_BYTES) {
        format!("a step's instruction or command can have {INSTRUCTION_BYTES} bytes")
    } else if plan.steps.iter().any(is_blank) {
        "a check needs a command".to_owned()
    } else if plan.steps.iter().all(|step| step.duty == Duty::Check) {
        "a route needs a step for an agent".to_owned()
    } else {
        return Ok(plan);
    };
    Err(Problem::new(Code::Invalid, fault).hint("Nothing was run."))
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    /// Calls `with` on a config, with these agents installed.
    pub fn with_cast<T>(config: &str, installed: &[&str], with: impl FnOnce(&Cast) -> T) -> T {
        let home = tempfile::tempdir().unwrap();
        std::fs::write(crate::config::user_file(home.path()), config).unwrap();
        let config = Config::load(home.path(), None).unwrap();
        let agents = installed.iter().map(|&name| config.agent(&name.into()).unwrap()).collect();
        with(&Cast { config: &config, agents })
    }

    fn cast(config: &str, installed: &[&str], spec: &str) -> String {
        let asked = NewRoute { spec: spec.to_owned(), ..NewRoute::default() };
        let describe = |step: RouteStep| {
            let RouteStep { role, agent, mode, instruction, model, .. } = step;
            let line = format!("{role} {agent} {mode} {} {instruction}", model.unwrap_or_default());
            line.split_whitespace().collect::<Vec<_>>().join(" ")
        };
        match with_cast(config, installed, |cast| cast.plan(&asked)) {
            Ok(plan) => plan.steps.into_iter().map(describe).collect::<Vec<_>>().join("; "),
            Err(problem) => problem.message,
        }
    }

    const THREE: &[&str] = &["claude", "codex", "opencode"];

    #[test]
    fn ship_works_with_whatever_is_installed() {
        let own = "agents.own = { kind = 'acp', command = ['own'] }";
        let roles = "agents.opencode.role = 'Reviews changes'\nagents.codex.role = 'Chief planner'";
        for (config, installed, [planner, executor, reviewer]) in [
            ("", THREE, ["claude read-only", "codex edit", "claude read-only"]),
            ("", &["codex"], ["codex read-only", "codex edit", "codex read-only"]),
            (roles, THREE, ["codex read-only", "claude edit", "opencode read-only"]),
            (
                "agents.codex.mode = 'read-only'",
                &["claude", "codex"],
                ["claude read-only", "claude edit", "claude read-only"],
            ),
            (own, &["own", "grok"], ["grok read-only", "own edit", "grok read-only"]),
            (own, &["own"], ["own edit"; 3]),
        ] {
            assert_eq!(
                cast(config, installed, "ship"),
                format!("planner {planner}; executor {executor}; reviewer {reviewer}")
            );
        }
        assert_eq!(cast("", &[], "ship"), "found no agent to be the planner");
    }

    #[test]
    fn a_list_takes_roles_agents_and_both() {
        let config = "agents.codex.role = 'reviewer'\nagents.opencode.role = 'Tester'";
        assert_eq!(
            cast(config, THREE, "planner:opencode, claude,tester,codex"),
            "planner opencode read-only; executor claude edit; tester opencode edit; \
             reviewer codex read-only"
        );
    }

    #[test]
    fn a_named_route_cannot_stand_in_for_a_role() {
        let config = "routes.reviewer.steps = ['executor']";
        assert_eq!(cast(config, &["claude"], "reviewer"), "reviewer claude read-only");
    }

    #[test]
    fn a_named_route_sets_each_steps_instruction_model_mode_and_check() {
        let config = "
            roles.security = { duty = 'review', agent = 'opencode', instruction = 'Trust nothing.' }
            [routes.careful]
            check = 'make test'
            steps = [
                { agent = 'claude', model = 'opus', mode = 'full', check = 'make lint' },
                { role = 'security', instruction = 'Mind SQL.' },
                { check = 'make docs' },
            ]";
        assert_eq!(
            cast(config, THREE, "careful"),
            "executor claude full opus; check loom:check edit make lint; \
             check loom:check edit make test; security opencode read-only Trust nothing. Mind SQL.; \
             check loom:check edit make docs"
        );
        assert_eq!(cast(config, THREE, "auto").matches(';').count(), 3);
    }

    #[test]
    fn the_users_mode_is_that_of_the_work_and_bounds_every_step() {
        use Mode::{Edit, Full, ReadOnly};
        let config = "
            agents.own = { kind = 'acp', command = ['own'] }
            routes.r.steps = [
                'planner',
                'executor',
                { role = 'executor', mode = 'full' },
                { role = 'executor', mode = 'read-only' },
            ]";
        let modes = |spec: &str, mode| {
            let asked = NewRoute { spec: spec.to_owned(), mode: Some(mode), ..NewRoute::default() };
            let plan = with_cast(config, THREE, |cast| cast.plan(&asked)).map_err(|it| it.message);
            plan.map(|plan| plan.steps.iter().map(|step| step.mode).collect::<Vec<_>>())
        };
        assert_eq!(modes("r", Full), Ok(vec![ReadOnly, Full, Full, ReadOnly]));
        assert_eq!(modes("r", Edit), Ok(vec![ReadOnly, Edit, Edit, ReadOnly]));
        assert_eq!(modes("r", ReadOnly), Ok(vec![ReadOnly; 4]));
        assert_eq!(modes("claude,own", ReadOnly), Err("Loom cannot hold own to read-only".into()));
    }

    #[test]
    fn a_route_that_cannot_run_says_why() {
        for (config, spec, error) in [
            ("", "planner,wizard", "`wizard` is no route, role or agent"),
            ("", "wizard:claude", "`wizard` is no route, role or agent"),
            ("", "planner:nobody", "there is no agent named nobody"),
            ("", "planner,,", "a step needs a role or an agent"),
            ("routes.r.steps = ['wizard']", "r", "`wizard` is no route, role or agent"),
            ("routes.r.steps = [{ check = 'true' }]", "r", "a route needs a step for an agent"),
            ("routes.ship.check = ' '", "ship", "a check needs a command"),
            ("routes.auto.limit = 0", "auto", "the route's limit must be from 1 to 30"),
            ("", &["claude"; 21].join(","), "a route can have 20 steps"),
        ] {
            assert_eq!(cast(config, THREE, spec), error);
        }
    }
}
