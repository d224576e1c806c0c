//! The terminal UI on a chat of 100k events, through a pty.

use std::fs;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use loompad_testkit::{Loom, Terminal};

use super::{Figure, await_index, p95, p95_of};

const EVENTS: usize = 100_000;
const SIZE: (u16, u16) = (120, 40);
const IDLE: Duration = Duration::from_secs(5);

const CODE: [(&str, &str); 3] = [
    (
        "rust",
        "pub fn total(items: &[Item]) -> u64 { items.iter().map(|it| it.cents * 2).sum() } // all",
    ),
    (
        "ts",
        "export const total = (items: Item[]): number => items.reduce((a, b) => a + b.cents, 0);",
    ),
    (
        "python",
        "def total(items: list[Item]) -> int: return sum(it.cents for it in items if it.name != \"\")",
    ),
];

pub fn measure(loom: &Loom) -> Result<Vec<Figure>> {
    loom.add_scripted("scripted", &[]);
    loom.send("scripted", &format!("logs {}", EVENTS / 2));
    await_index(loom)?;
    loom.write("../reply.md", markdown(3) + "Ready now.");
    loom.send("scripted", "drip ../reply.md");
    let open = || {
        let terminal = Terminal::spawn(loom, &loom.bin().join("loom"), &[], SIZE);
        terminal.wait_for("Ready now.");
        terminal.wait_for("scripted · edit");
        terminal
    };
    let first_frame = p95(40, |_| {
        let start = Instant::now();
        let _terminal = open();
        Ok(start.elapsed())
    })?;

    let mut terminal = open();
    let keystroke = keystroke(loom, &mut terminal)?;
    for _ in 0..300 {
        terminal.press("\x1b[5~");
        sleep(Duration::from_millis(10));
    }
    Ok(vec![
        Figure::time("Terminal UI: from `loom` to a screen of a 100k-event chat", first_frame, 50),
        Figure::time("Terminal UI: from a key to its letter, while a reply streams", keystroke, 5),
        idle(terminal.pid())?,
        Figure::resident(
            "Terminal UI: memory after that, and 300 pages of scrolling",
            terminal.pid(),
            30,
        )?,
    ])
}

/// This many paragraphs, each with a block of code.
fn markdown(paragraphs: usize) -> String {
    let paragraph = |(language, code): &(&str, &str)| {
        let prose = "The **total** is worked out `once`, from all the items. ".repeat(6);
        format!("{prose}\n\n```{language}\n{}```\n\n", format!("{code}\n").repeat(6))
    };
    CODE.iter().cycle().take(paragraphs).map(paragraph).collect()
}

/// The reply is about 100 kB, and comes at a thousand pieces a second.
fn keystroke(loom: &Loom, terminal: &mut Terminal) -> Result<Duration> {
    loom.write("../reply.md", markdown(120));
    let request = loom.detach(&["drip ../reply.md"]);
    terminal.wait_for("scripted is working");
    let mut samples = Vec::new();
    for round in 0..300 {
        // Not in step with the frames.
        sleep(Duration::from_micros(5_000 + round % 17 * 1_000));
        let (key, shown) = if round % 2 == 0 { ("§", "› §") } else { ("\x7f", "› Queue") };
        let start = Instant::now();
        terminal.press(key);
        terminal.wait_for(shown);
        samples.push(start.elapsed());
    }
    ensure!(!loom.activity().running.is_empty(), "the reply ended before the typing did");
    loom.outcome(&request);
    Ok(p95_of(samples))
}

/// Linux counts each thread's time on a core in nanoseconds.
fn idle(pid: u32) -> Result<Figure> {
    let spent = || -> Result<Duration> {
        let mut total = Duration::ZERO;
        for thread in fs::read_dir(format!("/proc/{pid}/task"))? {
            let counts = fs::read_to_string(thread?.path().join("schedstat"))?;
            total += Duration::from_nanos(counts.split(' ').next().unwrap_or_default().parse()?);
        }
        Ok(total)
    };
    // The end of the reply is still being drawn.
    sleep(Duration::from_secs(1));
    let before = spent()?;
    sleep(IDLE);
    Ok(Figure::time("Terminal UI: CPU time in 5 idle seconds", spent()? - before, 0))
}
