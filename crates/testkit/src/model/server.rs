//! The model's HTTP server.

use std::convert::Infallible;
use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::sse::{Event, Sse};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use serde_json::Value;

use super::anthropic::Anthropic;
use super::gemini::Gemini;
use super::responses::Responses;
use super::wire::{Answer, Wire};
use super::{Exchange, Gate};

const WIRES: [&dyn Wire; 3] = [&Anthropic, &Gemini, &Responses];

pub fn routes(exchange: Arc<Exchange>) -> Router {
    Router::new().fallback(serve).layer(DefaultBodyLimit::disable()).with_state(exchange)
}

async fn serve(
    State(exchange): State<Arc<Exchange>>,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    // Only a request to a proxy names a host in its target.
    if uri.authority().is_some() {
        return StatusCode::FORBIDDEN.into_response();
    }
    let wire = WIRES.into_iter().find(|wire| wire.serves(uri.path()));
    let (Some(wire), Ok(body)) = (wire, serde_json::from_slice(&body)) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let request = wire.read(uri.path(), &headers, body);
    let reply = exchange.answer(&request);
    if let Some(gate) = &reply.before {
        gate.passed().await;
    }
    match wire.answer(&request, &reply) {
        Answer::Whole(response) => response,
        Answer::Stream(events) => {
            let first_word = events.iter().position(|event| wire.is_text_delta(event));
            send(events, first_word.unwrap_or(0) + 1, reply.midway)
        }
    }
}

/// Streams the events, and waits for the gate before the one at `pause`.
fn send(events: Vec<Value>, pause: usize, gate: Option<Gate>) -> Response {
    let events = stream::iter(events).enumerate().then(move |(index, event)| {
        let gate = gate.clone().filter(|_| index == pause);
        async move {
            if let Some(gate) = gate {
                gate.passed().await;
            }
            let named = event["type"].as_str().map(|name| Event::default().event(name));
            Ok::<_, Infallible>(named.unwrap_or_default().data(event.to_string()))
        }
    });
    Sse::new(events).into_response()
}
