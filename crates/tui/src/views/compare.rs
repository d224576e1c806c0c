//! Several agents' proposals for one message, side by side.

use loompad_display::line::beside;
use loompad_display::style::{self, BAD, BOLD, DIM, GOOD, PLAIN, THREAD, WARN};
use loompad_display::words::count;
use loompad_display::{Line, changes, knowledge, markdown, words};
use loompad_protocol::{AgentId, Candidate, ChatId, Comparison, EventId, Pick, Progress};
use ratatui::layout::{Constraint, Layout, Rect};

use super::patch::Patch;
use super::{View, say};
use crate::actions::{Action, Scope};
use crate::effect::{Order, Query};
use crate::input::Answer;
use crate::intent::Intent;
use crate::scene::Scene;
use crate::widgets::{Canvas, Item, List, Menu, Prompt, Scroll, cut_top, marked};

const NARROWEST_COLUMN: u16 = 36;
const FILES_SHOWN: usize = 6;
/// The rest of a longer answer is in the candidate's chat.
const ANSWER_BYTES: usize = 20_000;

const NONE: &str = "This chat has had no comparison. Start one with /compare TEXT: each agent \
    works in a copy of the tree, and yours stays as it is until you pick.";

#[derive(Default)]
pub struct Compare {
    /// `None` for the chat's last.
    id: Option<EventId>,
    is_known: bool,
    comparison: Option<Comparison>,
    columns: List,
    scrolls: Vec<Scroll>,
}

impl Compare {
    pub fn new(id: Option<EventId>) -> Self {
        Self { id, ..Self::default() }
    }
}

impl View for Compare {
    fn scope(&self) -> Scope {
        Scope::Compare
    }

    fn query(&self, _: &Scene) -> Option<Query> {
        Some(Query::Comparison(self.id))
    }

    fn take(&mut self, answer: Answer, _: &Scene) {
        let Answer::Comparison(comparison) = answer else { return };
        let candidates = comparison.as_ref().map_or(0, |it| it.candidates.len());
        self.scrolls.resize_with(candidates, Scroll::default);
        (self.comparison, self.is_known) = (comparison, true);
    }

    fn act(&mut self, action: Action, _: &Scene) -> Option<Intent> {
        let Comparison { id, candidates, .. } = self.comparison.as_ref()?;
        let (id, at, all) = (*id, self.columns.selected, candidates.len());
        let candidate = candidates.get(at)?;
        match action {
            Action::Move(motion) => self.scrolls[at].go(motion),
            Action::Right => self.columns.selected = (at + 1) % all,
            Action::Left => self.columns.selected = (at + all - 1) % all,
            Action::Open => return Some(Intent::Query(Query::Locate(candidate.chat, None))),
            Action::Keep => return Some(pick(id, candidate).into()),
            Action::Edit => {
                let (chat, agent) = (candidate.chat, candidate.agent.clone());
                return Some(Intent::show(Proposal {
                    comparison: id,
                    chat,
                    agent,
                    patch: Patch::default(),
                }));
            }
            Action::Add => {
                let tell = move |text| Order::TellCandidates(id, text);
                return Some(Prompt::new("To every candidate", "", tell).into());
            }
            Action::Delete => {
                let note =
                    "The candidates are stopped, and their copies of the tree removed.".to_owned();
                let discard = Item::plain("Discard them", Order::Discard(id));
                return Some(Menu::confirm("Discard the comparison?", note, [discard]).into());
            }
            _ => {}
        }
        None
    }

