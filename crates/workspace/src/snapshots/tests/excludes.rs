//! Ignored files.

use super::*;

#[track_caller]
fn assert_agrees_with_git(tree: &mut Tree) {
    let listed = tree.sh("git ls-files -z --cached --others --exclude-standard");
    let mut listed: Vec<_> = listed.split_terminator('\0').collect();
    listed.sort_unstable();
    assert_eq!(tree.held(), listed);
}

#[test]
fn patterns_mean_what_they_mean_to_git_and_changes_to_them_count_at_once() {
    let mut tree = Tree::new(
        r"git init -q; mkdir -p build/keep src/build src/a/b doc ~/.config/git
          for folder in . build build/keep src src/build src/a/b doc; do
            (cd $folder; touch a.log B.LOG keep.log x.tmp '{x,y}' x '#a' 'end ' z1 note)
          done",
    );
    for change in [
        r"printf '*.log\n!keep.log\n/build/\n!build/keep\n{x,y}\n\\#a\nend\\ \n' > .gitignore",
        r"printf '!a.log\r\n/x\na/**/z[0-9]\nbuild/*\n!build/note\n' > src/.gitignore",
        "echo '*.tmp' > .git/info/exclude",
        "echo note > ~/.config/git/ignore",
        "echo z1 > ~/other; git config --global core.excludesFile '~/other'",
        "echo x >> ~/other",
        "git config -f ~/included core.excludesFile ~/none; git config include.path ~/included",
        "git config -f ~/included core.excludesFile ~/other",
        "git config core.ignoreCase true",
        "git add --force a.log build/keep/x",
        "git rm -q --cached build/keep/x",
        "echo '*' > ~/all; ln -s ~/all doc/.gitignore",
        "rm .gitignore",
    ] {
        tree.take_settled();
        tree.sh(change);
        assert_agrees_with_git(&mut tree);
    }
}

#[test]
fn a_linked_worktree_has_its_own_index_and_the_shared_excludes() {
    let mut tree = Tree::new(
        "git init -q ~/main; git -C ~/main commit -q --allow-empty -m first
         git -C ~/main worktree add -q $PWD; echo '*.o' > ~/main/.git/info/exclude
         touch a.o b.o; git add --force b.o",
    );
    assert_eq!(tree.held(), ["b.o"]);
}

#[test]
fn a_nested_repository_follows_its_own_patterns() {
    let mut tree = Tree::new(
        "git init -q; echo '*.outer' > .gitignore
         git init -q inner; cd inner; echo '*.inner' > .git/info/exclude
         touch a.outer a.inner b.inner; git add --force b.inner",
    );
    assert_eq!(tree.held(), [".gitignore", "inner/a.outer", "inner/b.inner"]);
}

#[test]
fn patterns_apply_where_git_cannot_read_the_users_settings() {
    let mut tree = Tree::new("echo '*.o' > .gitignore; touch a.c a.o");
    tree.sh("echo '[broken' > ~/.gitconfig");
    assert_eq!(tree.held(), [".gitignore", "a.c"]);
}

#[test]
fn git_is_not_run_while_its_answers_stand() {
    let mut tree =
        Tree::new("git init -q; echo '*.o' > .gitignore; touch a.o b.o; git add --force b.o");
    tree.spy_on_git("echo \"$@\" >> $home/calls");
    tree.take_settled();

    tree.restart();

    assert_eq!(tree.changes_by("echo 1 > a.o; echo 1 > b.o"), ["M b.o"]);
    assert_eq!(tree.sh("grep -oE 'config --list|ls-files' ~/calls"), "config --list\nls-files\n");
}

#[test]
fn a_file_that_stops_being_ignored_was_not_added() {
    let mut tree = Tree::new("printf '.env\nlib/' > .gitignore; mkdir lib; touch .env lib/a");

    let run = tree.run("echo new > .gitignore; touch lib/b");

    assert_eq!(tree.changes(&run), ["M .gitignore"]);
    tree.undo(&run);
    assert_eq!(tree.sh("ls .env lib/a"), ".env\nlib/a\n");
}

#[test]
fn ignored_paths_are_told_from_missing_ones() {
    let mut tree = Tree::new("echo out > .gitignore; mkdir out; touch a out/b");
    let (id, paths) = (tree.take(), ["a", "out/b", "missing", "a/b"].map(String::from));

    let ignored = Untracked { path: "out/b".into(), reason: "ignored".into() };
    assert_eq!(tree.snapshots.left_out(&id, &paths).unwrap(), [ignored]);
}
