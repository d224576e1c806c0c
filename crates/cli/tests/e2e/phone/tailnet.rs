//! `loom up --tailnet`, with a scripted `tailscale` whose address is another one on loopback.

use std::net::{TcpListener, TcpStream};

use loompad_protocol::{Daemon, Pairing, Tailnet};
use loompad_testkit::tailscale::{NAME, State, Tailscale};
use loompad_testkit::{Loom, wait_until};
use serde_json::{Value, json};

use crate::api::{Session, assert_closes};
use crate::support::*;

const ADDRESS: &str = "127.100.0.1";

fn with_tailscale() -> (Loom, Tailscale) {
    let loom = loom();
    let tailscale = Tailscale::install(&loom, ADDRESS);
    (loom, tailscale)
}

fn up(loom: &Loom, flags: &[&str]) -> Daemon {
    loom.json(&[&["up"], flags].concat()).remove(0)
}

/// Where the root of that HTTPS port leads.
fn target(tailscale: &Tailscale, port: u16) -> Value {
    tailscale.served()["Web"][format!("{NAME}:{port}")]["Handlers"]["/"]["Proxy"].clone()
}

fn https(port: &str) -> Option<String> {
    Some(format!("https://{NAME}{port}"))
}

#[test]
fn a_running_daemon_opens_to_exactly_the_tailnets_names_and_closes_again() {
    let (loom, tailscale) = with_tailscale();
    let mut phone = Session::of(&loom, &[]);
    let (before, loopback) = (up(&loom, &[]), phone.api.address.clone());
    let at = |address| loopback.replace("127.0.0.1", address);
    let by_serve = format!("{}Host: {NAME}\r\n", phone.bearer);
    assert_eq!(phone.api.call("GET ~/chats", &by_serve, "").0, 403);

    let daemon = up(&loom, &["--tailnet"]);

    assert_eq!((daemon.pid, &daemon.tailnet.url), (before.pid, &https("")));
    assert_eq!(target(&tailscale, 443), daemon.url);
    assert_has(&loom.ok(&["status"]), &format!("Tailnet  https://{NAME}"));
    assert_has(&loom.run(&["doctor", "--json"]).out, &format!(r#""ok","detail":"https://{NAME}""#));
    assert!(TcpStream::connect(at("127.100.0.2")).is_err(), "it listens on all addresses");
    let from = |origin: &str| {
        phone.api.call("GET ~/chats", &format!("{by_serve}Origin: {origin}\r\n"), "").0
    };
    assert_eq!(from(&format!("https://{NAME}")), 200);
    for foreign in ["http://@", "https://@:8443", "https://@.invalid", "https://a.@"] {
        assert_eq!(from(&foreign.replace('@', NAME)), 403, "{foreign}");
    }
    let identity = format!("Host: {NAME}\r\nTailscale-User-Login: owner@example.invalid\r\n");
    assert_eq!(phone.api.call("GET ~/chats", &identity, "").0, 401);
    let pairing: Pairing = loom.json(&["pair", "--detach"]).remove(0);
    assert_eq!(pairing.link, format!("https://{NAME}/app/#pair={}", pairing.token));

    phone.api.address = at(ADDRESS);
    assert_eq!([&*phone.bearer, ""].map(|it| phone.api.call("GET ~/chats", it, "").0), [200, 401]);
    let away = phone.socket("/v1/overview");

    assert_eq!(up(&loom, &["--no-tailnet"]).tailnet, Tailnet::default());

    assert_closes(away);
    assert_eq!(tailscale.served(), json!({}));
    wait_until("the listener is gone", || TcpStream::connect(at(ADDRESS)).is_err());
    phone.api.address = loopback;
    assert_eq!(phone.api.call("GET ~/chats", &by_serve, "").0, 403);
}

#[test]
fn the_users_own_entries_and_another_homes_are_left_alone() {
    let (loom, tailscale) = with_tailscale();
    let theirs = json!({
        "TCP": { "443": { "HTTPS": true }, "8443": { "TCPForward": "127.0.0.1:22" } },
        "Web": { format!("{NAME}:443"): { "Handlers": { "/wiki": { "Text": "hi" } } } },
        "Foreground": { "a1": { "TCP": { "8444": { "HTTPS": true } } } },
    });
    tailscale.set_served(&theirs);
    let mut second = crate::support::loom();
    second.add_to_path(loom.bin());

    assert_eq!(up(&loom, &["--tailnet"]).tailnet.url, https(":8445"));
    let other = up(&second, &["--tailnet"]);
    assert_eq!(other.tailnet.url, https(":8446"));
    loom.ok(&["down"]);
    assert_eq!([8445, 8446].map(|port| target(&tailscale, port)), [Value::Null, json!(other.url)]);
    second.ok(&["up", "--no-tailnet"]);
    assert_eq!(tailscale.served(), theirs);

    // It keeps to its port when a better one is free, and takes only its own path off that.
    tailscale.set_served(&json!({}));
    assert_eq!(up(&loom, &[]).tailnet.url, https(":8445"));
    shell(&loom, "tailscale serve --bg --https=8445 --set-path=/wiki http://127.0.0.1:1");
    loom.ok(&["up", "--no-tailnet"]);
    let handlers = &tailscale.served()["Web"][format!("{NAME}:8445")]["Handlers"];
    assert_eq!(*handlers, json!({ "/wiki": { "Proxy": "http://127.0.0.1:1" } }));
}

#[test]
fn after_a_crash_it_waits_for_tailscale_and_points_its_old_address_at_its_new_port() {
    let (loom, tailscale) = with_tailscale();
    let first = up(&loom, &["--tailnet"]);
    loom.kill_daemon();
    tailscale.set_state(State::Down);
    let _squatter = TcpListener::bind(first.url.replace("http://", "")).unwrap();

    wait_until("it has looked", || loom.status().daemon.tailnet.problem.is_some());
    assert_has(&loom.ok(&["status"]), "Tailscale is not running");
    tailscale.set_state(State::Ready);

    wait_until("it is back", || loom.status().daemon.tailnet.url == https(""));
    let url = loom.status().daemon.url;
    assert_ne!(url, first.url);
    assert_eq!(target(&tailscale, 443), url);
}

#[test]
fn each_thing_in_the_way_has_its_next_step() {
    let (mut loom, tailscale) = with_tailscale();
    let attempt = |loom: &Loom| {
        let ran = loom.run(&["up", "--tailnet"]);
        let reach = if ran.out.contains(&format!("http://{ADDRESS}:")) { "plain" } else { "none" };
        let words = ran.err.lines().take(2).collect::<Vec<_>>().join("\n");
        format!("{words}\n[exit {}, reach: {reach}]", ran.code.unwrap())
    };
    let mut shown = Vec::new();
    for state in [
        State::Down,
        State::SignedOut,
        State::Stopped,
        State::AwaitingApproval,
        State::NoCertificates,
        State::NotOperator,
    ] {
        tailscale.set_state(state);
        shown.push(attempt(&loom));
    }
    loom.ok(&["down"]);
    // The machine's own Tailscale, if it has one, must not be found instead.
    let bin = loom.bin();
    loom.set_env("PATH", &bin);
    std::fs::remove_file(bin.join("tailscale")).unwrap();
    shown.push(attempt(&loom));

    insta::assert_snapshot!(shown.join("\n"), @r"
    Error: Tailscale is not running
    Hint: Start it with `sudo systemctl enable --now tailscaled`.
    [exit 1, reach: none]
    Error: Tailscale is signed out
    Hint: Sign in with `sudo tailscale up`.
    [exit 1, reach: none]
    Error: Tailscale is switched off
    Hint: Switch it on with `sudo tailscale up`.
    [exit 1, reach: none]
    Error: Tailscale is waiting for this machine to be approved
    Hint: Approve it at https://login.tailscale.com/admin/machines.
    [exit 1, reach: none]
    Warning: your tailnet has no HTTPS certificates, which push needs
    Hint: Switch on MagicDNS and HTTPS Certificates at https://login.tailscale.com/admin/dns.
    [exit 0, reach: plain]
    Warning: Tailscale does not let this user set up HTTPS, which push needs
    Hint: Allow it with `sudo tailscale set --operator=$USER`.
    [exit 0, reach: plain]
    Error: Tailscale is not installed
    Hint: Install it from https://tailscale.com/download, here and on your phone.
    [exit 1, reach: none]
    ");
}
