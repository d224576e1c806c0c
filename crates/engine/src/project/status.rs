//! Calls that only look.

use loompad_protocol::{
    Activity, Event, EventQuery, Hit, Queued, Running, SearchQuery, StatusQuery,
};
use loompad_store::{Request, Stage, excerpt};

use super::ProjectActor;
use crate::schedule::schedule;
use crate::{Result, input};

impl ProjectActor {
    pub fn activity(&self, query: &StatusQuery) -> Result<Activity> {
        let tree = self.tree(&query.tree)?;
        let chat = query.chat.or(tree.current_chat).map(|chat| self.chat(chat)).transpose()?;
        // What waits must stay in reach even if an agent has broken the config.
        let config = self.config(&query.tree);
        if let (Err(problem), None) = (&config, chat.as_ref().and_then(|chat| chat.agent.as_ref()))
        {
            return Err(problem.clone());
        }
        let first_choice = || {
            let env = self.environment(&query.tree);
            Some(config.as_ref().ok()?.first_choice(&env).ok()?.name.clone())
        };
        let mut activity = Activity {
            chat: chat.as_ref().map(|chat| chat.id),
            title: chat.as_ref().map(|chat| chat.title.clone()),
            next: chat.as_ref().and_then(|chat| chat.agent.clone()).or_else(first_choice),
            baton: tree.baton.map(|(_, agent)| agent),
            trouble: self.journal.trouble.clone().or(config.as_ref().err().cloned()),
            ..Activity::default()
        };
        if let Some(chat) = activity.chat {
            let last = self.store().last_run(chat)?;
            activity.switching = last.is_some_and(|run| Some(run.agent) != activity.next);
            activity.outages = self.store().outages()?;
            activity.outages.retain(|outage| outage.chat == chat);
        }

        let mut open = self.store().open_requests()?;
        let trees = self.tree_and_candidates(&query.tree)?;
        open.retain(|request| trees.contains(&request.tree));
        for request in &open {
            match request.stage {
                Stage::Running { run, started } => activity.running.push(Running {
                    run,
                    request: request.id.clone(),
                    chat: request.chat,
                    agent: request.agent.clone(),
                    mode: request.options.mode,
                    started,
                    stall: self.stall_of(request).cloned(),
                    excerpt: self.excerpt_of(request)?,
                }),
                Stage::Held { event, .. } => activity.waiting.extend(self.store().event(event)?),
                _ => {}
            }
        }
        for (request, blocker) in schedule(&open) {
            activity.queued.push(Queued {
                request: request.id.clone(),
                chat: request.chat,
                agent: request.agent.clone(),
                message: request.message,
                excerpt: self.excerpt_of(request)?,
                blocker,
            });
        }
        for ask in self.store().open_asks()? {
            if trees.contains(&self.chat(ask.chat)?.tree) {
                activity.waiting.extend(self.store().event(ask.id)?);
            }
        }
        for route in self.store().open_routes()? {
            if self.chat(route.chat)?.tree == query.tree {
                activity.routes.push(route);
            }
        }
        if let (Some(chat), Ok(config)) = (&chat, &config) {
            activity.suggestion = self.suggestion(chat, config, &activity)?;
        }
        Ok(activity)
    }

    fn excerpt_of(&self, request: &Request) -> Result<String> {
        if request.options.native_ui {
            return Ok(format!("loom open {}", request.agent));
        }
        Ok(excerpt(&self.prompt_of(request)?.text))
    }

    pub fn events(&self, query: &EventQuery) -> Result<Vec<Event>> {
        query.chat.map(|chat| self.chat(chat)).transpose()?;
        Ok(self.store().events(query)?)
    }

    pub fn search(&self, query: &SearchQuery) -> Result<Vec<Hit>> {
        query.chat.map(|chat| self.chat(chat)).transpose()?;
        input::check_text("query", &query.text)?;
        Ok(loompad_brain::search(self.store(), query)?)
    }
}
