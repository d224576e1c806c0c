//! Notifications, as the desktop's server gets them.

use std::collections::HashMap;
use std::sync::mpsc::{self, Sender};

use loompad_testkit::{PATIENCE, wait_until};
use zbus::blocking::connection::Builder;
use zbus::zvariant::OwnedValue;

use crate::desk::Desk;

const NAME: &str = "org.freedesktop.Notifications";
const PATH: &str = "/org/freedesktop/Notifications";
const ID: u32 = 7;

struct Server(Sender<String>);

#[zbus::interface(name = "org.freedesktop.Notifications")]
impl Server {
    fn get_capabilities(&self) -> Vec<&str> {
        vec!["actions", "body-markup"]
    }

    #[allow(clippy::too_many_arguments, reason = "the specification has them")]
    fn notify(
        &self,
        _app: &str,
        _replaces: u32,
        _icon: &str,
        summary: &str,
        body: &str,
        actions: Vec<String>,
        _hints: HashMap<String, OwnedValue>,
        _timeout: i32,
    ) -> u32 {
        _ = self.0.send(format!("{summary}: {body} [{}]", actions[0]));
        ID
    }
}

#[test]
fn each_is_shown_once_unless_its_chat_is_in_view_and_a_click_opens_the_chat() {
    let mut desk = Desk::new();
    let (sender, shown) = mpsc::channel();
    let bus = Builder::address(&*desk.env()["DBUS_SESSION_BUS_ADDRESS"].clone()).unwrap();
    let bus = bus.name(NAME).unwrap().serve_at(PATH, Server(sender)).unwrap().build().unwrap();
    desk.install_script("notify-send", "#!/bin/sh\necho \"$*\" >> \"$HOME/by-daemon\"\n");
    desk.ok(&["chat", "new", "In view"]);
    let page = desk.launch_in_project();
    let by_daemon = || desk.read(desk.home().join("by-daemon")).unwrap_or_default();

    desk.send("claude", "First.");
    desk.ok(&["chat", "new", "<b>Elsewhere</b>"]);
    desk.send("claude", "Second.");

    let expected = "claude finished in project: &lt;b&gt;Elsewhere&lt;/b&gt; [default]";
    assert_eq!(shown.recv_timeout(PATIENCE).unwrap(), expected);
    bus.emit_signal(None::<&str>, PATH, NAME, "ActionInvoked", &(ID, "default")).unwrap();
    page.find("//h1[contains(., 'Elsewhere')]");

    desk.close();
    desk.ok(&["chat", "new", "After closing"]);
    desk.send("claude", "Third.");
    wait_until("the daemon notifies again", || by_daemon().contains("After closing"));
    assert_eq!((by_daemon().lines().count(), shown.try_recv().ok()), (1, None));
}
