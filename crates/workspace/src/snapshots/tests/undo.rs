use super::super::apply::STAGING;
use super::super::limits::FILE_BYTES;
use super::*;

#[test]
fn of_two_chats_and_the_user_only_one_turn_is_undone_and_can_be_redone() {
    let mut tree = Tree::new("seq 9 > shared; echo old > doomed");
    let edit = |from, to| format!("sed s/{from}/{to}/ shared > ~/new; cat ~/new > shared");
    tree.run(&edit("1", "first"));
    let turn = tree.run(&format!("{}; rm doomed; mkdir -p a/b; touch a/b/c", edit("5", "second")));
    tree.sh(&format!("{}; touch mine; chmod +x shared", edit("9", "user")));
    let everything = tree.files();

    let undo = tree.undo(&turn);

    assert_eq!(tree.changes(&undo), ["D a/b/c", "A doomed", "M shared"]);
    assert_eq!(tree.sh("ls -AF"), "doomed\nmine\nshared*\n");
    assert_eq!(tree.sh("xargs < shared"), "first 2 3 4 5 6 7 8 user\n");
    assert_eq!(tree.plan(&turn).files, []);
    tree.undo(&undo);
    assert_eq!(tree.files(), everything);
}

#[test]
fn later_work_in_the_way_is_a_conflict_and_nothing_is_written() {
    for (start, run, later, conflict) in [
        ("echo 1 > a", "echo 2 > a", "echo 3 > a", "a"),
        ("echo 1 > a", "echo 2 > a", "rm a", "a"),
        ("", "seq 9 > a", "seq 10 > a", "a"),
        ("echo 1 > a", "rm a", "echo 3 > a", "a"),
        (r"printf '1\n\0\n1' > a", r"printf '2\n\0\n1' > a", r"printf '2\n\0\n2' > a", "a"),
        ("ln -s 1 a", "ln -sf 2 a", "ln -sf 3 a", "a"),
        ("touch a", "chmod 755 a", "chmod 600 a", "a"),
        ("touch a", "rm a", "mkdir a; touch a/b", "a"),
        ("mkdir a; touch a/b", "rm -r a", "touch a", "a/b"),
        ("mkdir a; touch a/b", "rm -r a", "ln -s ~ a", "a/b"),
        ("touch a", "rm a", "echo a > .gitignore; echo secret > a", "a"),
        ("touch a; echo '*.o' > .gitignore", "rm a; mkdir a; touch a/b a/b.o", "", "a"),
    ] {
        let mut tree = Tree::new(start);
        let turn = tree.run(&format!("{run}; touch other"));
        tree.sh(later);
        let (files, plan) = (tree.files(), tree.plan(&turn));

        assert_eq!(plan.conflicts, [conflict], "{run}, then {later}");
        assert_eq!(tree.snapshots.apply(plan).unwrap_err().code, Code::Conflict);
        assert_eq!(tree.files(), files);
    }
}

#[test]
fn a_file_that_has_since_grown_too_large_is_not_removed() {
    let mut tree = Tree::new("");
    let run = tree.run("touch data");
    tree.grow("data", FILE_BYTES + 1);
    assert_eq!(tree.plan(&run).conflicts, ["data"]);
}

#[test]
fn chosen_files_and_folders_are_left_alone() {
    let mut tree = Tree::new("");
    let [before, after] = tree.run("mkdir d; touch a ab d/c");
    let now = tree.run("echo later > a")[1].clone();

    let plan = tree.snapshots.plan_undo(&before, &after, &now, &["a".into(), "d/".into()]).unwrap();
    tree.snapshots.apply(plan).unwrap();

    assert_eq!(tree.sh("ls a* d/*"), "a\nd/c\n");
}

#[test]
fn swaps_modes_links_and_binaries_are_restored() {
    let mut tree = Tree::new(
        r"mkdir -p folder/deep empty; echo 1 > folder/deep/a; echo 1 > file
          printf '\0\1' > binary; echo key > private; chmod 600 private; ln -s nowhere link",
    );
    let original = tree.files();
    let run = tree.run(
        r"rm -r folder file private link; echo 2 > folder; mkdir -p file/deep file/hollow
          touch file/deep/a empty/a; printf '\0\2' > binary; ln -s ~ link",
    );
    let edited = tree.files();

    let undo = tree.undo(&run);
    assert_eq!((tree.files(), &undo[1]), (original, &run[0]));

    tree.undo(&undo);
    assert_eq!(tree.files(), edited);
}

#[test]
fn a_change_after_the_plan_stops_all_of_it() {
    for meanwhile in [
        "echo 3 > edited",
        "echo 3 > added",
        "echo 3 > z/deleted",
        "mkdir z/deleted; touch z/deleted/a",
        "rmdir z; ln -s ~/outside z",
        "rm edited; echo 2 > ~/same; ln -s ~/same edited",
    ] {
        let mut tree = Tree::new("mkdir m z ~/outside; echo 1 > edited; touch m/a z/deleted");
        let run = tree.run("echo 2 > edited; touch added; rm -r m z/deleted");
        let plan = tree.plan(&run);
        tree.sh(meanwhile);
        let (files, names) = (tree.files(), tree.sh("ls -A"));

        assert_eq!(tree.snapshots.apply(plan).unwrap_err().code, Code::Conflict, "{meanwhile}");
        assert_eq!((tree.files(), tree.sh("ls -A")), (files, names));
        assert_eq!(tree.sh("ls ~/outside"), "");
    }
}

#[test]
fn a_write_that_fails_takes_back_those_before_it() {
    respect_permissions();
    let mut tree = Tree::new("mkdir locked; echo 1 > a; echo 1 > locked/b");
    let run = tree.run("echo 2 > a; echo 2 > locked/b; touch new");
    tree.chmod("locked", 0o555);
    let (files, plan) = (tree.files(), tree.plan(&run));

    let problem = tree.snapshots.apply(plan).unwrap_err();

    assert!(problem.message.starts_with("locked/b cannot be written"), "{problem}");
    assert_eq!(tree.files(), files);
    tree.chmod("locked", 0o755);
}

#[test]
fn a_folder_of_the_users_with_the_staging_name_is_kept() {
    let mut tree = Tree::new(&format!("mkdir {STAGING}; touch {STAGING}/mine"));
    let run = tree.run("touch a");
    let (files, plan) = (tree.files(), tree.plan(&run));

    assert_eq!(tree.snapshots.apply(plan).unwrap_err().code, Code::Storage);
    assert_eq!(tree.files(), files);
}
