//! The state of the work: what is failing, what was changed and what was planned.

use std::ops::ControlFlow;

use loompad_protocol::{Body, Event, EventId, Receipt, StepStatus};
use loompad_store::{Coverage, FileState, Result, Store, Strand, excerpt};

use super::block::{self, verb};
use super::quote::{inline, quote};
use super::room::Room;
use super::work::{self, Work};

/// How many of each to show. Older ones are mostly dead ends that nobody went back to.
const UPHEAVALS: usize = 3;
const FAILURES: usize = 4;
const STALE_PASSES: usize = 3;

#[derive(Default)]
pub struct State {
    pub text: String,
    /// The plan that it shows, and whether that is whole.
    plan: Option<(EventId, bool)>,
    referenced: Vec<EventId>,
}

impl State {
    /// Whether the work has moved on in any way that `coverage` lacks.
    pub fn has_news(store: &Store, coverage: Coverage) -> Result<bool> {
        Ok(store.newest_unseen(coverage, Strand::Work)?.is_some()
            || store.newest_unseen(coverage, Strand::LastChange)?.is_some()
            || open_plan(store, coverage)?.is_some())
    }

    /// The room in which the last reply and the newest failure are sure of their place. A part
    /// may be given only half of what it finds, so that is twice their size.
    pub fn least_room(store: &Store, coverage: Coverage) -> Result<usize> {
        let mut bytes = 0;
        for strand in [Strand::Failures, Strand::LastReply] {
            bytes += store.newest_unseen(coverage, strand)?.map_or(0, work::first_size);
        }
        Ok(2 * bytes)
    }

    /// Describes the state within `room`. The events that it rests on go into `work`, where newer
    /// ones cannot crowd them out. Each part takes a share of what it finds, so all get some.
    pub fn describe(
        work: &mut Work,
        coverage: Coverage,
        branch: Option<&str>,
        room: &mut Room,
    ) -> Result<Self> {
        let store = work.store;
        let mut state = Self::default();
        room.share(1, 2, |room| add_events(work, coverage, Strand::Upheavals, UPHEAVALS, room))?;
        room.share(1, 2, |room| add_events(work, coverage, Strand::Failures, 1, room))?;
        room.share(2, 3, |room| add_events(work, coverage, Strand::LastReply, 1, room))?;
        if let [end] = add_events(work, coverage, Strand::Unfinished, 1, room)?[..] {
            state.add(
                &format!("The last turn did not finish (#{end}), so its work may be half done.\n"),
                room,
            );
        }
        let failures =
            room.share(1, 4, |room| add_events(work, coverage, Strand::Failures, FAILURES, room))?;
        if !failures.is_empty() {
            let ids: Vec<_> = failures.iter().rev().map(|id| format!("#{id}")).collect();
            state.add(
                &format!("Commands that failed and have not passed since: {}\n", ids.join(", ")),
                room,
            );
        }
        if let Some(branch) = branch {
            state.add(&format!("Git branch: {}\n", inline(branch)), room);
        }
        if let Some(plan) = open_plan(store, coverage)? {
            room.share(1, 3, |room| state.add_plan(&plan, room));
        }
        room.share(1, 6, |room| state.add_stale_passes(store, coverage, room))?;
        room.share(1, 6, |room| state.add_files(store, coverage, room))?;
        Ok(state)
    }

    pub fn account(&self, receipt: &mut Receipt) {
        match self.plan {
            Some((plan, true)) => receipt.exact.push(plan),
            Some((plan, false)) => receipt.shortened.push(plan),
            None => {}
        }
        receipt.referenced.extend(&self.referenced);
    }

    fn add(&mut self, text: &str, room: &mut Room) -> bool {
        let fits = room.spend(text.len());
        if fits {
            self.text += text;
        }
        fits
    }

    /// Adds a line about `event` to a list, and the list's heading if this is its first.
    fn list(
        &mut self,
        heading: &mut &str,
        line: &str,
        event: EventId,
        room: &mut Room,
    ) -> ControlFlow<()> {
        if !self.add(&format!("{heading}{}", quote(line)), room) {
            return ControlFlow::Break(());
        }
        *heading = "";
        self.referenced.push(event);
        ControlFlow::Continue(())
    }

    fn add_plan(&mut self, plan: &Event, room: &mut Room) {
        for allowance in [block::WHOLE, room.left() / 5] {
            let block = block::render(plan, allowance);
            if self.add(&format!("{}\n", block.text.trim_end()), room) {
                self.plan = Some((plan.id, !block.shortened));
                return;
            }
        }
    }

    /// The session's own results go stale too, when it is another that edits.
    fn add_stale_passes(
        &mut self,
        store: &Store,
        coverage: Coverage,
        room: &mut Room,
    ) -> Result<()> {
        let Some(change) = store.newest_unseen(coverage, Strand::LastChange)? else {
            return Ok(());
        };
        let mut heading = "These passed, but files have changed since:\n";
        let mut listed = 0;
        store.visit_unseen(Coverage::none(coverage.chat), Strand::Passes, |entry| {
            Ok(match &entry.event.body {
                _ if listed == STALE_PASSES => ControlFlow::Break(()),
                Body::ToolResult(result) if entry.position < change.position => {
                    listed += 1;
                    let line = format!("$ {} (#{})", excerpt(&result.call.input), entry.event.id);
                    self.list(&mut heading, &line, entry.event.id, room)
                }
                _ => ControlFlow::Continue(()),
            })
        })
    }

    fn add_files(&mut self, store: &Store, coverage: Coverage, room: &mut Room) -> Result<()> {
        const MORE: &str = "and more before those\n";
        let mut heading = "Files changed, the latest first:\n";
        let mut flow = ControlFlow::Continue(());
        room.at_most(room.left().saturating_sub(MORE.len()), |room| {
            store.visit_files(coverage, |FileState { path, author, change, event }| {
                let by = author.map_or("not by an agent of this chat".to_owned(), |agent| {
                    format!("by {agent}")
                });
                let line = inline(&format!("{path} ({}, {by})", verb(change)));
                flow = self.list(&mut heading, &line, event, room);
                flow
            })
        })?;
        if flow.is_break() && heading.is_empty() {
            self.add(MORE, room);
        }
        Ok(())
    }
}

/// Puts a strand's newest events into `work`, and returns those that there was room for.
fn add_events(
    work: &mut Work,
    coverage: Coverage,
    strand: Strand,
    most: usize,
    room: &mut Room,
) -> Result<Vec<EventId>> {
    let mut added = Vec::new();
    work.store.visit_unseen(coverage, strand, |entry| {
        let id = entry.event.id;
        let fits = work.add_vital(entry, room)?;
        added.extend(fits.then_some(id));
        Ok(if fits && added.len() < most {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        })
    })?;
    Ok(added)
}

fn open_plan(store: &Store, coverage: Coverage) -> Result<Option<Event>> {
    let plan = store.newest_unseen(coverage, Strand::Plan)?.map(|entry| entry.event);
    Ok(plan.filter(|event| {
        matches!(&event.body, Body::Plan { steps } if steps.iter().any(|step| step.status != StepStatus::Completed))
    }))
}
