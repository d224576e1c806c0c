//! One call of the API, as the router takes it.

use axum::Router;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::response::Response;
use axum::routing::{MethodFilter, on};
use futures_util::future::BoxFuture;
use hyper::body::Body;
use loompad_protocol::{Code, Problem};
use utoipa::openapi::HttpMethod;

use crate::App;
use crate::extract::Refusal;

/// Every handler behind one type. Otherwise axum's routing would be compiled once for each.
type Serve = fn(Request, App) -> BoxFuture<'static, Response>;

#[derive(Clone, Copy)]
pub struct Endpoint {
    pub path: fn() -> String,
    pub methods: fn() -> Vec<HttpMethod>,
    pub body_bytes: usize,
    pub serve: Serve,
}

impl Endpoint {
    pub fn add_to(self, router: Router<App>) -> Router<App> {
        let method = match (self.methods)()[..] {
            [HttpMethod::Get] => MethodFilter::GET,
            [HttpMethod::Post] => MethodFilter::POST,
            [HttpMethod::Put] => MethodFilter::PUT,
            [HttpMethod::Delete] => MethodFilter::DELETE,
            _ => unreachable!("{} has an unusual method", (self.path)()),
        };
        router.route(&(self.path)(), on(method, move |State(app), request| self.call(request, app)))
    }

    /// A body that says it is too large is refused unread. Any other is counted as it comes.
    async fn call(self, mut request: Request, app: App) -> Result<Response, Refusal> {
        let (bytes, limit) = (request.body().size_hint().lower(), self.body_bytes);
        if bytes > limit as u64 {
            let message = format!("this call was sent {bytes} bytes, and its limit is {limit}");
            return Err(Problem::new(Code::TooLarge, message)
                .hint("Send less, or put the bulk in a file in the project and name that.")
                .into());
        }
        DefaultBodyLimit::max(limit).apply(&mut request);
        Ok((self.serve)(request, app).await)
    }
}
