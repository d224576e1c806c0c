//! Agents' own sessions: listing them, adopting one, and reading what is new in one.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::Arc;
use std::thread;

use loompad_protocol::{
    Adopt, Adopted, AgentId, Body, Code, Imported, NativeSession, NativeSessionQuery,
    NativeSessions, NewChat, Problem, RunId, TreeId,
};
use loompad_store::{KnownSession, excerpt, mask_secrets};
use loompad_transcripts::{Deed, Entry, Listed, Records, Scope, Source};

use super::intake::{Intake, Interest};
use super::slices::Destination;
use crate::Result;
use crate::project::process::Seat;
use crate::project::{ProjectActor, ProjectHandle};

const LISTED_BY_DEFAULT: usize = 10;

/// How many sessions are read at once for a list. For OpenCode, each takes a large process.
const READ_AT_ONCE: usize = 4;

/// An agent, and its records of a tree.
#[derive(Clone)]
pub(super) struct Keeper {
    pub agent: AgentId,
    pub records: Arc<dyn Records>,
}

/// A session that may have begun outside Loom.
struct Candidate {
    keeper: Keeper,
    listed: Listed,
    adopted_by: Option<KnownSession>,
}

impl ProjectHandle {
    pub async fn native_sessions(&self, query: NativeSessionQuery) -> Result<NativeSessions> {
        self.off_the_actor(move |project, interest| {
            let (candidates, notices) = project.candidates(query.tree, query.agent)?;
            let (limit, mut sessions) = (query.limit.unwrap_or(LISTED_BY_DEFAULT), Vec::new());
            let mut rest = &candidates[..];
            while sessions.len() < limit && !rest.is_empty() {
                interest.check()?;
                let next;
                (next, rest) =
                    rest.split_at(READ_AT_ONCE.min(limit - sessions.len()).min(rest.len()));
                sessions.extend(side_by_side(next, Candidate::describe).into_iter().flatten());
            }
            Ok(NativeSessions { sessions, notices })
        })
        .await
    }

    /// Makes a chat of the session, bound to it. If there is one already, that gets what is new.
    /// Either becomes the tree's current chat.
    pub async fn adopt(&self, adopt: Adopt) -> Result<Adopted> {
        let adopted = self.off_the_actor(move |project, interest| {
            let Adopt { tree, agent, session, title } = adopt;
            let (mut candidates, notices) = project.candidates(tree.clone(), agent)?;
            if let Some(part) = &session {
                narrow(&mut candidates, part)?;
            }
            for candidate in candidates {
                let Some(source) = candidate.open()? else { continue };
                let chat = NewChat { tree, folder: candidate.listed.folder.clone(), title };
                let imported = project.take_in(&candidate, &source, chat, interest)?;
                let (agent, session) = (candidate.keeper.agent, candidate.listed.id);
                return Ok(Adopted { agent, session, imported, notices });
            }
            let which = session.map(|part| format!(" `{part}`")).unwrap_or_default();
            let message =
                format!("no session{which} that began outside Loom was held in this tree");
            let hint = "`loom adopt` lists those of Claude Code, Codex and OpenCode.".to_owned();
            Err(Problem::new(Code::NotFound, message)
                .hint([notices, vec![hint]].concat().join(" ")))
        });
        adopted.await.map_err(|problem| super::with_hint(problem, "Nothing was added."))
    }

    /// Adds to a chat what it lacks of a session that it is or was bound to.
    pub(super) fn read_news(
        &self,
        (seat, run): (Seat, Option<RunId>),
        session: &str,
        (records, source): (&dyn Records, &Source),
        interest: &Interest,
    ) -> Result<Imported> {
        let session = session.to_owned();
        let (destination, scope) =
            self.call_blocking(move |actor| actor.prepare_news(seat, run, session))?;
        let mut intake = Intake::open(self, interest, source, destination)?;
        records.format().read(source, &scope, &mut |entry| intake.take(entry))?;
        intake.finish()
    }

    fn take_in(
        &self,
        Candidate { keeper, listed, adopted_by }: &Candidate,
        source: &Source,
        chat: NewChat,
        interest: &Interest,
    ) -> Result<Imported> {
        if let Some(KnownSession { chat: id, agent, .. }) = adopted_by.clone() {
            let seat = Seat { chat: id, agent };
            let news =
                self.read_news((seat, None), &listed.id, (&*keeper.records, source), interest)?;
            let chat = self.call_blocking(move |actor| {
                chat.title.map(|title| actor.rename_chat(id, title)).transpose()?;
                actor.select_chat(id)
            })?;
            return Ok(Imported { chat, ..news });
        }
        let asked = chat.clone();
        self.call_blocking(move |actor| actor.chat_created(asked))?;
        let destination = Destination::adoption(chat, &keeper.agent, &listed.id);
        let mut intake = Intake::open(self, interest, source, destination)?;
        listed.title.iter().try_for_each(|title| intake.take(Entry::Title(title.clone())))?;
        keeper.records.format().read(source, &Scope::Whole, &mut |entry| intake.take(entry))?;
        intake.finish()
    }

