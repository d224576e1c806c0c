//! Web Push, as a push service on loopback verifies and decrypts it.

use std::net::TcpStream;

use loompad_protocol::{Alert, Code, Device, Push, PushState, PushSubscription};
use loompad_testkit::push_service::{Delivery, PushService};
use loompad_testkit::{Loom, Reply, Terminal, wait_until};
use serde_json::json;
use tokio_tungstenite::tungstenite::{Message, WebSocket};

use crate::api::Session;
use crate::support::*;

struct Phone {
    session: Session,
    subscription: PushSubscription,
}

impl Phone {
    fn new(loom: &Loom, service: &mut PushService) -> Self {
        let (session, subscription) = (Session::of(loom, &[]), service.subscribe());
        session.call::<()>("PUT /v1/push", json!(subscription)).unwrap();
        Self { session, subscription }
    }

    fn id(&self) -> &str {
        self.session.device.device.id.as_str()
    }

    fn count_in(&self, deliveries: &[Delivery]) -> usize {
        deliveries.iter().filter(|it| it.endpoint == self.subscription.endpoint).count()
    }
}

fn with_a_phone() -> (Loom, PushService, Phone) {
    let mut loom = loom();
    let mut service = PushService::start(&mut loom);
    loom.add_scripted("a", &[]);
    let phone = Phone::new(&loom, &mut service);
    (loom, service, phone)
}

#[test]
fn a_real_agents_approval_is_pushed_and_answered_from_the_phone() {
    let (loom, mut service, phone) = with_a_phone();
    loom.install_script("deploy", "#!/bin/sh\necho shipped-it\n");
    loom.model().script([Reply::shell_with_approval("deploy"), Reply::text("Done.")]);

    let request = loom.detach(&["-a", "claude", "Deploy."]);

    let Delivery { key, push, .. } = service.wait_for(1).remove(0);
    let tag = format!("{}/1", project_id(&loom));
    let (title, path) = ("claude needs you in project".into(), format!("/app/{tag}"));
    assert_eq!(push, Push { alert: Alert::NeedsYou, title, body: "deploy".into(), path, tag });
    assert_eq!(key, phone.session.get::<PushState>("/v1/push").unwrap().key);

    let answer = format!("POST ~/asks/{}", loom.wait_for(&request, is_approval).id);
    phone.session.call::<()>(&answer, json!({ "reply": "approve" })).unwrap();
    assert_eq!(service.wait_for(2)[1].push.alert, Alert::Finished);
    assert_has(&seen(&loom), "shipped-it");
}

#[test]
fn each_alert_is_pushed_without_its_secrets_and_under_one_key_through_a_restart() {
    let (loom, mut service, _) = with_a_phone();
    let secret = made_up_token();
    loom.ok(&["chat", "new", &format!("Rotate the token that the nightly build has: {secret}")]);

    for (count, script) in (1..).zip(["say hi", "exit 1", "limit 600"]) {
        loom.run(&["send", "-a", "a", script]);
        service.wait_for(count);
        loom.ok(&["down"]);
    }

    let deliveries = service.deliveries();
    let alerts: Vec<_> = deliveries.iter().map(|it| it.push.alert).collect();
    assert_eq!(alerts, [Alert::Finished, Alert::Failed, Alert::Limited]);
    assert!(deliveries.iter().all(|it| it.key == deliveries[0].key));
    assert_has(&deliveries[0].push.body, "Rotate the token");
    assert_count(&format!("{deliveries:?}"), "ghp_a1", 0);
}

#[test]
fn only_a_person_who_looks_at_the_chat_holds_its_push_back() {
    let (loom, mut service, phone) = with_a_phone();
    let project = project_id(&loom);
    let [watched, other] = ["1", "2"];
    ["watched", "other"].iter().for_each(|title| _ = loom.ok(&["chat", "new", title]));
    let finish = |chat| loom.ok(&["send", "--chat", chat, "-a", "a", "say hi"]);
    let mut pushed =
        |count| service.wait_for(count).into_iter().map(|it| it.push.body).collect::<Vec<_>>();
    // The pong shows that the daemon has read what came before it.
    let report = |tab: &mut WebSocket<TcpStream>, state| {
        let presence = json!({ "state": state, "project": project, "chat": 1 });
        tab.send(Message::text(presence.to_string())).unwrap();
        tab.send(Message::Ping(Vec::new().into())).unwrap();
        assert!(tab.read().unwrap().is_pong());
    };
    let mut tab = phone.session.socket("/v1/presence");

    // A script, `loom log -f` and a hidden tab are all attached.
    let _attached = (
        loom.watch("0".parse().unwrap()),
        phone.session.socket(&format!("/v1/projects/{project}/stream?chat=1")),
    );
    report(&mut tab, "looking");
    report(&mut tab, "away");
    finish(watched);
    assert_eq!(pushed(1), ["watched"]);

    // The person is there, and stirs after the alert.
    report(&mut tab, "looking");
    finish(watched);
    finish(other);
    assert_eq!(pushed(2), ["watched", "other"]);
    report(&mut tab, "looking");
    finish(other);
    pushed(3);
    report(&mut tab, "away");
    finish(other);
    assert_eq!(pushed(4), ["watched", "other", "other", "other"]);

    // The person was there, and their connection ends with no further sign of them.
    report(&mut tab, "looking");
    finish(watched);
    drop(tab);
    assert_eq!(pushed(5)[4..], ["watched"]);
}

