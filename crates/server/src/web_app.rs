//! The web app's files. They hold nothing of the user's, so they need no token.

use std::io;

use axum::Router;
use axum::http::header::{
    ACCEPT_ENCODING, CACHE_CONTROL, CONTENT_ENCODING, CONTENT_SECURITY_POLICY, CONTENT_TYPE,
    REFERRER_POLICY, VARY, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use flate2::read::GzDecoder;
use rust_embed::Embed;

/// Only the app's own files run or load, and it can talk to nothing but this daemon.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; \
    img-src 'self' blob:; connect-src 'self'; manifest-src 'self'; worker-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

const NOT_BUILT: &str = "This debug build of Loom has no web app. Run `cargo xtask web`.\n";

#[derive(Embed)]
#[folder = "$LOOM_WEB_APP"]
#[allow_missing = true]
struct Files;

pub fn router() -> Router {
    let to_app = get(async || Redirect::temporary("/app/"));
    Router::new()
        .route("/", to_app.clone())
        .route("/app", to_app)
        .route("/app/", get(serve))
        .route("/app/{*path}", get(serve))
}

/// A path without an extension is one of the app's own links.
async fn serve(uri: Uri, headers: HeaderMap) -> Response {
    let path = uri.path().strip_prefix("/app/").filter(|path| path.contains('.'));
    let path = path.unwrap_or("index.html");
    let gzipped = Files::get(&format!("{path}.gz"));
    let is_gzipped = gzipped.is_some();
    let Some(file) = gzipped.or_else(|| Files::get(path)) else {
        let why = if path == "index.html" { NOT_BUILT } else { "The web app has no such file.\n" };
        return (StatusCode::NOT_FOUND, why).into_response();
    };
    let encodings = headers.get(ACCEPT_ENCODING).and_then(|value| value.to_str().ok());
    let takes_gzip = encodings.is_some_and(|encodings| encodings.contains("gzip"));
    // An asset's name holds a hash of its content.
    let cache =
        if path.starts_with("assets/") { "max-age=31536000, immutable" } else { "no-cache" };
    let headers = [
        (CONTENT_TYPE, media_type(path)),
        (CACHE_CONTROL, cache),
        (VARY, "Accept-Encoding"),
        (CONTENT_SECURITY_POLICY, POLICY),
        (REFERRER_POLICY, "no-referrer"),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    match (is_gzipped, takes_gzip) {
        (false, _) => (headers, file.data).into_response(),
        (true, true) => (headers, [(CONTENT_ENCODING, "gzip")], file.data).into_response(),
        (true, false) => match io::read_to_string(GzDecoder::new(&*file.data)) {
            Ok(text) => (headers, text).into_response(),
            Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
        },
    }
}

/// Only those that the app has. A library's table of them all would be a waste of memory.
fn media_type(path: &str) -> &'static str {
    match path.rsplit('.').next() {
        Some("css") => "text/css",
        Some("html") => "text/html",
        Some("js") => "text/javascript",
        Some("png") => "image/png",
        Some("svg") => "image/svg+xml",
        Some("txt") => "text/plain; charset=utf-8",
        Some("webmanifest") => "application/manifest+json",
        Some("woff2") => "font/woff2",
        _ => "application/octet-stream",
    }
}
