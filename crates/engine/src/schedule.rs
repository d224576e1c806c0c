//! Who runs next. This is all of the queue's policy, and it does no I/O.

use std::collections::HashMap;

use loompad_protocol::Blocker;
use loompad_store::{Request, Stage};

/// The requests that may start now.
pub(crate) fn startable(open: &[Request]) -> Vec<&Request> {
    schedule(open)
        .into_iter()
        .filter_map(|(request, blocker)| blocker.is_none().then_some(request))
        .collect()
}

/// Each request that has not started, with what it waits for, or `None` if it may start now.
///
/// A chat runs one request at a time, in order. A tree has one writer at a time, and read-only
/// requests of other chats pass it. A chat that is stuck holds up no other.
pub(crate) fn schedule<'a>(open: &'a [Request]) -> Vec<(&'a Request, Option<Blocker>)> {
    let (running, waiting): (Vec<_>, Vec<_>) =
        open.iter().partition(|request| request.stage.is_under_way());
    let mut chats = HashMap::new();
    let mut writers = HashMap::new();
    for request in running.into_iter().filter(|request| request.stage != Stage::Steering) {
        chats.insert(request.chat, behind(request));
        if request.options.mode.writes() {
            writers.insert(&request.tree, behind(request));
        }
    }

    let decide = |request: &'a Request| {
        let Request { id, chat, tree, options, stage, .. } = request;
        let blocker = match *stage {
            Stage::Held { reason, .. } => Some(Blocker::User { request: id.clone(), reason }),
            _ => chats.get(chat).or(writers.get(tree).filter(|_| options.mode.writes())).cloned(),
        };
        if blocker.is_none() && options.mode.writes() {
            writers.insert(tree, behind(request));
        }
        let is_stuck = matches!(blocker, Some(Blocker::User { .. }));
        chats
            .insert(*chat, blocker.clone().filter(|_| is_stuck).unwrap_or_else(|| behind(request)));
        (request, blocker)
    };
    waiting.into_iter().map(decide).collect()
}

fn behind(request: &Request) -> Blocker {
    let Request { id, chat, agent, options, .. } = request;
    let (request, chat, agent) = (id.clone(), *chat, agent.clone());
    if options.native_ui {
        Blocker::NativeUi { request, chat, agent }
    } else {
        Blocker::Request { request, chat, agent }
    }
}

#[cfg(test)]
mod tests {
    use loompad_protocol::{ChatId, EventId, Mode, Reason, RunId, TurnOptions};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Chats 1 to 9 are in one tree, 10 to 19 in another.
    fn request(id: &str, chat: i64, mode: Mode, stage: Stage) -> Request {
        Request {
            id: id.into(),
            queued: EventId(0),
            chat: ChatId(chat),
            tree: (chat / 10).to_string().into(),
            agent: "agent".into(),
            message: EventId(0),
            options: TurnOptions { mode, ..TurnOptions::default() },
            stage,
        }
    }

    const RUNNING: Stage = Stage::Running { run: RunId(1), started: 0 };
    const HELD: Stage = Stage::Held { event: EventId(1), reason: Reason::Doubt };

    #[track_caller]
    fn check(open: &[(&str, i64, Mode, Stage)], expected: &str) {
        let open: Vec<_> =
            open.iter().map(|&(id, chat, mode, stage)| request(id, chat, mode, stage)).collect();
        let describe = |(request, blocker): (&Request, _)| match blocker {
            None => format!("{} starts", request.id),
            Some(
                Blocker::Request { request: ahead, .. } | Blocker::NativeUi { request: ahead, .. },
            ) => {
                format!("{} after {ahead}", request.id)
            }
            Some(Blocker::User { request: held, .. }) => format!("{} held by {held}", request.id),
        };
        assert_eq!(
            schedule(&open).into_iter().map(describe).collect::<Vec<_>>().join(", "),
            expected
        );
    }

    #[test]
    fn a_tree_has_one_writer_and_other_trees_go_on() {
        check(
            &[
                ("a", 1, Mode::Edit, Stage::Queued),
                ("b", 2, Mode::Full, Stage::Queued),
                ("c", 10, Mode::Edit, Stage::Queued),
            ],
            "a starts, b after a, c starts",
        );
    }

    #[test]
    fn readers_pass_the_writer_but_not_their_own_chat() {
        check(
            &[
                ("a", 1, Mode::Edit, RUNNING),
                ("b", 1, Mode::ReadOnly, Stage::Queued),
                ("c", 2, Mode::ReadOnly, Stage::Queued),
            ],
            "b after a, c starts",
        );
    }

    #[test]
    fn a_held_request_stops_only_its_own_chat() {
        check(
            &[
                ("a", 1, Mode::Edit, HELD),
                ("b", 1, Mode::Edit, Stage::Queued),
                ("c", 2, Mode::Edit, Stage::Queued),
            ],
            "a held by a, b held by a, c starts",
        );
    }

    #[test]
    fn a_retry_of_an_older_message_waits_for_the_run_in_progress() {
        check(&[("a", 1, Mode::Edit, Stage::Queued), ("b", 2, Mode::Edit, RUNNING)], "a after b");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_queue_drains_in_order_with_one_writer_a_tree(
            arrivals in prop::collection::vec((prop::sample::select(vec![1, 2, 3, 10, 11]), any::<bool>()), 1..20),
            endings in prop::collection::vec(any::<prop::sample::Index>(), 20),
        ) {
            let mut open: Vec<_> = (arrivals.iter().enumerate())
                .map(|(id, &(chat, writes))| {
                    request(&id.to_string(), chat, if writes { Mode::Edit } else { Mode::ReadOnly }, Stage::Queued)
                })
                .collect();
            for ending in endings.iter().take(open.len()) {
                let starting: Vec<_> = startable(&open).into_iter().map(|it| it.id.clone()).collect();
                open.iter_mut().filter(|it| starting.contains(&it.id)).for_each(|it| it.stage = RUNNING);

                let running: Vec<_> = (0..open.len()).filter(|&at| open[at].stage == RUNNING).collect();
                prop_assert!(!running.is_empty());
                for &at in &running {
                    let run = &open[at];
                    prop_assert!(open[..at].iter().all(|earlier| earlier.chat != run.chat));
                    let writers = running.iter().filter(|&&other| open[other].tree == run.tree && open[other].options.mode.writes());
                    prop_assert!(writers.count() <= 1);
                }
                open.remove(*ending.get(&running));
            }
        }
    }
}
