//! What each caller may do, for every operation of the spec.

use loompad_protocol::{Code, Device};
use serde_json::{Value, json};

use crate::api::{Session, UPGRADE, assert_closes};
use crate::support::*;

/// A request that gets as far as the check of the grant. But for the project and its tree, what
/// it names does not exist.
fn status(session: &Session, bearer: &str, line: &str, operation: &Value) -> u16 {
    let filled = line.replace("{tree}", "main");
    let filled: Vec<_> =
        filled.split('/').map(|part| if part.starts_with('{') { "999" } else { part }).collect();
    let body = match &operation["requestBody"]["content"]["application/json"]["schema"]["$ref"] {
        Value::String(schema) if schema.ends_with("/TerminalSize") => r#"{"rows":9,"columns":9}"#,
        Value::String(_) => "{}",
        _ => "",
    };
    let upgrade = if operation["responses"]["101"].is_object() { UPGRADE } else { "" };
    let headers = format!("{bearer}{upgrade}Content-Type: application/json\r\n");
    session.api.call(&filled.join("/"), &headers, body).0
}

/// Any device may work in the projects that there are, so those operations are left out.
#[test]
fn each_operation_needs_the_grant_that_the_table_says() {
    let loom = loom();
    let session = Session::of(&loom, &[]);
    let spec: Value = session.get("/v1/openapi.json").unwrap();
    let mut table = Vec::new();
    for (path, operations) in spec["paths"].as_object().unwrap() {
        for (method, operation) in operations.as_object().unwrap() {
            let path = path.replace("/v1/projects/{project}", "~");
            let line = format!("{} {path}", method.to_uppercase());
            let needs = match ["", &session.bearer].map(|it| status(&session, it, &line, operation))
            {
                [401, 403] => "terminal",
                [401, 401] => panic!("{line} took the token for none"),
                [401, _] if path.starts_with('~') => continue,
                [401, _] => "token",
                _ => "nothing",
            };
            table.push(format!("{needs:8}  {line}"));
        }
    }
    table.sort();
    insta::assert_snapshot!(table.join("\n"), @r"
    nothing   POST /v1/proof
    nothing   POST /v1/sign-in
    terminal  DELETE /v1/agents/{agent}
    terminal  DELETE /v1/bridges/{bridge}
    terminal  DELETE /v1/devices/{device}
    terminal  DELETE /v1/helper
    terminal  DELETE /v1/pairings/{pairing}
    terminal  DELETE /v1/settings/{key}
    terminal  DELETE /v1/terminals/{terminal}
    terminal  DELETE ~
    terminal  GET /v1/desktop-alerts
    terminal  GET /v1/devices
    terminal  GET /v1/pairings/{pairing}
    terminal  GET /v1/terminals/{terminal}
    terminal  GET ~/chats/{chat}/native-ui
    terminal  GET ~/trees/{tree}/terminals
    terminal  POST /v1/agents/{agent}/trial
    terminal  POST /v1/backups
    terminal  POST /v1/devices
    terminal  POST /v1/devices/{device}/ping
    terminal  POST /v1/pairings
    terminal  POST /v1/restore
    terminal  POST /v1/settings
    terminal  POST /v1/stop
    terminal  POST ~/memory-sync
    terminal  POST ~/rebuild
    terminal  POST ~/trees/{tree}/terminals
    terminal  PUT /v1/agents/{agent}
    terminal  PUT /v1/helper
    terminal  PUT /v1/settings/{key}
    terminal  PUT /v1/tailnet
    terminal  PUT ~/bridges/{bridge}
    terminal  PUT ~/name
    terminal  PUT ~/root
    token     DELETE /v1/push
    token     GET /v1/device
    token     GET /v1/health
    token     GET /v1/helper
    token     GET /v1/overview
    token     GET /v1/presence
    token     GET /v1/projects
    token     GET /v1/push
    token     GET /v1/tailnet
    token     POST /v1/agents
    token     POST /v1/agents/{agent}/commands
    token     POST /v1/agents/{agent}/models
    token     POST /v1/checkups
    token     POST /v1/enter
    token     POST /v1/locate
    token     POST /v1/lookups
    token     PUT /v1/push
    ");
}

#[test]
fn without_the_grant_a_device_names_no_folder_file_or_environment() {
    let loom = loom();
    let session = Session::of(&loom, &[]);
    let elsewhere = json!({ "cwd": loom.repository("elsewhere") });
    let with_env = json!({ "cwd": loom.project(), "env": {} });

    for path in
        "enter locate agents checkups agents/claude/models agents/claude/commands".split(' ')
    {
        for origin in [&elsewhere, &with_env] {
            let refusal = session.call::<Value>(&format!("POST /v1/{path}"), origin.clone());
            assert_eq!(refusal.unwrap_err().code, Code::Forbidden, "{path} {origin}");
        }
    }
    let file = loom.write("../notes.jsonl", "");
    let import = format!("POST ~/imports?tree=main&path={}", file.display());
    assert_eq!(session.call::<Value>(&import, json!({})).unwrap_err().code, Code::Forbidden);
}

#[test]
fn a_device_can_sign_itself_out_which_closes_each_of_its_sockets() {
    let loom = loom();
    let (phone, other) = (Session::of(&loom, &[]), Session::of(&loom, &[]));
    let sockets = ["/v1/overview", "/v1/presence"].map(|path| phone.socket(path));
    let revoke = format!("DELETE /v1/devices/{}", phone.device.device.id);

    assert_eq!(other.call::<Device>(&revoke, json!({})).unwrap_err().code, Code::Forbidden);
    phone.call::<Device>(&revoke, json!({})).unwrap();

    sockets.into_iter().for_each(assert_closes);
    assert_eq!(phone.get::<Device>("/v1/device").unwrap_err().code, Code::Unauthorized);
    assert_eq!(other.get::<Device>("/v1/device").unwrap().id, other.device.device.id);
}
