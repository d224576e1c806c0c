//! The project's memory, as agents and helpers read it and propose changes to it.

use loompad_brain::describe_memory;
use loompad_brain::memory::{Rejection, Turn, Wanted, retrieve, verify};
use loompad_protocol::{
    AgentId, Author, Body, CONFIDENCE_FLOOR, Channel, ChatId, Code, Memory, MemoryId, MemoryState,
    NewMemory, Note, Problem, Proposal, RunId,
};
use loompad_store::NewEvent;

use super::ProjectActor;
use super::memories::users_note;
use super::process::Seat;
use crate::staleness::Files;
use crate::{Result, input, now};

/// The most memories in one answer of `recall`.
const RECALLED: usize = 7;

impl ProjectActor {
    /// Verifies one proposal about a turn, and commits it as `agent`'s. Returns the memory that
    /// it added or forgot. A proposal that is refused gives [`Code::Invalid`], and stores nothing.
    pub(super) fn commit_proposal(
        &mut self,
        turn: &Turn,
        candidates: &[Memory],
        (author, agent): (Author, &AgentId),
        proposal: Proposal,
    ) -> Result<Memory> {
        if self.is_candidate(turn.chat)? {
            return Err(Problem::new(
                Code::Forbidden,
                "this work is only a proposal, so it cannot change the project's memory",
            )
            .hint("Say it in your answer, which the project gets if the user picks it."));
        }
        let mut files = self.files_of(turn.chat)?;
        let exists = |path: &str| files.has(path);
        let mut body = verify(self.store(), turn, candidates, author, proposal, exists)?;
        let mut id = MemoryId(self.journal.next_id()?.0);
        match &mut body {
            Body::MemoryAdded { note, .. } => note.files = files.sketch(&note.entities),
            Body::MemoryForgotten { memory, .. } => id = *memory,
            _ => {}
        }
        self.journal.commit([NewEvent::in_chat(turn.chat, body).agent(agent).run(turn.run)])?;
        self.memory(id)
    }

    /// The text of a run that proposals are checked against.
    fn turn(&self, run: RunId) -> Result<Turn> {
        Turn::read(self.store(), run)?
            .ok_or_else(|| Problem::new(Code::NotFound, format!("there is no run {run}")))
    }

    /// The `recall` tool. In a run, each memory gets a number by which `remember` can name it.
    pub(super) fn recall(
        &mut self,
        chat: ChatId,
        seat: Option<&Seat>,
        query: &str,
    ) -> Result<String> {
        input::check_query(query)?;
        let wanted =
            Wanted { chat: Some(chat), now: now(), limit: RECALLED, only: &Memory::is_trusted };
        let mut found = retrieve(self.store(), query, wanted)?;
        self.files_of(chat)?.mark_stale(&mut found);
        let open = seat.and_then(|seat| Some((seat, self.processes.get_mut(seat)?.turn.as_mut()?)));
        let Some((seat, turn)) = open.filter(|_| !found.is_empty()) else {
            return Ok(found.iter().map(describe_memory).collect());
        };
        let memories = found.iter().map(|memory| memory.id).collect();
        self.journal.record(seat.event(Some(turn.run), Body::MemoriesRecalled { memories }));
        let numbered = (turn.candidates.len() + 1..).zip(&found);
        let list =
            numbered.map(|(number, it)| format!("{number}. {}", describe_memory(it))).collect();
        turn.candidates.extend(found);
        Ok(list)
    }

    /// The `remember` tool.
    pub(super) fn propose(
        &mut self,
        chat: ChatId,
        seat: Option<&Seat>,
        proposal: Proposal,
    ) -> Result<String> {
        let open = seat.and_then(|seat| Some((seat, self.processes.get(seat)?.turn.as_ref()?)));
        let memory = match open {
            Some((seat, open)) => {
                let (mut turn, candidates) = (self.turn(open.run)?, open.candidates.clone());
                let drafts = open.drafts.iter().filter(|draft| draft.channel == Channel::Message);
                drafts.for_each(|draft| turn.add_draft(&draft.text));
                self.commit_proposal(&turn, &candidates, (Author::Agent, &seat.agent), proposal)?
            }
            None => self.suggest(chat, proposal)?,
        };
        let id = memory.id;
        Ok(match memory.contradicts {
            _ if memory.state == MemoryState::Forgotten => format!("Forgot memory #{id}."),
            Some(old) => format!(
                "Only the user can change memory #{old}, so it stands. Yours is #{id}, for them to choose."
            ),
            None if memory.is_trusted() => format!("Stored as memory #{id}."),
            None => format!("Stored as memory #{id}. No agent gets it until the user confirms it."),
        })
    }

    /// An agent outside Loom has no turn to check, so what it adds waits for the user.
    fn suggest(&mut self, chat: ChatId, proposal: Proposal) -> Result<Memory> {
        let Proposal::Add(claim) = proposal else {
            return Err(Problem::new(
                Code::Forbidden,
                "an agent outside Loom can only add memories",
            )
            .hint("The user can run `loom memory edit` or `loom memory forget`."));
        };
        let (text, kind, entities) = (claim.text, Some(claim.kind), claim.entities);
        let new = NewMemory { text, kind, entities, ..NewMemory::default() };
        let note = users_note(new, &mut self.files_of(chat)?)?;
        if !self.store().memories_saying(&note.text)?.is_empty() {
            return Err(Rejection::Duplicate.into());
        }
        let note = Note { author: Author::Agent, confidence: CONFIDENCE_FLOOR / 2.0, ..note };
        let id = MemoryId(self.journal.next_id()?.0);
        let added = Body::MemoryAdded { note, supersedes: None, contradicts: None };
        self.journal.commit([NewEvent::in_chat(chat, added)])?;
        self.memory(id)
    }

    pub(super) fn files_of(&self, chat: ChatId) -> Result<Files> {
        Ok(Files::of(self.tree(&self.chat(chat)?.tree)?.path))
    }
}
