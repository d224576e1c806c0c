//! Where a link may lead.

use tauri::Url;

/// The page that the window carries itself, for when there is no daemon.
pub const OWN_PAGE: &str = "tauri://localhost/";

#[derive(Debug, PartialEq, Eq)]
pub enum Destination {
    Window,
    Browser,
    /// An agent can write any link, and other schemes open files and start programs.
    Nowhere,
}

pub fn destination(link: &Url, daemon: Option<&Url>) -> Destination {
    // A blob, which is how the app downloads, has the origin of the page that made it.
    let is_daemons = daemon.is_some_and(|daemon| daemon.origin() == link.origin());
    match link.scheme() {
        "tauri" if link.host_str() == Some("localhost") => Destination::Window,
        "blob" if is_daemons => Destination::Window,
        "http" if is_daemons && is_app(link) => Destination::Window,
        "http" | "https" | "mailto" => Destination::Browser,
        _ => Destination::Nowhere,
    }
}

/// Whether it has the shape of a link to a view of the web app, and not to one of its files.
pub fn is_app(link: &Url) -> bool {
    link.path().starts_with("/app/") && !link.path().contains('.')
}

#[cfg(test)]
mod tests {
    use super::Destination::*;
    use super::*;

    #[test]
    fn only_the_daemons_app_stays_and_only_the_web_and_mail_leave() {
        let daemon: Url = "http://127.0.0.1:7420".parse().unwrap();
        for (link, expected) in [
            ("http://127.0.0.1:7420/app/p/1?change=4", Window),
            ("blob:http://127.0.0.1:7420/0e1d", Window),
            ("tauri://localhost/?message=x", Window),
            ("http://127.0.0.1:7420/v1/health", Browser),
            ("http://127.0.0.1:7420/app/icon.svg", Browser),
            ("http://127.0.0.1:3000/app/", Browser),
            ("https://127.0.0.1:7420/app/", Browser),
            ("http://127.0.0.1:7420@example.invalid/app/", Browser),
            ("mailto:someone@example.invalid", Browser),
            ("blob:https://example.invalid/0e1d", Nowhere),
            ("file:///etc/passwd", Nowhere),
            ("data:text/html,hello", Nowhere),
            ("javascript:alert(1)", Nowhere),
            ("vscode://file/a", Nowhere),
        ] {
            assert_eq!(destination(&link.parse().unwrap(), Some(&daemon)), expected, "{link}");
        }
    }

    #[test]
    fn the_port_of_a_daemon_that_has_gone_is_anyones() {
        assert_eq!(destination(&"http://127.0.0.1:7420/app/".parse().unwrap(), None), Browser);
    }
}
