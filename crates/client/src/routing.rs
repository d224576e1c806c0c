//! Calls about routes.

use loompad_protocol::{ChatId, NewRoute, Route, RouteOffer, RouteQuery};

use crate::transport::with_query;
use crate::{ProjectClient, Result};

impl ProjectClient {
    /// The named routes, each with who would do what.
    pub async fn route_offers(&self, query: &RouteQuery) -> Result<Vec<RouteOffer>> {
        self.socket.get(&with_query(&self.path("routes"), query)?).await
    }

    /// Returns once the task and the route are on disk.
    pub async fn start_route(&self, chat: ChatId, route: &NewRoute) -> Result<Route> {
        self.socket.post(&self.in_chat(chat, "route"), route).await
    }

    /// The chat's newest route, which may be over.
    pub async fn route(&self, chat: ChatId) -> Result<Option<Route>> {
        self.socket.get(&self.in_chat(chat, "route")).await
    }

    pub async fn resume_route(&self, chat: ChatId) -> Result<Route> {
        self.socket.post(&self.in_chat(chat, "route/resume"), &()).await
    }

    /// Returns once its step, and the commands of that, have stopped.
    pub async fn abort_route(&self, chat: ChatId) -> Result<Route> {
        self.socket.post(&self.in_chat(chat, "route/abort"), &()).await
    }
}
