//! What a session is told when it has been here before.

use insta::assert_snapshot;
use loompad_protocol::{Body, Cause, Delivery, Disposition, EventId, Outcome, Role};

use crate::chat::{TestChat, assert_in_order, assert_lacks, body, tree_changed};

#[test]
fn a_session_that_is_up_to_date_gets_nothing() {
    let mut chat = TestChat::new();
    chat.add(Body::Pinned { text: "Be brief.".into() });
    chat.turn("claude", "Never use tabs in the parser.");
    chat.shell("make parser", "parser failed", 1);
    chat.edit("parser.rs");
    chat.add(tree_changed(Cause::Run, &["parser.rs", "parser.o"]));

    assert_eq!(chat.turn("claude", "Why has the parser failed?").text, "");
}

#[test]
fn a_returning_session_gets_what_two_others_did_with_pins_and_rules() {
    let mut chat = TestChat::new();
    chat.add(Body::Pinned { text: "Be brief.".into() });
    chat.turn("claude", "Plan the importer. Never use tabs.");
    chat.reply("Here is the plan.");
    chat.turn("codex", "Build it.");
    chat.reply("Built.");
    chat.turn("opencode", "Test it.");
    chat.reply("Tested.");

    assert_snapshot!(body(&chat.turn("claude", "Review it.")), @r"
    ## Pinned by the user
    [#2 pin]
    Be brief.

    ## From earlier in the chat
    [#3 user, in part]
    Never use tabs.

    ## Conversation
    [#11 user]
    Build it.

    [#17 assistant (codex)]
    > Built.

    [#19 user]
    Test it.

    [#25 assistant (opencode)]
    > Tested.

    </loom-context>
    ");
}

#[test]
fn a_session_that_was_not_away_is_sent_only_the_new_pins() {
    let mut chat = TestChat::new();
    chat.add(Body::Pinned { text: "Be brief.".into() });
    chat.turn("claude", "Start.");
    let pin = chat.add_outside(Body::Pinned { text: "Be kind.".into() });

    let packet = chat.turn("claude", "Go on.");

    assert_in_order(&packet, &["Be kind."]);
    assert_lacks(&packet, "Be brief.");
    assert_eq!(packet.receipt.exact, [pin]);
    chat.add(Body::Compacted);
    assert_in_order(&chat.turn("claude", "And on."), &["Be brief.", "Be kind."]);
}

#[test]
fn a_lost_session_starts_again_from_the_whole_chat() {
    let mut chat = TestChat::new();
    chat.turn("claude", "The code word is heron.");
    chat.reply("Noted.");
    chat.add_outside(Body::SessionStarted { epoch: 2, session: "new".into() });

    assert_in_order(&chat.turn("claude", "Go on."), &["the chat so far", "heron", "Noted."]);
}

#[test]
fn what_a_packet_left_out_is_supplied_once_when_a_request_bears_on_it() {
    let mut chat = TestChat::new();
    chat.reply("The licence server renews its lease every 40 hours.");
    chat.chatter(80);
    assert_lacks(&chat.turn("codex", "Carry on."), "40 hours");
    assert_eq!(chat.turn("codex", "Now fix the next button.").text, "");

    let packet = chat.turn("codex", "When does the licence lease run out?");

    assert_snapshot!(body(&packet), @r"
    ## From earlier in the chat
    [#2 assistant (claude)]
    > The licence server renews its lease every 40 hours.

    </loom-context>
    ");
    assert_eq!(chat.turn("codex", "Check the licence lease again.").text, "");
}

#[test]
fn after_a_compaction_the_users_words_come_again_once() {
    let mut chat = TestChat::new();
    chat.turn("claude", "The code word is heron.");
    chat.reply("A long story.");
    chat.turn("claude", "fix the footer");
    chat.add(Body::Compacted);
    chat.reply("Fixed.");

    let packet = chat.turn("claude", "Go on.");

    assert_in_order(&packet, &["was compacted", "heron", "fix the footer"]);
    assert_lacks(&packet, "A long story.");
    assert!(packet.receipt.refresh);
    assert_eq!(chat.turn("claude", "And on.").text, "");
}

#[test]
fn a_refresh_shrinks_while_each_one_is_followed_by_a_compaction() {
    let mut chat = TestChat::new();
    chat.user("Build a shop. Never use tabs.");
    chat.chatter(400);
    chat.turn("claude", "Go.");
    let compact = |chat: &mut TestChat| {
        chat.add(Body::Compacted);
        let packet = chat.turn("claude", "Go on.");
        assert_in_order(&packet, &["Never use tabs."]);
        packet.receipt
    };

    let receipts = [(); 3].map(|()| compact(&mut chat));

    assert_eq!(receipts.each_ref().map(|receipt| receipt.condensed), [false, true, true]);
    assert!(receipts.is_sorted_by(|a, b| a.estimated_tokens > b.estimated_tokens * 3 / 2));
    assert_eq!(receipts[2].disposition(EventId(3)), Disposition::LeftOut);
    (0..2).for_each(|_| _ = chat.turn("claude", "Quietly."));
    assert!(!compact(&mut chat).condensed);
}

#[test]
fn even_the_agent_that_made_a_change_hears_that_it_was_undone() {
    let mut chat = TestChat::new();
    chat.turn("claude", "Never use tabs. Edit it.");
    let of = chat.add(tree_changed(Cause::Run, &["a.rs"]));
    chat.add(tree_changed(Cause::Undo { of, of_run: None }, &["a.rs"]));
    chat.add(tree_changed(Cause::Outside, &["b.rs"]));

    let packet = chat.turn("claude", "Go on.");

    assert_in_order(&packet, &["Read a file again", "were undone", "> a.rs", "outside", "> b.rs"]);
    assert_lacks(&packet, "tabs");
    assert_eq!(chat.turn("claude", "And on.").text, "");
}

#[test]
fn a_queued_message_enters_with_its_run_and_a_cancelled_one_never() {
    let mut chat = TestChat::new();
    chat.turn("claude", "First.");
    let waiting = chat.queue(Body::said(Role::User, "Second."));
    let request = chat.queue(Body::said(Role::User, "Always paint it purple."));
    chat.add_outside(Body::RequestCancelled { request });
    chat.reply("Done with the first.");
    assert_lacks(&chat.packet("Second."), "Second.");

    chat.end(Outcome::Completed);
    chat.start("claude", &waiting, "Second.");

    let packet = chat.packet("Paint it purple?");
    assert_in_order(&packet, &["First.", "Done with the first.", "Second."]);
    assert_lacks(&packet, "purple");
}

#[test]
fn a_retried_message_is_there_once_and_not_in_its_own_packet() {
    let mut chat = TestChat::new();
    let message = chat.user("Port the parser.");
    chat.start("claude", &chat.queue_again(message), "");
    chat.reply("Half done.");
    chat.end(Outcome::Failed);

    let retried = chat.start("codex", &chat.queue_again(message), "Port the parser.");

    assert_in_order(&retried, &["Half done.", "did not finish"]);
    assert_lacks(&retried, "Port the parser.");
    assert_eq!(chat.packet("").text.matches("Port the parser.").count(), 1);
    assert_eq!(chat.turn("codex", "Go on.").text, "");
}

#[test]
fn a_steered_message_stands_where_it_joined_the_run() {
    let mut chat = TestChat::new();
    chat.turn("claude", "Start.");
    let request = chat.queue(Body::said(Role::User, "Use blue."));
    chat.reply("Before.");
    for state in [Delivery::Submitting, Delivery::Accepted, Delivery::Retained] {
        chat.add(Body::Steered { request: request.clone(), state });
    }
    chat.reply("After.");

    assert_in_order(&chat.packet(""), &["Before.", "Use blue.", "After."]);
    assert_eq!(chat.turn("claude", "Go on.").text, "");
}

#[test]
fn a_steered_message_that_failed_waits_for_a_run_of_its_own() {
    let mut chat = TestChat::new();
    chat.turn("claude", "Start.");
    let request = chat.queue(Body::said(Role::User, "Use blue."));
    for state in [Delivery::Submitting, Delivery::Failed] {
        chat.add(Body::Steered { request: request.clone(), state });
    }
    chat.reply("After.");
    assert_lacks(&chat.packet(""), "Use blue.");

    chat.end(Outcome::Completed);
    chat.start("claude", &request, "Use blue.");

    assert_in_order(&chat.packet(""), &["After.", "Use blue."]);
}

#[test]
fn a_steered_message_that_may_not_have_arrived_is_sent_again() {
    let mut chat = TestChat::new();
    chat.turn("claude", "Start.");
    let request = chat.queue(Body::said(Role::User, "Use blue."));
    chat.add(Body::Steered { request, state: Delivery::Submitting });

    assert_in_order(&chat.turn("claude", "Go on."), &["Use blue."]);
}
