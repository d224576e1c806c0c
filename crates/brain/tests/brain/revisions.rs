//! A statement does not outlast its correction.

use loompad_brain::ledger;
use loompad_protocol::{Body, LedgerAction, Outcome, Role};

use crate::chat::{TestChat, assert_in_order, assert_lacks};

const RULE: &str = "Uploads must always be under 5 MB.";

/// Rules on other subjects, which outweigh any errand.
fn other_rules(chat: &TestChat) {
    (0..40).for_each(|n| _ = chat.user(&format!("Helpers of kind k{n} live in one folder.")));
}

/// Says these far apart, and checks under many ceilings that the last has the last word.
#[track_caller]
fn assert_never_stale(messages: &[&[&str]]) {
    let chat = TestChat::new();
    chat.user("Build a shop.");
    for run in messages {
        run.iter().for_each(|text| _ = chat.user(text));
        chat.chatter(5);
    }
    assert_last_word(chat, &messages.concat());
}

#[track_caller]
fn assert_last_word(mut chat: TestChat, said: &[&str]) {
    other_rules(&chat);
    chat.chatter(20);
    let mut is_ever_kept = false;
    for ceiling in (260..900).step_by(24) {
        chat.condense_to(ceiling);
        let text = chat.packet("").text;
        let places: Vec<_> = said.iter().map(|words| text.rfind(words)).collect();
        assert_eq!(places.iter().max(), places.last(), "{text}");
        is_ever_kept |= places[0].is_some();
    }
    assert!(is_ever_kept, "{:?} was never kept", said[0]);
}

#[test]
fn an_errand_with_another_figure_for_the_same_subject_goes_with_the_rule() {
    assert_never_stale(&[&[RULE], &["bump uploads to 20 MB in the form"]]);
}

#[test]
fn so_does_a_correction_without_figures() {
    assert_never_stale(&[
        &["Always send mail through Sendgrid."],
        &["we switched the mail to Postmark"],
    ]);
}

#[test]
fn and_one_that_names_no_subject_but_follows_at_once() {
    assert_never_stale(&[&[RULE, "sorry, I meant 50"]]);
}

#[test]
fn also_while_both_wait_in_the_queue() {
    let (mut chat, said) = (TestChat::new(), [RULE, "sorry, I meant 50"]);
    chat.user("Build a shop.");
    let requests = said.map(|text| chat.queue(Body::said(Role::User, text)));
    for (request, text) in requests.iter().zip(said) {
        chat.start("claude", request, text);
        chat.end(Outcome::Completed);
    }
    assert_last_word(chat, &said);
}

#[test]
fn a_remark_that_a_promise_made_a_rule_can_be_corrected_too() {
    let chat = TestChat::new();
    let said =
        ["The uploads folder is past 5 MB again.", "bump the uploads folder to 20 MB in the form"];
    chat.user("Build a shop.");
    chat.user(said[0]);
    chat.reply("I'll keep the uploads folder below that from now on.");
    chat.chatter(5);
    chat.user(said[1]);
    assert_last_word(chat, &said);
}

#[test]
fn and_the_correction_of_a_correction() {
    assert_never_stale(&[&[RULE], &["uploads can be 20 MB now"], &["set uploads to 8 MB"]]);
}

#[test]
fn a_rule_that_is_said_again_after_its_correction_has_the_last_word() {
    assert_never_stale(&[&[RULE], &["uploads can be 20 MB now"], &[RULE]]);
}

#[test]
fn a_returning_session_is_reminded_of_a_rule_only_with_its_correction() {
    let mut chat = TestChat::new();
    chat.turn("claude", "Build a shop.");
    chat.turn("claude", RULE);
    chat.turn("claude", "bump uploads to 20 MB in the form");
    chat.turn("claude", "the footer is blank");
    chat.turn("codex", "Go on.");

    let packet = chat.turn("claude", "And you.");

    assert_in_order(&packet, &["## From earlier", RULE, "20 MB", "## Conversation"]);
    assert_lacks(&packet, "footer");
}

#[test]
fn a_correction_that_was_retired_or_never_sent_does_not_come_along() {
    let mut chat = TestChat::new();
    chat.user("Build a shop.");
    chat.user(RULE);
    chat.user("bump uploads to 20 MB in the form");
    let retired = ledger(&chat.store, chat.id, Default::default()).unwrap().entries.pop().unwrap();
    chat.add(Body::LedgerEdited(retired.id().edit(LedgerAction::Retire)));
    chat.queue(Body::said(Role::User, "bump uploads to 30 MB in the form"));
    chat.chatter(100);
    chat.condense_to(800);

    let packet = chat.packet("");

    assert_in_order(&packet, &[RULE, "no longer in force]\n> bump uploads to 20 MB"]);
    assert_eq!(packet.text.matches("bump uploads").count(), 1);
}
