use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::PathBuf;
use std::process::Command;

use loompad_client::{Client, Home, Service};
use loompad_protocol::{Checkup, Code, Integrity, Origin, Problem, Project, Tailnet};
use serde::Serialize;

use super::options::Format;
use crate::exit::{Error, Exit, Result};
use crate::ui::style::{BAD, BOLD, DIM, GOOD, PLAIN, THREAD};
use crate::ui::{self, Line, line, words};
use crate::workplace::{connect, origin, program};

#[derive(clap::Args)]
pub struct Args {
    /// First make the project's derived tables and search index again from its log
    #[arg(long)]
    rebuild: bool,
    #[command(flatten)]
    format: Format,
}

pub async fn run(args: Args) -> Result {
    if args.rebuild {
        let client = connect().await?;
        let none = || Error::not_found("no project is registered here", "Run this in one.");
        let project = project_here(&client, &origin()?).await.ok_or_else(none)?;
        client.project(&project.id).rebuild().await?;
        ui::err().say(format!("Rebuilt all that is derived from the log of {}.", project.name));
    }
    let checks = examine().await?;
    if args.format.json {
        checks.iter().for_each(|check| ui::out().json(check));
    } else {
        ui::out().lines(&describe(&checks, ui::out().width()));
    }
    let failed = checks.iter().any(|check| check.status == Status::Failed);
    Ok(if failed { Exit::Failed } else { Exit::Done })
}

#[derive(Serialize)]
struct Check {
    check: String,
    status: Status,
    detail: String,
    hint: Option<String>,
    /// The facts behind the check of an agent.
    #[serde(skip_serializing_if = "Option::is_none")]
    agent: Option<Checkup>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Ok,
    /// Not there, or not checked, which is no fault in itself.
    Skipped,
    Failed,
}

impl Check {
    fn new(name: impl Display, status: Status, detail: impl Display) -> Self {
        Self {
            check: name.to_string(),
            status,
            detail: detail.to_string(),
            hint: None,
            agent: None,
        }
    }

    fn failed(name: impl Display, problem: Problem) -> Self {
        Self { hint: problem.hint, ..Self::new(name, Status::Failed, problem.message) }
    }
}

async fn examine() -> Result<Vec<Check>> {
    let home = match Home::from_env() {
        Ok(home) => home,
        Err(problem) => return Ok(vec![Check::failed("LOOM_HOME", problem), git()]),
    };
    let daemon = home.ensure_daemon(&program()?, None).await;
    let usable = if daemon.is_ok() { Status::Ok } else { Status::Skipped };
    let mut checks = vec![Check::new("LOOM_HOME", usable, home.path().display()), git()];
    checks.extend(service(&home));
    match daemon {
        Ok((client, daemon)) => {
            let detail = format!("{} at {} (pid {})", daemon.version, daemon.url, daemon.pid);
            checks.push(Check::new("daemon", Status::Ok, detail));
            checks.push(tailnet(&client).await);
            let origin = origin()?;
            checks.extend([config(&client, &origin).await, project(&client, &origin).await]);
            if let Some(project) = project_here(&client, &origin).await {
                checks.extend(history(&client, &project).await);
            }
            checks.extend(agents(&client, &origin).await);
        }
        Err(problem) => {
            checks.push(Check::failed("daemon", problem));
            let unchecked =
                |name| Check::new(name, Status::Skipped, "not checked without the daemon");
            checks.extend(["config", "project", "agents"].map(unchecked));
        }
    }
    Ok(checks)
}

fn git() -> Check {
    match Command::new("git").arg("--version").output() {
        Ok(git) if git.status.success() => {
            Check::new("git", Status::Ok, String::from_utf8_lossy(&git.stdout).trim())
        }
        Ok(git) => Check::new("git", Status::Failed, String::from_utf8_lossy(&git.stderr).trim()),
        Err(error) => {
            let detail = format!("cannot be run, so there are no diffs or undo: {error}");
            Check::new("git", Status::Failed, detail)
        }
    }
}

async fn tailnet(client: &Client) -> Check {
    match client.tailnet().await {
        Ok(Tailnet { problem: Some(problem), .. }) | Err(problem) => {
            Check::failed("tailnet", problem)
        }
        Ok(Tailnet { url: Some(url), .. }) => Check::new("tailnet", Status::Ok, url),
        Ok(_) => Check::new("tailnet", Status::Skipped, "off; `loom up --tailnet` is for a phone"),
    }
}

/// None if there is no service, which few users need.
fn service(home: &Home) -> Option<Check> {
    let status = Service::of(home).ok()?.status().transpose()?;
    Some(match status.and_then(|status| super::service::describe(&status)) {
        Ok(detail) => Check::new("service", Status::Ok, detail),
        Err(problem) => Check::failed("service", problem),
    })
}

async fn config(client: &Client, origin: &Origin) -> Check {
    let settings = match client.settings(origin).await {
        Ok(settings) => settings,
        Err(problem) => return Check::failed("config", problem),
    };
    let files =
        settings.iter().filter_map(|setting| Some(setting.file.as_ref()?.to_string_lossy()));
    let files = Vec::from_iter(files.collect::<BTreeSet<_>>()).join("\n");
    Check::new("config", Status::Ok, if files.is_empty() { "the defaults" } else { &files })
}

