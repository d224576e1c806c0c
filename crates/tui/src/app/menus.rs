//! What the pickers and the palette offer.

use loompad_display::style::{self, BOLD, DIM};
use loompad_display::{Line, search, words};
use loompad_protocol::{Agent, AgentId, Hit, Mode, Model, Queued, RouteOffer};

use crate::actions::{self, Action, Entry, Scope};
use crate::effect::Way;
use crate::intent::Intent;
use crate::scene::Scene;
use crate::widgets::{Item, Menu, Source};

pub const MODES: [(Mode, &str); 3] = [
    (Mode::Edit, "edits go ahead, and it asks for the rest"),
    (Mode::ReadOnly, "it can read, and cannot change anything"),
    (Mode::Full, "Loom approves all that it asks"),
];

/// The actions of the scope, and all that the thread has.
pub fn palette(scope: Scope) -> Menu {
    let mut scopes = scope.with_outer();
    scopes.retain(|it| !matches!(it, Scope::Thread | Scope::Anywhere));
    scopes.extend([Scope::Thread, Scope::Anywhere]);
    let item = |entry: &Entry| {
        let command = (!entry.command.is_empty()).then(|| format!("/{}", entry.name()));
        let ways: Vec<_> =
            command.into_iter().chain(entry.keys().next().map(str::to_owned)).collect();
        Item::new(Line::plain(entry.title), ways.join("  "), Intent::Act(entry.action))
    };
    let entries = actions::within(&scopes).filter(|entry| entry.action != Action::Palette);
    Menu::new("Commands", Source::Given, entries.map(item))
}

/// With the place of the one that is next.
pub fn agents(scene: &Scene) -> (Vec<Item>, Option<usize>) {
    let item = |agent: &Agent| {
        let name = Line::new(style::hue(agent.name.as_str()), &agent.name);
        let outage = scene.activity.outages.iter().find(|it| it.agent == agent.name && !it.over);
        let aside = outage.map(|it| words::outage(&it.problem)).unwrap_or_default();
        Item::new(
            name.details(&agent.model).details(&agent.role),
            aside,
            Intent::UseAgent(agent.name.clone()),
        )
    };
    let present = scene.installed().position(|agent| Some(&agent.name) == scene.agent());
    (scene.installed().map(item).collect(), present)
}

pub fn modes(scene: &Scene) -> Menu {
    let item = |(mode, about): (Mode, &str)| {
        Item::new(
            Line::plain(format_args!("{mode:<11}")).and(DIM, about),
            "",
            Intent::UseMode(mode),
        )
    };
    let present = MODES.iter().position(|(mode, _)| *mode == scene.mode());
    Menu::new("Mode", Source::Few, MODES.map(item)).selecting(present)
}

/// A menu whose items the daemon has yet to give.
pub fn awaiting(title: impl ToString, source: Source, meanwhile: impl ToString) -> Menu {
    let mut menu = Menu::new(title, source, []);
    menu.if_empty = meanwhile.to_string();
    menu
}

pub fn model(agent: &AgentId, model: Model) -> Item {
    let label = Line::plain(&model.name).details(model.default.then_some("default"));
    Item::new(label, model.id.clone(), Intent::UseModel(agent.clone(), model))
}

pub fn efforts(agent: &AgentId, model: &Model) -> Intent {
    if model.efforts.len() < 2 {
        return Intent::Nothing;
    }
    let item =
        |effort: &String| Item::plain(effort, Intent::UseEffort(agent.clone(), effort.clone()));
    let items = [Item::plain("As it is", Intent::Nothing)]
        .into_iter()
        .chain(model.efforts.iter().map(item));
    Menu::new(format!("Effort for {}", model.name), Source::Few, items).into()
}

pub fn route(RouteOffer { name, steps, problem }: RouteOffer) -> Item {
    let steps = steps.iter().map(|step| format!("{}: {}", step.role, step.agent));
    Item::new(
        Line::plain(&name).details(steps).details(problem),
        "",
        Intent::Send(Way::Route(name)),
    )
}

/// The next agent against each of the others, and against all of them.
pub fn contenders(scene: &Scene) -> Vec<Item> {
    let others = scene.installed().map(|it| &it.name).filter(|name| Some(*name) != scene.agent());
    let mut groups: Vec<Vec<_>> = others.map(|other| vec![other]).collect();
    if groups.len() > 1 {
        groups.push(groups.concat());
    }
    groups.extend(scene.agent().map(|same| vec![same]));
    let item = |others: Vec<&AgentId>| {
        let agents: Vec<_> = scene.agent().into_iter().chain(others).cloned().collect();
        let names: Vec<_> = agents.iter().map(AgentId::as_str).collect();
        let (others, last) = names.split_at(names.len() - 1);
        let label = [others.join(", "), last.concat()].join(" and ");
        Item::plain(&label, Intent::Send(Way::Compare(agents.clone())))
    };
    groups.into_iter().map(item).collect()
}

/// With only one, there is nothing to ask.
pub fn queued(scene: &Scene, title: &str, intent: impl Fn(&Queued) -> Intent) -> Intent {
    let item = |it: &Queued| Item::new(Line::plain(&it.excerpt), &it.agent, intent(it));
    match scene.queued().collect::<Vec<_>>()[..] {
        [] => Intent::Say("No message is queued.".to_owned()),
        [only] => intent(only),
        ref all => Menu::new(title, Source::Few, all.iter().copied().map(item)).into(),
    }
}

pub fn hit(hit: Hit) -> Item {
    let author = Line::new(DIM, format_args!("{:<8} ", search::author(&hit)));
    let label = author.then(&search::snippet(&hit, BOLD.underline()));
    Item::new(label, words::ago(hit.ts), Intent::Jump(hit.chat, hit.id))
}
