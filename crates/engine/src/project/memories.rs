//! The project's memory, as the user reads and changes it.

use std::collections::HashMap;

use loompad_brain::memory::{Wanted, entities_in, retrieve};
use loompad_protocol::{
    Author, Body, ChatId, Code, Event, Memory, MemoryEdit, MemoryId, MemoryQuery, MemoryState,
    NewMemory, Note, Problem, Remembered, Scope, Vantage, limits,
};
use loompad_store::{NewEvent, mask_secrets, wording};
use unicode_normalization::UnicodeNormalization;

use super::ProjectActor;
use crate::staleness::Files;
use crate::{Result, input, now};

const DEFAULT_HITS: usize = 10;

impl ProjectActor {
    pub fn memories(&self, from: &Vantage, query: &MemoryQuery) -> Result<Vec<Memory>> {
        let (chat, now) = (from.chat, now());
        let is_of_kind = |it: &Memory| query.kind.is_none_or(|kind| it.note.kind == kind);
        let mut memories = match &query.text {
            Some(text) => {
                input::check_query(text)?;
                let limit = query.limit.unwrap_or(DEFAULT_HITS);
                retrieve(self.store(), text, Wanted { chat, now, limit, only: &is_of_kind })?
            }
            None => (self.store().memories()?.into_iter())
                .filter(|it| {
                    is_of_kind(it) && (query.all || it.is_current(now) && it.applies_in(chat))
                })
                .take(query.limit.unwrap_or(usize::MAX))
                .collect(),
        };
        self.files(from)?.mark_stale(&mut memories);
        Ok(memories)
    }

    /// Adds all of them, or none. A text that the user already has adds nothing, and one that was
    /// only inferred so far is superseded by theirs.
    pub fn remember(
        &mut self,
        from: &Vantage,
        memories: Vec<NewMemory>,
    ) -> Result<Vec<Remembered>> {
        input::check_memory_count(memories.len())?;
        self.journal.flush()?;
        let (mut files, first, is_list) =
            (self.files(from)?, self.journal.next_id()?, memories.len() > 1);
        let (mut events, mut outcomes, mut added) = (Vec::new(), Vec::new(), HashMap::new());
        for (number, new) in (1..).zip(memories) {
            let located = |problem: Problem| match is_list {
                true => Problem { message: format!("entry {number}: {problem}"), ..problem },
                false => problem,
            };
            let replaced = new.supersedes.map(|id| self.active_memory(id)).transpose();
            let replaced = replaced.map_err(located)?;
            let note = users_note(new, &mut files).map_err(located)?;
            let chat = self.home_of(note.scope, from.chat).map_err(located)?;
            let mut same = self.store().memories_saying(&note.text)?;
            same.retain(|it| it.is_current(now()) && it.applies_in(chat));

            let next = MemoryId(first.0 + events.len() as i64);
            let own = same.iter().find(|it| it.note.author == Author::User && replaced.is_none());
            let id = match own {
                Some(own) => own.id,
                None => *added.entry((wording(&note.text), chat)).or_insert(next),
            };
            outcomes.push(Remembered { id, is_new: id == next });
            if id == next {
                let inferred = same.iter().find(|it| it.note.scope == note.scope);
                let supersedes = replaced.as_ref().or(inferred).map(|old| old.id);
                events
                    .push(by_user(chat, Body::MemoryAdded { note, supersedes, contradicts: None }));
            }
        }
        self.journal.commit(events)?;
        Ok(outcomes)
    }

    /// The memory becomes the user's own, and wins any contradiction that it is part of.
    pub fn edit_memory(
        &mut self,
        from: &Vantage,
        id: MemoryId,
        edit: MemoryEdit,
    ) -> Result<Memory> {
        let Memory { note: old, chat, contradicts, .. } = self.active_memory(id)?;
        let found = entities_in(&old.text);
        let named = old.entities.into_iter().filter(|entity| !found.contains(entity));
        let new = NewMemory {
            text: edit.text.unwrap_or(old.text),
            kind: edit.kind.or(Some(old.kind)),
            entities: edit
                .entities
                .unwrap_or_else(|| named.take(limits::MEMORY_ENTITIES).collect()),
            scope: Some(old.scope),
            expires: edit.expires.or(old.expires.filter(|&end| end > now())),
            supersedes: None,
        };
        let note = users_note(new, &mut self.files(from)?)?;
        let chat = self.home_of(note.scope, chat)?;
        let updated = Body::MemoryUpdated { memory: id, note, supersedes: contradicts };
        let losers = self.store().memories_against(id)?;
        let settled = losers.iter().map(|loser| forgotten(loser.id));
        self.journal.commit(settled.chain([by_user(chat, updated)]))?;
        self.memory(id)
    }

    pub fn forget_memory(&mut self, id: MemoryId) -> Result<Memory> {
        self.active_memory(id)?;
        self.journal.commit([forgotten(id)])?;
        self.memory(id)
    }

    pub fn memory_history(&self, id: MemoryId) -> Result<Vec<Event>> {
        Ok(self.store().memory_history(self.memory(id)?.id)?)
    }

    pub(super) fn memory(&self, id: MemoryId) -> Result<Memory> {
        self.store().memory(id)?.ok_or_else(|| {
            Problem::new(Code::NotFound, format!("this project has no memory {id}"))
                .hint("List them with `loom memory list`.")
        })
    }

    fn active_memory(&self, id: MemoryId) -> Result<Memory> {
        let memory = self.memory(id)?;
        if memory.state != MemoryState::Active {
            return Err(Problem::new(Code::Conflict, format!("memory {id} is no longer in force"))
                .hint(format!("`loom memory history {id}` shows what became of it.")));
        }
        Ok(memory)
    }

    fn files(&self, from: &Vantage) -> Result<Files> {
        Ok(Files::of(self.tree(&from.tree)?.path))
    }

    /// What the user writes for the project is in no chat, so that it outlives them all.
    fn home_of(&self, scope: Scope, chat: Option<ChatId>) -> Result<Option<ChatId>> {
        match (scope, chat) {
            (Scope::Project, _) => Ok(None),
            (Scope::Chat, Some(chat)) => Ok(Some(self.chat(chat)?.id)),
            (Scope::Chat, None) => {
                Err(Problem::new(Code::Invalid, "there is no chat to scope it to")
                    .hint("Start one with `loom chat new`."))
            }
        }
    }
}

pub(super) fn users_note(new: NewMemory, files: &mut Files) -> Result<Note> {
    let NewMemory { text, kind, mut entities, scope, expires, .. } = new;
    input::check_memory(&text, &entities, expires)?;
    // macOS and some editors write é as two characters, which would match no file or other memory.
    let text: String = mask_secrets(text.trim()).nfc().collect();
    entities.iter_mut().for_each(|entity| *entity = entity.nfc().collect());
    entities.extend(entities_in(&text));
    entities.sort();
    entities.dedup();
    Ok(Note {
        kind: kind.unwrap_or_default(),
        text,
        files: files.sketch(&entities),
        entities,
        scope: scope.unwrap_or_default(),
        author: Author::User,
        confidence: 1.0,
        evidence: None,
        expires,
    })
}

fn forgotten(memory: MemoryId) -> NewEvent {
    by_user(None, Body::MemoryForgotten { memory, author: Author::User, evidence: None })
}

fn by_user(chat: Option<ChatId>, body: Body) -> NewEvent {
    NewEvent { chat, agent: None, run: None, body }
}
