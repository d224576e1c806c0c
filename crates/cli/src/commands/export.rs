use std::io::Write;
use std::path::{Path, PathBuf};

use loompad_client::Download;
use loompad_protocol::{Code, ExportQuery, Problem};
use tempfile::NamedTempFile;

use crate::exit::{Error, Exit, Result, cannot};
use crate::ui;
use crate::workplace::Workplace;

#[derive(clap::Args)]
pub struct Args {
    /// Where to write it. A name that ends in .md implies --markdown [default: stdout]
    file: Option<PathBuf>,
    /// Write the chat for people to read, in place of JSON Lines that `loom import` reads
    #[arg(long)]
    markdown: bool,
    /// Export every chat of the project, and all its memories
    #[arg(long, conflicts_with = "markdown")]
    project: bool,
    /// Replace the file if it exists
    #[arg(long, requires = "file")]
    force: bool,
}

pub async fn run(args: Args, chat: Option<&str>) -> Result {
    let file = args.file.filter(|file| file != Path::new("-"));
    if let Some(file) = file.as_ref().filter(|file| file.exists() && !args.force) {
        let hint = "Choose another name, or replace it with `--force`.";
        return Err(Error::usage(format!("{} exists already", file.display()), hint));
    }
    let workplace = Workplace::enter(chat.filter(|_| !args.project)).await?;
    let chat = if args.project { None } else { Some(workplace.existing_chat()?) };
    let is_named_so =
        |file: &PathBuf| file.extension().is_some_and(|it| it.eq_ignore_ascii_case("md"));
    let markdown = args.markdown || file.as_ref().is_some_and(is_named_so);
    let download = workplace.project.export(&ExportQuery { chat, markdown }).await?;
    let Some(file) = file else { return print(download).await };
    save(download, &file).await?;
    let what = chat.map_or(workplace.place.project.name, |chat| format!("chat {chat}"));
    ui::err().say(format!("Exported {what} to {}.", file.display()));
    Ok(Exit::Done)
}

async fn print(mut download: Download) -> Result {
    let mut line = Vec::new();
    while let Some(part) = download.next().await?.filter(|_| ui::out().failure().is_none()) {
        let (ended, open) =
            part.split_at(part.iter().rposition(|it| *it == b'\n').map_or(0, |at| at + 1));
        if !ended.is_empty() {
            line.extend_from_slice(ended);
            ui::out().exact(&String::from_utf8_lossy(&line));
            line.clear();
        }
        line.extend_from_slice(open);
    }
    Ok(Exit::Done)
}

/// The file is the user's alone, and gets its name only once it is whole.
async fn save(mut download: Download, path: &Path) -> Result<()> {
    let failed = || cannot(format!("write {}", path.display()));
    let real = path.canonicalize().or_else(|_| std::path::absolute(path)).map_err(failed())?;
    if real.exists() && !real.is_file() {
        let problem = Problem::new(Code::Invalid, format!("{} is not a file", path.display()));
        return Err(problem.hint("Name a file, or leave it out to write to stdout.").into());
    }
    let mut file = NamedTempFile::new_in(real.parent().unwrap_or(&real)).map_err(failed())?;
    while let Some(part) = download.next().await? {
        file.write_all(&part).map_err(failed())?;
    }
    file.as_file().sync_all().map_err(failed())?;
    file.persist(real).map_err(|failure| failed()(failure.error))?;
    Ok(())
}