async fn project(client: &Client, origin: &Origin) -> Check {
    match client.locate(origin).await {
        Ok(Some(place)) => Check::new("project", Status::Ok, place.project.root.display()),
        Ok(None) => Check::new("project", Status::Skipped, "none is registered here yet"),
        Err(problem) => Check::failed("project", problem),
    }
}

/// Also if its log is too damaged to open, which is when it most needs a check.
async fn project_here(client: &Client, origin: &Origin) -> Option<Project> {
    match client.locate(origin).await {
        Ok(place) => place.map(|place| place.project),
        Err(_) => {
            client.projects().await.ok()?.into_iter().rfind(|it| origin.cwd.starts_with(&it.root))
        }
    }
}

async fn history(client: &Client, project: &Project) -> Vec<Check> {
    let Integrity { events, damage, inconsistencies, attachments } =
        match client.project(&project.id).integrity().await {
            Ok(integrity) => integrity,
            Err(problem) => return vec![Check::failed("log", problem)],
        };
    let fault = |name, faults: Vec<String>, hint: &str| {
        let problem = Problem::new(Code::Storage, faults.join("\n")).hint(hint);
        (!faults.is_empty()).then(|| Check::failed(name, problem))
    };
    let whole = || Check::new("log", Status::Ok, words::count(events as usize, "event"));
    let log = fault("log", damage, "Put a backup back with `loom restore FOLDER`.");
    let tables = fault("tables", inconsistencies, "Make them again with `loom doctor --rebuild`.");
    let files = fault("files", attachments, "Attach such a file again if an agent still needs it.");
    let files = files.map(|check| Check { status: Status::Skipped, ..check });
    [log.unwrap_or_else(whole)].into_iter().chain(tables).chain(files).collect()
}

async fn agents(client: &Client, origin: &Origin) -> Vec<Check> {
    let checkups = match client.checkups(origin).await {
        Ok(checkups) => checkups,
        Err(Problem { code: Code::Config, .. }) => {
            return vec![Check::new(
                "agents",
                Status::Skipped,
                "not checked until the config is mended",
            )];
        }
        Err(problem) => return vec![Check::failed("agents", problem)],
    };
    let none_found = checkups.iter().all(|checkup| checkup.agent.program.is_none());
    let searched = searched(&checkups);
    let mut checks: Vec<_> = checkups.into_iter().map(agent).chain(searched).collect();
    if none_found {
        let problem = Problem::new(Code::AgentMissing, "none is installed");
        checks.push(Check::failed("agents", problem.hint("Install one, or watch `loom demo`.")));
    }
    checks
}

/// Missing agents share one long list, unless one has a `PATH` of its own.
fn searched(checkups: &[Checkup]) -> Vec<Check> {
    let lists: BTreeSet<_> = checkups.iter().map(|checkup| &checkup.searched).collect();
    let check = |folders: &Vec<PathBuf>| {
        let folders: Vec<_> = folders.iter().map(|folder| folder.to_string_lossy()).collect();
        Check::new("searched", Status::Skipped, folders.join(", "))
    };
    lists.into_iter().filter(|folders| !folders.is_empty()).map(check).collect()
}

fn agent(checkup: Checkup) -> Check {
    let name = &checkup.agent.name;
    let check = match (&checkup.agent.program, checkup.problem.clone()) {
        (None, Some(problem)) => Check { status: Status::Skipped, ..Check::failed(name, problem) },
        (None, None) => Check::new(name, Status::Skipped, "not installed"),
        (Some(_), Some(problem)) => Check::failed(name, problem),
        (Some(program), None) => {
            let version = checkup.version.as_deref().unwrap_or("version unknown");
            let payer = match checkup.billing.as_slice() {
                [] => "its own sign-in".to_owned(),
                variables => variables.join(", "),
            };
            let detail = format!("{version}\n{}\nbilled through {payer}", program.display());
            Check { hint: checkup.untested.clone(), ..Check::new(name, Status::Ok, detail) }
        }
    };
    Check { agent: Some(checkup), ..check }
}

fn describe(checks: &[Check], width: usize) -> Vec<Line> {
    let column = checks.iter().map(|check| check.check.len()).max().unwrap_or(0);
    let rows = checks.iter().flat_map(|check| {
        let (mark, style) = match check.status {
            Status::Ok => (Line::new(GOOD, "✓ "), PLAIN),
            Status::Skipped => (Line::new(DIM, "- "), DIM),
            Status::Failed => (Line::new(BAD, "✗ "), BAD),
        };
        let label = mark.and(BOLD, format_args!("{:column$}  ", check.check));
        let hint = check.hint.as_deref().unwrap_or_default();
        let hint = line::beside(&Line::spaces(label.width()), THREAD, hint, width);
        [line::beside(&label, style, &check.detail, width), hint].concat()
    });
    rows.collect()
}
