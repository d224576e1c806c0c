//! The `routes` table, which has each route as its events have left it.

use loompad_protocol::{Body, ChatId, RequestId, Route, TurnOptions};
use rusqlite::params;

use crate::derive::Change;
use crate::sql::{Json, Sql, json};
use crate::{Result, Store};

pub(crate) fn apply(&Change { store, db, event, id, chat, .. }: &Change) -> Result<()> {
    match &event.body {
        Body::RouteStarted { key, .. } => db.run(
            "INSERT INTO routes (id, chat, key, open, route) VALUES (?, ?, ?, true, ?)",
            params![id, chat, key.as_ref().map(RequestId::as_str), Json(Route::started_by(event))],
        ),
        Body::RouteStepped { .. }
        | Body::RouteStepEnded { .. }
        | Body::RouteChanged { .. }
        | Body::RequestQueued { options: TurnOptions { hop: Some(_), .. }, .. }
        | Body::RunStarted { .. } => {
            let Some(mut route) = store.route(ChatId(chat))? else { return Ok(()) };
            if !route.apply(event) {
                return Ok(());
            }
            db.run(
                "UPDATE routes SET open = ?, route = ? WHERE id = ?",
                params![!route.state.is_over(), Json(&route), route.id.0],
            )
        }
        _ => Ok(()),
    }
}

impl Store {
    /// The chat's newest.
    pub fn route(&self, chat: ChatId) -> Result<Option<Route>> {
        let sql = "SELECT route FROM routes WHERE chat = ? ORDER BY id DESC";
        self.db.first(sql, [chat.0], |row| json(row, "route"))
    }

    /// The one that a call with this id started.
    pub fn route_by_key(&self, key: &RequestId) -> Result<Option<Route>> {
        let sql = "SELECT route FROM routes WHERE key = ?";
        self.db.first(sql, [key.as_str()], |row| json(row, "route"))
    }

    /// Those that are not over.
    pub fn open_routes(&self) -> Result<Vec<Route>> {
        self.db.all("SELECT route FROM routes WHERE open ORDER BY id", [], |row| json(row, "route"))
    }
}
