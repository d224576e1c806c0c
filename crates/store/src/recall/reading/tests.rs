use loompad_protocol::EntryKind::{self, *};

use super::{digest, picks_up, read};

fn parts(text: &str) -> Vec<(EntryKind, &str)> {
    read(text, "").into_iter().map(|part| (part.verdict.kind, text[part.range].trim())).collect()
}

#[track_caller]
fn check(kind: EntryKind, sentences: &[&str]) {
    for sentence in sentences {
        assert_eq!(parts(sentence), [(kind, *sentence)]);
    }
}

fn about(reply: &str, text: &str) -> Option<String> {
    read(text, reply).into_iter().find_map(|part| part.about)
}

#[test]
fn a_rule_needs_no_cue_word() {
    check(
        Instruction,
        &[
            "Never commit to main.",
            "keep filenames lowercase",
            "env vars are upper case",
            "tabs for indentation",
            "Stop adding comments.",
            "don't use !! in Kotlin",
            "From now on put the ticket at the start of the title",
            "所有接口都要写测试",
            "nunca uses tabuladores",
        ],
    );
}

#[test]
fn a_cue_word_does_not_make_a_report_or_an_errand_a_rule() {
    check(
        Remark,
        &[
            "the page never loads",
            "don't push yet",
            "maybe check the log",
            "never mind",
            "rename load_user in src/db.rs",
            "can you fix the build?",
        ],
    );
}

#[test]
fn changes_of_mind_doubts_and_questions_are_told_apart() {
    check(Correction, &["Scratch that. The limit is 20.", "we use Postgres now, not MySQL"]);
    check(Tentative, &["Next.js is likely, but not decided", "A plugin API. Just a thought."]);
    check(Rejection, &["Mongo is out. Because joins."]);
    check(OpenQuestion, &["What about another storage option?", "how do we bill refunds"]);
}

#[test]
fn a_hedge_in_a_sentence_of_its_own_stays_with_its_idea() {
    check(
        Tentative,
        &[
            "A second shop in the station. I haven't made up my mind about that at all.",
            "Customers collect stamps. It's only a vague notion.",
        ],
    );
    let apart = parts("The footer is blank. Maybe we sell gift boxes to hotels one day.");
    assert_eq!(apart.iter().map(|(kind, _)| *kind).collect::<Vec<_>>(), [Remark, Tentative]);
}

#[test]
fn a_list_takes_after_its_heading() {
    let text = "House rules:\n- the build is green\n\nthe build is red";
    let kinds: Vec<_> = parts(text).into_iter().map(|(kind, _)| kind).collect();
    assert_eq!(kinds, [Instruction, Instruction, Remark]);
}

#[test]
fn a_correction_leads_the_next_sentence_and_no_more() {
    let text =
        "I was wrong about the size of uploads. It is 20. The page is blank.\nSo is the log.";
    let kinds: Vec<_> = parts(text).into_iter().map(|(kind, _)| kind).collect();
    assert_eq!(kinds, [Correction, Correction, Remark, Remark]);
}

#[test]
fn the_advice_of_a_review_bot_is_not_the_users_rule() {
    let advice = |n| format!("Always close the rows from load_{n}.\nThis loop is too deep.\n");
    let text = format!("{}Never use tabs.", (0..4).map(advice).collect::<String>());
    let rules: Vec<_> = parts(&text).into_iter().filter(|(kind, _)| *kind != Remark).collect();
    assert_eq!(rules, [(Instruction, "Never use tabs.")]);
}

#[test]
fn typed_lines_beside_and_inside_a_paste_stay_typed() {
    let log = "12:00:01 INFO up\n12:00:02 WARN slow\n12:00:03 ERROR down";
    let code = "```\nfn main() {}\n```";
    let text =
        format!("why does main.rs:12 do that\n{log}\nand then this came\n{log}\nsee\n{code}");
    assert_eq!(
        parts(&text),
        [
            (OpenQuestion, "why does main.rs:12 do that"),
            (Log, log),
            (Remark, "and then this came"),
            (Log, log),
            (Remark, "see"),
            (Paste, code)
        ]
    );
}

#[test]
fn a_rule_in_chinese_is_not_taken_for_the_boilerplate_below_it() {
    let rows: String = (0..4).map(|n| format!("row_{n} 0x{n}\n")).collect();
    assert_eq!(parts(&format!("以后都用中文，谢谢\n{rows}"))[0].0, Instruction);
}

#[test]
fn in_doubt_text_is_typed() {
    for text in [
        "```\nthe fence is never closed\nso this is typed\nall of it",
        "- fix src/a.rs:1\n- fix src/b.rs:2\n- fix src/c.rs:3",
        "src/a.rs:15 rename foo5, inline helper\nsrc/b.rs:2-9: drop it\nsrc/c.rs:3 - why\nd.rs:4 same\ne.rs:5 too",
        "ERROR: must always be logged\nWARNING: dont touch billing\nError: names should be short",
        "error: it broke\nwarning: twice",
        "第一，先改 a_b.rs\n第二，再改 c_d.rs\n第三，最后改 e_f.rs",
    ] {
        assert!(parts(text).iter().all(|(kind, _)| !kind.is_pasted()), "{text}");
    }
}

