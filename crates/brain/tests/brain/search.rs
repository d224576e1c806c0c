use std::fs;

use loompad_brain::search;
use loompad_protocol::{Body, ChatId, EventId, Hit, Receipt, SearchQuery, ToolKind};
use loompad_store::{INDEXED_BYTES, PACKET_CLOSING, PACKET_OPENING};
use proptest::prelude::*;

use crate::chat::TestChat;

fn hits(chat: &TestChat, scope: Option<ChatId>, text: &str) -> Vec<Hit> {
    search(&chat.store, &SearchQuery { text: text.into(), chat: scope, limit: None }).unwrap()
}

fn ids(chat: &TestChat, text: &str) -> Vec<EventId> {
    hits(chat, Some(chat.id), text).iter().map(|hit| hit.id).collect()
}

/// The best hit's snippet, with its highlights in brackets.
fn best(chat: &TestChat, text: &str) -> String {
    let Hit { mut snippet, highlights, .. } = hits(chat, Some(chat.id), text).remove(0);
    for span in highlights.iter().rev() {
        snippet.insert(span.end as usize, ']');
        snippet.insert(span.start as usize, '[');
    }
    snippet
}

#[test]
fn words_are_found_in_any_form_and_highlighted() {
    let chat = TestChat::new();
    chat.user("Add a retry.");
    chat.reply("Uploads are\nretried three times by uploadWithBackoff.");

    assert_eq!(
        best(&chat, "what about retrying the upload?"),
        "[Uploads] are [retried] three times by [upload]WithBackoff."
    );
    for symbol in ["upload_with_backoff", "uploadwithbackoff"] {
        assert!(best(&chat, symbol).ends_with("[uploadWithBackoff]."), "{symbol}");
    }
}

#[test]
fn an_exact_path_comes_before_its_words() {
    let chat = TestChat::new();
    let exact = chat.shell("wc crates/store/log.rs", "221", 0);
    let words = chat.user("The store keeps a log, see main.rs");
    chat.user("Only the store.");

    assert_eq!(ids(&chat, "store/log.rs"), [exact, words]);
}

#[test]
fn two_characters_or_an_identifier_find_a_chinese_sentence() {
    let chat = TestChat::new();
    let sentence = chat.user("请把数据库连接放到open_pool函数里");
    chat.user("数一下根据");

    assert_eq!(ids(&chat, "数据"), [sentence]);
    assert_eq!(ids(&chat, "库"), [sentence]);
    assert_eq!(best(&chat, "open_pool 连接"), "请把数据库[连接]放到[open_pool]函数里");
}

#[test]
fn an_answer_is_helped_by_the_question_before_it() {
    let chat = TestChat::new();
    chat.user("What about the webhook?");
    let answer = chat.reply("Its timeout is 9 seconds.");
    (0..3).for_each(|_| _ = chat.reply("Done."));
    let unrelated = chat.reply("The timeout of the login page is 5 seconds.");

    let found = ids(&chat, "webhook timeout");

    let rank = |id| found.iter().position(|found| *found == id).unwrap();
    assert!(rank(answer) < rank(unrelated), "{found:?}");
}

#[test]
fn a_busy_chat_does_not_crowd_out_the_one_that_is_searched() {
    let mut chat = TestChat::new();
    let (quiet, mention) = (chat.id, chat.reply("One mention of the parser."));
    chat.start_another();
    (0..600).for_each(|_| _ = chat.user("parser parser"));

    let found = hits(&chat, Some(quiet), "parser");

    assert_eq!(found.iter().map(|hit| hit.id).collect::<Vec<_>>(), [mention]);
    assert_eq!(hits(&chat, None, "parser mention")[0].id, mention);
}

#[test]
fn an_old_event_is_found_by_words_that_are_each_common() {
    let chat = TestChat::new();
    let both = chat.reply("The cache is behind the proxy.");
    for _ in 0..520 {
        chat.reply("cache");
        chat.reply("proxy");
    }

    assert_eq!(ids(&chat, "proxy cache")[0], both);
}

