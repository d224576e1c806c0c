//! The user's clipboard, through the terminal and the system's programs.

use std::io::{self, Write};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, thread};

use crossterm::clipboard::CopyToClipboard;
use crossterm::execute;
use loompad_client::Result;
use loompad_protocol::{Code, Problem};
use tokio::time::timeout;

/// Commands, each with the variable that shows its clipboard to be the user's.
type Programs = [(&'static str, &'static [&'static str])];

const WRITERS: &Programs = &[
    ("WAYLAND_DISPLAY", &["wl-copy"]),
    ("DISPLAY", &["xclip", "-selection", "clipboard"]),
    ("TERM_PROGRAM", &["pbcopy"]),
    ("TMUX", &["tmux", "load-buffer", "-w", "-"]),
];

const IMAGE_READERS: &Programs = &[
    ("WAYLAND_DISPLAY", &["wl-paste", "--type", "image/png"]),
    ("DISPLAY", &["xclip", "-selection", "clipboard", "-target", "image/png", "-out"]),
    ("TERM_PROGRAM", &["osascript", "-e", "the clipboard as «class PNGf»"]),
];

/// The program that owns a clipboard may never answer.
const PATIENCE: Duration = Duration::from_secs(3);
const PNG_SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";

/// Asks the terminal, which also works over SSH. Not all of them comply, so a program is tried too.
pub fn copy(text: String) -> io::Result<()> {
    execute!(io::stdout(), CopyToClipboard::to_clipboard_from(&text))?;
    thread::spawn(move || at_hand(WRITERS).any(|writer| pipe(writer, &text).unwrap_or(false)));
    Ok(())
}

/// As a PNG.
pub async fn image() -> Result<Vec<u8>> {
    let mut problem = Problem::new(Code::Invalid, "no program can read the clipboard here")
        .hint("That takes a desktop, and on Linux wl-paste or xclip. /attach PATH takes a file.");
    for reader in at_hand(IMAGE_READERS) {
        let mut reader = tokio::process::Command::from(reader);
        let reading = reader.stdin(Stdio::null()).kill_on_drop(true).output();
        let cause = match timeout(PATIENCE, reading).await {
            Ok(Ok(output)) if let Some(png) = png(&output.stdout) => return Ok(png),
            Ok(Ok(_)) => "the clipboard holds no image",
            Ok(Err(_)) => continue,
            Err(_) => "the clipboard does not answer",
        };
        problem = Problem::new(Code::Invalid, cause)
            .hint("Copy an image, or paste text with the terminal's own key.");
    }
    Err(problem)
}

fn at_hand(programs: &Programs) -> impl Iterator<Item = Command> {
    programs.iter().filter(|(variable, _)| env::var_os(variable).is_some()).map(|(_, words)| {
        let mut command = Command::new(words[0]);
        command.args(&words[1..]);
        command
    })
}

fn pipe(mut writer: Command, text: &str) -> io::Result<bool> {
    let mut child =
        writer.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    let written = child.stdin.take().map(|mut stdin| stdin.write_all(text.as_bytes()));
    Ok(child.wait()?.success() && written.transpose().is_ok())
}

/// AppleScript prints its data in hex, and `xclip` gives what it has whatever is asked for.
fn png(output: &[u8]) -> Option<Vec<u8>> {
    let bytes = match output.trim_ascii_end().strip_prefix("«data PNGf".as_bytes()) {
        Some(digits) => hex::decode(digits.strip_suffix("»".as_bytes())?).ok()?,
        None => output.to_vec(),
    };
    bytes.starts_with(PNG_SIGNATURE).then_some(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_image_comes_bare_or_in_hex_and_text_is_none() {
        assert_eq!(png(PNG_SIGNATURE).unwrap(), PNG_SIGNATURE);
        assert_eq!(png("«data PNGf89504E470D0A1A0A»\n".as_bytes()).unwrap(), PNG_SIGNATURE);
        assert_eq!(png(b"some words"), None);
    }
}
