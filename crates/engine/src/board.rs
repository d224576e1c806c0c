//! Where a chat stands, and in which column of the board. This does no I/O.

use loompad_protocol::{
    BoardCard, Card, Chat, Column, Millis, Outcome, Problem, Readiness, Route, RouteState, RunId,
    Standing, StepResult, Ticket,
};
use loompad_store::Stage;

const DAY: Millis = 86_400_000;

/// What a chat has under way.
#[derive(Default)]
pub(crate) struct Present {
    /// Those of its open requests, in order.
    pub stages: Vec<Stage>,
    pub is_asking: bool,
    pub stall: Option<Problem>,
    /// That of its route, unless that is over.
    pub route: Option<RouteState>,
}

/// What its runs have left.
#[derive(Default)]
pub(crate) struct Past {
    pub outcome: Option<Outcome>,
    /// How many files its last change touched, unless that was undone.
    pub changed: Option<u32>,
    /// What a route made of the work, if no agent has changed it since.
    pub verdict: Option<Verdict>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Verdict {
    Approved,
    Failed,
}

/// A route that ends without a review or a check approves nothing.
pub(crate) fn verdict(route: &Route, last_change: Option<RunId>) -> Option<Verdict> {
    let last = route.hops.last().filter(|hop| hop.run >= last_change)?;
    match (route.state, last.result) {
        (RouteState::Done, Some(StepResult::Accepted)) => Some(Verdict::Approved),
        (RouteState::Failed, _) => Some(Verdict::Failed),
        _ => None,
    }
}

/// What waits for the user outranks what runs. `None` if nothing is under way.
pub(crate) fn standing_now(
    Present { stages, is_asking, stall, route }: Present,
) -> Option<Standing> {
    let running = stages.iter().find_map(|stage| match stage {
        Stage::Running { started, .. } => Some(Standing::Running { since: *started }),
        _ => None,
    });
    let waiting = stages.first().map(|stage| match stage {
        Stage::Held { .. } => Standing::Held,
        _ => Standing::Queued,
    });
    let stalled = stall.map(|problem| Standing::Stalled { problem });
    let between_steps = route.map(|state| match state {
        RouteState::Asking => Standing::Asking,
        RouteState::Paused => Standing::Paused,
        _ => Standing::Queued,
    });
    is_asking.then_some(Standing::Asking).or(stalled).or(running).or(waiting).or(between_steps)
}

pub(crate) fn standing_after(past: &Past) -> Standing {
    match *past {
        Past { outcome: Some(Outcome::Failed), .. } => Standing::Failed,
        Past { verdict: Some(Verdict::Failed), changed: Some(_), .. } => Standing::Failed,
        Past { verdict: Some(Verdict::Approved), changed: Some(files), .. } => {
            Standing::Approved { files }
        }
        Past { changed: Some(files), .. } => Standing::Changed { files },
        Past { changed: None, .. } => Standing::Idle,
    }
}

/// Finished work stays on the board for a day, or for as long as its chat is its tree's current one.
pub(crate) fn is_recent(chat: &Chat, now: Millis) -> bool {
    chat.current || now - chat.updated < DAY
}

pub(crate) fn column(standing: &Standing) -> Option<Column> {
    match standing {
        Standing::Running { .. } | Standing::Queued => Some(Column::Working),
        Standing::Asking
        | Standing::Held
        | Standing::Paused
        | Standing::Stalled { .. }
        | Standing::Failed => Some(Column::NeedsYou),
        Standing::Changed { .. } => Some(Column::InReview),
        Standing::Approved { .. } => Some(Column::ReadyToMerge),
        Standing::Idle => None,
    }
}

/// Takes each chat with its tree's branch. That branch's pull request places the tree's current
/// chat, unless an agent is at work there or needs the user. Any other has a card of its own.
pub(crate) fn with_pulls(
    chats: impl Iterator<Item = (Option<String>, Card)>,
    pulls: &[Ticket],
) -> Vec<BoardCard> {
    let branch_of = |ticket: &Ticket| Some(ticket.pull.as_ref()?.branch.clone());
    let place = |ticket: &Ticket| Some(column_of_pull(ticket.pull.as_ref()?.readiness));
    let with_its_pull = |(branch, card): (Option<String>, Card)| {
        let ticket = pulls.iter().find(|ticket| branch_of(ticket) == branch).cloned();
        let follows =
            card.chat.current && !matches!(card.column, Some(Column::Working | Column::NeedsYou));
        let column = ticket.as_ref().filter(|_| follows).and_then(place).or(card.column)?;
        Some(BoardCard { column, work: Some(card), branch, ticket })
    };
    let mut board: Vec<_> = chats.filter_map(with_its_pull).collect();
    for ticket in pulls {
        if !board.iter().any(|card| card.ticket.as_ref() == Some(ticket)) {
            let (branch, own) = (branch_of(ticket), Some(ticket.clone()));
            board.extend(place(ticket).map(|column| BoardCard {
                column,
                work: None,
                branch,
                ticket: own,
            }));
        }
    }
    board
}

fn column_of_pull(readiness: Readiness) -> Column {
    match readiness {
        Readiness::Draft => Column::Working,
        Readiness::Conflicts | Readiness::ChecksFailed | Readiness::ChangesRequested => {
            Column::NeedsYou
        }
        Readiness::ChecksRunning | Readiness::AwaitingReview => Column::InReview,
        Readiness::Ready => Column::ReadyToMerge,
    }
}

#[cfg(test)]
mod tests {
    use loompad_protocol::{Code, EventId, Reason};

    use super::*;

    const RUNNING: Stage = Stage::Running { run: RunId(1), started: 7 };
    const HELD: Stage = Stage::Held { event: EventId(1), reason: Reason::Doubt };

    #[test]
    fn what_waits_for_the_user_outranks_what_runs() {
        let of = |stages: &[Stage], is_asking, stall| {
            standing_now(Present { stages: stages.to_vec(), is_asking, stall, route: None })
        };
        let problem = Problem::new(Code::Limited, "no more today");
        let paused = Present { route: Some(RouteState::Paused), ..Present::default() };
        assert_eq!(standing_now(paused), Some(Standing::Paused));
        assert_eq!(of(&[], false, None), None);
        assert_eq!(of(&[], true, None), Some(Standing::Asking));
        assert_eq!(of(&[RUNNING], true, None), Some(Standing::Asking));
        assert_eq!(
            of(&[Stage::Queued, RUNNING], false, None),
            Some(Standing::Running { since: 7 })
        );
        assert_eq!(of(&[HELD, Stage::Queued], false, None), Some(Standing::Held));
        assert_eq!(
            of(&[RUNNING], false, Some(problem.clone())),
            Some(Standing::Stalled { problem })
        );
    }

    #[test]
    fn finished_work_is_in_review_unless_it_failed_or_changed_nothing() {
        let of = |outcome, changed| {
            column(&standing_after(&Past { outcome: Some(outcome), changed, verdict: None }))
        };
        assert_eq!(of(Outcome::Completed, Some(2)), Some(Column::InReview));
        assert_eq!(of(Outcome::Interrupted, Some(2)), Some(Column::InReview));
        assert_eq!(of(Outcome::Failed, Some(2)), Some(Column::NeedsYou));
        assert_eq!(of(Outcome::Completed, None), None);
    }
}
