//! Comparisons as the user sees them.

use loompad_protocol::{
    Candidate, ChatId, Code, Comparison, ComparisonSummary, Diff, EventId, Outcome, Progress,
};
use loompad_store::{Sibling, Stage, excerpt};
use loompad_workspace::Snapshots;

use super::Contest;
use super::record::Record;
use crate::Result;
use crate::project::changes::diff;
use crate::project::{Later, ProjectActor};

impl ProjectActor {
    /// The latest first.
    pub fn comparisons(&self, chat: ChatId) -> Result<Vec<ComparisonSummary>> {
        let summarise = |id| {
            let contest = self.contest(id)?;
            let agent = |sibling: &Sibling| sibling.agent.clone();
            Ok(ComparisonSummary {
                id,
                excerpt: excerpt(&contest.text),
                agents: contest.siblings.iter().map(agent).collect(),
                picked: contest
                    .siblings
                    .iter()
                    .filter(|it| it.picked.is_some())
                    .map(agent)
                    .collect(),
                trees: contest.standing().count() as u32,
            })
        };
        self.store().comparisons(self.chat(chat)?.id)?.into_iter().map(summarise).collect()
    }

    /// With each candidate's change so far.
    pub fn comparison(&mut self, id: EventId) -> Result<Later<Comparison>> {
        let (contest, mut entries) = (self.contest(id)?, Vec::new());
        for sibling in &contest.siblings {
            let record = self.record(sibling)?;
            entries.push((self.candidate(&contest, &record)?, record));
        }
        let (project, Contest { origin, text, .. }) = (self.folder.clone(), contest);
        let with_change = move |(candidate, record): (Candidate, Record)| match record
            .proposal(&project)
        {
            Ok(proposal) => {
                let change = proposal.change;
                Candidate {
                    files: change.files,
                    more: change.more,
                    untracked: change.untracked,
                    ..candidate
                }
            }
            Err(problem) => Candidate { problem: candidate.problem.or(Some(problem)), ..candidate },
        };
        let job = move |_: &mut Snapshots| Ok(entries.into_iter().map(with_change).collect());
        self.answer_with_snapshots(&origin.tree, job, move |_, candidates| {
            Ok(Comparison { id, chat: origin.id, text, candidates })
        })
    }

    pub fn candidate_diff(&mut self, id: EventId, candidate: ChatId) -> Result<Later<Diff>> {
        let contest = self.contest(id)?;
        let (record, project) = (self.record(contest.sibling(candidate)?)?, self.folder.clone());
        let job = move |_: &mut Snapshots| {
            let proposal = record.proposal(&project)?;
            diff(&proposal.snapshots, id, proposal.change)
        };
        self.answer_with_snapshots(&contest.origin.tree, job, |_, diff| Ok(diff))
    }

    /// All but its change.
    pub(super) fn candidate(&self, contest: &Contest, record: &Record) -> Result<Candidate> {
        let Sibling { worktree, agent, base, picked, is_removed, .. } = record.sibling.clone();
        let mut open = self.store().open_requests()?;
        open.retain(|request| request.chat == worktree.chat);
        let mut asks = self.store().open_asks()?;
        asks.retain(|ask| ask.chat == worktree.chat);
        let holds = open.iter().filter_map(|request| match request.stage {
            Stage::Held { event, .. } => Some(event),
            _ => None,
        });
        let waiting =
            holds.chain(asks.iter().map(|ask| ask.id)).map(|id| Ok(self.store().event(id)?));
        let stall = open.iter().find_map(|request| self.stall_of(request));
        let is_waiting = asks.iter().any(|ask| ask.blocking)
            || open.first().is_some_and(|request| matches!(request.stage, Stage::Held { .. }))
            || stall.is_some_and(|problem| problem.code == Code::Limited);
        let missed =
            if picked.is_some() { Vec::new() } else { self.missed(contest, &record.sibling)? };
        Ok(Candidate {
            chat: worktree.chat,
            agent,
            model: record.options.model.clone(),
            path: (!is_removed).then_some(worktree.path),
            snapshot: base,
            state: match record.outcome {
                _ if is_waiting => Progress::Waiting,
                _ if !open.is_empty() => Progress::Working,
                Some(Outcome::Completed) => Progress::Completed,
                Some(Outcome::Failed) => Progress::Failed,
                Some(Outcome::Interrupted) | None => Progress::Interrupted,
            },
            problem: stall.or(record.problem.as_ref()).cloned(),
            waiting: waiting.filter_map(Result::transpose).collect::<Result<_>>()?,
            answer: record.answer.join("\n\n"),
            usage: record.usage,
            files: Vec::new(),
            more: 0,
            untracked: Vec::new(),
            stale: !missed.is_empty(),
            missed,
            picked,
        })
    }
}
