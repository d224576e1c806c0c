//! The rows above and below every view.

use loompad_display::line::beside;
use loompad_display::style::{self, BAD, BOLD, DIM, PLAIN, SHUTTLE, THREAD, WARN};
use loompad_display::{Line, words, work};
use loompad_protocol::{Millis, Mode, Problem};

use crate::actions::{self, Action, Scope};
use crate::advice::reword;
use crate::scene::Scene;
use crate::widgets::spread;

const TABS: [(Scope, Action); 6] = [
    (Scope::Thread, Action::ShowThread),
    (Scope::Chats, Action::ShowChats),
    (Scope::Board, Action::ShowBoard),
    (Scope::Brain, Action::ShowBrain),
    (Scope::Changes, Action::ShowChanges),
    (Scope::Packet, Action::ShowPacket),
];

/// Below this width, only a view other than the thread has the tabs.
const WIDE: usize = 120;
const QUEUED_SHOWN: usize = 3;

pub fn header(scene: &Scene, shown: Scope, width: usize) -> Line {
    let title = scene.activity.title.as_deref().filter(|title| !title.is_empty());
    let title = title.filter(|_| scene.site.chat.is_some()).unwrap_or("new chat");
    let tree = Some(&scene.site.tree).filter(|tree| tree.as_str() != "main");
    let place = Line::new(BOLD, &scene.site.project.name).details(tree).details([title]);

    let totals = scene.totals();
    let mut states = Line::default();
    if totals.working > 0 {
        states.push(THREAD, format_args!("  ● {} working", totals.working));
    }
    if totals.needs_you > 0 {
        let verb = if totals.needs_you == 1 { "needs" } else { "need" };
        states.push(WARN, format_args!("  ? {} {verb} you", totals.needs_you));
    }
    let tabs = TABS.iter().fold(Line::default(), |all, (scope, action)| {
        let key = Some(actions::key_of(*action)).filter(|_| width >= WIDE);
        let style = if *scope == shown { BOLD.underline() } else { DIM };
        let key = key.map(|key| format!("{key} ")).unwrap_or_default();
        all.and(DIM, format_args!("  {key}")).and(style, scope.title())
    });
    let right = match shown {
        Scope::Route | Scope::Compare => states.and(BOLD, format_args!("  {}", shown.title())),
        _ if width >= WIDE => states.then(&tabs),
        Scope::Thread => states,
        _ => tabs,
    };
    spread(place, right, width)
}

/// Keys with a word each, as many as fit.
pub fn hints<'a>(hints: impl IntoIterator<Item = (&'a str, &'a str)>, width: usize) -> Line {
    let mut line = Line::default();
    for (key, word) in hints {
        let dot = if line.is_empty() { "" } else { " · " };
        let longer = line.clone().and(DIM, dot).and(PLAIN, key).and(DIM, format_args!(" {word}"));
        if longer.width() <= width {
            line = longer;
        }
    }
    line
}

pub fn hints_of(scopes: &[Scope], width: usize) -> Line {
    let entries = actions::within(scopes).filter(|entry| !entry.hint.is_empty());
    hints(entries.filter_map(|entry| Some((entry.keys().next()?, entry.hint))), width)
}

/// Who gets the next message, and how.
pub fn target(scene: &Scene) -> Line {
    let Some(agent) = scene.agent() else { return Line::default() };
    let (model, effort) = scene.model().unzip();
    let line = Line::new(style::hue(agent.as_str()).bold(), agent).details(model);
    let style = if scene.mode() == Mode::Full { WARN } else { DIM };
    line.details(effort.flatten()).and(DIM, " · ").and(style, scene.mode())
}

/// The run in progress, and the requests behind it.
pub fn progress(scene: &Scene, doing: Option<Line>, is_waiting: bool, width: usize) -> Vec<Line> {
    let spinner =
        |since: Millis| Line::new(THREAD, format_args!("{} ", work::spinner(scene.now - since)));
    let stop = format!("{} to interrupt", actions::key_of(Action::Interrupt));
    let row = match (scene.running(), scene.starting()) {
        (Some(run), _) if is_waiting || run.stall.is_some() => None,
        (Some(run), _) => {
            let doing =
                doing.unwrap_or_else(|| Line::plain(format_args!("{} is working", run.agent)));
            let time = words::seconds(scene.now - run.started);
            let details = Line::default().details([time, stop]);
            Some(
                spinner(run.started)
                    .then(&doing)
                    .clip(width.saturating_sub(details.width()))
                    .then(&details),
            )
        }
        (None, Some(request)) => {
            Some(spinner(0).and(PLAIN, format_args!("starting {}", request.agent)).details([stop]))
        }
        (None, None) => None,
    };

    let queued: Vec<_> = scene.queued().filter(|request| request.blocker.is_some()).collect();
    let shown = queued.iter().take(QUEUED_SHOWN).map(|request| {
        let wait =
            request.blocker.as_ref().filter(|_| scene.running().is_none()).map(words::blocker);
        let line =
            Line::new(DIM, "↳ queued for ").and(style::hue(request.agent.as_str()), &request.agent);
        line.details(wait).and(DIM, ": ").and(PLAIN, &request.excerpt)
    });
    let more = queued.len().checked_sub(QUEUED_SHOWN).filter(|more| *more > 0);
    let more = more.map(|more| Line::new(DIM, format_args!("↳ and {more} more")));
    row.into_iter().chain(shown).chain(more).collect()
}

/// Something that one key does.
pub fn offer(reason: Line, deed: Option<String>, width: usize) -> Vec<Line> {
    let Some(deed) = deed else { return reason.wrap(width) };
    let key = Line::new(SHUTTLE.bold(), actions::key_of(Action::TakeOffer));
    reason.and(DIM, " · ").then(&key).and(SHUTTLE, format_args!(" {deed}")).wrap(width)
}

pub fn problem(problem: &Problem, width: usize) -> Vec<Line> {
    let mut lines = beside(&Line::new(BAD.bold(), "✗ "), BAD, &words::problem(problem), width);
    let hint = reword(problem.hint.as_deref().unwrap_or_default());
    lines.extend(beside(&Line::spaces(2), DIM, &hint, width));
    lines
}
