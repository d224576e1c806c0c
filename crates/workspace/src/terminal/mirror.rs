//! The daemon's own copy of a terminal's screen, and its latest output. This does no I/O.

use std::collections::VecDeque;
use std::num::NonZero;

use loompad_protocol::{TerminalSize, limits};
use vt100::capture::BasicFormattedCaptureRange;
use vt100::{Parser, Screen};

/// A viewer that is further behind than this gets the screen in place of the output.
const RECENT_BYTES: usize = 1 << 20;

/// How far back to look for the start of an escape sequence.
const LONGEST_SEQUENCE: usize = 4_096;

const ESCAPE: u8 = 0x1b;
const BELL: u8 = 0x07;

pub(super) struct Mirror {
    parser: Parser,
    recent: VecDeque<u8>,
    /// How many bytes of output there have been.
    pub written: u64,
    pub exit: Option<u32>,
}

impl Mirror {
    pub fn new(size: TerminalSize) -> Self {
        let parser = Parser::new(side(size.rows), side(size.columns), limits::TERMINAL_SCROLLBACK);
        Self { parser, recent: VecDeque::new(), written: 0, exit: None }
    }

    pub fn size(&self) -> TerminalSize {
        let (rows, columns) = self.parser.screen().size();
        TerminalSize { rows: rows.get(), columns: columns.get() }
    }

    pub fn resize(&mut self, size: TerminalSize) {
        let screen = self.parser.screen();
        if size.columns == self.size().columns || screen.alternate_screen() {
            return self.parser.set_size(side(size.rows), side(size.columns));
        }
        // vt100 would cut each line at the new width, so they are written out again to wrap.
        let mut wrapped = Self::new(size).parser;
        wrapped.process(for_any_width(screen).as_bytes());
        std::mem::swap(self.parser.screen_mut(), wrapped.screen_mut());
    }

    pub fn take(&mut self, output: &[u8]) {
        self.parser.process(output);
        let excess = (self.recent.len() + output.len()).saturating_sub(RECENT_BYTES);
        self.recent.drain(..excess.min(self.recent.len()));
        self.recent.extend(output);
        self.written += output.len() as u64;
    }

    /// `None` if some of it is no longer held.
    pub fn output_after(&self, had: u64) -> Option<Vec<u8>> {
        let start = self.recent.len().checked_sub((self.written - had).try_into().ok()?)?;
        Some(self.recent.range(start..).copied().collect())
    }

    /// Output that brings a new terminal of this size to the same state, scrollback included.
    pub fn redraw(&self) -> Vec<u8> {
        let screen = self.parser.screen();
        let mut probe = Parser::default();
        probe.screen_mut().clone_from(screen);

        // vt100 shows only through the cursor which rows scroll, and what a full-screen program hides.
        let mut row_after = |motion: &[u8]| {
            probe.process(motion);
            probe.screen().cursor_position().0 + 1
        };
        let (top, bottom) = (row_after(b"\x1b[?6h"), row_after(b"\x1b[999B"));
        let mut shell = screen;
        if screen.alternate_screen() {
            probe.process(b"\x1b[?1049l");
            shell = probe.screen();
        }

        let mut drawing = all_lines(shell) + &shell.contents_formatted();
        if screen.alternate_screen() {
            drawing = drawing + "\x1b[?1049h" + &screen.contents_formatted();
        }
        if (top, bottom) != (1, self.size().rows) {
            drawing += &format!("\x1b[m\x1b[{top};{bottom}r");
            drawing = drawing + &screen.cursor_state_formatted() + &screen.attributes_formatted();
        }
        drawing += &screen.input_mode_formatted();

        let start = self.recent.len().saturating_sub(LONGEST_SEQUENCE);
        let latest: Vec<_> = self.recent.range(start..).copied().collect();
        [drawing.as_bytes(), unfinished(&latest)].concat()
    }
}

/// The scrollback and the screen, as output.
fn all_lines(screen: &Screen) -> String {
    let mut lines = String::new();
    let everything = BasicFormattedCaptureRange::Full(&mut Default::default());
    _ = screen.write_contents_formatted_basic(&mut lines, everything);
    lines.replace('\n', "\r\n")
}

/// Output that gives the same lines, cursor and modes, without counting on where lines wrap.
fn for_any_width(screen: &Screen) -> String {
    let (row, column) = screen.cursor_position();
    let (mut lines, mut below) = (all_lines(screen), screen.size().0.get() - 1 - row);
    while below > 0 && lines.ends_with("\r\n") {
        lines.truncate(lines.len() - "\r\n".len());
        below -= 1;
    }
    let (up, column) = ("\x1b[A".repeat(below.into()), column + 1);
    let hide = if screen.hide_cursor() { "\x1b[?25l" } else { "" };
    let (attributes, modes) = (screen.attributes_formatted(), screen.input_mode_formatted());
    format!("{lines}{up}\x1b[{column}G{hide}{attributes}{modes}")
}

