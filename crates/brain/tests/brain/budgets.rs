//! Chats that do not fit.

use loompad_brain::Budget;
use loompad_protocol::{Body, Disposition, Hold, Preview, Role};

use crate::chat::{TestChat, assert_in_order, assert_lacks};

fn log(lines: usize) -> String {
    let line = |n| match n == lines / 2 {
        true => "12:00:00 ERROR disk full\n".to_owned(),
        false => format!("12:00:00 INFO request id={n}\n"),
    };
    (0..lines).map(line).collect()
}

#[track_caller]
fn held(chat: &TestChat) -> Hold {
    let Preview::Held(hold) = chat.preview("codex", "", None) else { panic!("it was not held") };
    hold
}

#[test]
fn the_users_words_may_pass_the_target() {
    let mut chat = TestChat::new();
    chat.budget = Budget { target: 500, ceiling: 32_000 };
    chat.chatter(100);

    let packet = chat.packet("");

    assert_eq!(packet.text.matches("can you fix that one?").count(), 100);
    assert_in_order(&packet, &["I fixed the button on page 99."]);
    assert!(!packet.receipt.condensed && packet.receipt.estimated_tokens < 3_000);
}

#[test]
fn without_consent_too_many_words_hold_the_request_and_name_a_ceiling_that_does() {
    let mut chat = TestChat::new();
    chat.budget = Budget::new(8_000, Some(500), None);
    (0..100).for_each(|n| _ = chat.user(&format!("Never use library number {n}.")));

    let hold = held(&chat);

    chat.budget.ceiling = hold.needed - 1;
    assert!(matches!(chat.preview("codex", "", None), Preview::Held(_)));
    chat.budget.ceiling = hold.needed;
    assert_eq!(chat.packet("").text.matches("Never use").count(), 100);
}

#[test]
fn words_that_only_just_fit_leave_room_for_the_last_reply_and_a_failure() {
    let mut chat = TestChat::new();
    (0..200).for_each(|n| _ = chat.user(&format!("Never use library number {n}.")));
    chat.budget = Budget::new(8_000, Some(500), None);
    let words_alone = held(&chat).needed;
    chat.shell("make", &log(40), 2);
    chat.reply(&format!("{}The linker is next.", "I read a file. ".repeat(30)));
    let needed = held(&chat).needed;

    for (ceiling, may_condense) in [(needed, false), (needed - 1, true), (words_alone, true)] {
        (chat.budget, chat.may_condense) = (Budget::new(8_000, Some(ceiling), None), may_condense);
        let packet = chat.packet("");
        assert_in_order(&packet, &["exit code 2", "ERROR disk full", "The linker is next."]);
        assert_eq!(packet.receipt.condensed, may_condense);
    }
}

#[test]
fn a_hold_estimates_what_very_many_words_need_and_errs_on_the_high_side() {
    let mut chat = TestChat::new();
    for n in 0..500 {
        chat.user(&format!("Look at {n}: {}", "x".repeat(400 + n)));
        if n % 50 == 0 {
            chat.queue(Body::said(Role::User, "This is never sent. ".repeat(200)));
        }
    }

    let needed = held(&chat).needed;

    chat.budget.ceiling = needed;
    let size = chat.packet("").receipt.estimated_tokens;
    assert!((size + size / 100..size + size / 20).contains(&needed), "{needed} for {size}");
}

#[test]
fn a_session_that_was_long_away_is_told_exactly_how_much_is_left_out() {
    let mut chat = TestChat::new();
    chat.condense_to(1_000);
    chat.turn("claude", "Build a shop.");
    chat.chatter(3);
    chat.turn("codex", "Never use floats.");
    for n in 0..1_100 {
        chat.user(&format!("fix page {n}"));
        chat.reply("Done.");
    }

    let packet = chat.turn("claude", "Go on.");

    let conversation = packet.text.split_once("## Conversation").unwrap().1;
    let shown = |text| conversation.matches(text).count() as u32;
    assert_eq!(shown("Never use floats."), 1);
    assert_eq!(packet.receipt.words_left_out.unwrap().count, 1_100 - shown("fix page"));
    assert_eq!(packet.receipt.left_out.unwrap().count, 1_100 - shown("> Done."));
}

#[test]
fn pins_past_the_ceiling_hold_the_request_even_with_consent() {
    let mut chat = TestChat::new();
    chat.condense_to(500);
    chat.add(Body::Pinned { text: "A long pin. ".repeat(200) });

    assert!(matches!(chat.preview("codex", "", None), Preview::Held(hold) if hold.needed > 600));
}

#[test]
fn a_hold_names_the_least_ceiling_at_which_condensing_works() {
    let mut chat = TestChat::new();
    chat.condense_to(500);
    chat.add(Body::Pinned { text: "A long pin. ".repeat(200) });
    chat.chatter(50);

    let hold = held(&chat);

    let least = hold.ceiling_to_condense().unwrap();
    chat.condense_to(least - 1);
    assert!(matches!(chat.preview("codex", "", None), Preview::Held(_)));
    chat.condense_to(least);
    assert!(chat.packet("").receipt.condensed);
}

#[test]
fn pasted_code_may_use_all_of_the_ceiling() {
    let receipt = |lines: usize| {
        let chat = TestChat::new();
        let code: String =
            (0..lines).map(|n| format!("let value_{n:05} = compute(first, 2);\n")).collect();
        chat.user(&format!("Port this.\n```\n{code}```"));
        chat.packet("").receipt
    };

    let (fitting, too_long) = (receipt(3_200), receipt(4_000));

    assert_eq!((fitting.exact.len(), too_long.shortened.len()), (1, 1));
    for receipt in [fitting, too_long] {
        assert!((26_000..=32_000).contains(&receipt.estimated_tokens), "{receipt:?}");
    }
}

