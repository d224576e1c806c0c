use super::super::limits::{DAY, PACKS, Retention};
use super::*;

/// Six snapshots, oldest first, each with 64 kB of its own that does not compress.
fn history() -> (Tree, Vec<String>) {
    let mut tree = Tree::new("mkdir still; echo kept > still/a");
    let mut version = |version: u8| {
        tree.write("data", noise(version));
        tree.take()
    };
    let ids = (0..6).map(&mut version).collect();
    (tree, ids)
}

/// The snapshots whose files can all still be read.
fn kept(tree: &Tree, ids: &[String]) -> Vec<usize> {
    let is_kept = |id: &String| match tree.snapshots.changes(id, id) {
        Ok(_) => tree.snapshots.changes(id, &ids[5]).is_ok(),
        Err(problem) => {
            assert_eq!(problem.code, Code::NotFound);
            false
        }
    };
    (0..ids.len()).filter(|index| is_kept(&ids[*index])).collect()
}

#[test]
fn the_oldest_go_when_a_limit_is_passed() {
    let usual = || Limits::DEFAULT.store;
    for (retention, days_later, expected) in [
        (usual(), 39, &[0, 1, 2, 3, 4, 5][..]),
        (usual(), 41, &[5]),
        (Retention { count: 5, ..usual() }, 0, &[0, 1, 2, 3, 4, 5]),
        (Retention { count: 3, ..usual() }, 0, &[3, 4, 5]),
        (Retention { bytes: 150_000, ..usual() }, 0, &[4, 5]),
        (Retention { bytes: 1, ..usual() }, 0, &[5]),
    ] {
        let (tree, ids) = history();
        let now = Timestamp::now() + DAY * days_later;

        tree.snapshots.with_store(|store| upkeep::trim(store, &retention, now)).unwrap();

        assert_eq!(kept(&tree, &ids), expected);
        tree.assert_sound();
    }
}

#[test]
fn pruning_gives_the_disk_back() {
    let (mut tree, _) = history();
    tree.snapshots.limits.store.count = 1;

    tree.snapshots.prune().unwrap();

    assert!(tree.stored_bytes() < 80_000, "{}", tree.stored_bytes());
}

#[test]
fn the_state_that_a_run_found_after_a_long_rest_is_not_old() {
    let mut tree = Tree::new("echo 1 > a");
    tree.take();
    let rest = |store: &mut Store| {
        store.kept[0].taken -= DAY * 100;
        store.write_refs()
    };
    tree.snapshots.with_store(rest).unwrap();

    let run = tree.run("echo 2 > a");
    tree.snapshots.prune().unwrap();

    assert_eq!(tree.changes(&run), ["M a"]);
}

#[test]
fn many_small_packs_are_merged() {
    let mut tree = Tree::new("");
    let first = tree.take();
    for version in 0..PACKS {
        tree.write("a", version.to_string());
        tree.take();
    }

    tree.snapshots.prune().unwrap();

    assert!(tree.sh("ls ~/snapshots/objects/pack").lines().count() <= 4);
    let run = [first, tree.take()];
    assert_eq!(tree.changes(&run), ["A a"]);
    tree.assert_sound();
}

#[test]
fn what_is_forgotten_leaves_no_trace() {
    let mut tree = Tree::new("echo kept > a");
    let [kept, forgotten] = tree.run("mkdir zebra; echo Qx7Jm2Vp > zebra/b");
    tree.sh("cd ~/snapshots/objects/pack; echo Qx7Jm2Vp > tmp_pack_of_a_killed_git");
    tree.git("hash-object -w zebra/b");
    let traces = |tree: &Tree| {
        let objects =
            tree.git("cat-file --batch-all-objects --batch | grep -aoE 'Qx7Jm2Vp|zebra' || :");
        objects + &tree.sh("grep -rlE 'Qx7Jm2Vp|zebra' ~/snapshots || :")
    };
    assert_ne!(traces(&tree), "");

    tree.snapshots.retain(std::slice::from_ref(&kept)).unwrap();

    assert_eq!(traces(&tree), "");
    tree.assert_sound();
    let problem = tree.snapshots.changes(&kept, &forgotten).unwrap_err();
    assert_eq!(problem.message, format!("snapshot {} is no longer kept", &forgotten[..12]));
}

#[test]
fn unchanged_files_are_stored_again_after_they_were_forgotten() {
    let mut tree = Tree::new("mkdir d; echo 1 > d/a");
    tree.take_settled();
    tree.snapshots.retain(&[]).unwrap();

    let run = tree.run("rm -r d");
    tree.undo(&run);

    assert_eq!(tree.sh("cat d/a"), "1\n");
}
