use serde::Deserialize;
use serde_json::{Value, json};

use super::{HOST, REPOSITORY};

/// The login of the sandbox's user.
const USER: &str = "me";

/// An issue, or with a branch a pull request. What is left out is that of the user's own open one.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ticket {
    pub number: u32,
    pub title: String,
    pub body: String,
    pub author: Option<String>,
    pub repository: Option<String>,
    /// Names and colours.
    pub labels: Vec<(String, String)>,
    pub assignees: Vec<String>,
    pub updated: Option<String>,
    pub closed: bool,
    pub branch: Option<String>,
    pub fork: bool,
    pub draft: bool,
    pub merged: bool,
    /// In GitHub's words, such as `FAILURE` and `APPROVED`.
    pub checks: Option<String>,
    pub review: Option<String>,
}

impl Ticket {
    /// A little of GitHub's search syntax.
    pub(super) fn matches(&self, search: &str) -> bool {
        let has = |term: &str| match term.replace("@me", USER).split_once(':') {
            Some(("is", "issue")) => self.branch.is_none(),
            Some(("is", "pr")) => self.branch.is_some(),
            Some(("is", "open")) => !self.closed,
            Some(("is", "closed")) => self.closed,
            Some(("author", login)) => self.author() == login,
            Some(("assignee", login)) => self.assignees.iter().any(|it| it == login),
            Some(("label", name)) => self.labels.iter().any(|label| label.0 == name),
            Some(("head", start)) => self.branch.as_ref().is_some_and(|it| it.starts_with(start)),
            Some(_) => true,
            None => self.title.to_lowercase().contains(&term.to_lowercase()),
        };
        let terms = || search.split_whitespace();
        terms().all(has)
            && terms().any(|term| term.strip_prefix("repo:") == Some(self.repository()))
    }

    pub(super) fn node(&self) -> Value {
        let labels =
            self.labels.iter().map(|(name, color)| json!({ "name": name, "color": color }));
        let assignees = self.assignees.iter().map(|login| json!({ "login": login }));
        let (kind, part) =
            self.branch.as_ref().map_or(("Issue", "issues"), |_| ("PullRequest", "pull"));
        let mut node = json!({
            "__typename": kind,
            "number": self.number,
            "title": self.title,
            "body": self.body,
            "url": format!("http://{HOST}/{}/{part}/{}", self.repository(), self.number),
            "updatedAt": self.updated.as_deref().unwrap_or("2026-01-01T00:00:00Z"),
            "closed": self.closed,
            "repository": { "nameWithOwner": self.repository() },
            "author": { "login": self.author() },
            "labels": { "nodes": labels.collect::<Value>() },
            "assignees": { "nodes": assignees.collect::<Value>() },
        });
        if let Some(branch) = &self.branch {
            let rollup = self.checks.as_ref().map(|state| json!({ "state": state }));
            node["headRefName"] = json!(branch);
            node["merged"] = json!(self.merged);
            node["isDraft"] = json!(self.draft);
            node["isCrossRepository"] = json!(self.fork);
            node["viewerDidAuthor"] = json!(self.author() == USER);
            node["mergeable"] = json!("MERGEABLE");
            node["reviewDecision"] = json!(self.review);
            node["reviewRequests"] = json!({ "totalCount": 0 });
            node["commits"] = json!({ "nodes": [{ "commit": { "statusCheckRollup": rollup } }] });
        }
        node
    }

    fn author(&self) -> &str {
        self.author.as_deref().unwrap_or(USER)
    }

    fn repository(&self) -> &str {
        self.repository.as_deref().unwrap_or(REPOSITORY)
    }
}