#[test]
fn condensing_keeps_what_lasts_in_its_order_and_its_own_words() {
    let mut chat = TestChat::new();
    chat.condense_to(1_500);
    let lasting = [
        "Build an importer for the old ledger.",
        "filenames are lowercase",
        "Always use tabs.",
        "Next.js is likely, but the framework is not chosen",
        "Scratch that about tabs. Spaces it is.",
        "Who pays for storage when we archive accounts?",
    ];
    for sentence in lasting {
        chat.user(sentence);
        chat.chatter(30);
    }
    chat.reply("We could keep files in:\n1. The database\n2. A bucket\nWhich?");
    chat.user("the second one");
    chat.reply("I could add a CDN in front. Shall I?");
    let refusal = chat.user("no, the files are private");
    let errand = chat.user("the footer is blank now");
    chat.chatter(100);

    let packet = chat.packet("");

    assert_in_order(&packet, &lasting);
    assert_in_order(
        &packet,
        &["> 2. A bucket", "the second one", "add a CDN", "files are private"],
    );
    assert_in_order(&packet, &["were condensed", "page 99 looks wrong", "> from #", "button"]);
    assert_eq!(packet.receipt.disposition(refusal), Disposition::Exact);
    assert_eq!(packet.receipt.disposition(errand), Disposition::LeftOut);
    assert_in_order(&chat.packet("Is the footer still blank?"), &["the footer is blank now"]);
}

#[test]
fn a_condensed_idea_keeps_its_doubt_and_a_correction_follows_what_it_replaces() {
    let mut chat = TestChat::new();
    chat.condense_to(1_000);
    chat.chatter(1);
    let idea = chat.user("The footer is blank. We could move to Postgres. Nothing is decided.");
    let rule = chat.user("Uploads are capped at 5 MB.");
    chat.chatter(50);
    let change = chat.user("I was wrong about uploads. It is 20 MB.");
    chat.chatter(100);

    let packet = chat.packet("");

    assert_in_order(
        &packet,
        &[
            &format!("\n[#{idea}…] We could move to Postgres. Nothing is decided.\n"),
            &format!("[#{rule}] Uploads are capped at 5 MB.\n"),
            &format!("[#{change}] I was wrong about uploads. It is 20 MB.\n"),
        ],
    );
}

#[test]
fn a_set_phrase_that_reads_like_a_rule_does_not_crowd_out_what_was_said_once() {
    let mut chat = TestChat::new();
    chat.condense_to(1_000);
    chat.user("Build a shop.");
    chat.user("Who pays for storage when we archive accounts?");
    (0..60).for_each(|n| _ = chat.user(&format!("Page {n} should have a title in bold.")));
    chat.chatter(20);

    let packet = chat.packet("");

    assert_in_order(&packet, &["Who pays for storage", "Page 59 should"]);
    assert_lacks(&packet, "Page 0 should");
}

#[test]
fn a_request_that_names_an_old_command_brings_back_its_output() {
    let mut chat = TestChat::new();
    chat.condense_to(2_000);
    chat.chatter(1);
    chat.shell("pprof heap.out", &format!("decode 61%\n{}", "other 1%\n".repeat(200)), 0);
    chat.chatter(150);

    assert_in_order(&chat.packet("What did pprof say?"), &["$ pprof heap.out", "decode 61%"]);
}

#[test]
fn a_paste_goes_whole_while_it_fits_and_a_log_shrinks_before_code() {
    let mut chat = TestChat::new();
    let code: String = (0..200).map(|n| format!("let value_{n} = compute({n});\n")).collect();
    let (log, end) = (log(400), "Never restart it.");
    let message = chat.user(&format!("This code:\n{code}\nprints:\n{log}{end}"));
    assert_eq!(chat.packet("").receipt.exact, [message]);

    chat.budget = Budget { target: 600, ceiling: 4_000 };
    let packet = chat.packet("");

    assert_in_order(
        &packet,
        &[&code, "shortened]\n", "id=0\n", "ERROR disk full", "id=399\n", end],
    );
    assert_eq!(packet.receipt.shortened, [message]);
    assert!(!packet.receipt.condensed);
}

#[test]
fn a_giant_log_does_not_hold_the_request() {
    let chat = TestChat::new();
    chat.user(&format!("Why?\n{}Answer briefly.", log(30_000)));

    let packet = chat.packet("");

    assert_in_order(&packet, &["Why?", "ERROR disk full", "Answer briefly."]);
    assert!(packet.receipt.estimated_tokens <= 8_000);
}

#[test]
fn a_giant_typed_message_is_condensed_to_its_ends_and_its_rules() {
    let mut chat = TestChat::new();
    chat.condense_to(2_000);
    chat.user("Build a shop.");
    let story = |from| {
        (from..from + 1_500).map(|n| format!("Then the visitor {n} left. ")).collect::<String>()
    };
    chat.user(&format!(
        "Read this. {}Never store card numbers. {}Now sum it up.",
        story(0),
        story(1_500)
    ));

    let packet = chat.packet("");

    assert_in_order(
        &packet,
        &["Build a shop.", "Read this.", "Never store card", "Now sum it up."],
    );
    assert!(packet.receipt.condensed);
}

#[test]
fn a_giant_result_leaves_room_for_the_rest() {
    let chat = TestChat::new();
    chat.user("Dump the table.");
    chat.reply("The table has grown since March.");
    chat.shell("dump", &format!("first row\n{}last row", "a row\n".repeat(100_000)), 0);

    let packet = chat.packet("");

    assert_in_order(&packet, &["Dump the table.", "since March", "first row", "cut", "last row"]);
    assert_lacks(&packet, "Left out");
}
