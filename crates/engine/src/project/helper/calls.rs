//! One call to the helper: checked, paid for and logged on the actor, and made off it.

use std::time::Duration;

use loompad_agents::{Adapter, Errand, Launch, Returned};
use loompad_brain::helper::Brief;
use loompad_protocol::{AgentId, Body, Code, HelperResult, Outage, Problem};
use loompad_store::NewEvent;
use sha2::{Digest, Sha256};
use tokio::sync::oneshot;

use super::tasks::{Call, Order, Tally};
use crate::config::Config;
use crate::helper::OUTAGE_PAUSE;
use crate::project::{Phase, ProjectActor, ProjectHandle, stopped};
use crate::{Host, Result, now};

const OUTPUT_BYTES: usize = 12_000;

/// What is needed to make a call.
struct Mission {
    errand: Errand,
    adapter: &'static dyn Adapter,
    launch: Launch,
    called_off: oneshot::Receiver<()>,
}

/// The question is put together only when its turn comes, so it sees what earlier jobs stored.
pub(super) async fn perform(project: &ProjectHandle, host: &Host, order: Order) -> Result<()> {
    let _turn = host.helper.turn.lock().await;
    let Some((call, mission)) = project.call(move |actor| actor.begin_call(order)).await? else {
        return Ok(());
    };
    let Mission { errand, adapter, launch, called_off } = mission;
    let returned =
        errand.run(&host.supervisor, adapter, launch, async { _ = called_off.await }).await;
    project.call(move |actor| actor.end_call(call, returned)).await
}

impl ProjectActor {
    /// `None` if the job is switched off, or there is nothing new for it.
    fn begin_call(&mut self, order: Order) -> Result<Option<(Call, Mission)>> {
        let (config, job) = (self.helper_config()?, order.job());
        let agent = config.helper_agent().filter(|_| config.helper.jobs.contains(&job));
        let Some(agent) = agent else { return Ok(None) };
        self.check_helper_may_spend(&config, &agent.name)?;
        let chat = self.chat(order.chat())?;
        let Some((task, brief)) = self.task(order)? else { return Ok(None) };
        let Brief { instructions, text, schema, source } = brief;
        let source = hex::encode(&Sha256::digest(format!("{job:?} {source}"))[..16]);
        if self.store().has_asked_helper(&source)? {
            return Ok(None);
        }

        let desk = &self.host.helper;
        let estimate = (instructions.len() + text.len() + OUTPUT_BYTES).div_ceil(4) as u64;
        desk.allowance().obstacle(&config.helper, estimate).map_or(Ok(()), Err)?;
        let folder = desk.empty_folder()?;
        let launch = agent.launch(&folder, folder.clone(), &self.environment(&chat.tree), true)?;
        desk.update(|allowance| allowance.charge(estimate))?;
        let id = self.journal.next_id()?;
        let called = NewEvent::in_chat(chat.id, Body::HelperCalled { job, source });
        self.journal.commit([called.agent(&agent.name)])?;

        let (calling_off, called_off) = oneshot::channel();
        self.helper_call = Some(calling_off);
        self.jobs += 1;
        let timeout = Duration::from_secs(config.helper.timeout_seconds.get().into());
        let model = config.helper.model.clone();
        let errand =
            Errand { instructions, text, schema, model, timeout, output_bytes: OUTPUT_BYTES };
        let call = Call { id, order, task, agent: agent.name.clone(), estimate };
        Ok(Some((call, Mission { errand, adapter: agent.adapter, launch, called_off })))
    }

    /// The user's own turns come first: the helper takes nothing from an account that has run out.
    fn check_helper_may_spend(&self, config: &Config, agent: &AgentId) -> Result<()> {
        if self.phase != Phase::Serving {
            return Err(stopped());
        }
        if self.daily_cap_reached(config)?.is_some() {
            return Err(Problem::new(Code::Limited, "your daily cap is reached"));
        }
        // An outage is lifted only in its own chat, which the user may have left.
        let lasts = |it: &Outage| it.problem.until.unwrap_or(it.since + OUTAGE_PAUSE) > now();
        let outage = self.store().outages()?.into_iter().find(|it| it.agent == *agent && lasts(it));
        outage.map_or(Ok(()), |outage| Err(outage.problem))
    }

    fn end_call(&mut self, call: Call, Returned { model, usage, answer }: Returned) -> Result<()> {
        self.jobs -= 1;
        self.helper_call = None;
        let (chat, host) = (call.order.chat(), self.host.clone());
        let is_gone = self.store().chat(chat)?.is_none();
        let tally = answer.and_then(|answer| {
            if is_gone { Ok(Tally::default()) } else { self.take_answer(&call, &answer) }
        });
        let saved = host.helper.update(|allowance| {
            allowance.correct(call.estimate, &usage);
            match &tally {
                Ok(_) => allowance.forgive(),
                Err(problem) if problem.code == Code::Unavailable => {}
                Err(problem) => allowance.fail(problem, now()),
            }
        });
        if !is_gone {
            let Tally { kept, dropped } = tally.clone().unwrap_or_default();
            // An agent's hints are about the user's turns.
            let error = tally.clone().err().map(|problem| Problem { hint: None, ..problem });
            let job = call.order.job();
            let result = HelperResult { call: call.id, job, model, usage, kept, dropped, error };
            self.journal
                .record(NewEvent::in_chat(chat, Body::HelperReturned(result)).agent(&call.agent));
            self.journal.flush()?;
        }
        tally.and(saved)
    }
}
