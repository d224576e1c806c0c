//! Moving through a thread, while it grows.

use loompad_protocol::{EventId, RunId};
use ratatui::style::Color;
use serde_json::{Value, json};

use super::Driver;
use super::samples::*;
use crate::effect::{Effect, Order, Page, Query};
use crate::input::{Answer, Input};
use crate::scene::Site;

/// Each has 5 kB that are not shown, so that these outgrow the window several times over.
fn numbered(count: usize) -> impl Iterator<Item = Value> {
    let hidden = json!({ "kind": "tool_call", "call": "c", "tool": "read", "name": "", "input": "x".repeat(5_000) });
    (1..=count).flat_map(move |number| [user(&format!("message {number}.")), hidden.clone()])
}

fn numbers(screen: &str) -> Vec<usize> {
    let number = |line: &str| line.split_once("> message ")?.1.trim_end_matches('.').parse().ok();
    screen.lines().filter_map(number).collect()
}

#[test]
fn paging_passes_every_message_in_order_both_ways() {
    let mut driver = Driver::new(numbered(1_200));
    driver.size = (30, 90);
    for (key, goal) in [("pgup", 1), ("pgdn", 1_200)] {
        let mut last = numbers(&driver.screen());
        while !last.contains(&goal) {
            driver.press(key);
            let shown = numbers(&driver.screen());
            assert!(shown.windows(2).all(|pair| pair[0] + 1 == pair[1]), "{shown:?}");
            assert!(
                shown != last && shown.iter().any(|number| last.contains(number)),
                "{last:?} {shown:?}"
            );
            last = shown;
        }
    }
    driver.assert_hides("more below");
}

#[test]
fn new_events_move_the_screen_only_at_the_end() {
    let mut driver = Driver::new(numbered(300));
    driver.press("pgup");
    let before = numbers(&driver.screen());
    for (index, body) in numbered(700).enumerate() {
        driver.happen(body);
        if index % 50 == 0 {
            assert_eq!(numbers(&driver.screen()), before);
        }
    }
    driver.press("ctrl+end");
    driver.assert_shows("message 700.");
    driver.happen(user("the newest"));
    driver.assert_shows("the newest");
    driver.press("ctrl+home");
    driver.assert_shows("message 1.");
}

#[test]
fn the_last_reply_is_copied_from_anywhere() {
    let log = [reply("first")].into_iter().chain(numbered(600)).chain([reply("last")]);
    let mut driver = Driver::new(log);
    driver.press("ctrl+home");
    driver.write("/copy");
    driver.press("enter");
    assert!(matches!(driver.effects.last(), Some(Effect::Copy(it)) if it == "last"));
}

#[test]
fn a_hit_far_back_is_selected_and_can_be_copied_pinned_and_forked() {
    let mut driver = Driver::new(numbered(600));
    driver.press("ctrl+r m enter");
    driver.assert_shows("│   m ");
    let hit =
        json!([{ "id": 199, "ts": 0, "chat": 1, "kind": "user", "snippet": "", "highlights": [] }]);
    driver.answer(Answer::Hits(read(hit)));
    driver.press("enter");
    driver.assert_shows("▐  > message 100.");

    driver.press("up c");
    assert!(matches!(driver.effects.last(), Some(Effect::Copy(it)) if it == "message 99."));
    driver.press("p n p y f down enter");
    assert!(matches!(
        &driver.take_orders()[..],
        [Order::Pin(_), Order::Fork(_, Some(EventId(197)))]
    ));
}

#[test]
fn a_hit_in_another_chat_leaves_no_gap_before_that_chat_s_live_events() {
    let mut driver = Driver::new(numbered(600));
    let site = Site { folder: "elsewhere".into(), ..site() };
    driver.app.update(Input::Answer(Answer::Located(site, Some(EventId(199)))), driver.now);
    driver.answer(Answer::Page(Page::Latest, driver.page(Page::Latest)));
    driver.assert_shows("▐  > message 100.");

    driver.happen(user("the newest"));
    driver.press("end");

    driver.assert_shows("> message 600.\n\n▐  > the newest");
}

#[test]
fn enter_unfolds_calls_and_opens_a_receipt_or_a_diff() {
    let mut driver = Driver::new(handoff());
    driver.press("ctrl+t up up up enter");
    assert!(driver.has_asked(&Query::Packet(RunId(13))));
    driver.press("esc up up up enter");
    assert!(driver.has_asked(&Query::Diff(Some(EventId(2)))));
    driver.press("esc up up up up");
    driver.assert_shows("✓ 2 earlier calls");
    driver.press("enter");
    driver.assert_shows("$ git status\n▐▎   │ fine");
}

#[test]
fn a_streamed_reply_looks_as_it_will_when_it_is_whole() {
    let text = "A paragraph of **some** length.\n\n- one\n- two\n\n```\ncode\n```\n\n".repeat(60);
    let mut driver = Driver::new([user("Go."), started("claude")]);
    for offset in (0..text.len()).step_by(97) {
        driver.stream(offset, &text[offset..text.len().min(offset + 97)]);
        driver.screen();
    }
    driver.press("pgup pgup");
    let streamed = driver.screen();
    driver.stream(0, &text);
    assert_eq!(driver.screen(), streamed);
    driver.happen(reply(&text));
    assert_eq!(driver.screen(), streamed);
}

#[test]
fn a_message_sent_during_a_run_appears_when_its_own_begins() {
    let mut driver = Driver::new([user("First."), started("claude")]);
    let message = driver.happen(user("Second.")).id;
    let options = json!({ "mode": "edit" });
    driver.happen(json!({ "kind": "request_queued", "request": "codex", "message": message, "options": options }));
    driver.happen(reply("Done."));
    driver.assert_hides("Second.");
    driver.happen(ended());
    driver.happen(started("codex"));
    let screen = driver.screen();
    assert!(screen.find("● done").unwrap() < screen.find("> Second.").unwrap(), "{screen}");
}

#[test]
fn code_is_coloured_as_it_streams() {
    let mut driver = Driver::new([user("Go."), started("claude")]);
    driver.stream(0, "```rust\nlet na");
    let buffer = driver.buffer(true);
    let keyword = buffer.content.iter().filter(|cell| cell.fg == Color::Indexed(99));
    assert_eq!(keyword.map(|cell| cell.symbol()).collect::<String>(), "let");
}
