use axum::extract::State;
use axum::extract::ws::Message;
use axum::response::Response;
use futures_util::stream;
use loompad_engine::now;
use loompad_protocol::{DeviceId, Push, PushState, PushSubscription};

use crate::access::{Caller, Terminal};
use crate::extract::{Answer, Json, Path};
use crate::websocket::{Feed, INCOMING_BYTES};
use crate::{App, push};

/// Give the key to subscribe with, and this device's subscription.
#[utoipa::path(get, path = "/v1/push", responses((status = OK, body = PushState)))]
pub async fn push_state(State(app): State<App>, caller: Caller) -> Answer<PushState> {
    let endpoint = app.devices.find(caller.own_device()?)?.subscription.map(|it| it.endpoint);
    Ok(Json(PushState { key: app.vapid.public_key()?, endpoint }))
}

/// Send this device a `Push` for each alert that nobody has seen.
#[utoipa::path(put, path = "/v1/push", request_body = PushSubscription, responses((status = OK)))]
pub async fn subscribe_to_push(
    State(app): State<App>,
    caller: Caller,
    Json(subscription): Json<PushSubscription>,
) -> Answer<()> {
    Ok(Json(push::subscribe(&app, caller.own_device()?, subscription)?))
}

/// Send this device no more pushes.
#[utoipa::path(delete, path = "/v1/push", responses((status = OK)))]
pub async fn unsubscribe_from_push(State(app): State<App>, caller: Caller) -> Answer<()> {
    Ok(Json(app.devices.subscribe(caller.own_device()?, None)?))
}

/// Send a test push, and wait for the push service to take it. Any device may ping itself.
#[utoipa::path(
    post, path = "/v1/devices/{device}/ping", params(("device" = DeviceId, Path)),
    responses((status = OK))
)]
pub async fn ping_device(
    State(app): State<App>,
    caller: Caller,
    Path(device): Path<DeviceId>,
) -> Answer<()> {
    caller.check_device(&device)?;
    Ok(Json(push::ping(&app, &device).await?))
}

/// Say which chat a person is looking at, over a WebSocket. Each text message is an `Attention`.
#[utoipa::path(get, path = "/v1/presence", responses((status = SWITCHING_PROTOCOLS)))]
pub async fn presence(State(app): State<App>, feed: Feed) -> Response {
    feed.converse(INCOMING_BYTES, |mut socket| async move {
        let seat = app.audience.seat();
        loop {
            let message = app.exit.run_until_cancelled(socket.recv()).await??.ok()?;
            if let Message::Text(presence) = message {
                seat.report(serde_json::from_str(&presence).ok()?, now());
            }
        }
    })
}

/// Show the desktop's notifications in the daemon's place. Each is a `Push` on this WebSocket.
#[utoipa::path(get, path = "/v1/desktop-alerts", responses((status = SWITCHING_PROTOCOLS, body = Push)))]
pub async fn desktop_alerts(State(app): State<App>, _: Terminal, feed: Feed) -> Response {
    feed.serve(stream::unfold(
        (app.engine.host().desktop_alerts(), app),
        async |(mut alerts, app)| {
            let alert = app.exit.run_until_cancelled(alerts.recv()).await?.ok()?;
            Some((alert, (alerts, app)))
        },
    ))
}
