use loompad_protocol::{Outage, Status, Tailnet};

use super::options::Format;
use crate::exit::{Exit, Result};
use crate::ui::style::{BAD, BOLD, DIM, GOOD, SHUTTLE, THREAD, WARN};
use crate::ui::table::Table;
use crate::ui::{self, Line, ask, routes, words};
use crate::workplace::Workplace;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    format: Format,
}

pub async fn run(args: Args, chat: Option<&str>) -> Result {
    let status = Workplace::enter(chat).await?.status().await?;
    if args.format.json {
        ui::out().json(&status);
    } else {
        ui::out().lines(&describe(&status, ui::out().width()));
    }
    Ok(Exit::Done)
}

fn describe(Status { daemon, activity }: &Status, width: usize) -> Vec<Line> {
    let title = activity.title.as_deref().filter(|title| !title.is_empty());
    let chat = match activity.chat {
        Some(chat) => Line::new(BOLD, chat).details(title),
        None => Line::new(DIM, "none yet"),
    };
    let next = match &activity.next {
        Some(agent) => Line::plain(agent).details(activity.switching.then_some("not started yet")),
        None => Line::new(WARN, "no agent was found; see `loom doctor`"),
    };
    let mut rows = vec![("Chat", chat), ("Next", next)];
    rows.extend(activity.baton.iter().map(|agent| ("Baton", Line::new(SHUTTLE, agent))));
    rows.extend(
        activity.routes.iter().map(|route| {
            ("Route", routes::summary(route).details([format!("chat {}", route.chat)]))
        }),
    );
    rows.extend(activity.running.iter().map(|run| {
        let (chat, time) =
            (format!("chat {}", run.chat), words::duration(words::now() - run.started));
        let line = Line::new(THREAD, &run.agent).details([&chat, &time, &run.excerpt]);
        match &run.stall {
            Some(stall) => ("Stalled", line.and(WARN, format_args!(" · {}", words::outage(stall)))),
            None => ("Running", line),
        }
    }));
    rows.extend(activity.outages.iter().map(|Outage { agent, since, problem, over, .. }| {
        if *over {
            return ("Back", Line::new(GOOD, words::limit_reset(agent.as_str())));
        }
        let line = Line::new(WARN, format_args!("{agent} {}", words::outage(problem)));
        ("Out", line.details([words::ago(*since)]))
    }));
    rows.extend(
        activity
            .trouble
            .iter()
            .map(|problem| ("Stopped", Line::new(BAD, problem).details(&problem.hint))),
    );
    rows.extend(activity.queued.iter().map(|request| {
        let line =
            Line::plain(&request.agent).details([request.request.as_str(), &request.excerpt]);
        ("Queued", line.details(request.blocker.as_ref().map(words::blocker)))
    }));
    rows.push(("Daemon", Line::plain(&daemon.url).details([format!("pid {}", daemon.pid)])));
    let Tailnet { url, problem, .. } = &daemon.tailnet;
    rows.extend(url.iter().map(|url| ("Tailnet", Line::plain(url))));
    rows.extend(problem.iter().map(|it| ("Tailnet", Line::new(WARN, it).details(&it.hint))));

    let rows = rows.into_iter().map(|(label, value)| [Line::new(DIM, label), value]);
    let mut lines = Table::new(rows).render(width);
    if let Some(suggestion) = &activity.suggestion {
        lines.push(Line::default());
        lines.extend(routes::suggestion(suggestion, width));
    }
    for event in &activity.waiting {
        lines.push(Line::default());
        lines.extend(ask::with_remedy(event, width));
    }
    lines
}
