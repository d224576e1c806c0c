//! Many projects that stream at once, to clients of which one has stopped reading.

use std::io::{BufRead, BufReader};
use std::process::Child;
use std::thread;
use std::time::Instant;

use anyhow::{Result, ensure};
use loompad_testkit::Loom;

use super::{Figure, timed};

const PROJECTS: usize = 20;
const CLIENTS: usize = 10;

/// In each project. A command makes two events, of which one has 1 kB of output.
const COMMANDS: usize = 2_500;

pub fn measure(loom: &Loom) -> Result<Vec<Figure>> {
    loom.add_scripted("scripted", &[]);
    let projects: Vec<_> =
        (0..PROJECTS).map(|it| loom.repository(&format!("project-{it}"))).collect();
    let run = |project: usize, arguments: &[&str]| {
        let mut command = loom.cli(arguments);
        command.current_dir(&projects[project]);
        command
    };
    (0..PROJECTS)
        .try_for_each(|it| timed(&mut run(it, &["send", "-a", "scripted", "ready"])).map(drop))?;
    let clients = (0..CLIENTS).map(|it| run(it, &["log", "--follow", "--json"]).spawn());
    let mut clients = clients.collect::<Result<Vec<_>, _>>()?;
    let (stalled, others) = clients.split_at_mut(1);

    let start = Instant::now();
    let counts = thread::scope(|scope| {
        let readers: Vec<_> =
            others.iter_mut().map(|it| scope.spawn(|| count_results(it))).collect();
        for project in 0..PROJECTS {
            timed(&mut run(project, &["send", "--detach", &format!("logs {COMMANDS}")]))?;
        }
        // Each of these waits its turn, so it ends after its project's flood.
        (0..PROJECTS).try_for_each(|it| timed(&mut run(it, &["send", "done"])).map(drop))?;
        anyhow::Ok(Vec::from_iter(readers.into_iter().filter_map(|reader| reader.join().ok())))
    })?;
    let rate = (PROJECTS * COMMANDS * 2) as f64 / start.elapsed().as_secs_f64();
    ensure!(counts == [COMMANDS; CLIENTS - 1], "the clients got {counts:?} results");
    ensure!(count_results(&mut stalled[0]) == COMMANDS, "the stalled client lost events");

    let memory = Figure::peak_memory("Daemon memory at its highest meanwhile", loom, 200)?;
    clients
        .iter_mut()
        .try_for_each(|client| client.kill().and_then(|()| client.wait().map(drop)))?;
    let rate = Figure {
        measure: format!(
            "{PROJECTS} projects streaming at once to {CLIENTS} clients, one of them stalled"
        ),
        result: format!("{:.0},000 events a second", (rate / 1e3).floor()),
        budget: "10,000 a second".to_owned(),
        is_met: rate >= 10_000.0,
    };
    Ok(vec![rate, memory])
}

/// Reads up to the end of the second run, which is the flood.
fn count_results(client: &mut Child) -> usize {
    let output = BufReader::new(client.stdout.as_mut().expect("stdout is piped"));
    let mut ends = 0;
    let flood = output.lines().map_while(Result::ok).take_while(|line| {
        ends += usize::from(line.contains(r#""kind":"run_ended""#));
        ends < 2
    });
    flood.filter(|line| line.contains(r#""kind":"tool_result""#)).count()
}
