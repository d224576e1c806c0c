//! Assembles the packet: all that the user said, and as much of the rest as fits.

mod block;
mod draft;
mod evidence;
mod frame;
mod instructions;
mod memories;
mod needs;
mod novelty;
mod pins;
mod quote;
mod room;
mod route;
mod said;
mod state;
mod summaries;
mod words;
mod work;

use loompad_protocol::{ChatId, Event, EventId, Hold, Packet, Preview, Receipt};
use loompad_store::{Binding, Result, Store, Strand};

use self::draft::Draft;
use self::evidence::{Bar, Leads};
use self::frame::Frame;
pub use self::instructions::Instructions;
pub use self::memories::{MemoryNews, describe_memory};
use self::needs::{Needs, Occasion};
pub use self::pins::describe_pins;
use self::room::bytes;
pub use self::room::{Budget, tokens};
pub use self::route::{Briefing, read_verdict};
use self::state::State;
use self::words::{Limits, Words};

/// The native session that a packet is for.
#[derive(Clone, Copy, Debug)]
pub struct Recipient<'a> {
    pub chat: ChatId,
    /// `None` for a session that knows nothing.
    pub binding: Option<&'a Binding>,
    pub role: Option<&'a str>,
    pub branch: Option<&'a str>,
    /// The message that follows the packet. On a retry it is already in the history.
    pub request: Option<EventId>,
    /// Its text.
    pub request_text: &'a str,
    /// The user has agreed that their words may be condensed to fit the ceiling.
    pub may_condense: bool,
    /// The session has Loom's tools for looking things up.
    pub has_tools: bool,
    /// The instruction files that its agent does not load by itself.
    pub instructions: &'a [Instructions],
    pub memory: &'a MemoryNews,
    pub budget: Budget,
}

/// Chooses what `recipient` is told, up to the store's last event. The request is held if the pins
/// pass the ceiling, or if the user's words leave the state no room and may not be condensed.
pub fn assemble(store: &Store, recipient: &Recipient) -> Result<Preview> {
    store.read_at_once(|| choose(store, recipient))
}

fn choose(store: &Store, recipient: &Recipient) -> Result<Preview> {
    let Budget { target, ceiling } = recipient.budget;
    let needs = Needs::of(store, recipient)?;
    let mut frame = Frame::new(store, recipient, &needs)?;
    let mut words = Words::new(store, recipient.request, needs.words.through);
    let below_ceiling = bytes(ceiling).checked_sub(frame.bytes());
    let limits = Limits {
        most: below_ceiling.unwrap_or(0),
        state: State::least_room(store, needs.state)?,
        reserve: below_ceiling.and(recipient.may_condense.then(|| recipient.budget.reserve())),
    };
    let leads = Leads::new(store, recipient)?;
    let missed = if needs.words.is_none() && !leads.is_empty() {
        // All of a chat's words take about as long to read as its evidence does to find.
        let words_first = || {
            let missed = words.take_missed(needs.words, limits)?;
            leads.follow(store).map(|()| missed)
        };
        store.read_beside(words_first, |store| leads.follow(store))?
    } else {
        words.take_missed(needs.words, limits)?
    };

    let others_spoke = missed > 0 || store.newest_unseen(needs.work, Strand::LastReply)?.is_some();
    if !others_spoke {
        frame.omit_known_pins();
    }
    let has_news = others_spoke || frame.has_news() || State::has_news(store, needs.work)?;
    let needed = tokens(frame.bytes() + missed);
    if has_news && needed > ceiling && !words.is_condensed {
        return Ok(Preview::Held(Hold {
            needed,
            needed_condensed: tokens(frame.bytes()),
            ceiling,
        }));
    }

    let mut receipt = Receipt {
        since: needs.work.through,
        through: store.head()?,
        target,
        ceiling,
        has_tools: recipient.has_tools,
        refresh: matches!(needs.occasion, Occasion::Compacted { .. }),
        ..Receipt::default()
    };
    let has_gaps = needs.has_gaps;
    let mut draft = Draft::new(store, recipient, needs, frame, words);
    if has_news {
        draft.add_state()?;
        draft.add_reminders(others_spoke)?;
    }
    let has_knowledge = draft.add_memories(&mut receipt) | draft.add_instructions(&mut receipt);
    if has_news || has_knowledge {
        draft.add_evidence(leads, Bar::WorthAdding)?;
    } else if !(has_gaps && draft.add_evidence(leads, Bar::WorthAPacket)?) {
        return Ok(Preview::Ready(Packet { text: String::new(), receipt }));
    }
    draft.fill()?;
    draft.finish(receipt).map(Preview::Ready)
}

/// One event as a packet shows it whole: labelled, masked and quoted. Empty for an event that no
/// packet shows.
pub fn describe(store: &Store, event: &Event) -> Result<String> {
    let statements = store.statements(event.id)?;
    if statements.is_empty() {
        return Ok(block::render(event, block::WHOLE).text);
    }
    said::render_whole(store, statements)
}
