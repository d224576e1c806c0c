//! Cuts a file into JSON rows, however it was saved.

use std::fmt::Display;
use std::io::{BufRead, BufReader, Read};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use loompad_protocol::{Code, Problem, limits};
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::{Result, Source};

const BUFFER_BYTES: usize = 256 * 1024;

/// How rows are laid out in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Layout {
    /// One to a line. A writer may be in the middle of the last.
    Lines,
    /// Objects that span lines, or stand in an array.
    Objects,
    /// One object that wraps them.
    Wrapped,
}

pub struct Rows<'a> {
    source: &'a Source,
    reader: BufReader<DecodeReaderBytes<Box<dyn Read>, Vec<u8>>>,
    layout: Layout,
    row: Vec<u8>,
    /// Where the row starts, and where the reader stands.
    start: Place,
    end: Place,
    /// The byte from which lines are counted.
    origin: u64,
    /// How many brackets are open around the row.
    depth: usize,
    shows_progress: bool,
}

#[derive(Clone, Copy)]
struct Place {
    offset: u64,
    line: u64,
}

impl<'a> Rows<'a> {
    pub fn open(source: &'a Source) -> Result<Self> {
        let mut rows = Self::lines_from(source, 0)?;
        // The decoder's first read gives only the bytes in which it looked for a byte order mark.
        let mut head = Vec::new();
        let mut ahead = Self::lines_from(source, 0)?.reader.take(BUFFER_BYTES as u64);
        ahead.read_to_end(&mut head).map_err(|error| source.unreadable(&error))?;
        rows.layout = layout(head.trim_ascii_start());
        Ok(rows)
    }

    /// The rows from the one that starts at the byte `offset`.
    pub(crate) fn starting_at(source: &'a Source, offset: u64) -> Result<Self> {
        if offset == 0 { Self::open(source) } else { Self::lines_from(source, offset) }
    }

    /// The lines from the one that starts at the byte `offset`.
    pub fn lines_from(source: &'a Source, offset: u64) -> Result<Self> {
        let file = source.content(offset)?;
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file);
        let place = Place { offset, line: 1 };
        Ok(Self {
            source,
            reader: BufReader::with_capacity(BUFFER_BYTES, text),
            layout: Layout::Lines,
            row: Vec::new(),
            start: place,
            end: place,
            origin: offset,
            depth: 0,
            shows_progress: true,
        })
    }

    /// For a look ahead, which is no part of the progress.
    #[must_use]
    pub fn quietly(self) -> Self {
        Self { shows_progress: false, ..self }
    }

    pub fn is_wrapped(&self) -> bool {
        self.layout == Layout::Wrapped
    }

    /// The byte at which the last row starts.
    pub fn offset(&self) -> u64 {
        self.start.offset
    }

    /// `None` at the end, or at a last line that is still being written.
    pub fn read<T: DeserializeOwned>(&mut self) -> Result<Option<T>> {
        let found = if self.layout == Layout::Lines { self.cut_line() } else { self.cut_object() };
        if !found? {
            return Ok(None);
        }
        if self.shows_progress {
            self.source.advance(self.end.offset);
        }
        match parse(&mut self.row) {
            Ok(row) => Ok(Some(row)),
            Err(_) if is_unfinished(&self.row) => Ok(None),
            Err(cause) => Err(self.fault(cause)),
        }
    }

    /// Names the file, the line of the last row and what is wrong with it.
    pub fn fault(&self, cause: impl Display) -> Problem {
        let line = self.start.line + self.lines_before_origin().unwrap_or(0);
        Problem::new(
            Code::Invalid,
            format!("cannot read {}, line {line}: {cause}", self.source.name()),
        )
    }

    fn lines_before_origin(&self) -> Result<u64> {
        let skipped = BufReader::new(self.source.content(0)?.take(self.origin));
        Ok(skipped.split(b'\n').take_while(|line| line.is_ok()).count() as u64)
    }

    fn cut_line(&mut self) -> Result<bool> {
        loop {
            self.row.clear();
            self.start = self.end;
            let mut line = self.reader.by_ref().take(limits::IMPORT_ROW_BYTES as u64 + 1);
            let length = line.read_until(b'\n', &mut self.row);
            let length = length.map_err(|error| self.source.unreadable(&error))?;
            self.check_length()?;
            self.end = Place { offset: self.end.offset + length as u64, line: self.end.line + 1 };
            if length == 0 || !self.row.trim_ascii_start().is_empty() {
                return Ok(length > 0);
            }
        }
    }

    /// Only brackets and strings are followed here. The parser checks the rest of the row.
    fn cut_object(&mut self) -> Result<bool> {
        self.row.clear();
        let mut nesting = Nesting { depth: self.depth, ..Nesting::default() };
        loop {
            let bytes = self.reader.fill_buf().map_err(|error| self.source.unreadable(&error))?;
            if bytes.is_empty() {
                return match nesting.depth {
                    0 => Ok(false),
                    _ => Err(self.fault("the file ends before its brackets close")),
                };
            }
            let (mut taken, mut is_whole, mut is_stray) = (0, false, false);
            for &byte in bytes {
                let is_wrapper = self.layout == Layout::Wrapped && nesting.depth == 0;
                let is_bare = !nesting.in_string;
                if self.row.is_empty() {
                    (self.start, self.depth) = (self.end, nesting.depth);
                }
                if !self.row.is_empty() || is_bare && byte == b'{' && !is_wrapper {
                    self.row.push(byte);
                } else if self.layout == Layout::Objects {
                    is_stray = !byte.is_ascii_whitespace() && !b"[],".contains(&byte);
                }
                nesting.take(byte);
                taken += 1;
                self.end.offset += 1;
                self.end.line += u64::from(byte == b'\n');
                is_whole = !self.row.is_empty() && nesting.depth == self.depth;
                if is_whole || is_stray {
                    break;
                }
            }
            self.reader.consume(taken);
            self.check_length()?;
            if is_stray {
                return Err(self.fault("expected an object"));
            } else if is_whole {
                return Ok(true);
            }
        }
    }

    fn check_length(&self) -> Result<()> {
        if self.row.len() > limits::IMPORT_ROW_BYTES {
            let cause = format!("the row is longer than {} bytes", limits::IMPORT_ROW_BYTES);
            return Err(Problem { code: Code::TooLarge, ..self.fault(cause) });
        }
        // It may be compressed, or growing.
        Source::check_size(self.source.name(), self.end.offset)
    }
}

