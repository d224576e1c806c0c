//! Asking the brain for a packet, for a run or for show.

use loompad_brain::memory::without_own_memories;
use loompad_brain::{Budget, MemoryNews, Pinning, Recipient, assemble, omissions, pinning};
use loompad_protocol::{
    Attachment, Body, Chat, ChatId, Code, EventId, Omission, OmissionQuery, Packet, Preview,
    PreviewQuery, Problem, RunId, TurnOptions,
};
use loompad_workspace::Checkout;

use super::ProjectActor;
use super::process::Seat;
use crate::config::{AgentConfig, Config};
use crate::staleness::Files;
use crate::{Result, input, instructions};

/// What the user sent.
#[derive(Default)]
pub(super) struct Prompt {
    /// Its event, unless it is only being previewed.
    pub id: Option<EventId>,
    pub text: String,
    pub attachments: Vec<Attachment>,
    pub native: bool,
}

impl ProjectActor {
    /// The packet that a request would carry if it started now.
    pub fn preview(&self, chat: ChatId, query: PreviewQuery) -> Result<Preview> {
        input::check_budget(query.budget)?;
        query.text.as_deref().map_or(Ok(()), input::check_query)?;
        let mut chat = self.chat(chat)?;
        chat.budget = query.budget.or(chat.budget);
        let config = self.config(&chat.tree)?;
        let agent = query.agent.as_ref().map(|name| config.agent(name)).transpose()?;
        let options = agent.map(|agent| self.usual_options(chat.id, agent)).transpose()?;
        let prompt = Prompt { text: query.text.unwrap_or_default(), ..Prompt::default() };
        self.assemble(&chat, &config, agent, &options.unwrap_or_default(), &prompt)
    }

    pub fn packet(&self, run: RunId) -> Result<Packet> {
        self.store().packet(run)?.ok_or_else(|| {
            Problem::new(Code::NotFound, format!("there is no run {run} that reached an agent"))
                .hint("`loom log` shows each run's id.")
        })
    }

    pub fn omissions(&self, chat: ChatId, query: &OmissionQuery) -> Result<Vec<Omission>> {
        Ok(omissions(self.store(), self.chat(chat)?.id, query)?)
    }

    /// Has every later packet carry the event whole.
    pub fn pin_event(&mut self, chat: ChatId, id: EventId) -> Result<()> {
        let event = self.store().event(id)?.filter(|event| event.chat == Some(chat));
        match event.map(|event| pinning(self.store(), &event)).transpose()?.flatten() {
            Some(Pinning::Entries(edit)) => self.edit_ledger(chat, edit),
            Some(Pinning::Text(text)) => self.pin(chat, text).map(drop),
            None => {
                let message = format!("this chat has no event {id} that a packet could show");
                Err(Problem::new(Code::NotFound, message).hint("`loom log` shows each event's id."))
            }
        }
    }

    /// Without an agent, the packet is for a session that knows nothing.
    pub(super) fn assemble(
        &self,
        chat: &Chat,
        config: &Config,
        agent: Option<&AgentConfig>,
        options: &TurnOptions,
        prompt: &Prompt,
    ) -> Result<Preview> {
        let (mut binding, mut window, mut has_tools) = (None, None, true);
        if let Some(AgentConfig { name, .. }) = agent {
            binding = self.store().binding(chat.id, name)?;
            window = self.store().context_window(name, options.model.as_deref())?;
            let process = self.processes.get(&Seat { chat: chat.id, agent: name.clone() });
            if let Some((process, native)) = process.and_then(|it| Some((it, it.native.as_ref()?)))
            {
                binding = binding.filter(|binding| binding.session == *native);
                has_tools = process.abilities.tools;
            }
        }
        let top = self.tree(&chat.tree)?.path;
        let own_files = agent.map_or(&[][..], |agent| agent.adapter.instruction_files());
        let mut files = instructions::foreign_to(own_files, &top, &chat.folder);
        for file in &mut files {
            file.text = without_own_memories(self.store(), &file.text)?;
        }
        let checkout = Checkout::holding(&top).ok().flatten();
        let branch = checkout.and_then(|checkout| checkout.branch());
        let mut news =
            MemoryNews::find(self.store(), chat.id, binding.as_ref(), &prompt.text, crate::now())?;
        Files::of(top).mark_stale(&mut news.memories);
        let recipient = Recipient {
            chat: chat.id,
            binding: binding.as_ref(),
            role: agent.and_then(|agent| agent.role.as_deref()),
            branch: branch.as_deref(),
            request: prompt.id,
            request_text: &prompt.text,
            may_condense: chat.budget.is_some() || options.moved,
            has_tools,
            instructions: &files,
            memory: &news,
            budget: Budget::new(config.target, chat.budget.or(config.ceiling), window),
        };
        Ok(assemble(self.store(), &recipient)?)
    }

    pub(super) fn prompt(&self, message: EventId) -> Result<Prompt> {
        let id = Some(message);
        match self.store().event(message)?.map(|event| event.body) {
            Some(Body::Message { text, attachments, .. }) => {
                Ok(Prompt { id, text, attachments, native: false })
            }
            Some(Body::Command { text }) => {
                Ok(Prompt { id, text, native: true, ..Prompt::default() })
            }
            Some(Body::NativeUiAsked) => Ok(Prompt { id, ..Prompt::default() }),
            _ => Err(Problem::new(Code::Internal, format!("the log has no message {message}"))),
        }
    }
}
