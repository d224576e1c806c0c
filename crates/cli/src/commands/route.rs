use loompad_client::new_request_id;
use loompad_protocol::{Duty, Mode, NewRoute, Route, RouteOffer, RouteQuery, RouteStep};

use super::options::{Fallback, Format, mode_parser};
use crate::exit::{Error, Exit, Result};
use crate::ui::style::{BAD, BOLD, DIM, PLAIN, THREAD};
use crate::ui::{self, Line, ask, line, routes};
use crate::workplace::Workplace;
use crate::{follow, input};

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// `ship`, `auto`, a route from the config, or a list such as planner,executor:codex,claude
    #[arg(required = true)]
    spec: Option<String>,
    /// What to do, or `-` to read it from stdin
    #[arg(required = true)]
    task: Vec<String>,
    /// A shell command that has to pass after the work, or else sends it back
    #[arg(long, value_name = "COMMAND")]
    check: Option<String>,
    /// What the agents that do the work may do without asking. No step may do more
    #[arg(long, value_parser = mode_parser())]
    mode: Option<Mode>,
    /// How often the work may be sent back [default: 3]; for `auto`, how many turns [default: 8]
    #[arg(long, value_name = "N")]
    limit: Option<u32>,
    #[command(flatten)]
    fallback: Fallback,
    /// Return once the route has started
    #[arg(long)]
    detach: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the named routes, and who would do what
    List,
    /// Show the steps of the chat's route
    Status,
    /// Stream the rest of the chat's route
    Follow,
    /// Go on with a route that has paused
    Resume {
        /// Return at once
        #[arg(long)]
        detach: bool,
    },
    /// Stop the route and its step. What it has changed stays
    Abort,
}

pub async fn run(args: Args, chat: Option<&str>) -> Result {
    let Args { action, spec, task, check, mode, limit, fallback, detach, format } = args;
    let task = input::text(&task)?;
    let workplace = Workplace::enter(chat).await?;
    let project = &workplace.project;
    let route = match action {
        None => {
            let (id, spec, fallback) =
                (Some(new_request_id()), spec.unwrap_or_default(), fallback.order());
            let asked = NewRoute { id, spec, task, check, mode, limit, fallback };
            let route = project.start_route(workplace.chat_or_first().await?, &asked).await?;
            if detach {
                return Ok(detached(&route, format));
            }
            return follow::route(&workplace, &route, route.id, format.json).await;
        }
        Some(Action::List) => return list(&workplace, format).await,
        Some(Action::Status) => return show(&workplace, &newest(&workplace).await?, format).await,
        Some(Action::Abort) => {
            let route = project.abort_route(workplace.existing_chat()?).await?;
            return show(&workplace, &route, format).await;
        }
        Some(Action::Follow) => newest(&workplace).await?,
        Some(Action::Resume { detach }) => {
            let route = project.resume_route(workplace.existing_chat()?).await?;
            if detach {
                return Ok(detached(&route, format));
            }
            route
        }
    };
    if !route.state.is_moving() {
        return show(&workplace, &route, format).await.map(|_| follow::exit_of(route.state));
    }
    let first = route.hops.last().map_or(route.id, |hop| hop.id);
    follow::route(&workplace, &route, first, format.json).await
}

fn detached(route: &Route, format: Format) -> Exit {
    if format.json {
        ui::out().json(route);
    } else {
        ui::out().lines(&routes::plan(&route.plan, ui::out().width()));
        ui::err().aside("Watch it with `loom route follow`, or end it with `loom route abort`.");
    }
    Exit::Done
}

async fn newest(workplace: &Workplace) -> Result<Route> {
    let none =
        || Error::not_found("this chat has had no route", "Start one with `loom route ship TASK`.");
    workplace.project.route(workplace.chat().ok_or_else(none)?).await?.ok_or_else(none)
}

async fn show(workplace: &Workplace, route: &Route, format: Format) -> Result {
    if format.json {
        ui::out().json(route);
        return Ok(Exit::Done);
    }
    let width = ui::out().width();
    let mut lines = routes::summary(route).wrap(width);
    lines.extend(line::hang(&Line::spaces(2), routes::progress(route, width.saturating_sub(2))));
    let waiting = workplace.status().await?.activity.waiting;
    for event in waiting.iter().filter(|it| it.chat == Some(route.chat) && !route.state.is_over()) {
        lines.push(Line::default());
        lines.extend(ask::with_remedy(event, width));
    }
    ui::out().lines(&lines);
    if let Some(remedy) = routes::remedy(route.state).filter(|_| !route.state.is_over()) {
        ui::err().hint(remedy);
    }
    Ok(Exit::Done)
}

async fn list(workplace: &Workplace, format: Format) -> Result {
    let query = RouteQuery { tree: workplace.place.tree.clone() };
    let offers = workplace.project.route_offers(&query).await?;
    format.list(&offers, "", |RouteOffer { name, steps, problem }| {
        let between = if name == "auto" { " | " } else { " → " };
        let add = |line: Line, RouteStep { role, duty, agent, .. }: &RouteStep| {
            let gap = if line.is_empty() { "" } else { between };
            let line = line.and(DIM, gap).and(PLAIN, role);
            if *duty == Duty::Check { line } else { line.and(DIM, ":").and(THREAD, agent) }
        };
        let problem = problem.as_ref().map(|problem| Line::new(BAD, problem));
        [Line::new(BOLD, name), problem.unwrap_or_else(|| steps.iter().fold(Line::default(), add))]
    });
    Ok(Exit::Done)
}
