//! The `[routes]` and `[roles]` tables.

use std::fmt;

use loompad_protocol::{AgentId, Duty, Mode};
use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::file::Values;

#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields, default, expecting = "a table")]
pub(crate) struct RouteTable {
    #[serde(deserialize_with = "steps")]
    pub steps: Vec<StepTable>,
    /// Follows each step that does the work.
    pub check: Option<String>,
    pub limit: Option<u32>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StepTable {
    /// In a list, this may turn out to be an agent.
    pub role: Option<String>,
    pub agent: Option<AgentId>,
    pub instruction: Option<String>,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub mode: Option<Mode>,
    pub check: Option<String>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub(crate) struct RoleTable {
    pub duty: Option<Duty>,
    pub agent: Option<AgentId>,
    pub instruction: Option<String>,
}

impl StepTable {
    /// Its role, or else its agent.
    pub fn who(&self) -> Option<&str> {
        let name = self.role.as_deref().or(self.agent.as_ref().map(AgentId::as_str));
        name.filter(|name| !name.is_empty())
    }
}

/// `ROLE`, `AGENT` or `ROLE:AGENT`.
impl From<&str> for StepTable {
    fn from(text: &str) -> Self {
        let (role, agent) = text.split_once(':').map_or((text, None), |(a, b)| (a, Some(b)));
        let agent = agent.map(|agent| agent.trim().into());
        Self { role: Some(role.trim().to_owned()), agent, ..Self::default() }
    }
}

impl Values {
    pub(super) fn check_routes(&self) -> Result<(), String> {
        let fault = |(name, route): (&String, &RouteTable)| match name.as_str() {
            "auto" if !route.steps.is_empty() => {
                Some("routes.auto picks from the roles, so it takes no steps".to_owned())
            }
            "auto" | "ship" => None,
            _ => route.steps.is_empty().then(|| format!("routes.{name} needs steps")),
        };
        let checker = self.roles.iter().find(|(_, role)| role.duty == Some(Duty::Check));
        let checker =
            checker.map(|(name, _)| format!("roles.{name}.duty must be plan, execute or review"));
        self.routes.iter().find_map(fault).or(checker).map_or(Ok(()), Err)
    }

    /// A key of a route that would name a command or widen a permission.
    pub(super) fn route_key_reserved_for_the_user(&self) -> Option<String> {
        self.routes.iter().find_map(|(name, RouteTable { steps, check, .. })| {
            if check.is_some() || steps.iter().any(|step| step.check.is_some()) {
                return Some(format!("a check in routes.{name}, since that is a command to run"));
            }
            let widens = steps.iter().any(|step| step.mode.is_some_and(Mode::writes));
            widens.then(|| format!("a mode in routes.{name} to anything but read-only"))
        })
    }
}

/// Each is a name or a table. An untagged enum would hide what is wrong with a table.
fn steps<'de, D: Deserializer<'de>>(list: D) -> Result<Vec<StepTable>, D::Error> {
    struct Step(StepTable);
    struct NameOrTable;

    impl<'de> Deserialize<'de> for Step {
        fn deserialize<D: Deserializer<'de>>(step: D) -> Result<Self, D::Error> {
            step.deserialize_any(NameOrTable).map(Self)
        }
    }

    impl<'de> Visitor<'de> for NameOrTable {
        type Value = StepTable;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("a role, an agent or a table")
        }

        fn visit_str<E>(self, name: &str) -> Result<StepTable, E> {
            Ok(name.into())
        }

        fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<StepTable, A::Error> {
            StepTable::deserialize(MapAccessDeserializer::new(table))
        }
    }

    Ok(Vec::deserialize(list)?.into_iter().map(|Step(table)| table).collect())
}
