//! The reading thread's side of an import: it gathers entries while the actor commits the last ones.

use std::collections::BTreeMap;
use std::mem;
use std::sync::{Arc, Weak};

use loompad_protocol::{Body, Code, Imported, Problem, Role};
use loompad_store::{Load, Reading, excerpt};
use loompad_transcripts::{Deed, Entry, Source};
use tokio::runtime::Handle;
use tokio::task::{self, JoinHandle};

use super::slices::{Destination, Slice};
use crate::Result;
use crate::project::{ProjectActor, ProjectHandle, stopped};

/// About how much a slice holds. Committing one keeps the actor for some tens of milliseconds.
const SLICE_BYTES: usize = 1_000_000;

/// A long import is indexed afterwards, so as much time buys it a slice of this size.
const LONG_SLICE_BYTES: usize = 4_000_000;

/// An import is long after so many slices, or from the start if its file has so many bytes.
const SHORT_SLICES: u32 = 16;
const LONG_FILE_BYTES: u64 = 100_000_000;

/// What an entry counts for besides its text.
const ENTRY_BYTES: usize = 1_000;

/// More unknown types than this are counted together.
const UNKNOWN_TYPES: usize = 20;

/// Tells a job whether its caller still waits for it.
#[derive(Clone)]
pub(super) struct Interest(Weak<()>);

impl Interest {
    pub fn check(&self) -> Result<()> {
        let gone = || Problem::new(Code::Unavailable, "the import was called off");
        self.0.upgrade().map(drop).ok_or_else(gone)
    }
}

impl ProjectHandle {
    /// Runs a job that reads files or waits for programs, on a thread of its own.
    pub(super) async fn off_the_actor<T: Send + 'static>(
        &self,
        job: impl FnOnce(&Self, &Interest) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (project, waiting) = (self.clone(), Arc::new(()));
        let interest = Interest(Arc::downgrade(&waiting));
        task::spawn_blocking(move || job(&project, &interest)).await.map_err(|_| stopped())?
    }

    /// [`Self::call`], from such a thread.
    pub(super) fn call_blocking<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut ProjectActor) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        Handle::current().block_on(self.call(job))
    }
}

/// The destination travels with each slice, and comes back with the outcome.
type Committed = (Destination, Result<()>);

/// Dropping it unfinished discards the chats that it has begun.
pub(super) struct Intake<'a> {
    project: &'a ProjectHandle,
    interest: &'a Interest,
    /// Its progress is shown for as long as this lives.
    source: Option<Arc<Source>>,
    slice: Slice,
    slice_bytes: usize,
    slices: u32,
    load: Load,
    /// What an agent said last, unless the user has spoken since.
    reply: String,
    /// Its slices stay if it fails, so each ends at a mark, from which the next reading goes on.
    is_news: bool,
    committing: Option<JoinHandle<Result<Committed>>>,
    destination: Option<Destination>,
    skipped: BTreeMap<String, u32>,
}

impl<'a> Intake<'a> {
    pub fn open(
        project: &'a ProjectHandle,
        interest: &'a Interest,
        source: &Source,
        destination: Destination,
    ) -> Result<Self> {
        let is_long = !destination.is_news() && source.bytes() > LONG_FILE_BYTES;
        let source = project.imports.show(source);
        Ok(Self {
            project,
            interest,
            source: Some(source),
            slice: Vec::new(),
            slice_bytes: 0,
            slices: 0,
            load: if is_long { Load::Bulk } else { Load::Usual },
            reply: String::new(),
            is_news: destination.is_news(),
            committing: None,
            destination: Some(destination),
            skipped: BTreeMap::new(),
        })
    }

