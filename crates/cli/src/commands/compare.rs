use std::path::PathBuf;

use loompad_client::{ProjectClient, new_request_id};
use loompad_protocol::{
    Candidate, ChatId, Comparison, ComparisonSummary, Contender, Discard, EventId, KeptTree, Mode,
    NewComparison, Pick, Picked, Progress,
};

use super::options::{Format, mode_parser};
use super::{diff, send};
use crate::exit::{Error, Exit, Result};
use crate::ui::style::{DIM, GOOD, THREAD};
use crate::ui::{self, Line, ask, changes, comparison, words};
use crate::workplace::Workplace;
use crate::{follow, input};

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// An agent to give the message to. Repeat it for each
    #[arg(short, long = "agent", value_name = "AGENT[:MODEL]", required = true, value_parser = contender)]
    agents: Vec<Contender>,
    /// What the agents may do without asking
    #[arg(long, value_parser = mode_parser())]
    mode: Option<Mode>,
    /// Set the ceiling of their packets, in estimated tokens, and let Loom condense to fit it
    #[arg(long, value_name = "N")]
    budget: Option<u32>,
    /// Send this image or file along. Repeat it for several
    #[arg(long, value_name = "FILE")]
    attach: Vec<PathBuf>,
    /// Print the comparison's id and return, without waiting for the answers
    #[arg(long)]
    detach: bool,
    /// The message, or `-` to read it from stdin
    #[arg(required = true)]
    text: Vec<String>,
    /// The comparison to act on [default: the chat's latest]
    #[arg(long, global = true)]
    id: Option<EventId>,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show the answers and the changed files side by side
    Show {
        /// Wait for the agents that are still working
        #[arg(short, long)]
        follow: bool,
    },
    /// Show what one candidate changed, or what each did
    Diff {
        /// Its agent or its chat's id
        candidate: Option<String>,
    },
    /// Send a correction to every candidate
    Tell {
        /// The message, or `-` to read it from stdin
        #[arg(required = true)]
        text: Vec<String>,
        /// Return without waiting for the answers
        #[arg(long)]
        detach: bool,
    },
    /// Apply one candidate's change to this tree, and add its answer to the chat
    Pick {
        /// Its agent or its chat's id
        candidate: String,
        /// Take it even if it missed a later message
        #[arg(long)]
        stale: bool,
    },
    /// Stop the candidates, and remove their trees
    Discard {
        /// Also remove trees with changes of your own, or with files that no snapshot holds
        #[arg(long)]
        force: bool,
    },
    /// List the chat's comparisons, the latest first
    List,
}

pub async fn run(args: Args, chat: Option<&str>) -> Result {
    let format = args.format;
    let Some(action) = args.action else { return start(args, chat).await };
    let workplace = Workplace::enter(chat).await?;
    let project = &workplace.project;
    let chosen = async || match args.id {
        Some(id) => Ok(id),
        None => latest(&workplace).await,
    };
    match action {
        Action::List => {
            let comparisons = project.comparisons(workplace.existing_chat()?).await?;
            format.list(&comparisons, "This chat has no comparisons.", row);
            Ok(Exit::Done)
        }
        Action::Show { follow: true } => {
            wait_and_show(&workplace, chosen().await?, project.head().await?, format).await
        }
        Action::Show { follow: false } => {
            show(&project.comparison(chosen().await?).await?, format);
            Ok(Exit::Done)
        }
        Action::Diff { candidate } => diffs(project, chosen().await?, candidate, format).await,
        Action::Tell { text, detach } => {
            let (id, text) = (chosen().await?, input::text(&text)?);
            let since = project.head().await?;
            let told = project.tell_candidates(id, text).await?;
            follow_or_detach(&workplace, &told, since, detach, format).await
        }
        Action::Pick { candidate, stale } => {
            pick(project, chosen().await?, &candidate, stale, format).await
        }
        Action::Discard { force } => discard(project, chosen().await?, force, format).await,
    }
}

async fn start(args: Args, chat: Option<&str>) -> Result {
    let text = input::text(&args.text)?;
    let workplace = Workplace::enter(chat).await?;
    let new = NewComparison {
        id: Some(new_request_id()),
        text,
        attachments: send::upload(&workplace, &args.attach).await?,
        contenders: args.agents,
        mode: args.mode,
        budget: args.budget,
    };
    let comparison = workplace.project.compare(workplace.chat_or_first().await?, &new).await?;
    follow_or_detach(&workplace, &comparison, comparison.id, args.detach, args.format).await
}

async fn diffs(
    project: &ProjectClient,
    id: EventId,
    only: Option<String>,
    format: Format,
) -> Result {
    let comparison = project.comparison(id).await?;
    let only = only.map(|name| find(&comparison, &name)).transpose()?;
    // One candidate's patch stands alone, for `git apply`.
    let headings = if only.is_some() { ui::err() } else { ui::out() };
    let wanted = comparison.candidates.iter().filter(|it| only.is_none_or(|only| only == it.chat));
    for Candidate { chat, agent, .. } in wanted {
        let diff = project.candidate_diff(id, *chat).await?;
        if format.json {
            ui::out().json(&diff);
            continue;
        }
        let name =
            Line::new(THREAD.bold(), format_args!("● {agent}")).details([format!("chat {chat}")]);
        headings.line(name.details(diff.files.is_empty().then_some("no files changed")));
        diff::print_patch(&diff);
    }
    Ok(Exit::Done)
}

