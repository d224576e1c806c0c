//! Loom's MCP server, for its own agents and for others.

use std::process::Command;

use loompad_testkit::{Agent, Loom, McpClient, Reply};
use serde_json::{Value, json};

use crate::support::*;

const DETAIL: &str = "The lighthouse checksum is 7f3a-91c2.";

/// A long chat, early in which a tool printed the [`DETAIL`] amid much else. Returns its event.
fn bury_a_detail(loom: &Loom) -> i64 {
    let noise = |seed: usize| (0..400).map(|n| format!("unit {seed}.{n} ok\n")).collect::<String>();
    let tool = |output| json!({ "type": "tool", "agent": "codex", "name": "shell", "input": "survey", "output": output });
    let opening = [
        json!({ "type": "user", "text": "Survey the coast." }),
        tool(format!("{0}{DETAIL}\n{0}", noise(0))),
    ];
    import(loom, opening.into_iter().chain((1..200).map(|seed| tool(noise(seed)))));
    id_of(loom, "Survey the coast.").0 + 1
}

on_each_agent!(the_model_fetches_what_the_packet_left_out);

fn the_model_fetches_what_the_packet_left_out(agent: Agent) {
    let loom = loom();
    let id = bury_a_detail(&loom);
    let config = || loom.read(loom.home().join(agent.config_file()));
    let before = config();
    for mode in ["edit", "read-only"] {
        loom.model().reset();
        loom.model().script([
            Reply::mcp("loom", "search", json!({ "query": "lighthouse checksum" })),
            Reply::mcp("loom", "read_event", json!({ "id": id })),
        ]);

        loom.ok(&["send", "-a", agent.name(), "--mode", mode, "Go on."]);

        let request = loom.model().last_request();
        let [.., hits, event] = request.tool_results()[..] else { panic!("{request:#?}") };
        assert_has(hits, &format!("[#{id} tool]"));
        assert_has(event, DETAIL);
        assert_count(&request.user_blocks().concat(), DETAIL, 0);
        assert_has(&request.user_blocks().concat(), "read_event");
    }
    assert_eq!(config(), before);
}

#[test]
fn an_agent_reads_only_its_own_chat_and_only_so_much_in_a_turn() {
    let loom = loom();
    let foreign = bury_a_detail(&loom);
    let own = bury_a_detail(&loom);
    let read = |id| Reply::mcp("loom", "read_event", json!({ "id": id }));
    loom.model().script([read(foreign)].into_iter().chain(vec![read(own); 10]));

    loom.send(Agent::Claude, "Read it all.");

    let request = loom.model().last_request();
    let results = request.tool_results();
    assert_has(results[0], &format!("this chat has no event #{foreign}"));
    assert_has(results[1], DETAIL);
    assert_has(results[10], "this one has none left");
    assert!(results.concat().len() < 120_000);

    loom.model().script([read(own)]);
    loom.send(Agent::Claude, "Once more.");
    assert_has(loom.model().last_request().tool_results().last().unwrap(), DETAIL);
}

/// Each call's text, from one session of `loom mcp`.
pub fn call_over_stdio<const N: usize>(loom: &Loom, calls: [(&str, Value); N]) -> [String; N] {
    call_server(loom.cli(&["mcp"]), calls)
}

pub fn call_server<const N: usize>(server: Command, calls: [(&str, Value); N]) -> [String; N] {
    let mut client = McpClient::start(server);
    let texts =
        calls.map(|(name, arguments)| client.call(name, &arguments).unwrap_or_else(|it| it));
    client.close();
    texts
}

#[test]
fn an_outside_agent_gets_the_same_tools_without_secrets_or_unsent_messages() {
    let loom = scripted(&["a"]);
    let token = made_up_token();
    loom.ok(&["pin", &format!("Deploy with {token}.")]);
    loom.send("a", &format!("shell echo {token} > key.txt"));
    occupy(&loom, "a", "wait");
    let unsent = loom.detach(&["The walrus is not for you yet."]);

    let [pins, diff, events, hits, event] = call_over_stdio(
        &loom,
        [
            ("read_pins", json!({})),
            ("read_diff", json!({})),
            ("read_events", json!({})),
            ("search", json!({ "query": "walrus key.txt" })),
            ("read_event", json!({ "id": unsent.message })),
        ],
    );

    assert_has(&pins, "Deploy with ");
    assert_has(&diff, "+++ b/key.txt");
    assert_has(&events, "user]\nshell echo ");
    assert_has(&hits, "key.txt");
    assert_has(&event, "this chat has no event");
    let all = [pins, diff, events, hits].concat();
    assert_count(&all, &token, 0);
    assert_count(&all, "walrus", 0);
}

#[test]
fn pages_of_events_follow_on_without_a_gap() {
    let loom = loom();
    import(&loom, (0..400).map(|n| json!({ "type": "user", "text": format!("Point {n} of many, at some length, to fill pages.") })));
    let (mut all, mut after) = (String::new(), Some(0));
    while let Some(id) = after {
        let [page] = call_over_stdio(&loom, [("read_events", json!({ "after": id }))]);
        assert!(page.len() < 16_100);
        after = page
            .split_once("after=")
            .map(|(_, rest)| rest.split('.').next().unwrap().parse::<i64>().unwrap());
        all += &page;
    }
    (0..400).for_each(|n| assert_count(&all, &format!("Point {n} of"), 1));
}
