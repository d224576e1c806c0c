//! GitHub's answers to the queries beside this file.

use loompad_protocol::{Label, Pull, Readiness, Ticket, TicketState};
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Page {
    pub issue_count: u32,
    pub page_info: PageInfo,
    /// One that the user may not see is null.
    pub nodes: Vec<Option<Node>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct PageInfo {
    pub has_next_page: bool,
    pub end_cursor: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Node {
    number: u32,
    title: String,
    url: String,
    updated_at: String,
    closed: bool,
    pub repository: Named,
    author: Option<Account>,
    labels: Option<List<Label>>,
    assignees: List<Account>,
    #[serde(flatten)]
    pull: Option<PullNode>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct PullNode {
    head_ref_name: String,
    merged: bool,
    is_draft: bool,
    is_cross_repository: bool,
    viewer_did_author: bool,
    mergeable: String,
    review_decision: Option<String>,
    review_requests: Value,
    commits: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Named {
    pub name_with_owner: String,
}

#[derive(Deserialize)]
pub(super) struct Account {
    pub login: String,
}

#[derive(Deserialize)]
struct List<T> {
    nodes: Vec<Option<T>>,
}

#[derive(Deserialize)]
pub(super) struct Description {
    #[serde(rename = "__typename")]
    pub kind: String,
    pub title: String,
    pub body: String,
    pub author: Option<Account>,
}

impl Node {
    pub fn is_the_users(&self) -> bool {
        self.pull.as_ref().is_some_and(|pull| pull.viewer_did_author)
    }

    /// Never one from a fork, whose branch can have any name.
    pub fn is_of(&self, branches: &[String]) -> bool {
        let pull = self.pull.as_ref().filter(|pull| !pull.is_cross_repository);
        pull.is_some_and(|pull| branches.contains(&pull.head_ref_name))
    }

    pub fn into_ticket(self) -> Ticket {
        let state = match &self.pull {
            Some(pull) if pull.merged => TicketState::Merged,
            _ if self.closed => TicketState::Closed,
            Some(pull) if pull.is_draft => TicketState::Draft,
            _ => TicketState::Open,
        };
        Ticket {
            number: self.number,
            title: self.title,
            url: self.url,
            state,
            author: self.author.map(|author| author.login),
            labels: self.labels.into_iter().flat_map(|list| list.nodes).flatten().collect(),
            assignees: self.assignees.nodes.into_iter().flatten().map(|it| it.login).collect(),
            updated: self.updated_at.parse().map_or(0, |at: jiff::Timestamp| at.as_millisecond()),
            pull: self.pull.map(|it| Pull { readiness: it.readiness(), branch: it.head_ref_name }),
        }
    }
}

impl PullNode {
    fn readiness(&self) -> Readiness {
        let checks = self.commits["nodes"][0]["commit"]["statusCheckRollup"]["state"].as_str();
        let is_awaited = self.review_requests["totalCount"].as_u64() > Some(0);
        match (checks, self.review_decision.as_deref()) {
            _ if self.is_draft => Readiness::Draft,
            _ if self.mergeable == "CONFLICTING" => Readiness::Conflicts,
            (Some("FAILURE" | "ERROR"), _) => Readiness::ChecksFailed,
            (_, Some("CHANGES_REQUESTED")) => Readiness::ChangesRequested,
            (Some("PENDING" | "EXPECTED"), _) => Readiness::ChecksRunning,
            (_, Some("REVIEW_REQUIRED")) => Readiness::AwaitingReview,
            (_, None) if is_awaited => Readiness::AwaitingReview,
            _ => Readiness::Ready,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_most_needs_the_author_comes_first() {
        let of = |checks: Option<&str>, review: Option<&str>, requests: u32, mergeable: &str| {
            let pull = PullNode {
                mergeable: mergeable.to_owned(),
                review_decision: review.map(str::to_owned),
                review_requests: json!({ "totalCount": requests }),
                commits: json!({ "nodes": [{ "commit": { "statusCheckRollup": { "state": checks } } }] }),
                ..PullNode::default()
            };
            pull.readiness()
        };
        assert_eq!(of(Some("FAILURE"), None, 0, "CONFLICTING"), Readiness::Conflicts);
        assert_eq!(of(Some("ERROR"), Some("APPROVED"), 0, ""), Readiness::ChecksFailed);
        assert_eq!(
            of(Some("PENDING"), Some("CHANGES_REQUESTED"), 0, ""),
            Readiness::ChangesRequested
        );
        assert_eq!(of(Some("PENDING"), Some("APPROVED"), 0, ""), Readiness::ChecksRunning);
        assert_eq!(of(Some("SUCCESS"), Some("REVIEW_REQUIRED"), 0, ""), Readiness::AwaitingReview);
        assert_eq!(of(None, None, 1, ""), Readiness::AwaitingReview);
        assert_eq!(of(Some("SUCCESS"), Some("APPROVED"), 1, "MERGEABLE"), Readiness::Ready);
        assert_eq!(of(None, None, 0, "MERGEABLE"), Readiness::Ready);
    }
}
