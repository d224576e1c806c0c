//! The daemon's notifications, shown from here so that a click can open the chat.
//!
//! The daemon shows none itself while this follows them, so it follows only while the desktop
//! takes them.

use std::collections::HashMap;
use std::error::Error;
use std::time::Duration;

use futures_util::StreamExt;
use loompad_client::Client;
use loompad_protocol::Push;
use zbus::Connection;
use zbus::zvariant::Value;

use crate::bridge::News;
use crate::window::Window;

/// The name of the desktop entry and of the icon.
const ENTRY: &str = "loom-desktop";

/// The action of a click on the notification itself.
const CLICK: [&str; 2] = ["default", "Open"];

const RETRY: Duration = Duration::from_secs(1);

#[zbus::proxy(
    interface = "org.freedesktop.Notifications",
    default_service = "org.freedesktop.Notifications",
    default_path = "/org/freedesktop/Notifications",
    gen_blocking = false
)]
trait Desktop {
    fn get_capabilities(&self) -> zbus::Result<Vec<String>>;

    #[allow(clippy::too_many_arguments, reason = "the specification has them")]
    fn notify(
        &self,
        app: &str,
        replaces: u32,
        icon: &str,
        summary: &str,
        body: &str,
        actions: &[&str],
        hints: HashMap<&str, Value<'_>>,
        timeout: i32,
    ) -> zbus::Result<u32>;

    #[zbus(signal)]
    fn action_invoked(&self, id: u32, action: &str) -> zbus::Result<()>;
}

/// The page of each notification that was shown, by its id.
type Shown = HashMap<u32, String>;

pub async fn show(client: Client, window: Window) -> zbus::Result<()> {
    let desktop = DesktopProxy::new(&Connection::session().await?).await?;
    let mut shown = Shown::new();
    loop {
        // The daemon or the desktop's server is away, and either may come back.
        _ = relay(&client, &desktop, &window, &mut shown).await;
        tokio::time::sleep(RETRY).await;
    }
}

async fn relay(
    client: &Client,
    desktop: &DesktopProxy<'_>,
    window: &Window,
    shown: &mut Shown,
) -> Result<(), Box<dyn Error + Send + Sync>> {
    let has_markup = desktop.get_capabilities().await?.iter().any(|it| it == "body-markup");
    let mut clicks = desktop.receive_action_invoked().await?;
    let mut alerts = client.desktop_alerts().await?;
    loop {
        tokio::select! {
            alert = alerts.next() => {
                let Push { title, body, path, .. } = alert?;
                if window.is_focused() && window.page().is_some_and(|page| page.path() == path) {
                    continue;
                }
                let body = if has_markup { escape(&body) } else { body };
                let hints = [("desktop-entry", ENTRY.into())].into();
                let id = desktop.notify("Loom", 0, ENTRY, &title, &body, &CLICK, hints, -1).await?;
                shown.insert(id, path);
            }
            Some(click) = clicks.next() => {
                if let Some(path) = shown.remove(&click.args()?.id) {
                    window.tell(&News::Open { path });
                    window.raise();
                }
            }
        }
    }
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