#[derive(Default)]
struct Nesting {
    depth: usize,
    in_string: bool,
    is_escaped: bool,
}

impl Nesting {
    fn take(&mut self, byte: u8) {
        match byte {
            _ if self.is_escaped => self.is_escaped = false,
            b'"' => self.in_string = !self.in_string,
            _ if self.in_string => self.is_escaped = byte == b'\\',
            b'{' | b'[' => self.depth += 1,
            b'}' | b']' => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
    }
}

fn layout(head: &[u8]) -> Layout {
    let Some(inside) = head.strip_prefix(b"{") else {
        return if head.starts_with(b"[") { Layout::Objects } else { Layout::Lines };
    };
    let first_key = inside.trim_ascii_start();
    if first_key.starts_with(br#""info""#) || first_key.starts_with(br#""messages""#) {
        Layout::Wrapped
    } else if inside[..inside.len() - first_key.len()].contains(&b'\n') {
        Layout::Objects
    } else {
        Layout::Lines
    }
}

/// Whether it is the start of an object, with no end of line after it.
fn is_unfinished(line: &[u8]) -> bool {
    let mut nesting = Nesting::default();
    line.iter().for_each(|&byte| nesting.take(byte));
    // A stray quote hides the end of a row that is whole.
    let is_malformed = line.trim_ascii_end().ends_with(b"}")
        && serde_json::from_slice::<IgnoredAny>(line).is_err_and(|error| !error.is_eof());
    nesting.depth > 0 && line.starts_with(b"{") && !line.ends_with(b"\n") && !is_malformed
}

/// An error gives no place, since one within the row would contradict that within the file.
pub(crate) fn parse<T: DeserializeOwned>(json: &mut [u8]) -> std::result::Result<T, String> {
    let mut parsed = serde_json::from_slice(json);
    if parsed.is_err() && mend_surrogates(json) {
        parsed = serde_json::from_slice(json);
    }
    parsed.map_err(|error| {
        let whole = error.to_string();
        whole.rsplit_once(" at line ").map_or(&*whole, |(cause, _)| cause).to_owned()
    })
}

/// JavaScript writes half of a surrogate pair where it cut a string between the two. Each such half
/// becomes U+FFFD. Returns whether there were any.
fn mend_surrogates(json: &mut [u8]) -> bool {
    let unit = |json: &[u8], at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix(br"\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let (mut at, mut mended) = (0, false);
    while at < json.len() {
        at += match (json[at], unit(json, at), unit(json, at + 6)) {
            (_, Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => 12,
            (_, Some(0xd800..0xe000), _) => {
                json[at + 2..at + 6].copy_from_slice(b"fffd");
                mended = true;
                6
            }
            (b'\\', ..) => 2,
            _ => 1,
        };
    }
    mended
}
