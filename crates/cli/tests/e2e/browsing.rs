//! A tree's files and its git status, through the API.

use loompad_protocol::{Code, FileContent, Folder, GitDiff, GitState, GitStatus, TextMatches};

use crate::api::Session;
use crate::support::*;

fn status(session: &Session) -> GitStatus {
    session.get("~/trees/main/git-status").unwrap()
}

fn patch(session: &Session, query: &str) -> String {
    session.get::<GitDiff>(&format!("~/trees/main/git-diff?{query}")).unwrap().patch
}

#[test]
fn a_device_reads_the_tree_and_nothing_beyond_it() {
    let loom = loom();
    loom.write("src/a b.txt", "one\nthe needle\n");
    shell(&loom, "echo needle > ../secret; ln -s .. up; ln -s /dev/zero src/.gitignore");
    loom.write("lib/b.txt", "a needle\n");
    let session = Session::of(&loom, &[]);
    let read = |path: &str| session.get::<FileContent>(&format!("~/trees/main/file?path={path}"));

    let folder: Folder = session.get("~/trees/main/folder?path=src").unwrap();
    assert_eq!(folder.entries[1].name, "a b.txt");
    assert_eq!(read("src/a%20b.txt"), Ok(FileContent::Text { text: "one\nthe needle\n".into() }));
    let absolute = loom.root().join("secret");
    for path in ["../secret", "%2e%2e%2fsecret", "up/secret", absolute.to_str().unwrap()] {
        assert_eq!(read(path).unwrap_err().code, Code::Forbidden, "{path}");
    }
    let found: TextMatches = session.get("~/trees/main/matches?text=NEEDLE").unwrap();
    assert_eq!(found.files.iter().map(|file| &file.path).collect::<Vec<_>>(), ["lib/b.txt"]);
}

#[test]
fn source_control_has_the_branch_and_each_kind_of_change() {
    let loom = loom();
    let session = Session::of(&loom, &[]);
    assert_eq!(status(&session), GitStatus { branch: Some("main".into()), ..GitStatus::default() });
    shell(
        &loom,
        "for name in both edited gone old '*'; do echo \"$name\" > \"$name\"; done
        git add .; git commit -qm first; git checkout -q --track -b side
        echo side > both; git commit -qam side
        git checkout -q main; echo main > both; git commit -qam main; git checkout -q side
        git merge -q main || true
        echo more | tee -a edited >> '*'; rm gone; git mv old 'new näme'
        echo > added; git add added; mkdir deep; echo > deep/untracked",
    );

    let GitStatus { branch, upstream, ahead, behind, files, .. } = status(&session);
    assert_eq!((&*branch.unwrap(), &*upstream.unwrap(), ahead, behind), ("side", "main", 1, 1));
    let files: Vec<_> = files.iter().map(|it| (&*it.path, it.state, it.staged)).collect();
    let expected = [
        ("*", GitState::Modified, false),
        ("added", GitState::Added, true),
        ("both", GitState::Conflicted, false),
        ("deep/untracked", GitState::Untracked, false),
        ("edited", GitState::Modified, false),
        ("gone", GitState::Deleted, false),
        ("new näme", GitState::Renamed, true),
    ];
    assert_eq!(files, expected);
    assert!(patch(&session, "path=*").ends_with("+++ b/*\n@@ -1 +1,2 @@\n *\n+more\n"));
    assert_has(&patch(&session, "path=new%20n%C3%A4me&from=old"), "rename to new näme");
    assert_eq!(patch(&session, "path=--output=x"), "");
}

#[test]
fn a_plain_folder_has_no_source_control() {
    let loom = loom();
    shell(&loom, "rm -r .git");
    assert_eq!(
        Session::of(&loom, &[]).get::<Option<GitStatus>>("~/trees/main/git-status"),
        Ok(None)
    );
}

#[test]
fn looking_runs_nothing_that_the_repository_names() {
    let mut loom = loom();
    let trap = loom.install_script("trap.sh", "#!/bin/sh\necho \"$@\" >> \"$HOME/ran\"\n");
    shell(
        &loom,
        &format!(
            "arm() {{
                printf 'a filter=x=y diff=x\\nb filter=p diff=y\\n' > .gitattributes
                for key in core.fsmonitor filter.x=y.clean filter.p.process diff.external \
                    diff.x.textconv diff.y.command core.pager; do git config $key {0}; done
                git config filter.p.required true; cp {0} .git/hooks/post-index-change
                echo 2 > a; echo 2 > b
            }}
            fill() {{ echo 1 > a; echo 1 > b; git add .; git commit -qm first; }}
            git init -q inner; (cd inner; fill); fill; (cd inner; arm); arm",
            trap.display()
        ),
    );
    shell(&loom, "cp ../bin/trap.sh git");
    loom.add_to_path(".");
    let session = Session::of(&loom, &[]);

    assert_eq!(status(&session).files.len(), 4);
    assert_count(&patch(&session, "path=."), "-1\n+2\n", 2);
    assert_eq!(loom.read(loom.home().join("ran")), None);
    shell(&loom, "rm git; git status || true");
    assert!(loom.read(loom.home().join("ran")).is_some(), "the trap should work");
}

#[test]
fn looking_never_fails_a_commit_or_writes_the_index() {
    let loom = loom();
    shell(
        &loom,
        "seq 200 | xargs touch; git add .; git commit -qm first; seq 200 | xargs touch -t 200101010000",
    );
    let session = Session::of(&loom, &[]);
    let look = || (status(&session), patch(&session, "path=."));
    let index = || std::fs::read(loom.project().join(".git/index")).unwrap();

    let before = index();
    assert_eq!(look().0.files, []);
    assert!(index() == before, "the stale index was refreshed");

    let commits =
        "for n in $(seq 40); do seq 200 | xargs touch; echo $n > 1; git commit -qam $n; done";
    let mut agent = loom.command("sh").args(["-ec", commits]).spawn().unwrap();
    while agent.try_wait().unwrap().is_none() {
        look();
    }
    assert!(agent.wait().unwrap().success());
}
