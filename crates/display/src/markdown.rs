//! Markdown for a terminal.
//!
//! Each top-level block is rendered on its own, so text can be shown block by block as it arrives
//! and look the same as if it had come whole.

use std::mem::take;

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::line::Line;
use super::style::{BOLD, CODE, DIM, GOOD, PLAIN, Style};
use super::syntax::highlight;
use super::table::Table;

/// Deep nesting on a narrow screen overflows, rather than leave less than this for the text.
const NARROWEST: usize = 12;

pub fn render(source: &str, width: usize) -> Vec<Line> {
    let mut bounds = later_block_starts(source);
    bounds.insert(0, 0);
    bounds.push(source.len());
    let blocks = bounds.windows(2).map(|ends| render_block(&source[ends[0]..ends[1]], width));
    blocks.filter(|lines| !lines.is_empty()).collect::<Vec<_>>().join(&Line::default())
}

/// The length of the leading blocks, which no further text can change.
pub fn settled_len(source: &str) -> usize {
    // Until its line ends, `#` could begin a heading or carry on the paragraph above.
    let whole_lines = &source[..line_start(source, source.len())];
    later_block_starts(whole_lines).pop().unwrap_or(0)
}

fn parser(source: &str) -> Parser<'_> {
    let extensions =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    Parser::new_ext(source, extensions)
}

/// Where each top-level block but the first begins.
fn later_block_starts(source: &str) -> Vec<usize> {
    let mut depth = 0;
    let starts = parser(source).into_offset_iter().filter_map(|(event, range)| {
        let at_top = depth == 0;
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
        at_top.then(|| line_start(source, range.start))
    });
    starts.skip(1).collect()
}

fn line_start(source: &str, offset: usize) -> usize {
    source[..offset].rfind('\n').map_or(0, |newline| newline + 1)
}

fn render_block(source: &str, width: usize) -> Vec<Line> {
    let mut page = Page { width, ..Page::default() };
    let mut events = parser(source);
    events.by_ref().for_each(|event| page.take(event));

    // A link in another block cannot find these definitions, so they are shown.
    let mut definitions: Vec<_> = events.reference_definitions().iter().collect();
    definitions.sort_by_key(|(_, definition)| definition.span.start);
    for (label, definition) in definitions {
        page.emit([Line::new(DIM, format_args!("[{label}]: {}", definition.dest))]);
    }
    page.lines
}

#[derive(Default)]
struct Page {
    width: usize,
    lines: Vec<Line>,
    /// Inline text that has not been wrapped yet.
    text: Line,
    /// The text of the open code or HTML block.
    verbatim: Option<String>,
    /// The first word after the last fence.
    language: String,
    styles: Vec<Style>,
    margins: Vec<Margin>,
    /// The next number of each open list, if it is numbered.
    lists: Vec<Option<u64>>,
    links: Vec<String>,
    table: Table,
    cells: Vec<Line>,
    /// Whether a blank line goes before the next one.
    gap: bool,
}

/// What an open quote or list item puts before its lines.
struct Margin {
    first: Option<Line>,
    rest: Line,
}