    fn draw(&mut self, canvas: &mut Canvas, mut area: Rect, _: &Scene) {
        let Some(Comparison { text, candidates, .. }) = &self.comparison else {
            return say(canvas, area, if self.is_known { NONE } else { "" });
        };
        let shown = self.columns.window(candidates.len(), (area.width / NARROWEST_COLUMN).into());
        let place = (shown.len() < candidates.len())
            .then(|| format!("{} of {}  ", self.columns.selected + 1, candidates.len()));
        let task = knowledge::one_line(&text[..text.floor_char_boundary(1_000)]);
        let heading = Line::new(DIM, place.unwrap_or_default()).and(BOLD, format_args!("> {task}"));
        canvas.line(cut_top(&mut area, 2), heading);

        let places =
            Layout::horizontal(vec![Constraint::Fill(1); shown.len()]).spacing(3).split(area);
        for (index, mut place) in shown.zip(places.iter().copied()) {
            let (candidate, width) = (&candidates[index], place.width.into());
            canvas.line(
                cut_top(&mut place, 1),
                marked(name(candidate), index == self.columns.selected),
            );
            canvas.rule(cut_top(&mut place, 1));
            let lines: std::rc::Rc<[Line]> = body(candidate, width).into();
            let layout =
                self.scrolls[index].lay_out(1, place.height.into(), &mut |_| lines.clone());
            canvas.lines(place, layout.rows.into_iter().map(|(_, line)| line));
        }
    }
}

fn pick(id: EventId, candidate: &Candidate) -> Menu {
    let files = count(candidate.files.len() + candidate.more as usize, "file");
    let mut note = format!("This applies its changes to {files} here, which can be undone.");
    if candidate.stale {
        note.push_str(" It is stale: it was not sent all that you have said since.");
    }
    let pick = Order::Pick(id, Pick { candidate: candidate.chat, stale: candidate.stale });
    Menu::confirm(format!("Pick {}'s work?", candidate.agent), note, [Item::plain("Pick it", pick)])
}

fn name(candidate: &Candidate) -> Line {
    let (style, word) = match candidate.state {
        _ if candidate.picked.is_some() => (GOOD, "picked"),
        Progress::Working => (THREAD, "working"),
        Progress::Waiting => (WARN, "needs you"),
        Progress::Completed => (GOOD, "done"),
        Progress::Interrupted => (WARN, "interrupted"),
        Progress::Failed => (BAD, "failed"),
    };
    let agent = Line::new(style::hue(candidate.agent.as_str()).bold(), &candidate.agent);
    let line = agent.and(DIM, " · ").and(style, word).details(&candidate.model);
    line.and(WARN, if candidate.stale { " · stale" } else { "" })
}

fn body(candidate: &Candidate, width: usize) -> Vec<Line> {
    let Candidate { files, more, answer, problem, waiting, .. } = candidate;
    let warn = |text: &str| beside(&Line::new(WARN, "! "), WARN, text, width);
    let mut lines: Vec<_> = problem.iter().flat_map(|it| warn(&words::problem(it))).collect();
    if !waiting.is_empty() {
        lines.extend(warn("It waits for you in its chat."));
    }
    let shown = &files[..files.len().min(FILES_SHOWN)];
    lines.extend(changes::files(shown, more + (files.len() - shown.len()) as u32));
    if candidate.state != Progress::Working {
        lines.extend(files.is_empty().then(|| Line::new(DIM, "no file changed")));
        lines.extend(Line::new(DIM, words::usage(&candidate.usage).join(" · ")).wrap(width));
    }
    lines.push(Line::default());
    let start = &answer[..answer.floor_char_boundary(ANSWER_BYTES)];
    lines.extend(markdown::render(start, width).iter().flat_map(|line| line.wrap_indented(width)));
    lines.extend((start.len() < answer.len()).then(|| Line::new(DIM, "… the rest is in its chat")));
    lines
}

/// One candidate's diff.
struct Proposal {
    comparison: EventId,
    chat: ChatId,
    agent: AgentId,
    patch: Patch,
}

impl View for Proposal {
    fn scope(&self) -> Scope {
        Scope::Patch
    }

    fn query(&self, _: &Scene) -> Option<Query> {
        Some(Query::CandidateDiff(self.comparison, self.chat))
    }

    fn take(&mut self, answer: Answer, _: &Scene) {
        if let Answer::Diff(mut diff) = answer {
            self.patch.load(&mut diff);
        }
    }

    fn act(&mut self, action: Action, _: &Scene) -> Option<Intent> {
        self.patch.act(action)
    }

    fn draw(&mut self, canvas: &mut Canvas, mut area: Rect, _: &Scene) {
        let agent = Line::new(style::hue(self.agent.as_str()).bold(), &self.agent);
        canvas.line(cut_top(&mut area, 1), agent.and(PLAIN, " proposes"));
        self.patch.draw(canvas, area);
    }
}
