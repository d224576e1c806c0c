use std::fs;
use std::path::PathBuf;

use clap::CommandFactory;

use crate::Cli;
use crate::exit::{Exit, Result, cannot};

#[derive(clap::Args)]
pub struct Args {
    /// Where to write them, such as ~/.local/share/man/man1
    folder: PathBuf,
}

pub fn run(Args { folder }: Args) -> Result {
    fs::create_dir_all(&folder)
        .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
        .map_err(cannot(format!("write the man pages to {}", folder.display())))?;
    Ok(Exit::Done)
}
