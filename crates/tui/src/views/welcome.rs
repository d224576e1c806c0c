//! What a chat with nothing in it shows.

use loompad_display::Line;
use loompad_display::line::beside;
use loompad_display::style::{self, BOLD, DIM, GOOD, PLAIN, SHUTTLE, THREAD};
use loompad_display::table::Table;
use loompad_protocol::Agent;

use crate::scene::Scene;

const WITH_AGENTS: &str = "Write below. Tab switches agent at any time, and the next one is told \
    all that you have said.";

const WITH_NONE: &str = "No agent was found. Install one and open Loom again, or press Enter to \
    watch a handoff between two scripted agents, which needs no account.";

const OTHERS: &str = "Any other agent that speaks ACP: loom agent add NAME --kind acp -- COMMAND";

pub fn lines(scene: &Scene, width: usize) -> Vec<Line> {
    let Some(agents) = &scene.agents else { return Vec::new() };
    let room = width.saturating_sub(4);
    let text = |style, text| beside(&Line::default(), style, text, room);
    let mark = Line::new(THREAD, "┃┃┃").and(SHUTTLE, "⟿  ").and(BOLD, "Loom");
    let parts = [
        mark.and(DIM, "  one conversation across coding agents").wrap(room),
        Table::new(agents.iter().map(row)).render(room),
        text(DIM, OTHERS),
        text(PLAIN, if scene.has_no_agent() { WITH_NONE } else { WITH_AGENTS }),
    ];
    let lines = parts.into_iter().flat_map(|part| [Line::default()].into_iter().chain(part));
    lines.map(|line| Line::spaces(3).then(&line)).collect()
}

fn row(agent: &Agent) -> [Line; 2] {
    let name = agent.name.as_str();
    match agent.program {
        Some(_) => [
            Line::new(GOOD, "✓ ").and(style::hue(name), name),
            Line::plain("found").details(&agent.role),
        ],
        None => [
            Line::new(DIM, format_args!("· {name}")),
            Line::new(DIM, agent.install.as_deref().unwrap_or("not found; see loom doctor")),
        ],
    }
}
