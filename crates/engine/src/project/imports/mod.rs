//! Conversations that come in from outside.
//!
//! A thread of its own reads the file, and hands the actor a slice at a time, so that the project's
//! other work goes on in between. New chats stay hidden until the last slice is committed. If that
//! never comes they are deleted, by the next daemon if need be.

mod catching_up;
mod intake;
mod own;
mod sessions;
mod slices;

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::pin::pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use futures_util::{Stream, StreamExt};
use loompad_protocol::{Code, Import, ImportProgress, Imported, NewChat, Problem};
use loompad_store::Error;
use loompad_transcripts::{Contents, Scope, Source, identify};
use tempfile::NamedTempFile;

pub(super) use self::catching_up::CatchUp;
use self::intake::{Intake, Interest};
use self::slices::Destination;
use super::{ProjectActor, ProjectHandle};
use crate::Result;

/// The folder, within a project's, of files that are being received.
const INCOMING: &str = "incoming";

/// A project's imports that are under way. They can be listed while one of them keeps the actor.
#[derive(Clone, Default)]
pub(super) struct Imports(Arc<Mutex<Vec<Weak<Source>>>>);

impl Imports {
    /// Lists the source for as long as what this returns lives.
    fn show(&self, source: &Source) -> Arc<Source> {
        let source = Arc::new(source.clone());
        self.sources().push(Arc::downgrade(&source));
        source
    }

    fn sources(&self) -> MutexGuard<'_, Vec<Weak<Source>>> {
        let mut sources = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        sources.retain(|source| source.strong_count() > 0);
        sources
    }
}

impl ProjectHandle {
    pub fn imports(&self) -> Vec<ImportProgress> {
        let progress =
            |it: Arc<Source>| ImportProgress { name: it.name().into(), percent: it.percent() };
        self.imports.sources().iter().filter_map(Weak::upgrade).map(progress).collect()
    }

    /// Reads the file that `import` names, or else `body`, into new chats: all of it, or none.
    /// Dropping the future calls it off.
    pub async fn import(
        &self,
        Import { tree, folder, title, name, path }: Import,
        body: impl Stream<Item = Result<impl AsRef<[u8]>>>,
    ) -> Result<Imported> {
        let name = name.unwrap_or_else(|| "the file".to_owned());
        let chat = NewChat { tree, folder, title };
        let asked = chat.clone();
        self.call(move |actor| actor.chat_created(asked)).await?;
        let source = match path {
            Some(path) => Source::new(name, &path)?,
            None => Source::temporary(&name, self.receive(&name, body).await?)?,
        };
        let read = move |project: &Self, interest: &Interest| match identify(&source)? {
            Contents::Conversation(format) => {
                let destination = Destination::new_chats(chat, source.name());
                let mut intake = Intake::open(project, interest, &source, destination)?;
                format.read(&source, &Scope::Whole, &mut |entry| intake.take(entry))?;
                intake.finish()
            }
            Contents::Export => {
                let (source, interest) = (project.imports.show(&source), interest.clone());
                project.call_blocking(move |actor| actor.import_export(chat, &source, &interest))
            }
        };
        let hint = "Nothing was imported. `loom import --help` lists the formats.";
        self.off_the_actor(read).await.map_err(|problem| with_hint(problem, hint))
    }

    /// Readers need a file, since some read it twice.
    async fn receive(
        &self,
        name: &str,
        body: impl Stream<Item = Result<impl AsRef<[u8]>>>,
    ) -> Result<NamedTempFile> {
        let folder = self.call(|actor| actor.incoming_folder()).await?;
        let mut file = NamedTempFile::new_in(folder).map_err(Error::from)?;
        let (mut body, mut bytes) = (pin!(body), 0);
        while let Some(chunk) = body.next().await.transpose()? {
            bytes += chunk.as_ref().len() as u64;
            Source::check_size(name, bytes)?;
            file.write_all(chunk.as_ref()).map_err(Error::from)?;
        }
        Ok(file)
    }
}

impl ProjectActor {
    pub(super) fn is_importing(&self) -> bool {
        !self.imports.sources().is_empty()
    }

    /// Removes what the imports of an earlier daemon left.
    pub(super) fn discard_cut_imports(&mut self) -> Result<()> {
        _ = fs::remove_dir_all(self.folder.join(INCOMING));
        self.store().unfinished_imports()?.into_iter().for_each(|chat| self.discard(chat));
        Ok(())
    }

    fn incoming_folder(&self) -> Result<PathBuf> {
        let folder = self.folder.join(INCOMING);
        fs::create_dir_all(&folder).map_err(Error::from)?;
        Ok(folder)
    }
}

/// Readers name a file's fault, and leave what follows from it to their caller.
fn with_hint(problem: Problem, hint: &str) -> Problem {
    let is_bare = matches!(problem.code, Code::Invalid | Code::TooLarge) && problem.hint.is_none();
    if is_bare { problem.hint(hint) } else { problem }
}