    pub fn take(&mut self, entry: Entry) -> Result<()> {
        if let Entry::Unknown(kind) = entry {
            let kind = Some(excerpt(&kind))
                .filter(|it| self.skipped.len() < UNKNOWN_TYPES || self.skipped.contains_key(it));
            *self.skipped.entry(kind.unwrap_or_else(|| "others".to_owned())).or_default() += 1;
            return Ok(());
        }
        let last_is_mark = matches!(self.slice.last(), Some((Entry::Reached(_), _)));
        let full = if self.load == Load::Bulk { LONG_SLICE_BYTES } else { SLICE_BYTES };
        if self.slice_bytes >= full && (last_is_mark || !self.is_news) {
            self.send_slice()?;
        } else if last_is_mark && matches!(entry, Entry::Reached(_)) {
            self.slice.pop();
        }
        self.slice_bytes += weight(&entry);
        let reading = self.read_ahead(&entry);
        self.slice.push((entry, reading));
        Ok(())
    }

    pub fn finish(mut self) -> Result<Imported> {
        self.await_slice()?;
        let (slice, skipped) = (mem::take(&mut self.slice), mem::take(&mut self.skipped));
        let (mut destination, source) =
            (self.take_destination()?, self.source.take().ok_or_else(stopped)?);
        let load = self.load;
        self.project.call_blocking(move |actor| {
            let chat = actor.finish_import(&mut destination, slice, load, &source);
            let chat = chat.inspect_err(|_| actor.abandon_import(&destination))?;
            Ok(Imported {
                chat,
                chats: destination.new_chat_count(),
                rows: destination.rows,
                skipped,
            })
        })
    }

    fn read_ahead(&mut self, entry: &Entry) -> Option<Reading> {
        let Entry::Deed { deed, .. } = entry else { return None };
        match deed {
            Deed::Prompt { text, .. }
            | Deed::Event(Body::Message { role: Role::User, text, .. }) => {
                Some(Reading::new(text, &mem::take(&mut self.reply)))
            }
            Deed::Event(Body::Message { text, .. }) => {
                self.reply.clone_from(text);
                None
            }
            _ => None,
        }
    }

    fn send_slice(&mut self) -> Result<()> {
        self.await_slice()?;
        let (project, mut destination) = (self.project.clone(), self.take_destination()?);
        let slice = mem::take(&mut self.slice);
        (self.slice_bytes, self.slices) = (0, self.slices + 1);
        let load = self.load;
        if self.slices >= SHORT_SLICES {
            self.load = Load::Bulk;
        }
        let commit = move |actor: &mut ProjectActor| {
            let outcome = actor.commit_slice(&mut destination, slice, load);
            Ok((destination, outcome))
        };
        self.committing = Some(tokio::spawn(async move { project.call(commit).await }));
        Ok(())
    }

    fn await_slice(&mut self) -> Result<()> {
        if let Some(committing) = self.committing.take() {
            let answer = Handle::current().block_on(committing).map_err(|_| stopped())?;
            let (destination, outcome) = answer?;
            self.destination = Some(destination);
            outcome?;
        }
        self.interest.check()
    }

    fn take_destination(&mut self) -> Result<Destination> {
        self.destination.take().ok_or_else(stopped)
    }
}

impl Drop for Intake<'_> {
    fn drop(&mut self) {
        _ = self.await_slice();
        self.source = None;
        if let Some(destination) = self.destination.take() {
            _ = self.project.call_blocking(move |actor| {
                actor.abandon_import(&destination);
                Ok(())
            });
        }
    }
}

fn weight(entry: &Entry) -> usize {
    let Entry::Deed { deed, .. } = entry else { return 0 };
    let text = match deed {
        Deed::Prompt { text, files } => {
            text.len() + files.iter().map(|file| file.content.len()).sum::<usize>()
        }
        Deed::Decision(text) | Deed::Event(Body::Message { text, .. } | Body::Command { text }) => {
            text.len()
        }
        Deed::Event(Body::ToolResult(result)) => result.call.input.len() + result.output.len(),
        Deed::Event(Body::FileEdit(edit)) => edit.diff.len(),
        _ => 0,
    };
    ENTRY_BYTES + text
}
