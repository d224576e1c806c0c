//! The API behind each listener's gates.

use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;

use axum::Router;
use axum::middleware::from_fn_with_state;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use loompad_protocol::limits;
use tokio::net::{TcpListener, TcpSocket, TcpStream, UnixListener, UnixStream};
use tokio::task::yield_now;
use tokio_util::either::Either;
use tokio_util::sync::CancellationToken;

use crate::connections::{Connection, Connections};
use crate::{App, access, routes, web_app};

const BACKLOG: u32 = 1_024;

/// Both kinds of stream behind one type, so that the program has one copy of the HTTP server.
type Stream = Either<UnixStream, TcpStream>;

/// What one listener serves, and how.
struct Site {
    router: Router,
    http: http1::Builder,
    closed: CancellationToken,
}

pub fn bind(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    // Its connections inherit this, without which a phone that has vanished would count for ever.
    socket.set_keepalive(true)?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

pub fn serve_socket(app: &App, mut socket: UnixListener, connections: Arc<Connections>) {
    let router = api(app).layer(from_fn_with_state(app.clone(), access::by_process));
    let mut http = http1::Builder::new();
    // `loom down` waits on a connection that sends nothing.
    http.header_read_timeout(None);
    let site = Site { router, http, closed: CancellationToken::new() };
    tokio::spawn(async move {
        loop {
            let (stream, _) = Listener::accept(&mut socket).await;
            let pid = stream.peer_cred().ok().and_then(|peer| peer.pid()?.try_into().ok());
            site.take(Either::Left(stream), connections.add(pid)).await;
        }
    });
}

pub fn serve_tcp(app: &App, mut listener: TcpListener, closed: CancellationToken) {
    let api = api(app).layer(from_fn_with_state(app.clone(), access::by_token));
    let from_own_origin = from_fn_with_state(app.clone(), access::from_own_origin);
    let router = api.merge(web_app::router()).layer(from_own_origin);
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(limits::HEAD_TIME);
    http.max_header_size(limits::HEAD_BYTES);
    let (site, connections) = (Site { router, http, closed }, app.over_tcp.clone());
    tokio::spawn(async move {
        while let Some((stream, _)) =
            site.closed.run_until_cancelled(Listener::accept(&mut listener)).await
        {
            _ = stream.set_nodelay(true);
            site.take(Either::Right(stream), connections.add(None)).await;
        }
    });
}

fn api(app: &App) -> Router {
    routes::router().with_state(app.clone())
}

impl Site {
    /// Serves the connection in a task of its own. Once the site closes, its call may still end.
    async fn take(&self, stream: Stream, connection: Arc<Connection>) {
        let (evicted, closed) = (connection.evicted.clone(), self.closed.clone());
        let router = TowerToHyperService::new(self.router.clone());
        let service = service_fn(move |mut request: hyper::Request<_>| {
            request.extensions_mut().insert(connection.clone());
            router.call(request)
        });
        let serving = self.http.serve_connection(TokioIo::new(stream), service).with_upgrades();
        tokio::spawn(evicted.run_until_cancelled_owned(async move {
            let mut serving = pin!(serving);
            if closed.run_until_cancelled(serving.as_mut()).await.is_none() {
                serving.as_mut().graceful_shutdown();
                _ = serving.await;
            }
        }));
        // Lets the connection that had to give way close, before the next is accepted.
        yield_now().await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn the_system_looks_for_the_other_end_of_a_quiet_connection() {
        let listener = bind(([127, 0, 0, 1], 0).into()).unwrap();
        let _phone = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();

        let accepted = listener.accept().await.unwrap().0.into_std().unwrap();

        assert!(TcpSocket::from_std_stream(accepted).keepalive().unwrap());
    }
}
