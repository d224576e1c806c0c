//! The store as a git directory.

use super::*;

#[test]
fn stock_git_reads_the_snapshots_and_recovers_a_file() {
    let mut tree = Tree::new(
        "git init -q; echo '*.o' > .gitignore; mkdir -p a/b empty; echo 1 > a/b/c; touch a.o a-z a0
         chmod 700 a0; ln -s a link",
    );
    let [before, after] = tree.run("echo 2 > a/b/c; rm a-z");

    tree.assert_sound();
    assert_eq!(tree.git("fsck --unreachable"), "");
    assert_eq!(
        tree.git(&format!("ls-tree -r {before} | cut -c 1-6,77-")),
        "100644\t.gitignore\n100644\ta-z\n100644\ta/b/c\n100755\ta0\n120000\tlink\n"
    );
    assert_eq!(tree.git(&format!("diff --name-status {before} {after}")), "D\ta-z\nM\ta/b/c\n");
    assert_eq!(tree.git("show HEAD:a/b/c"), "2\n");
    let oldest = tree.git("tag | head -n 1");
    assert_eq!(tree.git(&format!("show {}:a/b/c", oldest.trim())), "1\n");
}

#[test]
fn the_user_may_run_git_gc_in_it() {
    let mut tree = Tree::new("mkdir d; seq 999 > d/a; chmod 600 d/a");
    let (original, run) = (tree.files(), tree.run("seq 1000 > d/a"));

    tree.git("-c pack.window=10 gc -q --prune=now");

    tree.undo(&run);
    assert_eq!(tree.files(), original);
}

#[test]
fn what_another_opener_did_to_the_store_is_seen() {
    let mut tree = Tree::new("echo 1 > a");
    let [first, second] = tree.run("echo 2 > a");
    let mut other = Snapshots::new(tree.snapshots.folder.clone(), tree.top.clone(), &tree.env);

    // That leaves as many snapshots as there were.
    tree.sh("echo 3 > a");
    let third = other.take().unwrap().id;
    other.retain(&[second.clone(), third.clone()]).unwrap();
    assert_eq!(tree.changes(&[second.clone(), third.clone()]), ["M a"]);
    tree.snapshots.left_out(&first, &[]).unwrap_err();

    // And that leaves the same newest.
    other.retain(&[third]).unwrap();
    tree.snapshots.left_out(&second, &[]).unwrap_err();
}

#[test]
fn an_unchanged_tree_starts_no_process_and_writes_nothing() {
    let mut tree = Tree::new("git init -q; echo '*.o' > .gitignore; touch a.o; mkfifo pipe");
    tree.spy_on_git("echo \"$@\" >> $home/calls");
    let id = tree.take_settled();
    let state = |tree: &Tree| {
        let files = tree.sh("find ~/snapshots ~/calls");
        files.lines().map(|file| Stamp::of(&fs::metadata(file).unwrap())).collect::<Vec<_>>()
    };
    let untouched = state(&tree);

    tree.restart();
    assert_eq!(tree.take(), id);
    assert_eq!(tree.changes(&[id.clone(), id]), NONE);
    tree.snapshots.prune().unwrap();

    assert_eq!(state(&tree), untouched);
}

#[test]
fn content_is_stored_once_and_in_packs() {
    let mut tree = Tree::new("");
    tree.write("a", [noise(0), noise(1)].concat());

    tree.run("cp a b; touch a");

    assert!(tree.stored_bytes() < 150_000, "{}", tree.stored_bytes());
    assert_eq!(tree.sh("ls ~/snapshots/objects"), "pack\n");
}

#[test]
fn a_copy_stands_alone() {
    let mut tree = Tree::new("echo 1 > a");
    tree.snapshots.folder = tree.home.join("odd: \"name\"");
    let run = tree.run("echo 2 > a");

    tree.snapshots.copy_to(&tree.home.join("backup/1")).unwrap();

    fs::remove_dir_all(&tree.snapshots.folder).unwrap();
    tree.snapshots.folder = tree.home.join("backup/1");
    tree.assert_sound();
    tree.undo(&run);
    assert_eq!(tree.sh("cat a"), "1\n");
}

#[test]
fn a_change_made_in_another_tree_can_be_made_in_this_one() {
    let [mut here, mut there] = ["seq 9 > a; touch same"; 2].map(Tree::new);
    let [before, after] = there.run("seq 10 > a; touch new");
    here.run("seq 2 9 > a");

    for id in [&before, &after] {
        here.snapshots.import(&there.snapshots.folder, id).unwrap();
    }
    drop(there);
    here.undo(&[after, before]);

    assert_eq!(here.sh("ls; xargs < a"), "a\nnew\nsame\n2 3 4 5 6 7 8 9 10\n");
    here.assert_sound();
}

#[test]
fn a_missing_git_and_a_newer_store_name_the_way_out() {
    let mut tree = Tree::new("touch a");
    let env = Environment::from([("PATH".into(), "/nowhere".into())]);
    let mut without_git = Snapshots::new(tree.home.join("snapshots"), tree.top.clone(), &env);
    assert!(without_git.take().unwrap_err().hint.unwrap().starts_with("Install git"));

    tree.sh("echo 2 > ~/snapshots/loom-version");
    assert_eq!(tree.snapshots.take().unwrap_err().hint.unwrap(), "Upgrade Loom.");
}
