//! From keys to messages.

use loompad_protocol::{ChatId, Code, EventId, Mode, Problem, Timing};
use serde_json::{Value, json};

use super::Driver;
use super::samples::*;
use crate::effect::{Effect, Order, Query, Way};
use crate::input::{Answer, Input, Outcome};
use crate::scene::Site;

fn refusal() -> Problem {
    Problem::new(Code::TooLarge, "the message is too long")
}

#[test]
fn a_message_goes_exactly_as_written_with_the_chosen_agent_model_and_mode() {
    let mut driver = Driver::new([]);
    driver.press("tab shift+tab alt+m");
    let models =
        json!([{ "id": "m-1", "name": "One", "efforts": ["low", "high"], "default": true }]);
    driver.answer(Answer::Models("codex".into(), read(models)));
    driver.press("enter up enter");
    driver.write("Why? 語");
    driver.press("shift+enter");
    driver.write("  two\\");
    driver.press("enter");
    driver.write("three");
    driver.press("enter");

    let sent = driver.sent();
    assert_eq!((&*sent.text, sent.way), ("Why? 語\n  two\nthree", Way::Message(Timing::Queue)));
    let (agent, model, effort) = (sent.dispatch.agent, sent.dispatch.model, sent.dispatch.effort);
    assert_eq!((agent, sent.dispatch.mode), (Some("codex".into()), Some(Mode::ReadOnly)));
    assert_eq!((model.as_deref(), effort.as_deref()), (Some("m-1"), Some("high")));

    driver.press("alt+m");
    let model = |id| json!({ "id": id, "name": id, "efforts": [], "default": false });
    driver.answer(Answer::Models("codex".into(), read(json!([model("m-0"), model("m-1")]))));
    driver.assert_shows("› m-1");
}

#[test]
fn a_large_paste_is_folded_sent_whole_and_deleted_as_one() {
    let mut driver = Driver::new([]);
    driver.give(Input::Paste("/undo\r".repeat(20)));
    driver.give(Input::Paste("\x1b[31mred".into()));
    driver.assert_shows("› [Paste 1: 20 lines][Paste 2: 8 characters]");
    driver.press("backspace enter");
    assert_eq!(driver.sent().text, "/undo\n".repeat(20));
}

#[test]
fn a_refused_message_comes_back_before_what_was_typed_since() {
    let mut driver = Driver::new([]);
    driver.write("first");
    driver.press("enter");
    driver.write("second");
    assert_eq!(driver.app.unsent().text, "first\n\nsecond");

    driver.give(Input::Outcome(Outcome::Sent(Err(refusal()))));

    driver.assert_shows("✗ the message is too long");
    assert_eq!(driver.app.unsent().text, "first\n\nsecond");
    assert!(!driver.app.is_sending());
}

#[test]
fn the_arrows_recall_the_chat_s_messages_and_keep_the_draft() {
    let mut driver = Driver::new([user("one"), user("two\nlines")]);
    driver.write("draft");
    driver.press("up up up up");
    driver.assert_shows("› one");
    assert!(driver.has_asked(&Query::History(EventId(1))));
    driver.answer(Answer::History(vec!["zero".into()], None));
    driver.press("enter");
    assert_eq!(driver.sent().text, "zero");
    driver.assert_shows("› draft");
}

#[test]
fn an_edit_to_a_recalled_message_is_kept_until_it_is_sent() {
    let mut driver = Driver::new([user("one"), user("see @two")]);
    driver.write("draft");
    driver.press("up");
    driver.answer(Answer::Files(vec!["two.rs".into()]));
    assert_eq!(driver.app.unsent().text, "draft");
    driver.press("up ! down down");
    driver.assert_shows("› draft");
    assert_eq!(driver.app.unsent().text, "draft\n\none!");
    driver.press("up up");
    assert_eq!(driver.app.unsent().text, "draft\n\none!");

    driver.press("enter up up up");

    assert_eq!(driver.sent().text, "one!");
    driver.assert_shows("› one ");
}

#[test]
fn controls_in_a_recalled_or_queued_message_are_folded_and_kept() {
    let text = "\x1b[31mred\r\n";
    let mut driver = Driver::new([user(text)]);
    driver.press("up");
    driver.assert_shows("› [Paste 1: 10 characters]");
    driver.press("enter");
    assert_eq!(driver.sent().text, text);

    driver.answer(Answer::QueuedText("q".into(), text.into()));
    driver.assert_shows("│ [Paste 1: 10 characters]");
    driver.press("! enter");
    assert!(
        matches!(&driver.take_orders()[..], [Order::Revise(_, it)] if *it == format!("{text}!"))
    );
}

