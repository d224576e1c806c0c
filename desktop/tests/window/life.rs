//! Launching, signing in, and following the daemon.

use std::fs;
use std::net::TcpListener;

use loompad_testkit::wait_until;
use serde_json::json;

use crate::desk::{Desk, EDITOR, PROGRAM};

#[test]
fn there_is_one_window_and_one_device_and_the_size_is_remembered() {
    let mut desk = Desk::new();
    let page = desk.launch_in_project();
    let devices = desk.devices();
    assert_eq!(devices.len(), 1);
    page.type_in(EDITOR, "half a thought");

    desk.xdotool(&["windowminimize", "--sync", &desk.window()]);
    assert!(desk.finish(desk.command(PROGRAM).spawn().unwrap()).code == Some(0));
    wait_until("the first window is back", || desk.windows().len() == 1);

    desk.xdotool(&["windowsize", &desk.window(), "100", "100"]);
    wait_until("it is as small as it goes", || {
        page.eval("[innerWidth, innerHeight]") == json!([600, 400])
    });
    desk.picture(&page, "smallest");
    let height = page.eval("document.querySelector('textarea').offsetHeight");
    assert!(height.as_u64().unwrap() < 80, "one line takes {height} pixels");
    desk.xdotool(&["windowsize", &desk.window(), "1000", "640"]);
    wait_until("it is resized", || page.eval("innerWidth") == 1000);
    desk.close();

    let page = desk.launch();
    page.find(EDITOR);
    assert_eq!(page.eval("[innerWidth, innerHeight]"), json!([1000, 640]));
    assert_eq!(page.eval("document.querySelector('textarea').value"), "half a thought");
    assert_eq!(desk.devices().iter().map(|it| &it.id).collect::<Vec<_>>(), [&devices[0].id]);

    desk.ok(&["device", "revoke", devices[0].id.as_str()]);
    wait_until("it signs in again", || desk.devices().len() == 1);
    page.find(EDITOR);
}

#[test]
fn a_crashed_daemon_is_started_again_and_a_stopped_one_is_waited_for() {
    let mut desk = Desk::new();
    let page = desk.launch_in_project();
    page.eval("window.untouched = true");

    let client = loompad_client::Home::new(&desk.loom_home()).unwrap().client();
    let health = || tauri::async_runtime::block_on(client.health());
    desk.kill_daemon();
    wait_until("the window has started another", || health().is_ok());
    desk.ok(&["chat", "new", "After the crash"]);
    page.click("After the crash");
    assert_eq!(page.eval("window.untouched"), true);
    let place = page.eval("location.pathname");

    desk.ok(&["down"]);
    page.shows("Loom has been stopped");
    desk.picture(&page, "stopped");
    assert!(health().is_err());
    page.click("Start Loom");
    page.find(EDITOR);

    for _ in 0..3 {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        desk.ok(&["down"]);
        desk.ok(&["up", "--port", &port.to_string()]);
        wait_until("it has followed", || page.url().contains(&format!(":{port}/")));
        page.find(EDITOR);
        assert_eq!(page.eval("location.pathname"), place);
    }
    assert_eq!(desk.devices().len(), 2);
}

#[test]
fn a_missing_or_failing_loom_is_explained_and_one_of_the_login_shell_is_found() {
    let mut desk = Desk::new();
    let (program, hidden) = (desk.bin().join("loom"), desk.bin().join("hidden"));
    fs::rename(&program, &hidden).unwrap();
    let page = desk.launch_with("/nowhere");
    page.shows("cargo install");
    desk.picture(&page, "missing");

    fs::rename(hidden, program).unwrap();
    let damaged = desk.write(desk.loom_home().join("devices.json"), "{");
    page.click("Start Loom");
    page.shows("Delete the file");

    fs::remove_file(damaged).unwrap();
    page.click("Start Loom");
    page.shows("Welcome to Loom");
}

#[test]
fn the_strip_drags_the_window_and_the_page_may_do_little_else() {
    let mut desk = Desk::new();
    let page = desk.launch_in_project();
    let window = desk.window();
    let before = desk.xdotool(&["getwindowgeometry", &window]);
    desk.xdotool(&["mousemove", "--window", &window, "180", "20", "mousedown", "1"]);
    wait_until("the window has moved", || {
        desk.xdotool(&["mousemove_relative", "1", "0"]);
        desk.xdotool(&["getwindowgeometry", &window]) != before
    });
    desk.xdotool(&["mouseup", "1"]);

    let may = |command: &str| {
        let call = format!("__TAURI_INTERNALS__.invoke('{command}', {{ value: 'dark' }})");
        page.eval(&format!("{call}.then(() => true, (why) => !why.includes('not allowed'))"))
    };
    assert_eq!(may("plugin:window|set_theme"), true);
    for command in ["window|close", "webview|create_webview_window", "window-state|filename"] {
        assert_eq!(may(&format!("plugin:{command}")), false, "{command}");
    }
}
