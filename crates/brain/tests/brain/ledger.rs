use insta::assert_snapshot;
use loompad_brain::{check_edit, describe, describe_pins, ledger, search, topics};
use loompad_protocol::{
    Body, Code, EntryId, EntryKind, Lapse, LedgerAction, LedgerEntry, LedgerQuery, Role,
    SearchQuery, Span,
};

use crate::chat::{TestChat, assert_in_order, assert_lacks, body};

fn entries(chat: &TestChat) -> Vec<LedgerEntry> {
    ledger(&chat.store, chat.id, LedgerQuery::default()).unwrap().entries
}

fn entry(chat: &TestChat, text: &str) -> LedgerEntry {
    entries(chat).into_iter().find(|entry| entry.text == text).unwrap()
}

fn edit(chat: &TestChat, text: &str, action: LedgerAction) {
    let edit = entry(chat, text).id().edit(action);
    check_edit(&chat.store, chat.id, &edit).unwrap();
    chat.add_outside(Body::LedgerEdited(edit));
}

#[test]
fn each_sentence_has_a_kind_and_a_source() {
    let chat = TestChat::new();
    chat.user("hi");
    chat.user("Build a shop. Prices are in cents.");
    chat.reply("For search:\n1. Postgres\n2. Meilisearch");
    chat.user("The first one. Who handles refunds? Where is the basket stored?");
    chat.reply("The basket is stored in a cookie.");
    chat.user("Maybe vouchers, not sure. Actually, prices are now in pence.");

    let lines = entries(&chat).into_iter().map(|entry| {
        let about =
            entry.about.as_ref().map(|about| format!(" <- #{} {:?}", about.event, about.text));
        format!("{} {:?}: {}{}\n", entry.id(), entry.kind, entry.text, about.unwrap_or_default())
    });

    assert_snapshot!(lines.collect::<String>(), @r#"
    2:0-2 Remark: hi
    3:0-14 Goal: Build a shop.
    3:14-34 Instruction: Prices are in cents.
    5:0-15 Decision: The first one. <- #4 "For search:\n1. Postgres"
    5:15-36 OpenQuestion: Who handles refunds?
    5:36-63 Remark: Where is the basket stored?
    7:0-26 Tentative: Maybe vouchers, not sure.
    7:26-60 Correction: Actually, prices are now in pence.
    "#);
}

#[test]
fn a_sentence_that_the_agent_took_for_a_rule_is_one() {
    let kinds = |reply| {
        let chat = TestChat::new();
        chat.user("Build a shop.");
        chat.user("The footer is blank. You used npm again.");
        chat.reply(reply);
        entries(&chat)[1..].iter().map(|entry| entry.kind).collect::<Vec<_>>()
    };

    assert_eq!(kinds("I'll undo what npm did."), [EntryKind::Remark; 2]);
    assert_eq!(kinds("I'll see why the footer never shows."), [EntryKind::Remark; 2]);
    assert_eq!(kinds("I'll never use npm."), [EntryKind::Remark, EntryKind::Instruction]);
    assert_eq!(
        kinds("Sorry. I'll avoid npm from now on."),
        [EntryKind::Remark, EntryKind::Instruction]
    );
}

#[test]
fn an_entrys_span_is_its_place_in_the_text_as_typed() {
    let chat = TestChat::new();
    let text = format!("Use ghp_{}. 然后部署。 Never print it.", "a1".repeat(18));
    chat.user(&text);

    let last = entry(&chat, "Never print it.");

    assert_eq!(&text[last.span.range()], last.text);
    assert_eq!(last.id().to_string().parse(), Ok(last.id()));
}

#[test]
fn a_limit_keeps_the_newest_entries_and_every_pinned_one() {
    let chat = TestChat::new();
    for text in
        ["Build a shop.", "Fix the logo.", "Never round prices.", "Always use feet.", "Run it."]
    {
        chat.user(text);
    }
    chat.add(Body::LedgerEdited(entry(&chat, "Fix the logo.").id().edit(LedgerAction::Pin)));
    let list = |notable, limit| {
        let query = LedgerQuery { notable, limit: Some(limit) };
        let found = ledger(&chat.store, chat.id, query).unwrap();
        let texts: Vec<_> = found.entries.into_iter().map(|entry| entry.text).collect();
        (texts.join(" "), found.has_more)
    };

    assert_eq!(list(false, 1), ("Fix the logo. Run it.".into(), true));
    assert_eq!(list(true, 1), ("Fix the logo. Always use feet.".into(), true));
    let notable = "Build a shop. Fix the logo. Never round prices. Always use feet.";
    assert_eq!(list(true, 3), (notable.into(), false));
}

#[test]
fn a_new_vocabulary_starts_a_new_topic() {
    let chat = TestChat::new();
    let subjects = ["invoice rounding totals", "login password reset"];
    let starts = subjects.map(|subject| {
        let turns = (0..6).map(|_| (chat.user(subject), chat.reply("Done.")).0);
        turns.min().unwrap()
    });

    let topics = topics(&chat.store, chat.id).unwrap();

    let found: Vec<_> = topics.iter().map(|topic| (topic.source, topic.words.join(" "))).collect();
    assert_eq!(found, [0, 1].map(|at| (starts[at], subjects[at].to_owned())));
}

#[test]
fn pinning_and_unpinning_an_entry_is_news_to_every_session() {
    let mut chat = TestChat::new();
    chat.turn("claude", "Build a shop. The logo is green.");

    edit(&chat, "The logo is green.", LedgerAction::Pin);
    assert_in_order(&chat.turn("claude", "Go on."), &["## Pinned", "[#2 pin]\nThe logo is green."]);
    assert_eq!(chat.turn("claude", "And on.").text, "");

    edit(&chat, "The logo is green.", LedgerAction::Unpin);
    assert_in_order(&chat.turn("claude", "More."), &["## No longer pinned", "The logo is green."]);
    assert_lacks(&chat.packet(""), "pin]");
}

#[test]
fn agents_are_told_of_a_retired_or_corrected_entry_and_not_reminded_of_it() {
    let mut chat = TestChat::new();
    chat.turn("claude", "Never use tabs. Always use port 80.");

    edit(&chat, "Never use tabs.", LedgerAction::Retire);
    edit(&chat, "Always use port 80.", LedgerAction::Correct { text: "Use port 443.".into() });

    assert_snapshot!(body(&chat.turn("claude", "Go on.")), @r"
    ## Conversation
    [#2 earlier words, no longer in force]
    > Never use tabs.
    [#8 user, taking that back]


    [#2 earlier words, no longer in force]
    > Always use port 80.
    [#9 user, replacing that]
    Use port 443.

    </loom-context>
    ");
    assert_eq!(
        entry(&chat, "Always use port 80.").retired,
        Some(entry(&chat, "Use port 443.").source)
    );
}

#[test]
fn look_ups_see_the_edits() {
    let chat = TestChat::new();
    let message = chat.user("The logo is green. Always use port 80. Be brief.");

    edit(&chat, "The logo is green.", LedgerAction::Pin);
    edit(&chat, "Always use port 80.", LedgerAction::Correct { text: "Use a socket.".into() });

    assert_eq!(describe_pins(&chat.store, chat.id).unwrap(), "[#2 pin]\nThe logo is green.\n\n");
    let query = SearchQuery { text: "socket".into(), ..SearchQuery::default() };
    assert_eq!(search(&chat.store, &query).unwrap()[0].id, entry(&chat, "Use a socket.").source);
    assert_eq!(
        describe(&chat.store, &chat.store.event(message).unwrap().unwrap()).unwrap(),
        "[#2 user]\nThe logo is green. [retired by #4, no longer in force: Always use port 80.] Be brief.\n\n"
    );
}

#[test]
fn a_hit_says_when_its_words_no_longer_hold() {
    let chat = TestChat::new();
    for text in ["Apples are red.", "Pears are green.", "Plums are blue. Figs are brown."] {
        chat.user(text);
    }
    edit(&chat, "Pears are green.", LedgerAction::Retire);
    edit(&chat, "Plums are blue.", LedgerAction::Correct { text: "Dates are sweet.".into() });
    chat.queue(Body::said(Role::User, "Limes are sour."));
    chat.add(Body::Pinned { text: "Melons are big.".into() });
    let pin = chat.add(Body::Pinned { text: "Grapes are small.".into() });
    chat.add(Body::Unpinned { pin });

    for (text, lapse) in [
        ("apples", None),
        ("pears", Some(Lapse::Retired)),
        ("plums", Some(Lapse::PartlyRetired)),
        ("dates", None),
        ("limes", Some(Lapse::Unsent)),
        ("melons", None),
        ("grapes", Some(Lapse::Unpinned)),
    ] {
        let query = SearchQuery { text: text.into(), ..SearchQuery::default() };
        assert_eq!(search(&chat.store, &query).unwrap()[0].lapse, lapse, "{text}");
    }
}

#[test]
fn a_reclassified_entry_survives_condensing() {
    let mut chat = TestChat::new();
    chat.condense_to(800);
    chat.chatter(1);
    chat.user("the last one was blank");
    chat.chatter(100);
    assert_lacks(&chat.packet(""), "was blank");

    edit(&chat, "the last one was blank", LedgerAction::Reclassify { to: EntryKind::Instruction });

    assert_in_order(&chat.packet(""), &["the last one was blank"]);
}

#[test]
fn an_edit_applies_to_whatever_its_span_overlaps() {
    let chat = TestChat::new();
    let source = chat.user("Red apples. Green pears. Blue plums.");
    let id = EntryId { source, span: Span { start: 8, end: 15 } };

    chat.add(Body::LedgerEdited(id.edit(LedgerAction::Pin)));

    assert_eq!(
        entries(&chat).iter().map(|entry| entry.pinned).collect::<Vec<_>>(),
        [true, true, false]
    );
}

#[test]
fn an_edit_that_cannot_apply_is_refused_with_its_cause() {
    let mut chat = TestChat::new();
    chat.user("Red apples. Green pears.");
    let (red, green) = (entry(&chat, "Red apples.").id(), entry(&chat, "Green pears.").id());
    edit(&chat, "Green pears.", LedgerAction::Retire);
    let refusal = |chat: &TestChat, id: EntryId, action| {
        let problem = check_edit(&chat.store, chat.id, &id.edit(action)).unwrap_err();
        (problem.code, problem.message)
    };

    assert_eq!(
        refusal(&chat, red, LedgerAction::Unpin),
        (Code::Conflict, "entry 2:0-12 is not pinned".into())
    );
    assert_eq!(
        refusal(&chat, green, LedgerAction::Pin),
        (Code::Conflict, "entry 2:12-24 was retired by #3".into())
    );
    assert_eq!(refusal(&chat, red, LedgerAction::Correct { text: " ".into() }).0, Code::Invalid);
    chat.start_another();
    assert_eq!(refusal(&chat, red, LedgerAction::Pin).0, Code::NotFound);
}
