//! From an agent's stdout to the log, and on to clients.

use std::io::{BufRead, BufReader};

use loompad_protocol::{Body, Event, EventId, Outcome, Role};

use crate::support::*;

#[test]
fn a_huge_line_and_broken_framing_do_not_stop_the_turn() {
    let loom = scripted(&["a"]);
    let reply = loom.send("a", "huge 20\ngarble\nsay !");
    assert_eq!(messages(&loom.events(), Role::Assistant), ["a\u{2028}é\u{fffd}\u{fffd}z!"]);
    assert!(reply.ends_with("z!\n"));
}

#[test]
fn a_client_that_drops_out_mid_stream_ends_up_with_a_fresh_load() {
    let loom = scripted(&["a"]);
    let request = loom.detach(&["-a", "a", "tools 2000\nchunks 5000\ntools 2000"]);
    let mut followed: Vec<Event> = Vec::new();
    let has_ended = |it: &Event| is_end(&it.body);
    while !followed.last().is_some_and(has_ended) {
        let mut watch = loom.watch(followed.last().map_or(EventId(0), |event| event.id));
        let mut patience = 1..1_500;
        watch.find(|event| {
            followed.push(event.clone());
            (has_ended(event) || patience.next().is_none()).then_some(())
        });
    }
    assert_eq!(loom.outcome(&request), Outcome::Completed);
    assert!(followed.len() > 8_000);
    assert!(followed == loom.json::<Event>(&["log", "--all-chats"]));
}

#[test]
fn a_stalled_client_delays_nobody_and_misses_nothing() {
    let loom = scripted(&["a"]);
    loom.send("a", "say first");
    let mut stalled = loom.cli(&["log", "--follow", "--json"]).spawn().unwrap();
    let mut lines = BufReader::new(stalled.stdout.take().unwrap()).lines().map(Result::unwrap);
    let first = lines.next().unwrap();

    loom.send("a", "tools 5000");

    let fresh = loom.ok(&["log", "--json"]);
    let followed = [first].into_iter().chain(lines).take(fresh.lines().count());
    assert!(followed.eq(fresh.lines()));
    stalled.kill().unwrap();
    stalled.wait().unwrap();
}

#[test]
fn a_follower_carries_on_through_a_restart() {
    let loom = scripted(&["a"]);
    let before = loom.detach(&["-a", "a", "say before"]);
    let mut watch = loom.watch(before.queued);
    watch.until(is_end);

    loom.kill_daemon();
    loom.send("a", "say after");

    let next = watch.until(|_| true);
    assert_eq!(messages(&[next], Role::User), ["say after"]);
}

#[test]
fn a_count_keeps_the_end_of_the_log_or_the_start_of_what_follows_an_event() {
    let loom = scripted(&["a"]);
    loom.send("a", "tools 1200");
    let ids = |options: &[&str]| {
        let events = loom.json::<Event>(&[&["log"], options].concat());
        events.iter().map(|event| event.id).collect::<Vec<_>>()
    };
    let all = ids(&[]);
    for count in [0, 1, 200, 1_000, 2_001, 9_999] {
        let (option, after) = (format!("-n{count}"), format!("--since={}", all[4]));
        assert!(ids(&[&option]) == all[all.len().saturating_sub(count)..], "{option}");
        assert!(ids(&[&option, &after]) == all[5..all.len().min(5 + count)], "{option} {after}");
    }

    let mut follower = loom.cli(&["log", "-f", "-n2", "--json"]).spawn().unwrap();
    let lines = BufReader::new(follower.stdout.take().unwrap()).lines();
    let mut followed = lines.map(|it| serde_json::from_str::<Event>(&it.unwrap()).unwrap());
    assert!(followed.by_ref().take(2).map(|event| event.id).eq(all[all.len() - 2..].to_vec()));
    loom.send("a", "say next");
    assert_eq!(messages(&[followed.next().unwrap()], Role::User), ["say next"]);
    follower.kill().unwrap();
    follower.wait().unwrap();
}

#[test]
fn replies_and_progress_keep_their_order_in_one_file() {
    let loom = scripted(&["a"]);
    let steps = (0..20).map(|n| format!("say reply-{n}\nshell true call-{n}\n"));
    loom.write("../steps", steps.collect::<String>());

    let both = shell(&loom, "loom send -a a - < ../steps 2>&1");

    let marks = (0..20).flat_map(|n| [format!("reply-{n}"), format!("call-{n}")]);
    assert!(marks.map(|mark| both.find(&mark).unwrap()).is_sorted(), "{both}");
}

#[test]
fn running_totals_are_not_summed() {
    let loom = scripted(&["a"]);
    for total in ["1", "3", "6"] {
        loom.send("a", &format!("cost {total}"));
    }
    loom.ok(&["down"]);
    loom.send("a", "cost 1");

    let costs = loom.events().into_iter().filter_map(|event| match event.body {
        Body::RunEnded { usage, .. } => usage.cost_usd,
        _ => None,
    });
    assert_eq!(costs.collect::<Vec<_>>(), [1.0, 2.0, 3.0, 1.0]);
}

#[test]
fn an_agents_escape_sequences_stay_text() {
    let loom = scripted(&["a"]);
    let reply = loom.send("a", "say \x1b]0;title\x07\x1b[2J");
    for shown in [reply, loom.ok(&["log"]), loom.ok(&["status"]), loom.ok(&["log", "--json"])] {
        assert!(!shown.contains(['\x1b', '\x07']), "{shown:?}");
    }
}

#[test]
fn all_of_a_burst_can_be_found_and_so_can_what_follows_it() {
    let loom = scripted(&["a"]);
    loom.send("a", "logs 2000\nshell echo zebra$((6 * 7))");

    for word in ["part0", "part1999", "zebra42"] {
        assert_has(&loom.ok(&["search", word]), word);
    }
}
