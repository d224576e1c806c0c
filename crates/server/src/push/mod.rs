//! Web Push: each alert that nobody has seen goes to every device that has subscribed.

mod audience;
mod encryption;
mod endpoint;
mod vapid;

use std::collections::HashMap;
use std::time::Duration;

use futures_util::future::join_all;
use hyper::StatusCode;
use loompad_engine::Bulletin;
use loompad_protocol::{Alert, Code, DeviceId, Problem, Push, PushSubscription};
use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::RecvError;
use tokio_util::task::AbortOnDropHandle;

pub use self::audience::Audience;
use self::encryption::encrypt;
use self::endpoint::Endpoint;
pub use self::vapid::Vapid;
use crate::App;

/// The wait before each try, for as long as the push service is out of reach or busy.
const TRIES: [Duration; 4] =
    [Duration::ZERO, Duration::from_secs(2), Duration::from_secs(20), Duration::from_secs(120)];

/// A chat's newer alert takes the place of one that has not gone yet. So however slow a push
/// service is, no more than one push waits for each chat and device.
pub async fn relay(app: App, mut bulletins: Receiver<Bulletin>) {
    let mut pending = HashMap::<String, AbortOnDropHandle<()>>::new();
    loop {
        match bulletins.recv().await {
            Ok(bulletin) => {
                pending.retain(|_, task| !task.is_finished());
                let tag = bulletin.push.tag.clone();
                let task = tokio::spawn(announce(app.clone(), bulletin));
                pending.insert(tag, AbortOnDropHandle::new(task));
            }
            Err(RecvError::Lagged(missed)) => tracing::warn!(missed, "too many alerts to push"),
            Err(RecvError::Closed) => return,
        }
    }
}

/// Refuses one that could never be sent to.
pub fn subscribe(app: &App, device: &DeviceId, new: PushSubscription) -> Result<(), Problem> {
    endpoint_of(app, &new)?;
    encrypt(&new.keys, b"")?;
    app.devices.subscribe(device, Some(new))
}

pub async fn ping(app: &App, device: &DeviceId) -> Result<(), Problem> {
    let push = Push {
        alert: Alert::Ping,
        title: "Loom".to_owned(),
        body: "Notifications reach this device.".to_owned(),
        path: "/app/".to_owned(),
        tag: "ping".to_owned(),
    };
    send(app, device, &push).await
}

async fn announce(app: App, Bulletin { project, chat, raised, push }: Bulletin) {
    if app.audience.has_seen(&project, chat, raised).await {
        return;
    }
    let devices = app.devices.all();
    let subscribed = devices.iter().filter(|device| device.subscription.is_some());
    join_all(subscribed.map(|it| it.revoked.run_until_cancelled(insist(&app, &it.id, &push))))
        .await;
}

async fn insist(app: &App, device: &DeviceId, push: &Push) {
    for wait in TRIES {
        tokio::time::sleep(wait).await;
        let Err(problem) = send(app, device, push).await else { return };
        tracing::warn!(%device, %problem, "cannot push");
        if problem.code != Code::Overloaded {
            return;
        }
    }
}

/// Fails with `overloaded` where another try may do better. No problem holds the endpoint's path,
/// which is a secret.
async fn send(app: &App, device: &DeviceId, push: &Push) -> Result<(), Problem> {
    const RESUBSCRIBE: &str = "Open Loom on that device, and switch notifications on.";
    let device = app.devices.find(device)?;
    let subscription = device.subscription.ok_or_else(|| {
        Problem::new(Code::Conflict, format!("{} has notifications off", device.name))
            .hint(RESUBSCRIBE)
    })?;
    let endpoint = endpoint_of(app, &subscription)?;
    let service = endpoint.authority();
    let authorization = app.vapid.authorization(&format!("https://{service}"))?;
    let body = encrypt(&subscription.keys, serde_json::json!(push).to_string().as_bytes())?;

    let status = endpoint.post(&authorization, body).await.map_err(|cause| {
        Problem::new(Code::Overloaded, format!("cannot reach {service}: {cause}"))
            .hint("Check this machine's connection to the internet.")
    })?;
    let refused = |code| Problem::new(code, format!("{service} answered {status}"));
    match status {
        _ if status.is_success() => Ok(()),
        StatusCode::NOT_FOUND | StatusCode::GONE => {
            app.devices.drop_subscription(&subscription)?;
            let message = format!("the subscription of {} has expired", device.name);
            Err(Problem::new(Code::Conflict, message).hint(RESUBSCRIBE))
        }
        _ if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS => {
            Err(refused(Code::Overloaded).hint("Try again in a while."))
        }
        _ => Err(refused(Code::Conflict)
            .hint("Check this machine's clock, then switch notifications off and on again on that device.")),
    }
}

fn endpoint_of(app: &App, subscription: &PushSubscription) -> Result<Endpoint, Problem> {
    Endpoint::parse(&subscription.endpoint, || app.engine.host().push_hosts())
}
