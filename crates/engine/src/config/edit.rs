//! Changes to the user's config file. Comments stay, and a change that would break it is refused.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use loompad_protocol::limits::SETUP_FILE_BYTES;
use loompad_protocol::{AgentId, Code, NewAgent, NewBridge, Problem};
use toml_edit::{Array, Item, Key, Table, TableLike, Value};

use super::file::ConfigFile;
use super::{Config, user_file};
use crate::{Result, input, write_private_file};

pub(crate) fn set(home: &Path, key: &str, text: &str) -> Result<()> {
    let key = parse_key(key)?;
    let put = |value: Value| {
        edit(home, |root| {
            let (table, name) = parent(root, &key)?;
            match table.get_mut(name).and_then(Item::as_value_mut) {
                Some(old) => {
                    let comments = old.decor().clone();
                    *old = value;
                    *old.decor_mut() = comments;
                }
                None => drop(table.insert(name, value.into())),
            }
            Ok(())
        })
    };
    // Text first, so that a model named `4.5` stays text.
    put(text.into()).or_else(|problem| text.parse().map_or(Err(problem), put))
}

pub(crate) fn unset(home: &Path, dotted: &str) -> Result<()> {
    let key = parse_key(dotted)?;
    edit(home, |root| {
        let (table, name) = parent(root, &key)?;
        table.remove(name).map(drop).ok_or_else(|| {
            Problem::new(Code::NotFound, format!("your config does not set {dotted}"))
                .hint("See what is set, and where, with `loom config get`.")
        })
    })
}

pub(crate) fn add_agent(home: &Path, name: &AgentId, agent: NewAgent) -> Result<()> {
    let mut table = Table::new();
    let mode = agent.mode.map(|mode| mode.to_string());
    let texts =
        [("kind", Some(agent.kind)), ("role", agent.role), ("model", agent.model), ("mode", mode)];
    table.extend(texts.into_iter().filter_map(|(key, text)| Some((key, text?))));
    if !agent.command.is_empty() {
        table.insert("command", Array::from_iter(agent.command).into());
    }
    let key = [Key::new("agents"), Key::new(name.as_str())];
    edit(home, |root| {
        let (agents, name) = parent(root, &key)?;
        if agents.insert(name, table.into()).is_some() {
            return Err(Problem::new(
                Code::Conflict,
                format!("your config already has an agent named {name}"),
            )
            .hint(format!("Change it with `loom config set agents.{name}.KEY VALUE`.")));
        }
        Ok(())
    })
}

pub(crate) fn remove_agent(home: &Path, name: &AgentId) -> Result<()> {
    unset(home, &format!("agents.{}", Key::new(name.as_str())))
}

pub(crate) fn add_bridge(home: &Path, name: &str, bridge: &NewBridge, top: &Path) -> Result<()> {
    let key = [Key::new("bridges"), Key::new(name), Key::new("trees")];
    let top = top.to_string_lossy();
    edit(home, |root| {
        let (table, trees) = parent(root, &key)?;
        if let Some(kind) = &bridge.kind {
            table.insert("kind", kind.into());
        }
        table.insert("port", i64::from(bridge.port.get()).into());
        let trees = table.entry(trees).or_insert(Array::new().into()).as_array_mut();
        if let Some(trees) = trees.filter(|it| !it.iter().any(|it| it.as_str() == Some(&top))) {
            trees.push(&*top);
        }
        Ok(())
    })
}

pub(crate) fn remove_bridge(home: &Path, name: &str) -> Result<()> {
    unset(home, &format!("bridges.{}", Key::new(name)))
}

pub(crate) fn switch_helper_on(home: &Path, agent: &AgentId, model: Option<&str>) -> Result<()> {
    let key = parse_key("helper.enabled")?;
    edit(home, |root| {
        let (helper, enabled) = parent(root, &key)?;
        helper.insert(enabled, true.into());
        helper.insert("agent", agent.as_str().into());
        if model.is_none() {
            helper.remove("model");
        }
        Ok(())
    })
}

fn edit(home: &Path, change: impl FnOnce(&mut Table) -> Result<()>) -> Result<()> {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
    let mut file = ConfigFile::read(user_file(home))?;
    change(file.document.as_table_mut())?;
    // A file past the limit could not be read again, not even to take the change back.
    let (text, hint) = (file.document.to_string(), "It was left as it was. Give a shorter value.");
    input::check_amount("the changed config", text.len(), "bytes", SETUP_FILE_BYTES, hint)?;
    Config::from_user(&file).map_err(|problem| {
        Problem::new(Code::Invalid, format!("after that change Loom {problem}"))
            .hint("The file was left as it was.")
    })?;
    write_private_file(&file.path, text.as_bytes())
}

fn parse_key(dotted: &str) -> Result<Vec<Key>> {
    Key::parse(dotted).map_err(|_| not_a_key(dotted))
}

/// The table that holds `key`, created if need be, and the last part of the key.
fn parent<'a>(root: &'a mut Table, key: &'a [Key]) -> Result<(&'a mut dyn TableLike, &'a str)> {
    let (last, path) = key.split_last().ok_or_else(|| not_a_key(""))?;
    let mut table: &mut dyn TableLike = root;
    for part in path {
        let mut headless = Table::new();
        headless.set_implicit(true);
        let item = table.entry(part).or_insert(headless.into());
        table = item.as_table_like_mut().ok_or_else(|| not_a_key(&format!("{part}.{last}")))?;
    }
    Ok((table, last))
}

fn not_a_key(dotted: &str) -> Problem {
    Problem::new(Code::Invalid, format!("{dotted:?} is not a config key"))
        .hint("Keys look like `packet.target` or `agents.claude.model`.")
}
