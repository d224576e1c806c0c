//! Exports, which are written a page at a time between the project's other work.

use std::ops::ControlFlow;

use futures_util::{Stream, stream};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use loompad_brain::MarkdownWriter;
use loompad_protocol::{ChatId, Code, EventId, ExportQuery, Problem};
use loompad_store::{Export, Store};

use super::{ProjectActor, ProjectHandle};
use crate::Result;

const MARKDOWN_PAGE_BYTES: usize = 250_000;

/// An export that has begun.
struct Pages {
    /// The last event that it takes in.
    through: EventId,
    format: Format,
}

enum Format {
    Lines(Box<Export>),
    Markdown { chat: ChatId, title: String, written: EventId, writer: MarkdownWriter },
}

impl ProjectHandle {
    /// The text, in whole lines. A reader that is slow holds nothing up.
    pub(crate) async fn export(
        self,
        project: String,
        query: ExportQuery,
    ) -> Result<impl Stream<Item = Result<String>>> {
        let pages = self.call(move |actor| actor.begin_export(&project, query)).await?;
        Ok(stream::try_unfold((self, pages), async |(project, mut pages)| {
            let (page, pages) = project.call(|it| Ok((pages.next(it.store())?, pages))).await?;
            Ok(page.map(|page| (page, (project, pages))))
        }))
    }
}

impl ProjectActor {
    fn begin_export(&self, project: &str, query: ExportQuery) -> Result<Pages> {
        let chat = query.chat.map(|chat| self.chat(chat)).transpose()?;
        if chat.is_none() && !self.store().unfinished_imports()?.is_empty() {
            return Err(Problem::new(Code::Conflict, "a chat is still being imported")
                .hint("Export the project once that is over."));
        }
        let format = match (query.markdown, chat) {
            (false, _) => Format::Lines(Box::new(Export::new(self.store(), project, query.chat)?)),
            (true, Some(chat)) => Format::Markdown {
                chat: chat.id,
                title: MarkdownWriter::title(&chat.title),
                written: EventId(0),
                writer: MarkdownWriter::default(),
            },
            (true, None) => {
                return Err(Problem::new(Code::Invalid, "Markdown is for one chat at a time")
                    .hint("Name a chat, or export the project as JSON Lines."));
            }
        };
        Ok(Pages { through: self.store().head()?, format })
    }
}

impl Pages {
    fn next(&mut self, store: &Store) -> Result<Option<String>> {
        if store.has_deletions_after(self.through)? {
            return Err(Problem::new(Code::Conflict, "a chat was deleted during the export")
                .hint("Export it again."));
        }
        let (chat, mut page, written, writer) = match &mut self.format {
            Format::Lines(export) => return Ok(export.next_page(store)?),
            Format::Markdown { chat, title, written, writer } => {
                (*chat, std::mem::take(title), written, writer)
            }
        };
        let zone = TimeZone::system();
        store.visit_events(chat, *written, |event| {
            if event.id > self.through || page.len() > MARKDOWN_PAGE_BYTES {
                return Ok(ControlFlow::Break(()));
            }
            if !store.is_withheld(event.id)? {
                let time =
                    zone.to_datetime(Timestamp::from_millisecond(event.ts).unwrap_or_default());
                page += &writer.event(&event, &time.strftime("%F %R").to_string());
            }
            *written = event.id;
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(Some(page).filter(|page| !page.is_empty()))
    }
}
