//! What a page may ask of the window, and what the window tells it.

use std::env;
use std::path::PathBuf;

use rfd::AsyncFileDialog;
use serde::Serialize;
use tauri::ipc::CapabilityBuilder;
use tauri::{State, Url, WebviewWindow};
use tokio::sync::oneshot;

use crate::session::Summons;

const GRANTED: [&str; 5] = [
    "allow-connect",
    "allow-pick-folder",
    "core:window:allow-internal-toggle-maximize",
    "core:window:allow-set-theme",
    "core:window:allow-start-dragging",
];

/// The `detail` of a `loom-native` event on the page's `window`.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum News {
    /// The user clicked a notification.
    #[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "the daemon notifies there"))]
    Open {
        path: String,
    },
    /// A download ended. macOS does not say where.
    Saved {
        path: Option<String>,
    },
    NotSaved,
}

impl News {
    pub fn script(&self) -> String {
        let detail = serde_json::json!(self);
        format!("dispatchEvent(new CustomEvent('loom-native', {{ detail: {detail} }}))")
    }
}

/// Runs before each page, and defines `window.loomNative`.
pub fn script() -> String {
    include_str!("native.js").replace("$PLATFORM", env::consts::OS)
}

/// The permissions of the window's own page, or else of a daemon's.
pub fn grant(daemon: Option<&Url>) -> CapabilityBuilder {
    let pages = match daemon {
        Some(url) => {
            let origin = url.origin().ascii_serialization();
            CapabilityBuilder::new(&origin).local(false).remote(origin)
        }
        None => CapabilityBuilder::new("own-page"),
    };
    GRANTED.into_iter().fold(pages.window(crate::window::LABEL), CapabilityBuilder::permission)
}

/// Starts the daemon or signs in, whichever is lacking. The caller is given no token.
#[tauri::command]
pub fn connect(summons: State<Summons>) {
    summons.send();
}

#[tauri::command]
pub async fn pick_folder(window: WebviewWindow) -> tauri::Result<Option<PathBuf>> {
    let dialog = AsyncFileDialog::new().set_title("Choose a project's folder").set_parent(&window);
    // GTK would begin in its list of recent files, where it takes no typed path.
    let dialog = dialog.set_directory(env::home_dir().unwrap_or_default());
    let (sender, opened) = oneshot::channel();
    window.run_on_main_thread(move || _ = sender.send(dialog.pick_folder()))?;
    let choice = opened.await.map_err(|_| tauri::Error::FailedToReceiveMessage)?.await;
    Ok(choice.map(PathBuf::from))
}
