//! Codex's threads. Its app server lists them, and their content is read from their rollouts: the
//! API takes a process for each look, and gives a turn with all its output in one line.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use super::rollout::{ids, rollouts};
use crate::program::{Program, failed};
use crate::source::modified;
use crate::teller::{take, take_list};
use crate::{Format, Installation, Listed, Records, Result, Source};

/// The API filters only by exact folder, so this many of the newest threads are looked through.
const THREADS: usize = 2_000;
const PAGE: usize = 100;

/// The name under which Loom's adapter starts threads.
const ORIGINATOR: &str = "loom";

pub(crate) struct Threads(pub Installation);

impl Records for Threads {
    fn format(&self) -> Format {
        Format::Codex
    }

    fn list(&self) -> Result<Vec<Listed>> {
        let mut server = Program::start(
            &self.0,
            &["app-server"],
            [Stdio::piped(), Stdio::piped(), Stdio::null()],
        )?;
        let (Some(mut input), Some(output)) =
            (server.child.stdin.take(), server.child.stdout.take())
        else {
            return Err(failed("its app server has no pipes"));
        };
        let mut lines = BufReader::new(output).split(b'\n').map_while(std::result::Result::ok);
        let mut call = |method: &str, params: Value| {
            writeln!(input, "{}", json!({ "id": method, "method": method, "params": params }))
                .map_err(failed)?;
            let mut messages =
                lines.by_ref().filter_map(|line| serde_json::from_slice::<Value>(&line).ok());
            let answer = messages.find(|message| message["id"] == method);
            let mut answer =
                answer.ok_or_else(|| failed("its app server ended without an answer"))?;
            answer["error"]["message"].as_str().map_or(Ok(()), |message| Err(failed(message)))?;
            Ok(take(&mut answer, "/result"))
        };
        call(
            "initialize",
            json!({ "clientInfo": { "name": ORIGINATOR, "version": env!("CARGO_PKG_VERSION") } }),
        )?;
        let (mut listed, mut cursor) = (Vec::new(), Value::Null);
        for _ in 0..THREADS / PAGE {
            let params = json!({
                "cursor": cursor,
                "limit": PAGE,
                "sortKey": "updated_at",
                "modelProviders": [],
                "sourceKinds": ["cli", "vscode", "exec", "appServer", "unknown"],
            });
            let mut page = call("thread/list", params)?;
            listed.extend(take_list(&mut page, "/data").iter().filter_map(|it| self.describe(it)));
            cursor = take(&mut page, "/nextCursor");
            if cursor.is_null() {
                break;
            }
        }
        Ok(listed)
    }

    /// A thread that was rewound has several files, whose ids rise with time.
    fn open(&self, session: &str) -> Result<Option<Source>> {
        let files =
            self.0.home("CODEX_HOME", ".codex").map(|home| rollouts(&home)).unwrap_or_default();
        let own =
            files.iter().filter_map(|file| Some((ids(file).filter(|it| it.0 == session)?.1, file)));
        let newest = own.max_by_key(|&(id, _)| (id != session, id));
        newest.map(|(_, file)| Source::new(file.display(), file)).transpose()
    }
}

impl Threads {
    fn describe(&self, thread: &Value) -> Option<Listed> {
        let folder = self
            .0
            .folder_of(thread["cwd"].as_str().filter(|_| thread["originator"] != ORIGINATOR)?)?;
        // The API counts whole seconds, which cannot tell the last of two sessions.
        let exact = thread["path"].as_str().and_then(|file| modified(file.as_ref()));
        Some(Listed {
            id: thread["id"].as_str()?.to_owned(),
            folder,
            title: thread["name"].as_str().map(str::to_owned),
            updated: exact.unwrap_or(thread["updatedAt"].as_i64()?.saturating_mul(1_000)),
        })
    }
}
