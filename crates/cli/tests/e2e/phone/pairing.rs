//! `loom pair`, and the daemon's proof of itself.

use std::io::{BufRead, BufReader};
use std::process::Child;

use loompad_protocol::{Code, Device, DeviceToken, Pairing, Problem, Proof};
use loompad_testkit::Loom;
use serde_json::json;

use crate::api::{Api, Session};
use crate::support::*;

/// `loom pair`, while it waits.
fn pair(loom: &Loom, flags: &[&str]) -> (Child, Pairing) {
    let mut waiting = loom.cli(&[&["pair", "--json"], flags].concat()).spawn().unwrap();
    let line = BufReader::new(waiting.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    (waiting, serde_json::from_str(&line).unwrap())
}

fn sign_in(api: &Api, secret: &str) -> Result<DeviceToken, Problem> {
    api.json("POST /v1/sign-in", "", json!({ "pairing": secret, "name": "Pixel" }))
}

#[test]
fn a_typed_code_pairs_once_and_the_command_says_who_it_was() {
    let loom = loom();
    let api = Api::of(&loom);
    let (waiting, pairing) = pair(&loom, &[]);

    let phone = sign_in(&api, &pairing.code.to_lowercase().replace('-', " ")).unwrap();

    assert_eq!((&*phone.device.name, phone.device.terminal), ("Pixel", false));
    assert_eq!(loom.finish(waiting).json::<Device>(), [phone.device]);
    for used in [&pairing.code, &pairing.token] {
        assert_eq!(sign_in(&api, used).unwrap_err().code, Code::Unauthorized);
    }
    assert_has(&loom.ok(&["device", "list"]), "Pixel  push off  never seen");
    let bearer = format!("Authorization: Bearer {}\r\n", phone.token);
    assert_eq!(api.call("GET /v1/devices", &bearer, "").0, 403);
    loom.ok(&["down"]);
    assert_has(&loom.ok(&["device", "list"]), "Pixel  push off  seen ");
    loom.ok(&["device", "revoke", "Pixel"]);
    assert_eq!(loom.json::<Device>(&["device", "list"]), []);
}

#[test]
fn wrong_codes_end_the_code_and_not_the_link() {
    let loom = loom();
    let api = Api::of(&loom);
    let pairing: Pairing = loom.json(&["pair", "tablet", "--terminal", "--detach"]).remove(0);

    let refusals = ["UUUU-UUUU"; 5].map(|guess| sign_in(&api, guess).unwrap_err().message);

    assert_eq!(refusals[3], "this code is wrong, has been used, or has expired");
    assert_eq!(refusals[4], "too many wrong codes have been tried");
    assert_eq!(sign_in(&api, &pairing.code).unwrap_err().message, refusals[4]);
    let tablet = sign_in(&api, pairing.link.split_once("/app/#pair=").unwrap().1).unwrap().device;
    assert_eq!((&*tablet.name, tablet.terminal), ("tablet", true));
}

#[test]
fn a_pairing_that_has_expired_or_was_called_off_signs_nobody_in() {
    let loom = loom();
    let api = Api::of(&loom);
    let (late, expired) = pair(&loom, &["--seconds", "1"]);
    let (interrupted, withdrawn) = pair(&loom, &[]);

    shell(&loom, &format!("kill -INT {}", interrupted.id()));

    assert_has(&loom.finish(late).to_string(), "no device paired in time");
    assert_has(&loom.finish(interrupted).to_string(), "called off");
    for secret in [expired.token, expired.code, withdrawn.token, withdrawn.code] {
        assert_eq!(sign_in(&api, &secret).unwrap_err().code, Code::Unauthorized);
    }
    assert_has(&loom.run(&["pair", "--seconds", "301"]).err, "from 1 to 300 seconds");
}

#[test]
fn the_daemon_proves_that_it_knows_the_token_at_the_address_that_was_called() {
    const MAC: &str = r#"const [, token, host, nonce] = process.argv;
        const key = crypto.createHash("sha256").update(token).digest("hex");
        crypto.createHmac("sha256", key).update(`${host}\n${nonce}`).digest("hex")"#;
    let loom = loom();
    let Session { api, device: DeviceToken { device, token }, .. } = Session::of(&loom, &[]);
    let nonce = "0123456789abcdef";
    let prove = |host: &str| {
        let challenge = json!({ "device": device.id, "nonce": nonce });
        api.json::<Proof>("POST /v1/proof", &format!("Host: {host}\r\n"), challenge)
    };

    for host in [&api.address, &api.address.replace("127.0.0.1", "localhost")] {
        let expected = shell(&loom, &format!("node -p '{MAC}' {token} {host} {nonce}"));
        assert_eq!(prove(host).unwrap(), Proof { mac: expected.trim().into(), revoked: false });
    }
    assert_eq!(prove("127.0.0.1:1").unwrap_err().code, Code::Forbidden);
    loom.ok(&["device", "revoke", device.id.as_str()]);
    let hash = shell(&loom, &format!("printf %s {token} | openssl dgst -sha256 -r"));
    let expected =
        shell(&loom, &format!("node -p '{MAC}' {} {} {nonce}", &hash[..64], api.address));
    assert_eq!(prove(&api.address).unwrap(), Proof { mac: expected.trim().into(), revoked: true });
    let stranger = json!({ "device": "00000000", "nonce": nonce });
    let host = format!("Host: {}\r\n", api.address);
    let refusal = api.json::<Proof>("POST /v1/proof", &host, stranger).unwrap_err();
    assert_eq!(refusal.code, Code::Unauthorized);
}