impl Page {
    fn take(&mut self, event: Event) {
        match event {
            Event::Start(tag) => self.open(tag),
            // Left for the terminal to wrap, so that code can be copied as it was written.
            Event::End(TagEnd::CodeBlock) => {
                let code = self.verbatim.take().unwrap_or_default();
                let lines = highlight(&take(&mut self.language), &code);
                self.emit(lines.iter().map(|line| Line::spaces(2).then(line)));
                self.gap = true;
            }
            Event::End(tag) => self.close(tag),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                let style = self.style();
                match &mut self.verbatim {
                    Some(verbatim) => verbatim.push_str(&text),
                    None => self.text.push(style, text),
                }
            }
            Event::Code(code) => self.text.push(CODE.effects(self.style().get_effects()), code),
            // Agents write a single newline where they want one.
            Event::SoftBreak | Event::HardBreak => self.flush(),
            Event::Rule => {
                self.flush();
                self.emit([Line::new(DIM, "─".repeat(self.room().min(40)))]);
                self.gap = true;
            }
            Event::TaskListMarker(true) => self.text.push(GOOD, "[x] "),
            Event::TaskListMarker(false) => self.text.push(DIM, "[ ] "),
            _ => {}
        }
    }

    fn open(&mut self, tag: Tag) {
        let style = self.style();
        match tag {
            Tag::Emphasis => self.styles.push(style.italic()),
            Tag::Strong => self.styles.push(style.bold()),
            Tag::Strikethrough => self.styles.push(style.strikethrough()),
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                self.styles.push(style.underline());
                self.links.push(dest_url.into_string());
            }
            block => {
                self.flush();
                self.open_block(block);
            }
        }
    }

    fn open_block(&mut self, tag: Tag) {
        match tag {
            Tag::Heading { level: HeadingLevel::H1 | HeadingLevel::H2, .. } => {
                self.styles.push(BOLD.underline());
            }
            Tag::Heading { .. } | Tag::TableHead => self.styles.push(BOLD),
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => {
                self.language = info.split([' ', ',']).next().unwrap_or_default().to_owned();
                self.verbatim = Some(String::new());
            }
            Tag::CodeBlock(_) | Tag::HtmlBlock => self.verbatim = Some(String::new()),
            Tag::BlockQuote(_) => {
                let bar = Line::new(DIM, "│ ");
                self.margins.push(Margin { first: Some(bar.clone()), rest: bar });
            }
            Tag::List(first) => self.lists.push(first),
            Tag::Item => {
                let marker = match self.lists.last_mut() {
                    Some(Some(next)) => format!("{}. ", std::mem::replace(next, *next + 1)),
                    _ => "• ".to_owned(),
                };
                let marker = Line::new(DIM, marker);
                self.margins
                    .push(Margin { rest: Line::spaces(marker.width()), first: Some(marker) });
            }
            Tag::Table(alignments) => self.table.alignments = alignments,
            _ => {}
        }
    }

    fn close(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough => _ = self.styles.pop(),
            TagEnd::Link | TagEnd::Image => {
                self.styles.pop();
                let shown = self.text.paint(false);
                if let Some(url) = self.links.pop().filter(|url| !shown.ends_with(url)) {
                    self.text.push(DIM, format_args!(" ({url})"));
                }
            }
            TagEnd::TableCell => self.cells.push(take(&mut self.text)),
            TagEnd::TableRow => self.table.rows.push(take(&mut self.cells)),
            TagEnd::TableHead => {
                self.styles.pop();
                self.table.header = take(&mut self.cells);
            }
            TagEnd::Item => self.close_margin(),
            TagEnd::List(_) => {
                self.lists.pop();
                self.gap |= self.lists.is_empty();
            }
            block => {
                self.flush();
                self.close_block(block);
                self.gap = true;
            }
        }
    }

    fn close_block(&mut self, tag: TagEnd) {
        let verbatim = self.verbatim.take().unwrap_or_default();
        match tag {
            TagEnd::Heading(_) => _ = self.styles.pop(),
            TagEnd::BlockQuote(_) => self.close_margin(),
            TagEnd::HtmlBlock => self.emit(verbatim.lines().map(Line::plain)),
            TagEnd::Table => {
                let lines = take(&mut self.table).render(self.room());
                self.emit(lines);
            }
            _ => {}
        }
    }

    fn close_margin(&mut self) {
        self.flush();
        if self.margins.last().is_some_and(|margin| margin.first.is_some()) {
            self.emit([Line::default()]);
        }
        self.margins.pop();
    }

    fn flush(&mut self) {
        if !self.text.is_empty() {
            let lines = take(&mut self.text).wrap(self.room());
            self.emit(lines);
        }
    }

    fn emit(&mut self, lines: impl IntoIterator<Item = Line>) {
        for line in lines {
            if take(&mut self.gap) {
                let begun = self.margins.iter().filter(|margin| margin.first.is_none());
                self.lines.push(begun.fold(Line::default(), |all, m| all.then(&m.rest)).trim_end());
            }
            let margin = self.margins.iter_mut().fold(Line::default(), |all, margin| {
                all.then(margin.first.take().as_ref().unwrap_or(&margin.rest))
            });
            self.lines.push(margin.then(&line).trim_end());
        }
    }

    fn style(&self) -> Style {
        self.styles.last().copied().unwrap_or(PLAIN)
    }

    fn room(&self) -> usize {
        let margin: usize = self.margins.iter().map(|margin| margin.rest.width()).sum();
        self.width.saturating_sub(margin).max(NARROWEST)
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;
    use crate::line::paint;
    use crate::plain;

    #[test]
    fn blocks_keep_their_shape_at_forty_columns() {
        let source = "# Plan\nRead [the guide](https://example.com) or <https://example.org>, \
            then Vec<T>.\n\n9. First, a step that is too long for one line\n   - nested\n   - [x] done\n\
            10. Second\n\n> Quoted, and also too long to fit on a line\n>\n> - inside\n\n\
            ```rust\nfn main() {\n\tgo();\n}\n```\n\n| Name | Count |\n|---|--:|\n| 日本語 | 3 |\n\
            | a cell with more words than the screen has room for | 1200 |\n\n---\n\
            See [1].\n\n[1]: https://example.net";
        insta::assert_snapshot!(plain(&render(source, 40)), @r"
        Plan

        Read the guide (https://example.com) or
        https://example.org, then Vec<T>.

        9. First, a step that is too long for
           one line
           • nested
           • [x] done
        10. Second

        │ Quoted, and also too long to fit on a
        │ line
        │
        │ • inside

          fn main() {
              go();
          }

        Name                               Count
        ─────────────────────────────────  ─────
        日本語                                 3
        a cell with more words than the     1200
        screen has room for

        ────────────────────────────────────────

        See 1 (https://example.net).

        [1]: https://example.net
        ");
    }

    #[test]
    fn inline_styles_nest() {
        let painted = paint(&render("a **b *c* `d`** ~~e~~", 40), true).replace('\x1b', "␛");
        insta::assert_snapshot!(painted, @"a ␛[1mb ␛[0m␛[1m␛[3mc␛[0m␛[1m ␛[0m␛[1m␛[36md␛[0m ␛[9me␛[0m");
    }

    #[test]
    fn an_entity_cannot_smuggle_an_escape() {
        assert_eq!(plain(&render("&#27;[2J [a](&#27;c)", 40)), "␛[2J a (␛c)\n");
    }

    fn documents() -> impl Strategy<Value = Vec<&'static str>> {
        let pieces = vec![
            "\n", "\n", "\n\n", "\r\n", "word ", "語", "#", "# ", "- ", "1. ", "> ", "  ", "    ",
            "```", "**", "`", "|a|b|\n", "|-|-|\n", "---", "===", "[a]", "[a]: b\n", "<p>",
            "\x1b[1m",
        ];
        vec(select(pieces), 0..30)
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_chunking_renders_the_same(pieces in documents(), step in 1..9_usize) {
            let source = pieces.concat();
            let (mut pending, mut parts) = (String::new(), Vec::new());
            for chunk in source.chars().collect::<Vec<_>>().chunks(step) {
                pending.extend(chunk);
                let settled: String = pending.drain(..settled_len(&pending)).collect();
                parts.push(render(&settled, 20));
            }
            parts.push(render(&pending, 20));
            parts.retain(|lines| !lines.is_empty());

            let whole = render(&source, 20);
            prop_assert!(!plain(&whole).contains(['\x1b', '\r']));
            prop_assert_eq!(parts.join(&Line::default()), whole);
        }
    }
}
