//! The daemon's life, from taking its lock to ending its agents.

use std::ffi::OsString;
use std::fs::{self, File};
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use loompad_engine::{Engine, Host, Supervisor, ToolServer};
use loompad_protocol::{Code, Daemon, Millis, Problem, SOCKET_FILE, Tailnet};
use tokio::net::TcpListener;
use tokio::runtime;
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::connections::{self, Connections};
use crate::devices::Devices;
use crate::pairings::Pairings;
use crate::push::{self, Audience, Vapid};
use crate::tailnet::{self, Link};
use crate::{App, Shared, home, listener};

const PORT_PATIENCE: Duration = Duration::from_millis(500);

pub struct Options {
    /// An absolute path.
    pub home: PathBuf,
    pub built: Millis,
    /// Without one: the config's, or else the last daemon's, or else any that is free.
    pub port: Option<u16>,
    /// The program and arguments that run an agent's supervisor.
    pub supervisor: (PathBuf, Vec<OsString>),
    /// Those that serve Loom's tools to an agent.
    pub tools: (PathBuf, Vec<String>),
}

/// Serves until it is told to stop. `ready` is called once clients can connect.
pub fn run(options: Options, ready: impl FnOnce(&Daemon)) -> Result<(), Problem> {
    let lock = home::claim(&options.home)?;
    home::start_log(&options.home)?;
    let runtime = runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build();
    let runtime = runtime.map_err(|error| Problem::new(Code::Internal, error))?;
    let outcome = runtime.block_on(serve(options, &lock, ready));
    // `loom down` takes the end of its connection for the end of the process.
    std::mem::forget(runtime);
    outcome.inspect_err(|problem| tracing::error!(%problem, "cannot start"))
}

async fn serve(options: Options, lock: &File, ready: impl FnOnce(&Daemon)) -> Result<(), Problem> {
    let Options { home, built, port, supervisor: (program, arguments), tools } = options;
    let listen_for = |kind| signal(kind).map_err(|error| Problem::new(Code::Internal, error));
    let (mut terminate, mut interrupt) =
        (listen_for(SignalKind::terminate())?, listen_for(SignalKind::interrupt())?);
    let most_connections = connections::make_room();
    let devices = Devices::load(&home)?;
    let supervisor = Supervisor::new(program, arguments, home.join("leases"));
    let tools = ToolServer { program: tools.0, arguments: tools.1 };
    let engine = Engine::start(Host::new(home.clone(), supervisor, tools)).await;

    let (loopback, port) = match port.or_else(|| engine.configured_port()) {
        Some(port) => bind_loopback(port).await?,
        None => bind_last_port(&home).await?,
    };
    let socket = home::listen(&home)?;
    let daemon = Daemon {
        pid: std::process::id(),
        url: format!("http://127.0.0.1:{port}"),
        version: env!("CARGO_PKG_VERSION").to_owned(),
        built,
        tailnet: Tailnet::default(),
    };
    let app: App = Arc::new(Shared {
        daemon,
        port,
        engine,
        over_tcp: Connections::new(most_connections),
        devices,
        pairings: Pairings::default(),
        tailnet: Link::new(&home),
        vapid: Vapid::new(&home),
        audience: Audience::default(),
        in_flight: TaskTracker::new(),
        exit: CancellationToken::new(),
    });

    tokio::spawn(push::relay(app.clone(), app.engine.host().bulletins()));
    listener::serve_socket(&app, socket, Connections::new(most_connections));
    listener::serve_tcp(&app, loopback, CancellationToken::new());
    tracing::info!(pid = app.daemon.pid, version = app.daemon.version, port, "serving");
    ready(&app.describe());
    tokio::spawn(tailnet::keep_up(app.clone()));
    app.engine.resume().await;

    tokio::select! {
        () = app.exit.cancelled() => {}
        () = app.engine.watch_bridges() => {}
        () = home::deleted(lock) => {}
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
    }
    app.exit.cancel();
    let leave_the_tailnet = timeout(Duration::from_secs(3), app.tailnet.refresh(&app));
    tokio::join!(app.engine.stop(false), leave_the_tailnet).0?;
    _ = fs::remove_file(SOCKET_FILE);
    app.in_flight.close();
    _ = timeout(Duration::from_secs(1), app.in_flight.wait()).await;
    tracing::info!("stopped");
    Ok(())
}

/// A browser's sign-in, drafts and open tabs belong to a port, so the daemon keeps to one.
async fn bind_last_port(home: &Path) -> Result<(TcpListener, u16), Problem> {
    let file = home.join("port");
    if let Some(port) = fs::read_to_string(&file).ok().and_then(|port| port.parse().ok())
        && let Ok(bound) = bind_loopback(port).await
    {
        return Ok(bound);
    }
    bind_loopback(0).await.inspect(|(_, port)| _ = fs::write(file, port.to_string()))
}

async fn bind_loopback(port: u16) -> Result<(TcpListener, u16), Problem> {
    let (bind, start) = (|| listener::bind((Ipv4Addr::LOCALHOST, port).into()), Instant::now());
    let mut bound = bind();
    // The last daemon's lock can be free a moment before its port is.
    while bound.is_err() && start.elapsed() < PORT_PATIENCE {
        tokio::time::sleep(Duration::from_millis(5)).await;
        bound = bind();
    }
    bound
        .and_then(|listener| listener.local_addr().map(|address| (listener, address.port())))
        .map_err(|error| {
            Problem::new(Code::Config, format!("cannot listen on port {port}: {error}"))
                .hint("Choose another with `loom up --port N`.")
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_port_that_is_about_to_be_free_is_waited_for() {
        let (last, port) = bind_loopback(0).await.unwrap();

        let (bound, ()) = tokio::join!(biased; bind_loopback(port), async { drop(last) });

        assert_eq!(bound.unwrap().1, port);
    }
}
