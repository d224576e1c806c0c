//! Approvals, questions, held requests and limits.

use loompad_protocol::Reply;
use serde_json::{Value, json};

use super::Driver;
use super::samples::*;
use crate::effect::{Effect, Order};
use crate::input::{Answer, Input};

impl Driver {
    fn in_a_run() -> Self {
        Self::new([user("Go."), started("claude")])
    }

    fn ask(&mut self, body: Value) {
        let asked = self.happen(body);
        self.status(json!({ "running": running(0, Value::Null), "waiting": [asked] }));
    }

    fn replies(&mut self) -> Vec<Reply> {
        let reply = |order| if let Order::Reply(_, reply) = order { Some(reply) } else { None };
        self.take_orders().into_iter().filter_map(reply).collect()
    }
}

#[test]
fn one_key_approves_once_and_nothing_spins_meanwhile() {
    let mut driver = Driver::in_a_run();
    driver.ask(approval("make"));
    driver.wait(1_000);
    assert_eq!(driver.app.next_tick(), None);
    driver.press("2 enter");
    assert_eq!(driver.replies(), [Reply::Approve { for_chat: true }]);
}

#[test]
fn keys_that_were_meant_for_the_composer_approve_nothing() {
    let mut writing = Driver::in_a_run();
    writing.write("sa");
    writing.ask(approval("rm -rf build"));
    writing.wait(5_000);
    writing.press("y 1 enter");
    assert_eq!(writing.sent().text, "say1");

    let mut beginning = Driver::in_a_run();
    beginning.ask(approval("rm -rf build"));
    beginning.press("enter y");
    beginning.wait(5_000);
    beginning.press("e s enter");
    assert_eq!(beginning.sent().text, "yes");
}

#[test]
fn an_approval_that_came_behind_a_menu_does_not_take_the_menu_s_keys() {
    let mut driver = Driver::in_a_run();
    driver.write("/mode");
    driver.press("enter");
    driver.ask(approval("rm -rf build"));
    driver.wait(5_000);
    driver.press("enter enter");
    assert_eq!(driver.replies(), []);
}

#[test]
fn a_denial_can_say_why() {
    let mut driver = Driver::in_a_run();
    driver.ask(approval("make"));
    driver.wait(1_000);
    driver.press("up enter");
    driver.write("use just");
    driver.press("enter");
    assert_eq!(driver.replies(), [Reply::Deny { reason: Some("use just".into()) }]);
}

#[test]
fn a_command_too_long_for_the_box_is_whole_in_the_thread() {
    let mut driver = Driver::in_a_run();
    driver.ask(approval(&format!("rm -rf build{}ls", "\n".repeat(30))));
    driver.assert_shows("Read them all above");
    driver.press("ctrl+home");
    driver.assert_shows("│ rm -rf build");
}

#[test]
fn each_part_of_a_question_takes_an_option_or_the_user_s_own_words() {
    let mut driver = Driver::in_a_run();
    driver.ask(json!({ "kind": "question_asked", "blocking": true, "parts": [
        { "text": "Which stage?", "options": ["Test", "Live"] }, { "text": "When?", "options": ["Now"] },
    ] }));
    driver.wait(1_000);
    driver.press("2");
    driver.assert_shows("claude asks: When?");
    driver.write("at noon");
    driver.press("enter");
    assert_eq!(
        driver.replies(),
        [Reply::Answer { answers: vec!["Live".into(), "at noon".into()] }]
    );
}

#[test]
fn a_held_request_is_released_with_a_ceiling() {
    let mut driver = Driver::in_a_run();
    let reason = json!({ "type": "room", "needed": 900, "needed_condensed": 200, "ceiling": 500 });
    driver.ask(json!({ "kind": "request_held", "request": "r", "reason": reason }));
    driver.wait(1_000);
    driver.press("2");
    assert!(matches!(&driver.take_orders()[..], [Order::Retry(it)] if it.budget == Some(500)));
}

#[test]
fn one_key_moves_a_limited_run_and_takes_a_suggestion() {
    let mut driver = Driver::in_a_run();
    driver.status(json!({ "running": running(0, json!({ "code": "limited", "message": "" })) }));
    driver.assert_shows("! claude is limited · ctrl+n continue with codex");
    driver.press("ctrl+n");
    assert!(
        matches!(&driver.take_orders()[..], [Order::Retry(it)] if it.agent == Some("codex".into()))
    );

    driver.status(json!({ "suggestion": { "agent": "codex", "after": "plan", "from": "claude", "request": "r" } }));
    driver.assert_shows("→ claude has a plan · ctrl+n have codex carry it out");
    driver.press("ctrl+n");
    driver.assert_shows("codex · edit");
    driver.assert_hides("has a plan");
}

#[test]
fn advice_names_the_ui_s_own_commands() {
    let problem =
        json!({ "code": "signed_out", "message": "no", "hint": "Then run `loom retry`." });
    let mut driver = Driver::in_a_run();
    driver.happen(reply("I ran `loom retry`."));
    driver.happen(json!({ "kind": "notice", "text": "Or `loom chat new`." }));
    driver.happen(json!({ "kind": "limit_reset" }));
    driver.happen(json!({ "kind": "run_ended", "request": "r", "outcome": "failed", "error": problem, "usage": {} }));
    driver.status(
        json!({ "trouble": { "code": "invalid", "message": "", "hint": "See `loom diff 2`." } }),
    );
    for shown in [
        "I ran loom retry.",
        "Or `/new`.",
        "`/agent claude` goes back",
        "run `/retry`.",
        "`/diff 2`",
    ] {
        driver.assert_shows(shown);
    }
}

#[test]
fn with_no_agent_enter_starts_the_demo() {
    let mut driver = Driver::new([]);
    driver.give(Input::Answer(Answer::Agents(Vec::new())));
    driver.press("enter");
    assert!(matches!(&driver.effects[..], [Effect::Run(it)] if it == &["demo"]));
}

#[test]
fn a_number_can_be_an_answer_and_an_earlier_draft_is_none() {
    let question = json!({ "kind": "question_asked", "blocking": false, "parts": [{ "text": "How many?", "options": [] }] });
    let mut answering = Driver::in_a_run();
    answering.ask(question.clone());
    answering.wait(1_000);
    answering.press("1 0 enter");
    assert_eq!(answering.replies(), [Reply::Answer { answers: vec!["10".into()] }]);

    let mut writing = Driver::in_a_run();
    writing.write("Mind the tests.");
    writing.ask(question);
    writing.press("enter");
    assert_eq!(writing.sent().text, "Mind the tests.");
}
