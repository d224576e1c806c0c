//! Undo after random edits. So few names are used that files, links and folders keep colliding.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const LINES: usize = 12;

#[derive(Clone, Debug)]
enum Edit {
    Write(Vec<u8>),
    Link,
    Chmod(u32),
    Remove,
}

fn edits() -> impl Strategy<Value = Vec<(String, Edit)>> {
    let edit = prop_oneof![
        4 => prop::collection::vec(prop::sample::select(&b"xy\n\n\r\0\xff"[..]), 0..9)
            .prop_map(Edit::Write),
        1 => Just(Edit::Link),
        1 => prop::sample::select(&[0o600, 0o644, 0o755][..]).prop_map(Edit::Chmod),
        2 => Just(Edit::Remove),
    ];
    let path = prop::collection::vec(prop::sample::select(&["a", "b", "c"][..]), 1..4);
    prop::collection::vec((path.prop_map(|names| names.join("/")), edit), 0..8)
}

fn perform(tree: &Tree, edits: &[(String, Edit)]) {
    for (name, edit) in edits {
        for folder in path::folders_around(name.as_str().into()) {
            let folder = path::on_disk(&tree.top, folder);
            _ = fs::remove_file(&folder);
            _ = fs::create_dir(&folder);
        }
        let path = tree.top.join(name);
        let is_file = path.symlink_metadata().is_ok_and(|metadata| metadata.is_file());
        if !is_file || matches!(edit, Edit::Link | Edit::Remove) {
            _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
        }
        match edit {
            Edit::Write(content) => tree.write(name, content),
            Edit::Link => std::os::unix::fs::symlink(&tree.home, path).unwrap(),
            Edit::Chmod(mode) if is_file => tree.chmod(name, *mode),
            Edit::Chmod(_) | Edit::Remove => {}
        }
    }
}

/// Numbered lines, with those in `edited` rewritten. Unchanging lines keep them apart.
fn document(edited: &[usize]) -> String {
    let line =
        |n| format!("{} {n}\nbetween {n}\n", if edited.contains(&n) { "new" } else { "old" });
    (0..LINES).map(line).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 100,
        rng_seed: RngSeed::Fixed(23),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn undo_restores_exactly_and_so_does_undoing_it(start in edits(), run in edits()) {
        let mut tree = Tree::new("");
        perform(&tree, &start);
        let (original, before) = (tree.files(), tree.take());
        perform(&tree, &run);
        let (edited, run) = (tree.files(), [before, tree.take()]);

        let undo = tree.undo(&run);
        prop_assert_eq!(tree.files(), original);
        tree.undo(&undo);
        prop_assert_eq!(tree.files(), edited);
        tree.assert_sound();
    }

    #[test]
    fn later_work_is_never_lost(start in edits(), run in edits(), later in edits()) {
        let mut tree = Tree::new("");
        let [(original, before), (edited, after), (latest, _)] = [start, run, later].map(|edits| {
            perform(&tree, &edits);
            (tree.files(), tree.take())
        });

        let plan = tree.plan(&[before, after]);
        let is_clean = plan.conflicts.is_empty();
        prop_assert_eq!(tree.snapshots.apply(plan).is_ok(), is_clean);

        let undone = tree.files();
        for path in [&original, &edited, &latest, &undone].into_iter().flat_map(Files::keys) {
            if !is_clean || original.get(path) == edited.get(path) {
                prop_assert_eq!(undone.get(path), latest.get(path));
            } else if latest.get(path) == edited.get(path) {
                prop_assert_eq!(undone.get(path), original.get(path));
            }
        }
    }

    #[test]
    fn later_edits_to_other_lines_are_kept(
        lines in Just(Vec::from_iter(0..LINES)).prop_shuffle(),
        (by_run, by_user) in (1..6_usize, 1..6_usize),
    ) {
        let mut tree = Tree::new("");
        let [before, after, _] = [0, by_run, by_run + by_user].map(|count| {
            tree.write("file", document(&lines[..count]));
            tree.take()
        });

        tree.undo(&[before, after]);

        prop_assert_eq!(tree.sh("cat file"), document(&lines[by_run..by_run + by_user]));
    }
}
