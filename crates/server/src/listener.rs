//! The API behind each listener's gates.

use axum::Router;
use axum::middleware::from_fn_with_state;
use axum::serve::ListenerExt;
use tokio::net::{TcpListener, UnixListener};
use tokio_util::sync::CancellationToken;

use crate::access::{self, Peer};
use crate::{App, routes, web_app};

pub fn serve_socket(app: &App, socket: UnixListener) {
    let api = api(app).layer(from_fn_with_state(app.clone(), access::by_process));
    let api = api.into_make_service_with_connect_info::<Peer>();
    tokio::spawn(axum::serve(socket, api).into_future());
}

pub fn serve_tcp(app: &App, listener: TcpListener, closed: CancellationToken) {
    let api = api(app).layer(from_fn_with_state(app.clone(), access::by_token));
    let from_own_origin = from_fn_with_state(app.clone(), access::from_own_origin);
    let site = api.merge(web_app::router()).layer(from_own_origin);
    let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
    let serving = axum::serve(listener, site).with_graceful_shutdown(closed.cancelled_owned());
    tokio::spawn(serving.into_future());
}

fn api(app: &App) -> Router {
    routes::router().with_state(app.clone())
}
