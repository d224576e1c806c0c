//! The window: its chrome, and the two pages that it can show.

use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;

use loompad_protocol::Problem;
use tauri::webview::{DownloadEvent, NewWindowResponse};
use tauri::window::Color;
use tauri::{AppHandle, Manager, Theme, Url, WebviewUrl, WebviewWindow, WebviewWindowBuilder};
use tokio::sync::watch;

use crate::bridge::{self, News};
use crate::links::{self, Destination, OWN_PAGE};

pub const LABEL: &str = "main";

/// The web app's `--background`, so that nothing flashes before it is drawn.
const CANVAS: Color = Color(0x0a, 0x0a, 0x0a, 0xff);

#[derive(Clone)]
pub struct Window {
    native: WebviewWindow,
    /// The daemon whose app is shown.
    daemon: watch::Sender<Option<Url>>,
}

impl Window {
    pub fn open(app: &AppHandle) -> tauri::Result<Self> {
        // The page keeps its token and drafts there.
        let storage = app.path().app_local_data_dir()?;
        DirBuilder::new().recursive(true).mode(0o700).create(storage)?;
        app.add_capability(bridge::grant(None))?;

        let (daemon, shown) = watch::channel(None);
        let stays = move |link: &Url| {
            let destination = links::destination(link, shown.borrow().as_ref());
            if destination == Destination::Browser {
                _ = open::that_detached(link.as_str());
            }
            destination == Destination::Window
        };
        let handle = app.clone();
        let builder = WebviewWindowBuilder::new(app, LABEL, WebviewUrl::default())
            .title("Loom")
            .inner_size(1280.0, 820.0)
            .min_inner_size(600.0, 400.0)
            .prevent_overflow()
            .theme(Some(Theme::Dark))
            .background_color(CANVAS)
            .initialization_script(bridge::script())
            .enable_clipboard_access()
            // It would take the drops that attach a file or move a card.
            .disable_drag_drop_handler()
            .on_navigation(stays.clone())
            .on_new_window(move |link, _| {
                if stays(&link) && links::is_app(&link) {
                    _ = handle.state::<Self>().native.navigate(link);
                }
                NewWindowResponse::Deny
            })
            .on_document_title_changed(|window, title| {
                _ = window.set_title(if title.is_empty() { "Loom" } else { &title });
            })
            .on_download(|webview, event| {
                if let DownloadEvent::Finished { path, success, .. } = event {
                    let path = path.map(|path| path.display().to_string());
                    let news = if success { News::Saved { path } } else { News::NotSaved };
                    _ = webview.eval(news.script());
                }
                true
            });
        #[cfg(target_os = "macos")]
        let builder = builder
            .title_bar_style(tauri::TitleBarStyle::Overlay)
            .hidden_title(true)
            .traffic_light_position(tauri::LogicalPosition::new(16.0, 12.0));
        Ok(Self { native: builder.build()?, daemon })
    }

    /// Goes to a page of a daemon's web app.
    pub fn show_app(&self, link: Url) -> tauri::Result<()> {
        self.native.add_capability(bridge::grant(Some(&link)))?;
        self.daemon.send_replace(Some(link.clone()));
        self.native.navigate(link)
    }

    pub fn show_problem(&self, problem: &Problem) {
        self.daemon.send_replace(None);
        let hint = problem.hint.as_deref().unwrap_or_default();
        let reason = [("message", problem.message.as_str()), ("hint", hint)];
        let link = Url::parse_with_params(OWN_PAGE, reason).expect("the page has a valid link");
        _ = self.native.navigate(link);
    }

    /// Where in the web app the user is, if that is shown.
    pub fn page(&self) -> Option<Url> {
        self.native.url().ok().filter(links::is_app)
    }

    #[cfg(target_os = "linux")]
    pub fn is_focused(&self) -> bool {
        self.native.is_focused().unwrap_or(false)
    }

    #[cfg(target_os = "linux")]
    pub fn tell(&self, news: &News) {
        _ = self.native.eval(news.script());
    }

    pub fn raise(&self) {
        _ = self.native.unminimize();
        _ = self.native.set_focus();
    }
}