#[test]
fn the_terminal_ui_holds_a_push_back_only_while_it_knows_that_it_has_the_focus() {
    const FOCUS_IN: &str = "\x1b[I";
    const FOCUS_OUT: &str = "\x1b[O";
    let (loom, mut service, _) = with_a_phone();
    ["other", "shown"].iter().for_each(|title| _ = loom.ok(&["chat", "new", title]));
    let finish = |chat| loom.ok(&["send", "--chat", chat, "-a", "a", "say hi"]);
    let mut terminal = Terminal::run(&loom, &[]);
    terminal.wait_for(" · edit");
    assert_has(&terminal.output(), "\x1b[?1004h");

    terminal.press("x");
    terminal.wait_for("› x");
    finish("2");
    service.wait_for(1);

    terminal.press(&format!("{FOCUS_IN}y"));
    terminal.wait_for("› xy");
    finish("2");
    finish("1");
    service.wait_for(2);
    terminal.press(FOCUS_OUT);

    let pushed: Vec<_> = service.wait_for(3).into_iter().map(|it| it.push.body).collect();
    assert_eq!(pushed, ["shown", "other", "shown"]);
}

#[test]
fn a_silent_service_delays_neither_the_chat_nor_another_device() {
    let (loom, mut service, stuck) = with_a_phone();
    let other = Phone::new(&loom, &mut service);
    service.answer(&stuck.subscription.endpoint, &[0; 9]);

    for turn in 1..=3 {
        assert_eq!(loom.send("a", "say hi"), "hi\n");
        wait_until("both are called", || {
            [&stuck, &other].map(|it| it.count_in(&service.deliveries())) == [turn; 2]
        });
    }

    assert_has(&loom.run(&["device", "ping", stuck.id()]).err, "no answer in 10 seconds");
}

#[test]
fn a_busy_service_is_tried_again_and_an_expired_subscription_is_dropped() {
    let (loom, mut service, phone) = with_a_phone();
    let endpoint = &phone.subscription.endpoint;

    service.answer(endpoint, &[503, 410]);
    loom.send("a", "say hi");

    wait_until("it is dropped", || !phone.session.get::<Device>("/v1/device").unwrap().push);
    assert_eq!(service.deliveries().len(), 2);
    assert_eq!(phone.session.get::<PushState>("/v1/push").unwrap().endpoint, None);
    assert_has(&loom.run(&["device", "ping", phone.id()]).err, "tablet has notifications off");
    assert_has(&loom.run(&["device", "ping"]).err, "no device has push on");
}

#[test]
fn a_revoked_or_unsubscribed_device_gets_no_more() {
    let (loom, mut service, kept) = with_a_phone();
    let [revoked, quiet] = [(); 2].map(|()| Phone::new(&loom, &mut service));
    loom.ok(&["device", "ping"]);

    loom.ok(&["device", "revoke", revoked.id()]);
    quiet.session.call::<()>("DELETE /v1/push", json!({})).unwrap();
    loom.send("a", "say hi");
    service.wait_for(4);
    kept.session.call::<()>(&format!("POST /v1/devices/{}/ping", kept.id()), json!({})).unwrap();

    let deliveries = service.deliveries();
    assert_eq!([kept, revoked, quiet].map(|it| it.count_in(&deliveries)), [3, 1, 1]);
    assert_eq!((deliveries[0].push.alert, &*deliveries[0].push.path), (Alert::Ping, "/app/"));
}

#[test]
fn the_daemon_calls_only_an_allowed_service_whose_certificate_it_trusts() {
    let (mut loom, mut service, phone) = with_a_phone();
    let subscribe = |from, to| {
        let endpoint = phone.subscription.endpoint.replace(from, to);
        let subscription = PushSubscription { endpoint, ..phone.subscription.clone() };
        phone.session.call::<()>("PUT /v1/push", json!(subscription)).unwrap_err().code
    };
    assert_eq!(subscribe("https:", "http:"), Code::Invalid);
    assert_eq!(subscribe("localhost", "127.0.0.1"), Code::Invalid);

    service.answer(&phone.subscription.endpoint, &[307]);
    assert_has(&loom.run(&["device", "ping"]).err, "answered 307");

    loom.ok(&["down"]);
    loom.remove_env("SSL_CERT_FILE");
    assert_has(&loom.run(&["device", "ping"]).err, "invalid peer certificate");
    loom.ok(&["config", "unset", "notify.push_hosts"]);
    assert_has(&loom.run(&["device", "ping"]).err, "is not a push service that Loom knows");
    assert_eq!(service.deliveries().len(), 1);
}
