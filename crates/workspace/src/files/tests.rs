use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use loompad_protocol::{LineMatch, TextQuery};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tempfile::TempDir;

use super::*;

/// A tree with these files, beside a file `secret`.
fn tree(files: &[(&str, &[u8])]) -> (TempDir, Files) {
    let scratch = tempfile::tempdir().unwrap();
    let top = scratch.path().join("top");
    fs::create_dir_all(top.join("src")).unwrap();
    for (path, content) in files.iter().chain(&[("../secret", &b"needle"[..])]) {
        fs::create_dir_all(top.join(path).parent().unwrap()).unwrap();
        fs::write(top.join(path), content).unwrap();
    }
    (scratch, Files::open(&top).unwrap())
}

fn text(text: &str) -> FileContent {
    FileContent::Text { text: text.to_owned() }
}

fn found(files: &Files, query: TextQuery) -> Vec<String> {
    let matches = files.search(&query, || true).unwrap().files;
    let show = |path, it: &LineMatch| {
        format!("{path}:{} {}[{}]{}", it.line, it.before, it.found, it.after)
    };
    matches.iter().flat_map(|file| file.lines.iter().map(|it| show(&file.path, it))).collect()
}

fn plain(text: &str) -> TextQuery {
    TextQuery { text: text.to_owned(), ..TextQuery::default() }
}

#[test]
fn no_path_or_link_leads_out_of_the_tree() {
    let (scratch, files) = tree(&[("src/a", b"a")]);
    let secret = scratch.path().join("secret");
    for (link, target) in [("up", Path::new("..")), ("far", &secret), ("near", Path::new("src"))] {
        symlink(target, files.top.join(link)).unwrap();
    }

    let paths = [
        "..",
        ".git/config",
        "../secret",
        "src/../src/a",
        "up",
        "up/secret",
        "up/top/src/a",
        "far",
        "a\0",
    ];
    for path in paths.into_iter().chain(secret.to_str()) {
        assert_eq!(files.read(path).unwrap_err().code, Code::Forbidden, "{path}");
        assert_eq!(files.list(path).unwrap_err().code, Code::Forbidden, "{path}");
    }
    assert_eq!(files.read("near/a").unwrap(), text("a"));
    assert_eq!(found(&files, plain("needle")), [""; 0]);
    let entries = files.list("").unwrap().entries;
    let kinds: Vec<_> = entries.iter().map(|it| (&*it.name, it.folder, it.link)).collect();
    assert_eq!(
        kinds,
        [("near", true, true), ("src", true, false), ("far", false, true), ("up", false, true)]
    );
}

#[test]
fn no_link_leads_into_the_repository() {
    let (_scratch, files) = tree(&[(".git/config", b"url = https://token@example.invalid")]);
    symlink(".git", files.top.join("folder")).unwrap();
    symlink("../.git/config", files.top.join("src/file")).unwrap();

    for path in ["folder/config", "src/file"] {
        assert_eq!(files.read(path).unwrap_err().code, Code::Forbidden, "{path}");
    }
    assert_eq!(files.list("folder").unwrap_err().code, Code::Forbidden);
}

#[test]
fn a_file_is_text_however_it_was_saved_or_else_gets_a_notice() {
    let large = vec![b'x'; limits::VIEWED_BYTES + 1];
    let (_scratch, files) = tree(&[
        ("bom", b"\xef\xbb\xbfhi"),
        ("utf16", b"\xff\xfeh\0i\0"),
        ("latin1", b"h\xefi"),
        ("png", b"\x89PNG\0"),
        ("large", &large),
    ]);
    assert!(Command::new("mkfifo").arg(files.top.join("pipe")).status().unwrap().success());

    let read = |path| files.read(path).unwrap();
    assert_eq!(["bom", "utf16", "latin1"].map(read), ["hi", "hi", "h\u{fffd}i"].map(text));
    assert_eq!(read("png"), FileContent::Binary { bytes: 5 });
    assert_eq!(read("large"), FileContent::TooLarge { bytes: 2_000_001, limit: 2_000_000 });
    let refused = ["pipe", "src", "nothing"].map(|path| files.read(path).unwrap_err().code);
    assert_eq!(refused, [Code::Invalid, Code::Invalid, Code::NotFound]);
    assert_eq!(found(&files, plain("hi")), ["bom:1 [hi]", "utf16:1 [hi]"]);
}

#[test]
fn what_is_ignored_is_marked_and_not_searched() {
    let (_scratch, files) = tree(&[
        (".gitignore", b"*.log"),
        (".git/x", b"hit"),
        ("src/a.log", b"hit"),
        ("src/B", b"hit"),
    ]);

    let entries = files.list("src").unwrap().entries;
    let marks: Vec<_> = entries.iter().map(|it| (&*it.name, it.ignored)).collect();
    assert_eq!(marks, [("a.log", true), ("B", false)]);
    assert_eq!(files.list("").unwrap().entries.len(), 2);
    assert_eq!(found(&files, plain("hit")), ["src/B:1 [hit]"]);
}

#[test]
fn text_is_literal_unless_it_is_said_to_be_an_expression() {
    let (_scratch, files) = tree(&[("a", b"  Run(--force)\r\nrerun\r\n")]);
    let with = |text, change: fn(&mut TextQuery)| {
        let mut query = plain(text);
        change(&mut query);
        found(&files, query)
    };

    assert_eq!(found(&files, plain("(--f")), ["a:1 Run[(--f]orce)"]);
    assert_eq!(with("run", |it| it.match_case = true), ["a:2 re[run]"]);
    assert_eq!(with("run", |it| it.whole_word = true), ["a:1 [Run](--force)"]);
    assert_eq!(with("^r.+n$", |it| it.regex = true), ["a:2 [rerun]"]);
    for (bad, cause) in [("(", "unclosed group"), ("(a{999}){999}", "size limit")] {
        let problem = files.search(&TextQuery { regex: true, ..plain(bad) }, || true).unwrap_err();
        assert!(problem.message.contains(cause), "{problem}");
    }
}

#[test]
fn an_answer_is_bounded() {
    let long = format!("{0}x{0}\n", "é".repeat(500)).repeat(501);
    let (_scratch, files) = tree(&[("a", long.as_bytes())]);

    let matches = files.search(&plain("x"), || true).unwrap();
    let lines = &matches.files[0].lines;
    assert_eq!((matches.truncated, lines.len()), (true, 500));
    assert_eq!(lines[0].before, format!("…{}", "é".repeat(20)));
    assert_eq!(lines[0].after, format!("{}…", "é".repeat(60)));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(9), ..ProptestConfig::default() })]

    #[test]
    fn any_text_finds_itself_and_no_expression_breaks_it(text in r"([!-~é红]|\(\?-u:\.\)){1,8}") {
        let (_scratch, files) = tree(&[("a", format!("红 {text}\n").as_bytes())]);
        prop_assert_eq!(found(&files, plain(&text)).len(), 1);
        let as_expression = files.search(&TextQuery { regex: true, ..plain(&text) }, || true);
        prop_assert!(as_expression.err().is_none_or(|problem| problem.code == Code::Invalid));
    }
}
