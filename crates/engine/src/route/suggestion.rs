//! Who should take a chat over, going by what its last turn did and never by its words. No I/O.

use loompad_protocol::{AgentId, Duty, Milestone, PlanStep, StepStatus};

use super::casting::Cast;
use crate::config::AgentConfig;

/// How a chat's last turn went.
pub(crate) enum LastTurn {
    Limited,
    /// With no question left open.
    Completed {
        changed_files: bool,
        /// The plan that the agent reported in it, if any.
        plan: Vec<PlanStep>,
    },
}

/// After a plan or a change it is the agent that has the next role, if the config gives one that.
pub(crate) fn suggest(
    cast: &Cast,
    agent: &AgentConfig,
    turn: &LastTurn,
) -> Option<(AgentId, Milestone)> {
    let duty = |agent| cast.role_of(agent).map(|(_, duty)| duty);
    let (next, milestone) = match turn {
        LastTurn::Limited => {
            let others = cast.agents.iter().copied().filter(|other| other.name != agent.name);
            let drawbacks = |other: &&AgentConfig| {
                let place = cast.config.fallback.iter().position(|name| *name == other.name);
                (
                    agent.mode.writes() && !other.mode.writes(),
                    cast.role_of(other).map(|(_, duty)| duty) != duty(agent),
                    place.unwrap_or(usize::MAX),
                    // Another instance of its kind most likely has the same account.
                    other.adapter.kind() == agent.adapter.kind(),
                )
            };
            (others.min_by_key(drawbacks)?, Milestone::Limit)
        }
        LastTurn::Completed { changed_files, plan } => {
            let is_open = plan.iter().any(|step| step.status != StepStatus::Completed);
            match (changed_files, is_open) {
                (true, false) => (cast.holder_of("reviewer")?, Milestone::Implementation),
                (false, _) if is_open || duty(agent) == Some(Duty::Plan) => {
                    (cast.holder_of("executor")?, Milestone::Plan)
                }
                _ => return None,
            }
        }
    };
    (next.name != agent.name).then(|| (next.name.clone(), milestone))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::route::casting::tests::with_cast;

    const ROLES: &str = "agents.claude.role = 'planner'
        agents.codex.role = 'Implements what was planned'
        roles.reviewer.agent = 'opencode'";

    fn suggested(config: &str, agent: &str, turn: &LastTurn) -> Option<String> {
        with_cast(config, &["claude", "codex", "opencode"], |cast| {
            let (next, after) = suggest(cast, cast.config.agent(&agent.into()).unwrap(), turn)?;
            Some(format!("{next} after {after:?}"))
        })
    }

    #[test]
    fn the_agent_whose_role_fits_is_suggested() {
        use StepStatus::{Completed, Pending};
        let turn = |changed_files, plan: &[StepStatus]| LastTurn::Completed {
            changed_files,
            plan: plan.iter().map(|&status| PlanStep { text: String::new(), status }).collect(),
        };
        for (config, agent, turn, expected) in [
            (ROLES, "claude", turn(false, &[]), Some("codex after Plan")),
            (ROLES, "opencode", turn(false, &[Pending]), Some("codex after Plan")),
            (ROLES, "opencode", turn(false, &[]), None),
            (ROLES, "codex", turn(false, &[Pending]), None),
            (ROLES, "codex", turn(true, &[Completed]), Some("opencode after Implementation")),
            (ROLES, "codex", turn(true, &[Completed, Pending]), None),
            ("", "codex", turn(true, &[]), None),
            ("", "claude", LastTurn::Limited, Some("codex after Limit")),
            ("fallback = ['opencode']", "claude", LastTurn::Limited, Some("opencode after Limit")),
            (
                "agents.claude.role = 'reviewer'",
                "codex",
                LastTurn::Limited,
                Some("opencode after Limit"),
            ),
        ] {
            assert_eq!(suggested(config, agent, &turn).as_deref(), expected, "{agent} in {config}");
        }
    }
}
