//! The loopback listener trusts no address.

use std::io::Read;
use std::net::TcpListener;

use loompad_protocol::{Body, DeviceToken, Role};
use serde_json::json;

use crate::api::{Api, UPGRADE, device};
use crate::support::*;

impl Api {
    /// The status codes of a plain call and of a WebSocket.
    fn admits(&self, headers: &str) -> [u16; 2] {
        let stream = self.call("GET ~/stream", &format!("{headers}{UPGRADE}"), "");
        [self.call("GET ~/chats", headers, "").0, stream.0]
    }
}

#[test]
fn a_call_needs_a_token_and_this_daemons_host_and_origin() {
    let loom = loom();
    let (api, (device, bearer)) = (Api::of(&loom), device(&loom, &[]));

    assert_eq!(api.admits(&bearer), [200, 101]);
    assert_eq!(api.admits(&format!("{bearer}Origin: http://{}\r\n", api.address)), [200, 101]);
    assert_eq!(api.admits(&format!("Sec-WebSocket-Protocol: loom, {}\r\n", device.token))[1], 101);
    assert_eq!(api.admits(""), [401, 401]);
    assert_eq!(api.admits("Authorization: Bearer guess\r\n"), [401, 401]);
    for foreign in ["Origin: http://site.invalid", "Origin: null", "Host: site.invalid"] {
        assert_eq!(api.admits(&format!("{bearer}{foreign}\r\n")), [403, 403], "{foreign}");
    }
    for open in ["GET /v1/health", "GET /v1/openapi.json", "GET /v1/nothing"] {
        assert_eq!(api.call(open, "", "").0, 401);
    }
    assert_count(&loom.read(loom.loom_home().join("devices.json")).unwrap(), &device.token, 0);
}

#[test]
fn the_link_of_loom_web_signs_in_once() {
    let loom = loom();
    let api = Api::of(&loom);
    let link = loom.ok(&["web", "--no-open"]);
    let body = json!({ "pairing": link.trim().split_once("#pair=").unwrap().1 }).to_string();
    let sign_in = |origin: &str| {
        let headers = format!("Content-Type: application/json\r\nOrigin: http://{origin}\r\n");
        api.call("POST /v1/sign-in", &headers, &body).0
    };
    assert_eq!(["site.invalid", &api.address, &api.address].map(sign_in), [403, 200, 401]);
    assert_eq!(api.call("GET /app/", "Host: site.invalid\r\n", "").0, 403);
}

#[test]
fn a_browser_is_passed_the_link_only_where_no_other_user_could_read_it() {
    let loom = loom();
    for opener in ["xdg-open", "open"] {
        loom.install_script(opener, "#!/bin/sh\necho \"$@\" > opening; mv opening opened");
    }
    let own = rustix::process::getuid().as_raw();
    let opened = |ps: &str| {
        loom.install_script("ps", &format!("#!/bin/sh\n{ps}"));
        let link = loom.ok(&["web"]);
        wait_for_file(&loom, "opened");
        assert_has(&link, "#pair=");
        shell(&loom, "cat opened; rm opened")
    };

    assert_has(&opened(&format!("echo 0 33 65534 {own}")), "#pair=");
    for ps in [&format!("echo 0 {own} {}", own + 1_001), "exit 1"] {
        let page = opened(ps);
        assert_has(&page, "/app/");
        assert_count(&page, "#", 0);
    }
}

#[test]
fn a_browsers_token_is_void_once_another_program_has_its_port() {
    let loom = loom();
    let (old, (_, script)) = (Api::of(&loom), device(&loom, &[]));
    let link = loom.ok(&["web", "--no-open"]);
    let body = json!({ "pairing": link.trim().split_once("#pair=").unwrap().1 });
    let DeviceToken { token, .. } = old.json("POST /v1/sign-in", "", body).unwrap();
    let browser = format!("Authorization: Bearer {token}\r\n");
    loom.ok(&["down"]);
    assert_eq!(Api::of(&loom).admits(&browser), [200, 101]);

    loom.ok(&["down"]);
    let _neighbour = TcpListener::bind(&old.address).unwrap();

    let new = Api::of(&loom);
    assert_eq!([new.admits(&browser), new.admits(&script)], [[401, 401], [200, 101]]);
}

