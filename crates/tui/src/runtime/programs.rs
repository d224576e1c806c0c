//! The programs that the UI gives the terminal to: an editor, and `loom` itself.

use std::io::{self, Write};
use std::path::Path;
use std::process::Command;
use std::{env, fs};

/// The text as the user's editor leaves it.
pub fn edit(text: &str) -> io::Result<String> {
    let named = ["VISUAL", "EDITOR"]
        .iter()
        .find_map(|name| env::var(name).ok().filter(|it| !it.is_empty()));
    let editor = named.as_deref().unwrap_or("vi");
    let file = tempfile::Builder::new().prefix("loom-").suffix(".md").tempfile()?;
    fs::write(&file, text)?;
    // The variable may hold arguments too, as in `code --wait`.
    let status =
        Command::new("sh").args(["-c", &format!("{editor} \"$0\"")]).arg(file.path()).status()?;
    if !status.success() {
        return Err(io::Error::other(format!("`{editor}` ended with {status}")));
    }
    let edited = String::from_utf8_lossy(&fs::read(&file)?).into_owned();
    Ok(edited
        .trim_start_matches('\u{feff}')
        .replace("\r\n", "\n")
        .trim_end_matches('\n')
        .to_owned())
}

/// Leaves its output on the screen until the user has read it.
pub fn run_loom(program: &Path, arguments: &[String], cwd: &Path) -> io::Result<()> {
    Command::new(program).args(arguments).current_dir(cwd).status()?;
    write!(io::stdout(), "\nPress Enter to go back to Loom. ")?;
    io::stdout().flush()?;
    io::stdin().read_line(&mut String::new()).map(drop)
}
