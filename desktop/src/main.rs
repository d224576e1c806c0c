//! `loom-desktop`, a window around the web app that the daemon serves. It holds no rules.

mod bridge;
mod links;
#[cfg(target_os = "linux")]
mod notifications;
mod program;
mod session;
mod window;

use std::env;
use std::error::Error;

use loompad_client::Home;
use tauri::async_runtime::spawn;
use tauri::{AppHandle, Manager};
use tauri_plugin_window_state::StateFlags;
use tokio::signal::unix::{SignalKind, signal};

use crate::session::Summons;
use crate::window::Window;

fn main() -> Result<(), Box<dyn Error>> {
    let home = Home::from_env()?;
    // Downloads go here on a desktop that names no folder for them.
    _ = env::home_dir().map(env::set_current_dir);

    let mut context = tauri::generate_context!();
    // Each home has its own instance, size and browser storage, which are all named after this.
    context.config_mut().identifier += &format!(".home{}", home.id());
    let remembered = StateFlags::SIZE | StateFlags::POSITION | StateFlags::MAXIMIZED;

    tauri::Builder::default()
        .plugin(tauri_plugin_single_instance::init(|app, _, _| on_second_launch(app)))
        .plugin(tauri_plugin_window_state::Builder::new().with_state_flags(remembered).build())
        .manage(Summons::default())
        .invoke_handler(tauri::generate_handler![bridge::connect, bridge::pick_folder])
        .setup(|app| {
            let window = Window::open(app.handle())?;
            app.manage(window.clone());
            #[cfg(target_os = "linux")]
            spawn(notifications::show(home.client(), window.clone()));
            spawn(session::keep(home, window, app.state::<Summons>().inner().clone()));
            spawn(exit_at_logout(app.handle().clone()));
            Ok(())
        })
        .run(context)?;
    Ok(())
}

fn on_second_launch(app: &AppHandle) {
    if let Some(window) = app.try_state::<Window>() {
        window.raise();
        app.state::<Summons>().send();
    }
}

/// The size is saved only on an orderly exit.
async fn exit_at_logout(app: AppHandle) {
    if let Ok(mut terminate) = signal(SignalKind::terminate()) {
        terminate.recv().await;
        app.exit(0);
    }
}