#[test]
fn output_that_is_labelled_like_a_note_is_still_a_log() {
    for line in [
        "src/a.py:15: error: incompatible types",
        "src/a.c:15:3: expected an expression",
        "src/a.rs:15:    let total = 0;",
        "src/a.ts(15,3): warning TS6133: the value is never read",
        "E Camera: the device was closed",
        "ERROR: the connection was refused",
        "12:00:01 ERROR the port must be a number",
    ] {
        let log = [line; 3].join("\n");
        assert_eq!(parts(&log), [(Log, log.as_str())]);
    }
}

#[test]
fn a_choice_by_position_comes_with_its_option() {
    let numbered =
        "Ways to cache:\n1. In memory\n   - fast\n   - small\n2. On disk\n3. In Redis\nWhich?";
    for choice in
        ["yes, the second one", "the seocnd", "2", "option B", "go with #2 please", "用第二个"]
    {
        assert_eq!(about(numbered, choice).unwrap(), "Ways to cache:\n2. On disk", "{choice}");
    }
    assert_eq!(about(numbered, "1 and 3").unwrap(), "Ways to cache:\n1. In memory\n3. In Redis");
    let all = "Ways to cache:\n1. In memory\n2. On disk\n3. In Redis";
    assert_eq!(about(numbered, "whatever is cheapest").unwrap(), all);
    assert_eq!(about("Either:\n- tabs\n- spaces", "the latter").unwrap(), "Either:\n- spaces");
    assert_eq!(about("1. Built\n2. Tested", "the second test has 2 failures"), None);
    assert_eq!(about("1. Built\n2. Tested", "wait, i am in the middle of a rebase"), None);
    for text in ["one more try", "the mail went to no one"] {
        assert_eq!(about("1. Open it\n2. Click", text), None, "{text}");
    }
    assert_eq!(about("1. Moved it\n2. Tested it", "the new phone number replaced the first"), None);
}

#[test]
fn a_yes_or_no_comes_with_the_offer() {
    let reply = "It is slow.\n\nThat is the join. I could add a covering index. Shall I?";
    for answer in ["yes", "no, writes matter more", "that would double the table"] {
        assert_eq!(about(reply, answer).unwrap(), "I could add a covering index. Shall I?");
    }
    assert_eq!(about("Done. Want me to commit?", "yes").unwrap(), "Done. Want me to commit?");
    assert_eq!(about("Done. Want me to commit?", "rename the module"), None);
}

#[test]
fn the_reason_after_a_curt_answer_gains_weight() {
    let reason = |reply| read("Hate it. The page is blank.", reply)[1].verdict.weight;
    assert!(reason("I could add a covering index. Shall I?") > reason("Done."));
}

#[test]
fn a_rule_that_is_spliced_to_a_report_outweighs_the_report() {
    let weight = |text: &str| read(text, "")[0].verdict.weight;
    let report = "the page is blank again when i click the button";
    assert!(weight(&format!("{report}, filenames are lowercase")) > weight(report) + 20);
}

#[test]
fn a_rule_or_a_question_is_found_after_an_errand_in_the_same_sentence() {
    check(Instruction, &["filenames are lowercase, then can you tell me why is load_all slow?"]);
    check(OpenQuestion, &["fix load_all, then who pays for returns?"]);
    assert!(!picks_up("I fixed the total of the cart.", "fix the cart total, then who pays tax?"));
}

#[test]
fn yes_to_the_next_step_weighs_less_than_yes_to_a_proposal() {
    let weight = |reply| read("yes", reply)[0].verdict.weight;
    for step in ["Want me to commit?", "Shall I cover load_all?", "Shall I fix the footer too?"] {
        assert!(weight(step) < 0, "{step}");
    }
    assert!(weight("I could keep the sessions in Redis. Shall I?") >= 50);
}

#[test]
fn a_reply_picks_a_question_up_by_repeating_its_words() {
    let question = "who pays for failed deliveries?";
    assert!(picks_up("Done. A failed delivery is paid by the sender.", question));
    assert!(!picks_up("The deliveries page is fixed. One test failed.", question));
}

#[test]
fn a_digest_keeps_the_ends_the_errors_and_the_odd_line_out() {
    let routine = |from: u32| (from..from + 50).map(|n| format!("compiled unit {n}\n"));
    let odd = ["the disk holds no further inodes\n".to_owned()];
    let error = ["error: unit 7\n".to_owned()];
    let log: String =
        routine(0).chain(odd).chain(routine(50)).chain(error).chain(routine(100)).collect();

    assert_eq!(
        digest(&log, 120),
        "compiled unit 0\n[…]\nthe disk holds no further inodes\n[…]\nerror: unit 7\n[…]\ncompiled unit 149\n"
    );
}