#[test]
fn a_large_output_is_searched_up_to_the_cap_from_both_ends() {
    let chat = TestChat::new();
    let filler = "test passed\n".repeat(INDEXED_BYTES / 36);
    let output = ["", "early ", "", "middle ", "", "late ", ""].join(&filler);
    let result = chat.shell("make", &format!("{filler}opening {output} closing"), 0);

    assert_eq!(ids(&chat, "opening"), [result]);
    assert_eq!(ids(&chat, "late closing"), [result]);
    assert_eq!(ids(&chat, "middle"), []);
}

#[test]
fn secrets_are_neither_found_nor_shown() {
    let chat = TestChat::new();
    let body = "a1b2c3d4e5".repeat(4);
    chat.user(&format!("Deploy with ghp_{body} today"));
    chat.shell("env", &format!("GH=ghp_{body}"), 0);

    assert_eq!(ids(&chat, &body), []);
    assert_eq!(best(&chat, "deploy"), "[Deploy] with [secret] today");
}

#[test]
fn what_loom_recalled_is_not_found_again() {
    let chat = TestChat::new();
    let original = chat.user("Use zebra stripes.");
    let packet = format!("{PACKET_OPENING}\nUse zebra stripes.\n{PACKET_CLOSING}");
    chat.add(Body::PacketPrepared { packet: packet.clone(), receipt: Receipt::default() });
    chat.reply(&packet);
    for name in [
        "mcp__loom__search",
        "mcp_loom_search",
        "loom__recall",
        "loom_read_event",
        "search (loom MCP Server)",
    ] {
        chat.tool(ToolKind::Other, name, "zebra", "Use zebra stripes.", 0);
    }

    assert_eq!(ids(&chat, "zebra"), [original]);
}

#[test]
fn results_of_another_server_with_loom_in_its_name_are_found() {
    for name in ["mcp__loom-video__get_transcript", "loom_video_search", "mcp__my_loom__search"] {
        let chat = TestChat::new();
        let result = chat.tool(ToolKind::Other, name, "", "The zebra speaks.", 0);

        assert_eq!(ids(&chat, "zebra"), [result], "{name}");
    }
}

#[test]
fn a_deleted_chat_leaves_no_terms_and_gives_its_space_back() {
    let mut chat = TestChat::new();
    let kept = chat.user("aardvark stays");
    // A purge also moves everything from the write-ahead log into the file.
    let delete = |chat: &TestChat| {
        chat.store.delete_chat(0, chat.id).unwrap();
        chat.store.purge().unwrap();
        fs::read(chat.folder.path().join("log.db")).unwrap()
    };
    chat.start_another();
    let before = delete(&chat).len();
    chat.start_another();
    for round in 0..200 {
        let words: Vec<_> = (0..400).map(|number| format!("quokka{round}x{number}")).collect();
        chat.shell("cat", &words.join(" "), 0);
    }

    let database = delete(&chat);

    assert!(database.len() <= before + 16_384, "{} bytes, from {before}", database.len());
    assert!(!database.windows(6).any(|bytes| bytes == b"quokka"));
    assert_eq!(
        hits(&chat, None, "aardvark quokka1x1").iter().map(|hit| hit.id).collect::<Vec<_>>(),
        [kept]
    );
}

#[test]
fn any_text_is_a_safe_query_and_finds_itself() {
    let chat = TestChat::new();
    let syntax = r#"("|\*|\^|NEAR\(|AND|OR|NOT| |:|-|_|\x00|\PC|[a-zA-Z0-9]{1,5}){0,200}"#;
    proptest!(crate::chat::seeded(128), |(text in syntax)| {
        let id = chat.user(&text);
        let found = hits(&chat, None, &text);
        if text.chars().any(char::is_alphanumeric) {
            prop_assert!(found.iter().any(|hit| hit.id == id));
        }
        for hit in found {
            prop_assert!(hit.highlights.iter().all(|span| hit.snippet.get(span.range()).is_some()));
        }
    });
}
