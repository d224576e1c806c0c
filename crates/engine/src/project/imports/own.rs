//! Loom's own export. Its ids move up as one block, so it is one transaction and not slices.

use loompad_protocol::{Imported, NewChat, Problem};
use loompad_store::{Destination, Error, ExportReader, Loaded};
use loompad_transcripts::{Rows, Source};

use super::intake::Interest;
use crate::project::ProjectActor;
use crate::{Result, now};

impl ProjectActor {
    pub(super) fn import_export(
        &mut self,
        mut here: NewChat,
        source: &Source,
        interest: &Interest,
    ) -> Result<Imported> {
        self.journal.flush()?;
        let destination = Destination { top: self.tree(&here.tree)?.path, tree: here.tree.clone() };
        let mut reader = ExportReader::new(self.store(), destination, now())?;
        let mut rows = Rows::open(source)?;
        while let Some(row) = rows.read()? {
            interest.check()?;
            reader.take(row).map_err(|error| explain(&rows, error))?;
        }
        let Loaded { chats, events, last } =
            reader.finish().map_err(|error| explain(&rows, error))?;
        self.journal.index_is_behind = true;
        self.journal.publish(last);

        // A project's export may have only memories, and then the current chat is not its own.
        let title = here.title.take().filter(|_| !chats.is_empty());
        let mut chat = self.current_chat(here)?;
        if let Some(title) = title {
            chat = self.rename_chat(chat.id, title)?;
        }
        Ok(Imported { chat, chats: chats.len() as u32, rows: events as u32, skipped: [].into() })
    }
}

fn explain(rows: &Rows, error: Error) -> Problem {
    match error {
        Error::BadExport(_) => rows.fault(error).hint("Nothing was imported. Export it again."),
        Error::NewerExport { .. } => rows.fault(error).hint("Nothing was imported. Upgrade Loom."),
        error => error.into(),
    }
}
