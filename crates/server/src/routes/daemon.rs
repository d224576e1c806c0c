use axum::extract::State;
use loompad_engine::now;
use loompad_protocol::{Daemon, Device, DeviceId, DeviceToken, NewDevice, Pairing, SignIn, Stop};

use crate::App;
use crate::access::Terminal;
use crate::extract::{Answer, Json, Path};

/// Describe the daemon.
#[utoipa::path(get, path = "/v1/health", responses((status = OK, body = Daemon)))]
pub async fn health(State(app): State<App>) -> Json<Daemon> {
    Json(app.daemon.clone())
}

/// End all agents and exit. Queued requests stay for the next daemon.
#[utoipa::path(post, path = "/v1/stop", request_body = Stop, responses((status = OK)))]
pub async fn stop(State(app): State<App>, _: Terminal, Json(stop): Json<Stop>) -> Answer<()> {
    // In a task of its own, so that a caller who hangs up cannot leave the daemon half stopped.
    let stopping = tokio::spawn(async move {
        app.engine.stop(stop.only_if_idle).await.inspect(|()| app.exit.cancel())
    });
    Ok(Json(stopping.await.unwrap_or(Ok(()))?))
}

/// List the devices that hold a token.
#[utoipa::path(get, path = "/v1/devices", responses((status = OK, body = Vec<Device>)))]
pub async fn list_devices(State(app): State<App>, _: Terminal) -> Json<Vec<Device>> {
    Json(app.devices.list())
}

/// Make a token.
#[utoipa::path(post, path = "/v1/devices", request_body = NewDevice, responses((status = OK, body = DeviceToken)))]
pub async fn add_device(
    State(app): State<App>,
    _: Terminal,
    Json(device): Json<NewDevice>,
) -> Answer<DeviceToken> {
    Ok(Json(app.devices.add(device)?))
}

/// Let one device sign in, within five minutes.
#[utoipa::path(post, path = "/v1/pairings", request_body = NewDevice, responses((status = OK, body = Pairing)))]
pub async fn pair(
    State(app): State<App>,
    _: Terminal,
    Json(device): Json<NewDevice>,
) -> Answer<Pairing> {
    Ok(Json(app.pairings.offer(device, now())?))
}

/// Exchange a pairing token for a device token.
#[utoipa::path(
    post, path = "/v1/sign-in", security(()), request_body = SignIn,
    responses((status = OK, body = DeviceToken))
)]
pub async fn sign_in(State(app): State<App>, Json(sign_in): Json<SignIn>) -> Answer<DeviceToken> {
    let offered = app.pairings.spend(&sign_in.pairing, now())?;
    let held = sign_in.held.and_then(|token| {
        let device = app.devices.holder_of(&token)?.device;
        (device.terminal == offered.terminal).then_some(DeviceToken { device, token })
    });
    Ok(Json(held.map_or_else(|| app.devices.add(offered), Ok)?))
}

/// Revoke a token, and close its streams.
#[utoipa::path(
    delete, path = "/v1/devices/{device}", params(("device" = DeviceId, Path)),
    responses((status = OK, body = Device))
)]
pub async fn revoke_device(
    State(app): State<App>,
    _: Terminal,
    Path(device): Path<DeviceId>,
) -> Answer<Device> {
    Ok(Json(app.devices.revoke(&device)?))
}
