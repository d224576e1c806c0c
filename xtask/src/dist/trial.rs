//! What an installed `loom` has to do, away from the checkout.

use std::io::{self, Write};
use std::net::TcpStream;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use loompad_testkit::{Agent, Loom};

use crate::program::output;

const RULE: &str = "Keep file names lowercase.";

pub fn run(program: &Path) -> Result<()> {
    hands_off(&Loom::new(program))?;
    let loom = without_node(Loom::new(program))?;
    loom.ok(&["demo"]);
    serves_the_web_app(&loom)
}

fn hands_off(loom: &Loom) -> Result<()> {
    loom.send(Agent::Claude, RULE);
    loom.model().reset();
    loom.send(Agent::Codex, "Go on.");
    ensure!(loom.model().last_request().text().contains(RULE), "Codex was not told the rule");
    Ok(())
}

/// Leaves nothing on its `PATH` but `loom` and git.
fn without_node(mut loom: Loom) -> Result<Loom> {
    let git = output(Command::new("sh").args(["-c", "command -v git"]))?;
    symlink(git.trim(), loom.bin().join("git"))?;
    std::fs::remove_file(loom.bin().join("node"))?;
    let bin = loom.bin();
    loom.set_env("PATH", bin);
    Ok(loom)
}

fn serves_the_web_app(loom: &Loom) -> Result<()> {
    let address = loom.status().daemon.url.replace("http://", "");
    let get = |path: &str| -> Result<String> {
        let mut daemon = TcpStream::connect(&address)?;
        write!(daemon, "GET {path} HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\n\r\n")?;
        let response = io::read_to_string(daemon)?;
        ensure!(response.starts_with("HTTP/1.1 200"), "{path} gave: {response}");
        Ok(response)
    };
    let page = get("/app/")?;
    let script = page.split('"').find(|part| part.starts_with("/app/") && part.ends_with(".js"));
    get(script.context("the web app's page has no script")?).map(drop)
}