    /// The most recently used first, and a notice for each agent that could not be asked.
    fn candidates(
        &self,
        tree: TreeId,
        only: Option<AgentId>,
    ) -> Result<(Vec<Candidate>, Vec<String>)> {
        let keepers = self.call_blocking(move |actor| actor.keepers(&tree, only.as_ref()))?;
        let (mut found, mut notices) = (Vec::new(), Vec::new());
        for (keeper, list) in keepers.iter().zip(side_by_side(&keepers, |it| it.records.list())) {
            match list {
                Ok(list) => found.extend(list.into_iter().map(|listed| (keeper.clone(), listed))),
                Err(problem) if problem.code == Code::AgentMissing => {}
                Err(problem) => notices
                    .push(format!("{} could not list its sessions: {problem}.", keeper.agent)),
            }
        }
        // Two agents of the config can share their records, and Codex lists a rewound thread twice.
        found.sort_by_key(|(_, listed)| Reverse(listed.updated));
        let mut ids = HashSet::new();
        found.retain(|(_, listed)| ids.insert(listed.id.clone()));
        let candidates = self.call_blocking(move |actor| {
            let mut candidates = Vec::new();
            for (keeper, listed) in found {
                let adopted_by = actor.store().known_sessions(&listed.id)?.into_iter().next();
                if adopted_by.as_ref().is_none_or(|known| known.is_adopted) {
                    candidates.push(Candidate { keeper, listed, adopted_by });
                }
            }
            Ok(candidates)
        })?;
        Ok((candidates, notices))
    }
}

impl ProjectActor {
    /// The agents of a tree whose sessions Loom can read.
    fn keepers(&self, tree: &TreeId, only: Option<&AgentId>) -> Result<Vec<Keeper>> {
        let (config, env) = (self.config(tree)?, self.environment(tree));
        let Some(name) = only else {
            let keepers = config.agents.iter().map(|agent| self.keeper(tree, agent, &env));
            return keepers.filter_map(Result::transpose).collect();
        };
        let keeper = self.keeper(tree, config.agent(name)?, &env)?.ok_or_else(|| {
            Problem::new(Code::Invalid, format!("Loom cannot read {name}'s own sessions"))
                .hint("That works with Claude Code, Codex and OpenCode.")
        })?;
        Ok(vec![keeper])
    }

    fn prepare_news(
        &self,
        seat: Seat,
        run: Option<RunId>,
        session: String,
    ) -> Result<(Destination, Scope)> {
        let chat = self.chat(seat.chat)?;
        let since = self.store().mark(seat.chat, &seat.agent, &session)?;
        let commands = self.store().command_runs(seat.chat, &seat.agent, &session)?;
        Ok((
            Destination::news(&chat, seat.agent, session, since, run),
            Scope::News { since, commands },
        ))
    }
}

impl Candidate {
    /// `None` if it is gone, or turns out to be Loom's own.
    fn open(&self) -> Result<Option<Source>> {
        let Some(source) = self.keeper.records.open(&self.listed.id)? else { return Ok(None) };
        Ok((!self.keeper.records.began_in_loom(&source)?).then_some(source))
    }

    fn describe(&self) -> Option<NativeSession> {
        let Listed { id, title, updated, .. } = self.listed.clone();
        let (mut title, mut opening, mut turns) = (title, None, 0);
        let mut count = |entry| {
            match entry {
                Entry::Title(named) => title = Some(named),
                Entry::Deed {
                    deed: Deed::Prompt { text, .. } | Deed::Event(Body::Command { text }),
                    ..
                } => {
                    opening.get_or_insert(text);
                    turns += 1;
                }
                _ => {}
            }
            Ok(())
        };
        let format = self.keeper.records.format();
        let read = self
            .open()
            .transpose()?
            .and_then(|source| format.read(&source, &Scope::Whole, &mut count));
        Some(NativeSession {
            agent: self.keeper.agent.clone(),
            id,
            title: excerpt(&mask_secrets(&title.or(opening).unwrap_or_default())),
            updated,
            turns: read.is_ok().then_some(turns),
            chat: self.adopted_by.as_ref().map(|known| known.chat),
        })
    }
}

/// Keeps the one candidate whose id has `part` in it, if there is one.
fn narrow(candidates: &mut Vec<Candidate>, part: &str) -> Result<()> {
    candidates.retain(|candidate| candidate.listed.id.contains(part));
    if candidates.len() > 1 {
        let message = format!("{} sessions have `{part}` in their ids", candidates.len());
        return Err(Problem::new(Code::Invalid, message).hint("Give more of the id."));
    }
    Ok(())
}

fn side_by_side<T: Sync, U: Send>(items: &[T], job: impl Fn(&T) -> U + Sync) -> Vec<U> {
    thread::scope(|scope| {
        let jobs: Vec<_> = items.iter().map(|item| scope.spawn(|| job(item))).collect();
        jobs.into_iter()
            .map(|job| job.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}
