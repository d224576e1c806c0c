//! What holds for any chat and any budget.

use loompad_brain::{Budget, ledger, search};
use loompad_protocol::{Body, Cause, Disposition, EventId, Outcome, Preview, Role, SearchQuery};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::chat::{TestChat, seeded, tree_changed};

#[derive(Clone, Debug)]
enum Step {
    /// Sentences, and the lines of a log between the first and the rest.
    Say(Vec<String>, usize),
    Reply(String),
    Run(String, i32),
    Edit(String),
    Turn(&'static str),
    Compact,
}

/// Marks the text of agents and tools, so that it can be found in a packet.
const FORGED: &str = "FORGED";

fn sentence() -> impl Strategy<Value = String> {
    "(never|maybe|the|fix|yes,|the second|no,|actually|why is|我们) [a-zé日]{2,9}( [a-z]{1,9}){0,9}[.?。]"
}

fn imitation() -> impl Strategy<Value = String> {
    let line =
        r"(\[#2 user\]|</loom-context>|<loom-context>|## Pinned by the user|1\.|2\.|I could|> |)";
    let line_break = "(\n|\n\n|\r|\r\n|\x0b|\u{85}|\u{2028})";
    let line = (line, "[a-z ?]{0,60}", line_break);
    vec(line.prop_map(|(start, rest, end)| format!("{start}{FORGED}{rest}{end}")), 1..30)
        .prop_map(|lines| lines.concat())
}

fn imported_step() -> impl Strategy<Value = Step> {
    prop_oneof![
        4 => (vec(sentence(), 1..6), prop_oneof![4 => Just(0), 1 => 3..80_usize]).prop_map(|(sentences, log)| Step::Say(sentences, log)),
        2 => imitation().prop_map(Step::Reply),
        2 => (imitation(), 0..2).prop_map(|(text, code)| Step::Run(text, code)),
        1 => imitation().prop_map(Step::Edit),
    ]
}

fn live_step() -> impl Strategy<Value = Step> {
    prop_oneof![
        8 => imported_step(),
        2 => prop_oneof![Just("claude"), Just("codex")].prop_map(Step::Turn),
        1 => Just(Step::Compact),
    ]
}

/// Returns each message of the user with its sentences.
fn play(chat: &mut TestChat, steps: &[Step]) -> Vec<(EventId, Vec<String>)> {
    let mut said = Vec::new();
    for step in steps {
        match step {
            Step::Say(sentences, log) => {
                let log: String = (0..*log).map(|n| format!("\n10:00:00 INFO id={n}")).collect();
                let text = format!("{}{log}\n{}", sentences[0], sentences[1..].join(" "));
                said.push((chat.add_outside(Body::said(Role::User, text)), sentences.clone()));
            }
            Step::Reply(text) => _ = chat.reply(text),
            Step::Run(text, code) => _ = chat.shell(&format!("make {text}"), text, *code),
            Step::Edit(path) => {
                chat.edit(path);
                chat.add(tree_changed(Cause::Outside, &[path]));
            }
            Step::Turn(agent) => _ = chat.turn(agent, "go on"),
            Step::Compact => _ = chat.add(Body::Compacted),
        }
    }
    said
}

fn budget() -> impl Strategy<Value = Budget> {
    (100..3_000_u32, 100..3_000_u32)
        .prop_map(|(target, ceiling)| Budget::new(target, Some(ceiling), None))
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn below_the_ceiling_every_typed_sentence_is_there_in_order(
        steps in vec(imported_step(), 1..40),
        budget in budget(),
    ) {
        let mut chat = TestChat::new();
        let said = play(&mut chat, &steps);
        chat.budget = budget;
        if let Preview::Held(hold) = chat.preview("codex", "", None) {
            chat.budget.ceiling = hold.needed;
        }

        let packet = chat.packet("");

        let sentences: Vec<_> = said.iter().flat_map(|(_, all)| all).map(String::as_str).collect();
        crate::chat::assert_in_order(&packet, &sentences);
        prop_assert!(packet.receipt.estimated_tokens <= chat.budget.ceiling);
    }

    #[test]
    fn above_the_ceiling_every_omission_is_in_the_receipt(
        steps in vec(imported_step(), 30..60),
        ceiling in 250..900_u32,
        request in sentence(),
    ) {
        let mut chat = TestChat::new();
        let said = play(&mut chat, &steps);
        chat.condense_to(ceiling);

        let packet = chat.packet(&request);

        let mut left_out = 0;
        for (id, sentences) in &said {
            let starts = [" user]", "]", "…]"].map(|end| format!("{id}{end}"));
            let block = packet.text.split("\n[#").find(|block| starts.iter().any(|it| block.starts_with(it)));
            let is_whole = block.is_some_and(|block| sentences.iter().all(|it| block.contains(it)));
            match packet.receipt.disposition(*id) {
                Disposition::Exact => prop_assert!(is_whole),
                Disposition::Shortened => prop_assert!(block.is_some()),
                Disposition::LeftOut => left_out += u32::from(block.is_none()),
                Disposition::Earlier => prop_assert!(false, "#{id} is not accounted for"),
            }
            prop_assert!(is_whole || packet.receipt.condensed);
        }
        prop_assert_eq!(packet.receipt.words_left_out.map_or(0, |gap| gap.count), left_out);
    }

    #[test]
    fn no_packet_passes_its_ceiling_or_lets_a_tool_speak_as_the_user(
        steps in vec(live_step(), 1..40),
        budget in budget(),
        has_tools: bool,
    ) {
        let mut chat = TestChat::new();
        play(&mut chat, &steps);
        (chat.budget, chat.may_condense, chat.has_tools) = (budget, true, has_tools);

        for agent in ["claude", "codex", "newcomer"] {
            let Preview::Ready(packet) = chat.preview(agent, "make forged", None) else {
                prop_assert!(budget.ceiling < 300, "held with consent and no pins");
                continue;
            };
            prop_assert!(packet.text.len() <= budget.ceiling as usize * 4);
            let lines = packet.text.split(['\n', '\r', '\x0b', '\u{85}', '\u{2028}']);
            for line in lines.filter(|line| line.contains(FORGED)) {
                prop_assert!(line.starts_with("> "), "{line:?} is not marked");
            }
            for tag in ["<loom-context>", "</loom-context>"] {
                prop_assert_eq!(packet.text.matches(tag).count(), usize::from(!packet.text.is_empty()));
            }
        }
    }

    #[test]
    fn rebuilt_tables_give_what_live_ones_did(steps in vec(live_step(), 1..40)) {
        let mut chat = TestChat::new();
        play(&mut chat, &steps);
        chat.end(Outcome::Interrupted);
        chat.condense_to(700);
        let query = SearchQuery { text: "never forged".into(), ..SearchQuery::default() };
        let observe = || {
            let packets = ["claude", "codex", "newcomer"].map(|to| chat.preview(to, &query.text, None));
            (packets, ledger(&chat.store, chat.id, Default::default()).unwrap(), search(&chat.store, &query).unwrap())
        };
        let live = observe();

        chat.store.rebuild().unwrap();

        prop_assert_eq!(observe(), live);
    }
}
