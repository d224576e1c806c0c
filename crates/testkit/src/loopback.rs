//! HTTP servers on loopback, each with a thread of its own.

use std::net::{Ipv4Addr, TcpListener};
use std::{io, thread};

use axum::Router;
use axum::serve::ListenerExt;
use tokio::sync::oneshot;

/// On drop it stops, and drops every connection, stalled ones included.
pub(crate) struct Server {
    pub url: String,
    _stop: oneshot::Sender<()>,
}

impl Server {
    pub fn start(app: Router) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("loopback should bind");
        let address = listener.local_addr().expect("a bound socket has an address");
        let (stop, stopped) = oneshot::channel();
        thread::spawn(|| serve(listener, app, stopped).expect("the server should run"));
        Self { url: format!("http://{address}"), _stop: stop }
    }
}

fn serve(listener: TcpListener, app: Router, stopped: oneshot::Receiver<()>) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let listener = tokio::net::TcpListener::from_std(listener)?
            .tap_io(|stream| _ = stream.set_nodelay(true));
        tokio::select! {
            result = axum::serve(listener, app) => result,
            _ = stopped => Ok(()),
        }
    })
}
