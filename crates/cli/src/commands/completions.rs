use clap::CommandFactory;
use clap_complete::Shell;

use crate::exit::{Exit, Result};
use crate::{Cli, ui};

#[derive(clap::Args)]
pub struct Args {
    /// The shell that reads the script
    shell: Shell,
}

pub fn run(Args { shell }: Args) -> Result {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "loom", &mut script);
    ui::out().exact(&String::from_utf8_lossy(&script));
    Ok(Exit::Done)
}