async fn pick(
    project: &ProjectClient,
    id: EventId,
    name: &str,
    stale: bool,
    format: Format,
) -> Result {
    let candidate = find(&project.comparison(id).await?, name)?;
    let picked = project.pick(id, &Pick { candidate, stale }).await?;
    if format.json {
        ui::out().json(&picked);
        return Ok(Exit::Done);
    }
    let Picked { id, agent, files, more, kept } = picked;
    ui::out().lines(&changes::files(&files, more));
    ui::err().say(format!("Picked the work of {agent}. No test has run on it in this tree."));
    if !files.is_empty() {
        ui::err().say(format!("`loom undo {id}` takes its change back."));
    }
    report_kept(&kept, "`loom compare discard` removes what is left.");
    Ok(Exit::Done)
}

async fn discard(project: &ProjectClient, id: EventId, force: bool, format: Format) -> Result {
    let kept = project.discard(id, &Discard { force }).await?;
    if format.json {
        kept.iter().for_each(|tree| ui::out().json(tree));
    } else if kept.is_empty() {
        ui::out().say(format!("Removed the trees of comparison {id}."));
    } else {
        report_kept(&kept, "Take what you need from there, then add `--force`.");
    }
    Ok(if kept.is_empty() { Exit::Done } else { Exit::Failed })
}

async fn follow_or_detach(
    workplace: &Workplace,
    comparison: &Comparison,
    since: EventId,
    detach: bool,
    format: Format,
) -> Result {
    if !detach {
        return wait_and_show(workplace, comparison.id, since, format).await;
    }
    format.report(comparison, comparison.id);
    ui::err().aside("Queued for each agent. Watch with `loom compare show -f`.");
    Ok(Exit::Done)
}

async fn wait_and_show(
    workplace: &Workplace,
    id: EventId,
    since: EventId,
    format: Format,
) -> Result {
    let comparison = follow::comparison(workplace, id, since).await?;
    show(&comparison, format);
    let any = |state| comparison.candidates.iter().any(|candidate| candidate.state == state);
    Ok(match () {
        () if any(Progress::Waiting) => Exit::Waiting,
        () if any(Progress::Completed) => Exit::Done,
        () => Exit::Failed,
    })
}

fn show(comparison: &Comparison, format: Format) {
    if format.json {
        return ui::out().json(comparison);
    }
    let candidates = &comparison.candidates;
    ui::out().lines(&comparison::side_by_side(candidates, ui::out().width()));
    for event in candidates.iter().flat_map(|candidate| &candidate.waiting) {
        ui::err().lines(&ask::with_remedy(event, ui::err().width()));
    }
    if candidates.iter().all(|candidate| candidate.picked.is_none()) {
        ui::err().hint("These are proposals. See them with `loom compare diff`, and take one with `loom compare pick AGENT`.");
    }
}

fn report_kept(kept: &[KeptTree], hint: &str) {
    for KeptTree { agent, path, reason, .. } in kept {
        ui::err().say(format!("Kept the tree of {agent}, {}: {reason}.", path.display()));
    }
    if !kept.is_empty() {
        ui::err().hint(hint);
    }
}

fn row(summary: &ComparisonSummary) -> [Line; 5] {
    let names =
        |agents: &[_]| agents.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
    let picked = (!summary.picked.is_empty()).then(|| format!("picked {}", names(&summary.picked)));
    let trees = (summary.trees > 0).then(|| words::count(summary.trees as usize, "tree"));
    [
        Line::plain(summary.id),
        Line::plain(&summary.excerpt),
        Line::plain(names(&summary.agents)),
        Line::new(GOOD, picked.unwrap_or_default()),
        Line::new(DIM, trees.unwrap_or_default()),
    ]
}

async fn latest(workplace: &Workplace) -> Result<EventId> {
    let comparisons = workplace.project.comparisons(workplace.existing_chat()?).await?;
    comparisons.first().map(|summary| summary.id).ok_or_else(|| {
        Error::not_found(
            "this chat has no comparison",
            "Start one with `loom compare -a AGENT -a AGENT TEXT`.",
        )
    })
}

/// The candidate with that chat, or else the only one with that agent.
fn find(Comparison { id, candidates, .. }: &Comparison, name: &str) -> Result<ChatId> {
    let is_named = |it: &&Candidate| name.parse() == Ok(it.chat) || it.agent.as_str() == name;
    let message = match candidates.iter().filter(is_named).collect::<Vec<_>>()[..] {
        [candidate] => return Ok(candidate.chat),
        [] => format!("comparison {id} has no candidate `{name}`"),
        _ => format!("comparison {id} has {name} more than once"),
    };
    let choices: Vec<_> =
        candidates.iter().map(|it| format!("{} ({})", it.chat, it.agent)).collect();
    Err(Error::usage(message, format!("Name one of these: {}.", choices.join(", "))))
}

fn contender(text: &str) -> std::result::Result<Contender, std::convert::Infallible> {
    let (agent, model) =
        text.split_once(':').map_or((text, None), |(agent, model)| (agent, Some(model)));
    Ok(Contender { agent: agent.into(), model: model.map(str::to_owned) })
}
