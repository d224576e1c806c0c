use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use loompad_client::ProjectClient;
use loompad_protocol::{Import, ImportProgress, Imported, NewChat, Problem};

use super::options::Format;
use crate::exit::{Exit, Result, cannot};
use crate::ui::{self, words};
use crate::workplace::Workplace;

const REDRAW: Duration = Duration::from_millis(200);

#[derive(clap::Args)]
pub struct Args {
    /// A Claude Code session file, a Codex rollout, an OpenCode export, a Loom export, the
    /// TypeScript Loom's log or a plain transcript. `-` is stdin
    file: PathBuf,
    /// The new chat's title [default: the file's own, or the start of its first message]
    #[arg(long)]
    title: Option<String>,
    #[command(flatten)]
    format: Format,
}

pub async fn run(args: Args) -> Result {
    let Input { name, path, content } = Input::open(&args.file)?;
    let workplace = Workplace::enter(None).await?;
    let NewChat { tree, folder, title } = workplace.new_chat(args.title);
    let import = Import { tree, folder, title, name: Some(name), path };
    let imported =
        with_progress(&workplace.project, workplace.project.import(&import, content)).await?;

    let (rows, chat) = (words::count(imported.rows as usize, "row"), words::chat(&imported.chat));
    let summary = match imported.chats {
        0 | 1 => format!("Imported {rows} into {chat}, now the current one."),
        chats => format!("Imported {rows} into {chats} chats. The current one is {chat}."),
    };
    args.format.report(&imported, summary);
    note_skipped(&imported);
    Ok(Exit::Done)
}

/// The daemon reads a file where it lies, and is sent whatever else there is, such as a pipe.
struct Input {
    name: String,
    path: Option<PathBuf>,
    content: Box<dyn Read + Send>,
}

impl Input {
    fn open(file: &Path) -> Result<Self> {
        if file == "-" {
            return Ok(Self { name: "stdin".into(), path: None, content: Box::new(io::stdin()) });
        }
        let name = file.display().to_string();
        let opened = File::open(file).map_err(cannot(format!("read {name}")))?;
        let lies_still =
            |path: &PathBuf| (path.is_file() || path.is_dir()) && path.to_str().is_some();
        Ok(match file.canonicalize().ok().filter(lies_still) {
            None => Self { name, path: None, content: Box::new(opened) },
            path => Self { name, path, content: Box::new(io::empty()) },
        })
    }
}

/// Shows on a terminal how far the project's newest import is, until `work` ends.
pub async fn with_progress<T>(
    project: &ProjectClient,
    work: impl Future<Output = std::result::Result<T, Problem>>,
) -> Result<T> {
    let show = async {
        loop {
            tokio::time::sleep(REDRAW).await;
            if let Some(ImportProgress { name, percent }) =
                project.imports().await.unwrap_or_default().pop()
            {
                ui::err().progress(format_args!("{percent:>3}% of {name}"));
            }
        }
    };
    let outcome = tokio::select! {
        outcome = work => outcome,
        never = show, if ui::err().is_styled() => never,
    };
    ui::err().progress("");
    Ok(outcome?)
}

pub fn note_skipped(Imported { skipped, .. }: &Imported) {
    if !skipped.is_empty() {
        let rows = words::count(skipped.values().map(|&count| count as usize).sum(), "row");
        let types: Vec<_> =
            skipped.iter().map(|(kind, count)| format!("{kind} ({count})")).collect();
        ui::err().aside(format_args!("Skipped {rows} of unknown types: {}.", types.join(", ")));
    }
}
