//! A packet in the making: the mandatory parts, and the order in which the rest gets room.

use loompad_protocol::{EntryKind, Packet, Receipt};
use loompad_store::{Coverage, Pick, Result, Store};

use super::evidence::{Bar, Leads};
use super::frame::{self, Block, Frame};
use super::needs::{Needs, Occasion};
use super::room::{Room, bytes, tokens};
use super::state::State;
use super::summaries::Summaries;
use super::words::Words;
use super::work::Work;
use super::{Recipient, instructions};

/// A strained session's reminders halve with each compaction, down to this many halvings.
const MOST_STRAIN: u32 = 4;

pub struct Draft<'a> {
    store: &'a Store,
    recipient: &'a Recipient<'a>,
    needs: Needs<'a>,
    frame: Frame,
    words: Words<'a>,
    work: Work<'a>,
    state: State,
    summaries: Summaries,
    topics: String,
    /// What is left of the target.
    room: Room,
    /// What is left of the ceiling beyond that.
    spare: Room,
}

impl<'a> Draft<'a> {
    pub fn new(
        store: &'a Store,
        recipient: &'a Recipient,
        needs: Needs<'a>,
        frame: Frame,
        words: Words<'a>,
    ) -> Self {
        let (room, spare) = recipient.budget.rooms_beside(frame.bytes() + words.bytes());
        let (work, state) = (Work::new(store, needs.work), State::default());
        Self {
            store,
            recipient,
            needs,
            frame,
            words,
            work,
            state,
            summaries: Summaries::default(),
            topics: String::new(),
            room,
            spare,
        }
    }

    pub fn add_state(&mut self) -> Result<()> {
        self.state = State::describe(
            &mut self.work,
            self.needs.state,
            self.recipient.branch,
            &mut self.room,
        )?;
        Ok(())
    }

    /// Repeats words that the session was sent before. `others_spoke` says that it has been away.
    pub fn add_reminders(&mut self, others_spoke: bool) -> Result<()> {
        let (everything, budget) = (Coverage::none(self.recipient.chat), self.recipient.budget);
        match self.needs.occasion {
            Occasion::Return if others_spoke => {
                let most = budget.reserve().min(self.room.left() / 3 * 2);
                self.room.at_most(most, |room| self.words.repeat(everything, Pick::Standing, room))
            }
            Occasion::Compacted { strain: strain @ 1.. } => {
                let most = bytes(budget.target) >> strain.min(MOST_STRAIN);
                self.room
                    .at_most(most, |room| self.words.repeat(everything, Pick::Weightiest, room))
            }
            _ => Ok(()),
        }
    }

    /// Returns whether the session is told anything new of them.
    pub fn add_instructions(&mut self, receipt: &mut Receipt) -> bool {
        let news = instructions::News::new(self.recipient.instructions, self.recipient.binding);
        let (section, supplied) = self.room.share(1, 2, |room| news.render(room));
        receipt.instructions = supplied;
        self.frame.add_knowledge(&section);
        !section.is_empty()
    }

    /// Returns whether the session is told anything new of them.
    pub fn add_memories(&mut self, receipt: &mut Receipt) -> bool {
        let section = self.room.share(1, 2, |room| self.recipient.memory.render(room, receipt));
        self.frame.add_knowledge(&section);
        !section.is_empty()
    }

    /// Returns whether anything bears on the request strongly enough.
    pub fn add_evidence(&mut self, leads: Leads, bar: Bar) -> Result<bool> {
        let Self { recipient, words, work, .. } = self;
        self.room.share(3, 4, |room| leads.add(recipient, bar, words, work, room))
    }

    /// Spends the rest of the room on pastes and on the newest work.
    pub fn fill(&mut self) -> Result<()> {
        let Self { words, work, room, spare, .. } = self;
        if words.is_condensed {
            self.topics = frame::topics(self.store, self.recipient.chat, room)?;
        }
        // Code and data that the user pasted may use all of the ceiling. Logs share the target.
        spare
            .backed_by(room, |both| words.lengthen_pastes(|kind| kind == EntryKind::Paste, both))?;
        room.share(1, 2, |room| words.lengthen_pastes(EntryKind::is_pasted, room))?;
        self.summaries = Summaries::choose(work, self.needs.work, room)?;
        work.add_newest(room)?;
        work.lengthen(room)?;
        words.lengthen_pastes(EntryKind::is_pasted, room)?;
        spare.backed_by(room, |both| words.stretch_newest_paste(EntryKind::Paste, both))?;
        words.stretch_newest_paste(EntryKind::Log, room)
    }

    pub fn finish(mut self, mut receipt: Receipt) -> Result<Packet> {
        self.frame.account(&mut receipt);
        self.words.account(self.needs.words, &mut receipt)?;
        self.work.account(&mut receipt)?;
        self.state.account(&mut receipt);
        self.summaries.account(&mut receipt);
        tidy(&mut receipt);
        let mut blocks = self.words.render(|event| self.work.has_whole(event));
        let evidence: Vec<_> = self.summaries.render().chain(self.work.render()).collect();
        let share = |blocks: &[Block]| tokens(blocks.iter().map(|block| block.text.len()).sum());
        (receipt.shares.words, receipt.shares.evidence) = (share(&blocks), share(&evidence));
        receipt.shares.state = tokens(self.state.text.len());
        blocks.extend(evidence);
        let text = self.frame.render(blocks, &self.state.text, &receipt, &self.topics);
        receipt.estimated_tokens = tokens(text.len());
        Ok(Packet { text, receipt })
    }
}

/// Lists each event once, under the most that the packet has of it.
fn tidy(Receipt { exact, shortened, referenced, .. }: &mut Receipt) {
    for list in [&mut *exact, shortened, referenced] {
        list.sort();
        list.dedup();
    }
    shortened.retain(|event| exact.binary_search(event).is_err());
    referenced
        .retain(|event| exact.binary_search(event).or(shortened.binary_search(event)).is_err());
}
