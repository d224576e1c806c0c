//! Real kills. Each test runs itself again in a process of its own, which dies at a set point.

use std::env;
use std::os::unix::process::ExitStatusExt;

use rustix::process::{Signal, getpid, kill_process};

use super::*;

/// The step of an undo that the process does not live to take.
const LAST_STEP: &str = "LOOM_TEST_DIE_BEFORE";
/// What the doomed process is to work on: the tree, and the ids of a run.
const VICTIM: &str = "LOOM_TEST_VICTIM";

pub(in crate::snapshots) fn may_die_before(step: usize) {
    if env::var(LAST_STEP).is_ok_and(|last| last == step.to_string()) {
        kill_process(getpid(), Signal::KILL).unwrap();
    }
}

/// In the doomed process, takes a snapshot and undoes the run.
fn play_the_victim() {
    let Ok(victim) = env::var(VICTIM) else { return };
    let [top, before, after] = victim.lines().collect::<Vec<_>>()[..] else { panic!("{victim}") };
    let store = env::home_dir().unwrap().join("snapshots");
    let mut snapshots = Snapshots::new(store, top.into(), &env::vars().collect());
    let now = snapshots.take().unwrap().id;
    snapshots.apply(snapshots.plan_undo(before, after, &now, &[]).unwrap()).unwrap();
    panic!("it was not killed");
}

fn undo_and_die(tree: &Tree, [before, after]: &Run, last_step: Option<usize>) {
    let mut victim = Command::new(env::current_exe().unwrap());
    victim.args(["--exact", std::thread::current().name().unwrap()]).env_clear().envs(&tree.env);
    victim.env(VICTIM, format!("{}\n{before}\n{after}", tree.top.display()));
    let output = victim.envs(last_step.map(|step| (LAST_STEP, step.to_string()))).output().unwrap();
    assert_eq!(output.status.signal(), Some(Signal::KILL.as_raw()), "{output:?}");
}

#[test]
fn an_undo_killed_at_any_step_leaves_whole_files_and_can_be_finished() {
    play_the_victim();
    for steps_taken in 0..4 {
        let mut tree = Tree::new("mkdir d; echo 1 > a; echo 1 > d/b; echo 1 > z");
        let original = tree.files();
        let run = tree.run("echo 2 > a; rm -r d; echo 2 > new; echo 2 > z");
        let edited = tree.files();

        undo_and_die(&tree, &run, Some(steps_taken));

        assert_eq!(tree.plan(&run).files.len(), 4 - steps_taken);
        for (path, file) in tree.files() {
            assert!([original.get(&path), edited.get(&path)].contains(&Some(&file)), "{path:?}");
        }
        assert_eq!(tree.undo(&run)[1], run[0]);
    }
}

#[test]
fn a_killed_snapshot_leaves_no_lock_and_a_sound_store() {
    play_the_victim();
    for indexing in ["head -c 40 | $git \"$@\"", "$git \"$@\""] {
        let mut tree = Tree::new("echo 1 > a");
        let run = tree.run("echo 2 > a");
        let usual = tree.env.clone();
        tree.write("later", "");
        tree.spy_on_git(&format!("[ $1 != index-pack ] || {{ {indexing}; kill -9 $PPID; exit; }}"));

        undo_and_die(&tree, &run, None);

        tree.env = usual;
        tree.restart();
        tree.assert_sound();
        tree.undo(&run);
        assert_eq!(tree.sh("cat a later"), "1\n");
    }
}