/// The escape sequence or character that `output` ends in the middle of.
fn unfinished(output: &[u8]) -> &[u8] {
    let sequence =
        &output[output.iter().rposition(|byte| *byte == ESCAPE).unwrap_or(output.len())..];
    let is_open = match sequence {
        [] => false,
        [_, b'[', rest @ ..] => rest.iter().all(|byte| *byte < b'@'),
        [_, b']' | b'P' | b'_' | b'^' | b'X', rest @ ..] => !rest.contains(&BELL),
        [_, rest @ ..] => rest.iter().all(|byte| *byte < b'0'),
    };
    if is_open { sequence } else { output.utf8_chunks().last().map_or(&[], |it| it.invalid()) }
}

fn side(length: u16) -> NonZero<u16> {
    NonZero::new(length).unwrap_or(NonZero::<u16>::MIN)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const SIZE: TerminalSize = TerminalSize { rows: 5, columns: 12 };

    /// Its modes, its screen and all its text.
    fn look(mirror: &Mirror) -> (bool, String, String) {
        let screen = mirror.parser.screen();
        (screen.alternate_screen(), screen.state_formatted(), all_lines(screen))
    }

    #[test]
    fn a_viewer_that_joins_at_any_byte_ends_with_the_same_screen() {
        let session = "$ seq\r\n1\r\n2\r\n\x1b[31m3 红\x1b[m\r\n4\r\na line that wraps\r\n\x1b]0;title\x07$ top\r\n\
            \x1b[?1049h\x1b[?1h\x1b[?1000h\x1b[?25l\x1b[7mhead\x1b[m\x1b[5;1Hfoot\x1b[2;4r\x1b[4;1H\
            \x1b[32ma\r\nb\r\nc\r\nd\x1b(B\x1b[m\x1b[r\x1b[?25h\x1b[?1049l$ ";
        for joined in 0..session.len() {
            let (before, after) = session.as_bytes().split_at(joined);
            let (mut daemon, mut viewer) = (Mirror::new(SIZE), Mirror::new(SIZE));
            daemon.take(before);
            viewer.take(&daemon.redraw());
            for byte in after {
                assert_eq!(look(&viewer), look(&daemon), "joined at byte {joined}");
                daemon.take(&[*byte]);
                viewer.take(&[*byte]);
            }
        }
    }

    #[test]
    fn a_narrow_window_costs_no_text() {
        let mut mirror = Mirror::new(SIZE);
        mirror.take(b"\x1b[?2004h\x1b[31m0123456789\x1b[m\r\n$ ");
        let before = look(&mirror);
        mirror.resize(TerminalSize { columns: 4, ..SIZE });
        assert_eq!(mirror.parser.screen().cursor_position(), (3, 2));
        mirror.resize(SIZE);
        assert_eq!(look(&mirror), before);
    }

    #[test]
    fn only_the_latest_output_is_held() {
        let mut mirror = Mirror::new(SIZE);
        mirror.take(b"ab");
        assert_eq!(mirror.output_after(1).unwrap(), b"b");
        mirror.take(&vec![0; RECENT_BYTES - 1]);
        assert_eq!(mirror.output_after(0), None);
        assert_eq!(mirror.output_after(1).unwrap().len(), RECENT_BYTES);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(9), ..ProptestConfig::default() })]

        #[test]
        fn no_output_or_size_breaks_it(steps in prop::collection::vec(
            ("([a红\u{301}\r\n\t\x08]|\x1b[78Mc]|\x1b\\[[0-9]?(;[0-9])?[@A-MPSTXbdr]|\x1b\\[\\?(6|47|1049)[hl]){0,30}", 2..9u16, 2..9u16),
            0..8,
        )) {
            let mut mirror = Mirror::new(SIZE);
            for (output, rows, columns) in steps {
                mirror.take(output.as_bytes());
                mirror.resize(TerminalSize { rows, columns });
                let mut viewer = Mirror::new(TerminalSize { rows, columns });
                viewer.take(&mirror.redraw());
                let (own, seen) = (mirror.parser.screen(), viewer.parser.screen());
                prop_assert_eq!(mirror.size(), TerminalSize { rows, columns });
                prop_assert_eq!(seen.alternate_screen(), own.alternate_screen());
            }
        }
    }
}