#[test]
fn a_command_uses_its_argument_or_does_nothing() {
    let mut driver = Driver::new([]);
    for command in ["/agent codex", "/mode full", "/undo the rename", "/undo 7", "/retry claude"] {
        driver.write(command);
        driver.press("enter");
    }
    driver.assert_shows("codex · full");
    assert!(matches!(
        &driver.take_orders()[..],
        [Order::Undo(undo), Order::Retry(retry)]
            if undo.of == Some(EventId(7)) && retry.agent == Some("claude".into())
    ));

    driver.write("/new idea: cache it");
    driver.press("enter");
    driver.assert_shows("✗ /new takes no text");
    driver.assert_shows("› /new idea: cache it");
}

#[test]
fn the_draft_is_saved_once_and_then_nothing_wakes_the_app() {
    let mut driver = Driver::new(handoff());
    driver.write("half a thought");
    driver.wait(500);
    assert!(matches!(&driver.effects[..], [Effect::SaveDraft(it)] if it.text == "half a thought"));
    assert_eq!(driver.app.next_tick(), None);
}

#[test]
fn an_at_sign_completes_a_path_and_a_dropped_image_is_attached() {
    let mut driver = Driver::new([]);
    driver.write("See 語 @imp");
    assert!(driver.has_asked(&Query::Files("imp".into())));
    driver.answer(Answer::Files(vec!["imports/".into(), "src/my import.rs".into()]));
    driver.press("down enter");

    for (pasted, exist) in [("'/shots/a b.PNG' /c.gif\r", true), ("/gone.png", false)] {
        driver.give(Input::Paste(pasted.into()));
        let effect = driver.effects.pop().unwrap();
        driver.give(match effect {
            Effect::Attach { paths, .. } if exist => Input::Attachable(paths),
            Effect::Attach { pasted, .. } => Input::Unattachable(pasted.unwrap()),
            other => panic!("{other:?}"),
        });
    }
    driver.press("enter");

    let sent = driver.sent();
    assert_eq!(sent.text, "See 語 @\"src/my import.rs\" /gone.png");
    assert_eq!(sent.attachments, ["/shots/a b.PNG", "/c.gif"].map(std::path::PathBuf::from));
}

#[test]
fn a_slash_runs_loom_s_command_or_the_agent_s() {
    let mut driver = Driver::new([]);
    driver.write("/und");
    driver.press("enter");
    driver.write("/pin Use tabs.");
    driver.press("enter");
    assert!(
        matches!(&driver.take_orders()[..], [Order::Undo(_), Order::Pin(it)] if it == "Use tabs.")
    );

    driver.answer(Answer::Commands(
        "claude".into(),
        read(json!([{ "name": "tidy", "description": "" }])),
    ));
    driver.write("/tid");
    driver.press("tab");
    driver.write("the attic");
    driver.press("enter");
    let sent = driver.sent();
    assert_eq!((&*sent.text, sent.way), ("/tidy the attic", Way::Native));
}

#[test]
fn a_route_and_a_comparison_take_the_text_and_keep_it_if_the_user_backs_out() {
    let mut driver = Driver::new([]);
    driver.write("/route Add a cart.");
    driver.press("enter esc");
    driver.assert_shows("› Add a cart.");

    driver.press("ctrl+p");
    driver.write("/compare");
    driver.press("enter");
    driver.answer(Answer::Agents(agents()));
    driver.press("enter");
    let sent = driver.sent();
    assert_eq!(
        (&*sent.text, sent.way),
        ("Add a cart.", Way::Compare(vec!["claude".into(), "codex".into()]))
    );
}

#[test]
fn the_first_message_of_a_new_chat_keeps_the_chosen_agent() {
    let mut driver = Driver::new(handoff());
    driver.write("/new");
    driver.press("enter");
    driver.status(json!({}));
    driver.assert_shows("shop · new chat");
    driver.press("tab");

    driver.give(Input::Outcome(Outcome::Began(Site { chat: Some(ChatId(2)), ..site() })));

    assert!(
        driver
            .effects
            .iter()
            .any(|it| matches!(it, Effect::Follow(site) if site.chat == Some(ChatId(2))))
    );
    driver.assert_shows("codex · edit");
}

#[test]
fn escape_interrupts_and_ctrl_c_clears_before_it_quits() {
    let mut driver = Driver::new([]);
    driver.press("esc");
    driver.status(json!({ "running": running(0, Value::Null) }));
    driver.write("no");
    driver.press("esc ctrl+c ctrl+c");
    assert!(!driver.effects.iter().any(|effect| matches!(effect, Effect::Quit)));
    assert!(matches!(driver.take_orders()[..], [Order::Interrupt]));
    driver.press("ctrl+c");
    assert!(matches!(driver.effects[..], [Effect::Quit]));
    driver.press("up");
    driver.assert_shows("› no");
}
