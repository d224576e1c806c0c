//! Snapshots of a repository, against `git status` of the same one.

use std::time::{Duration, Instant};

use anyhow::Result;
use loompad_testkit::Loom;
use loompad_workspace::Snapshots;

use super::{Figure, p95_of, timed};

const ROUNDS: usize = 40;

pub fn measure(loom: &Loom) -> Result<Vec<Figure>> {
    let mut status = loom.command("git");
    status.args(["status", "--porcelain"]);

    // About as many patterns as the common templates have, and one that matches.
    let patterns: String = (0..50).map(|n| format!("*.x{n}\nout{n}/\n/gen{n}/**/tmp\n")).collect();
    loom.write(".gitignore", patterns);
    loom.write("out0/built", "");

    let (mut figures, mut written) = (Vec::new(), 0);
    for (files, label) in [(1_000, "1,000"), (35_000, "35,000")] {
        for number in std::mem::replace(&mut written, files)..files {
            let path = format!("src/{}/{}/{number}.txt", number / 500, number / 10);
            loom.write(path, format!("line of file {number}\n").repeat(200));
        }
        let commit = "git add --all && git -c gc.auto=0 commit --quiet --message More";
        timed(loom.command("sh").args(["-c", commit]))?;

        let store = loom.root().join(format!("snapshots-{files}"));
        let mut snapshots = Snapshots::new(store, loom.project(), &loom.env());
        let first = take(&mut snapshots)?;
        figures.push(Figure::time(format!("First snapshot, {label} files"), first, 5_000));

        for (state, edits) in [("unchanged", false), ("one edited", true)] {
            let (mut ours, mut gits) = (Vec::new(), Vec::new());
            for round in 0..ROUNDS {
                if edits {
                    loom.write("src/0/0/0.txt", format!("round {round}\n"));
                }
                gits.push(timed(&mut status)?);
                ours.push(take(&mut snapshots)?);
            }
            let measure = format!("Snapshot, {label} files, {state}");
            // In a small tree, most of the time goes to putting the edit safely on disk.
            figures.push(if edits && files == 1_000 {
                Figure::time(measure, p95_of(ours), 15)
            } else {
                Figure::ratio(measure, p95_of(ours), ("`git status`", p95_of(gits)), 1.5)
            });
        }
    }
    Ok(figures)
}

fn take(snapshots: &mut Snapshots) -> Result<Duration> {
    let start = Instant::now();
    snapshots.take()?;
    Ok(start.elapsed())
}