#[test]
fn revoking_a_token_closes_its_stream() {
    let loom = loom();
    let (api, (device, bearer)) = (Api::of(&loom), device(&loom, &[]));
    let (_, mut stream) = api.call("GET ~/stream", &format!("{bearer}{UPGRADE}"), "");

    loom.ok(&["device", "revoke", device.device.id.as_str()]);

    stream.read_to_end(&mut Vec::new()).expect("the stream should close");
    assert_eq!(api.admits(&bearer), [401, 401]);
}

#[test]
fn a_device_needs_the_terminal_grant_for_full_mode_and_config() {
    let loom = scripted(&["a"]);
    loom.ok(&["chat", "new"]);
    let api = Api::of(&loom);
    let powers = |flags| {
        let headers = device(&loom, flags).1 + "Content-Type: application/json\r\n";
        let send = |mode| json!({ "text": "hi", "agent": "a", "mode": mode }).to_string();
        [
            api.call("POST ~/chats/1/messages", &headers, &send("edit")).0,
            api.call("POST ~/chats/1/messages", &headers, &send("full")).0,
            api.call("PUT /v1/settings/mode", &headers, r#"{"value":"full"}"#).0,
        ]
    };
    assert_eq!(powers(&[]), [200, 403, 403]);
    assert_eq!(powers(&["--terminal"]), [200, 200, 200]);
}

#[test]
fn the_same_request_id_again_changes_nothing() {
    let loom = scripted(&["a"]);
    loom.ok(&["chat", "new"]);
    let headers = device(&loom, &[]).1 + "Content-Type: application/json\r\n";
    let message = json!({ "id": "once", "text": "say hi", "agent": "a" }).to_string();
    for _ in 0..2 {
        assert_eq!(Api::of(&loom).call("POST ~/chats/1/messages", &headers, &message).0, 200);
    }
    loom.send("a", "say bye");
    assert_eq!(messages(&loom.events(), Role::Assistant), ["hi", "bye"]);
}

#[test]
fn a_device_without_the_grant_cannot_inherit_full_mode_from_another_request() {
    let loom = scripted(&["a"]);
    let api = Api::of(&loom);
    let headers = device(&loom, &[]).1 + "Content-Type: application/json\r\n";
    let running = loom.detach(&["-a", "a", "--mode", "full", "wait"]);
    loom.wait_for(&running, |body| matches!(body, Body::RunStarted { .. }));
    let queued = loom.detach(&["--mode", "full", "exit 1"]);

    let (steer, edit) =
        (r#"{"text":"hi","timing":"steer"}"#, format!("PUT ~/requests/{}", queued.request));
    assert_eq!(api.call("POST ~/chats/1/messages", &headers, steer).0, 403);
    assert_eq!(api.call(&edit, &headers, r#"{"text":"hi"}"#).0, 403);
    loom.ok(&["interrupt"]);
    loom.outcome(&queued);
    assert_eq!(api.call("POST ~/chats/1/retry", &headers, "{}").0, 403);
    assert_eq!(api.call("POST ~/chats/1/retry", &headers, r#"{"mode":"edit"}"#).0, 200);
}

#[test]
fn a_route_starts_once_for_its_id_and_takes_a_command_only_with_the_terminal_grant() {
    let loom = scripted(&["a"]);
    loom.ok(&["chat", "new"]);
    let route = json!({ "id": "once", "spec": "a", "task": "say hi", "check": "true" }).to_string();
    let start = |flags| {
        let headers = device(&loom, flags).1 + "Content-Type: application/json\r\n";
        Api::of(&loom).call("POST ~/chats/1/route", &headers, &route).0
    };

    assert_eq!([&[][..], &["--terminal"], &["--terminal"]].map(start), [403, 200, 200]);

    assert_eq!(messages(&loom.events(), Role::User), ["say hi"]);
}
