//! The other programs that the UI runs: an editor, a clipboard's, and `loom` itself.

use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs, thread};

use crossterm::clipboard::CopyToClipboard;
use crossterm::execute;

/// Each with the variable that shows its clipboard to be the user's.
const CLIPBOARDS: [(&str, &[&str]); 4] = [
    ("WAYLAND_DISPLAY", &["wl-copy"]),
    ("DISPLAY", &["xclip", "-selection", "clipboard"]),
    ("TERM_PROGRAM", &["pbcopy"]),
    ("TMUX", &["tmux", "load-buffer", "-w", "-"]),
];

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

/// Asks the terminal, which also works over SSH. Not all of them comply, so a program is tried too.
pub fn copy(text: String) -> io::Result<()> {
    execute!(io::stdout(), CopyToClipboard::to_clipboard_from(&text))?;
    thread::spawn(move || {
        let at_hand = CLIPBOARDS.iter().filter(|(variable, _)| env::var_os(variable).is_some());
        at_hand.into_iter().any(|(_, command)| pipe(command, &text).unwrap_or(false))
    });
    Ok(())
}

fn pipe(command: &[&str], text: &str) -> io::Result<bool> {
    let mut program = Command::new(command[0]);
    program.args(&command[1..]).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut child = program.spawn()?;
    let written = child.stdin.take().map(|mut stdin| stdin.write_all(text.as_bytes()));
    Ok(child.wait()?.success() && written.transpose().is_ok())
}
