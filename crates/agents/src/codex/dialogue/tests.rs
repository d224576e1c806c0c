use super::*;

/// The real program cannot be made to send these.
#[test]
fn a_request_that_cannot_be_shown_is_refused_with_a_notice() {
    let form = json!({ "serverName": "s", "message": "Your name?", "mode": "form", "_meta": null });
    for (method, params) in
        [("item/new/requestApproval", json!({})), ("mcpServer/elicitation/request", form)]
    {
        let (mut dialogue, mut out) = (CodexDialogue::new(&launch()), Outbox::default());

        dialogue.receive(json!({ "id": 0, "method": method, "params": params }), &mut out);

        assert_eq!(out.messages[0]["error"]["code"], -32601);
        assert_eq!(out.reports, [PRODUCT.refused(method)]);
    }
}

#[test]
fn a_run_ends_with_its_last_subagent() {
    let (mut dialogue, mut out) = (CodexDialogue::new(&launch()), Outbox::default());
    dialogue.setup.thread = "main".into();
    dialogue.run = Some(Run::default());
    let mut notify = |method, thread: &str, out: &mut Outbox| {
        let params = json!({ "threadId": thread, "turn": { "id": thread, "status": "completed" } });
        dialogue.receive(json!({ "method": method, "params": params }), out);
    };

    notify("turn/started", "main", &mut out);
    notify("turn/started", "sub", &mut out);
    out.reports.clear();
    notify("turn/completed", "main", &mut out);
    assert_eq!(out.reports, []);
    notify("turn/completed", "sub", &mut out);
    assert_eq!(out.reports, [Report::TurnEnded(Ending::Completed)]);
}

#[test]
fn a_turn_without_a_prompt_is_interrupted() {
    let (mut dialogue, mut out) = (CodexDialogue::new(&launch()), Outbox::default());
    let params = json!({ "threadId": "main", "turn": { "id": "own", "status": "inProgress" } });

    dialogue.receive(json!({ "method": "turn/started", "params": params }), &mut out);

    assert_eq!(out.messages[0]["method"], "turn/interrupt");
    assert_eq!(out.messages[0]["params"]["turnId"], "own");
    assert_eq!(out.reports, [PRODUCT.woke()]);
}

#[test]
fn a_patch_is_judged_as_it_was_last_revised() {
    let change = |path| json!([{ "path": path, "kind": { "type": "add" }, "diff": "a\n" }]);
    for (revised, asks) in [("/tree/other", false), ("/elsewhere", true)] {
        let (mut dialogue, mut out) = (CodexDialogue::new(&launch()), Outbox::default());
        let item = json!({
            "id": "patch", "type": "fileChange", "status": "inProgress", "changes": change("/tree/file"),
        });
        let revision = json!({ "itemId": "patch", "changes": change(revised) });
        for message in [
            json!({ "method": "item/started", "params": { "item": item } }),
            json!({ "method": "item/fileChange/patchUpdated", "params": revision }),
            json!({ "id": 0, "method": "item/fileChange/requestApproval", "params": { "itemId": "patch" } }),
        ] {
            dialogue.receive(message, &mut out);
        }

        assert_eq!(matches!(out.reports.last(), Some(Report::Approval { .. })), asks);
        assert_eq!(out.messages.is_empty(), asks);
    }
}

#[test]
fn an_item_is_unknown_by_its_type_and_not_for_lack_of_an_optional_field() {
    let (mut dialogue, mut out) = (CodexDialogue::new(&launch()), Outbox::default());
    let completed = |kind| json!({ "method": "item/completed", "params": { "item": { "id": "1", "type": kind } } });

    for kind in ["reasoning", "sleep", "hologram"] {
        dialogue.receive(completed(kind), &mut out);
    }

    let message = completed("hologram");
    assert_eq!(out.reports, [Report::Unknown { kind: "hologram".into(), message }]);
}

fn launch() -> Launch {
    Launch {
        program: "codex".into(),
        arguments: Vec::new(),
        tree: "/tree".into(),
        cwd: "/tree".into(),
        env: Default::default(),
        read_only: false,
        resume: None,
        tools: None,
        errand: None,
    }
}
