use axum::Extension;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::http::header::HOST;
use loompad_engine::now;
use loompad_protocol::{
    Challenge, Device, DeviceId, DeviceToken, NewDevice, NewPairing, Pairing, PairingEnd,
    PairingId, Proof, SignIn,
};

use crate::App;
use crate::access::{Caller, Door, Terminal, header};
use crate::devices::Record;
use crate::extract::{Answer, Json, Path};
use crate::pairings::Address;

/// List the devices that hold a token.
#[utoipa::path(get, path = "/v1/devices", responses((status = OK, body = Vec<Device>)))]
pub async fn list_devices(State(app): State<App>, _: Terminal) -> Json<Vec<Device>> {
    Json(app.devices.all().iter().map(Record::device).collect())
}

/// Describe the device that calls.
#[utoipa::path(get, path = "/v1/device", responses((status = OK, body = Device)))]
pub async fn own_device(State(app): State<App>, caller: Caller) -> Answer<Device> {
    Ok(Json(app.devices.find(caller.own_device()?)?.device()))
}

/// Make a token.
#[utoipa::path(post, path = "/v1/devices", request_body = NewDevice, responses((status = OK, body = DeviceToken)))]
pub async fn add_device(
    State(app): State<App>,
    _: Terminal,
    Json(device): Json<NewDevice>,
) -> Answer<DeviceToken> {
    Ok(Json(app.devices.add(device, None)?))
}

/// Revoke a token, close its streams and stop its push. Any device may revoke its own.
#[utoipa::path(
    delete, path = "/v1/devices/{device}", params(("device" = DeviceId, Path)),
    responses((status = OK, body = Device))
)]
pub async fn revoke_device(
    State(app): State<App>,
    caller: Caller,
    Path(device): Path<DeviceId>,
) -> Answer<Device> {
    caller.check_device(&device)?;
    Ok(Json(app.devices.revoke(&device)?))
}

/// Let one device sign in, within five minutes.
#[utoipa::path(post, path = "/v1/pairings", request_body = NewPairing, responses((status = OK, body = Pairing)))]
pub async fn pair(
    State(app): State<App>,
    _: Terminal,
    caller: Caller,
    Json(terms): Json<NewPairing>,
) -> Answer<Pairing> {
    let address = match app.tailnet.state().url {
        Some(origin) => Address { origin, remote: true },
        None => Address { origin: app.daemon.url.clone(), remote: false },
    };
    Ok(Json(app.pairings.offer(terms, address, caller.revoked, now())?))
}

/// Wait for a pairing to end, and say how it did.
#[utoipa::path(
    get, path = "/v1/pairings/{pairing}", params(("pairing" = PairingId, Path)),
    responses((status = OK, body = PairingEnd))
)]
pub async fn pairing_end(
    State(app): State<App>,
    _: Terminal,
    Path(pairing): Path<PairingId>,
) -> Answer<PairingEnd> {
    let end = app.exit.run_until_cancelled(app.pairings.end(&pairing)).await;
    Ok(Json(end.unwrap_or(Ok(PairingEnd::Withdrawn))?))
}

/// End a pairing that has not been used.
#[utoipa::path(
    delete, path = "/v1/pairings/{pairing}", params(("pairing" = PairingId, Path)),
    responses((status = OK))
)]
pub async fn withdraw_pairing(
    State(app): State<App>,
    _: Terminal,
    Path(pairing): Path<PairingId>,
) -> Answer<()> {
    Ok(Json(app.pairings.withdraw(&pairing)?))
}

/// Exchange a pairing's token or code for a device token.
#[utoipa::path(
    post, path = "/v1/sign-in", security(()), request_body = SignIn,
    responses((status = OK, body = DeviceToken))
)]
pub async fn sign_in(
    State(app): State<App>,
    door: Option<Extension<Door>>,
    Json(SignIn { pairing, held, name }): Json<SignIn>,
) -> Answer<DeviceToken> {
    let port = door.filter(|door| !door.is_proxied()).map(|_| app.port);
    let admit = |NewPairing { name: given, terminal, .. }| {
        let held = held.and_then(|token| {
            let device = app.devices.holder_of(&token, app.port)?.device();
            (device.terminal == terminal).then_some(DeviceToken { device, token })
        });
        let name = given.or(name).unwrap_or_else(|| "Phone".to_owned());
        held.map_or_else(|| app.devices.add(NewDevice { name, terminal }, port), Ok)
    };
    Ok(Json(app.pairings.spend(&pairing, now(), admit)?))
}

/// Have the daemon show that it knows a device's token, before the device sends that.
#[utoipa::path(
    post, path = "/v1/proof", security(()), request_body = Challenge,
    responses((status = OK, body = Proof))
)]
pub async fn prove(
    State(app): State<App>,
    headers: HeaderMap,
    Json(challenge): Json<Challenge>,
) -> Answer<Proof> {
    Ok(Json(app.devices.prove(&challenge, header(&headers, HOST).unwrap_or_default())?))
}
