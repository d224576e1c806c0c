//! Text and screens that could break the layout.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::Driver;
use super::samples::*;
use crate::actions::TABLE;
use crate::input::Input;

fn assert_framed(driver: &mut Driver) {
    let screen = driver.screen();
    let rows: Vec<_> = screen.lines().collect();
    assert!(
        rows[0].starts_with(" shop") && rows[20].starts_with('╭') && rows[22].ends_with('╯'),
        "{screen}"
    );
}

#[test]
fn a_megabyte_of_any_shape_can_be_read_from_end_to_end() {
    for unit in ["word ", "語", "a paragraph\n\n", "- item\n", "> "] {
        let text = format!("FIRST\n\n{}\n\nLAST", unit.repeat(1_000_000 / unit.len()));
        let mut driver =
            Driver::new([user(&text), started("claude"), shell(&text, 1, &text), reply(&text)]);
        driver.assert_shows("LAST");
        assert_framed(&mut driver);
        driver.press("pgup ctrl+home");
        driver.assert_shows("> FIRST");
        assert_framed(&mut driver);
    }
}

proptest! {
    #![proptest_config(super::seeded(60))]

    #[test]
    fn no_text_key_or_size_panics_or_lets_a_control_through(
        pieces in vec(select(vec![
            "\x1b[2J", "\x1b]0;t\x07", "\u{9b}", "\u{202e}", "\r", "\n", "\t", "語", "👩\u{200d}💻", "ﾊﾞ",
            "e\u{301}", "word ", "```\n", "|a|b|\n|-|-|\n", "> ", "@", "/",
        ]), 1..30),
        steps in vec((any::<prop::sample::Index>(), 0..50_u16, 0..30_u16), 1..25),
    ) {
        let text = pieces.concat();
        let thought = json!({ "kind": "reasoning", "text": text });
        let mut driver = Driver::new([user(&text), started(&text), thought, shell(&text, 1, &text), reply(&text)]);
        driver.stream(0, &text);
        let asked = driver.happen(approval(&text));
        driver.status(json!({ "title": text, "running": running(0, Value::Null), "waiting": [asked] }));
        driver.give(Input::Paste(text.clone()));
        driver.give(Input::Edited(text));

        let keys: Vec<_> = TABLE.iter().flat_map(|entry| entry.keys()).chain(["backspace"]).collect();
        for (key, width, height) in steps {
            driver.size = (width, height);
            driver.press(keys[key.index(keys.len())]);
            let is_active = |c: char| c.is_control() && c != '\n' || c == '\u{202e}';
            prop_assert!(!driver.screen().contains(is_active), "{:?}", driver.screen());
        }
    }
}
