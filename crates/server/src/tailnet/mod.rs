//! Reaching the daemon through Tailscale: a listener on this machine's address there, and HTTPS
//! from `tailscale serve`. The user's wish is remembered, and made true whenever it can be.

mod tailscale;

use std::net::SocketAddr;
use std::path::Path;
use std::time::Duration;

use loompad_protocol::{Problem, Tailnet};
use serde::{Deserialize, Serialize};
use tokio::sync::{Mutex, watch};

use self::tailscale::{Entry, Tailscale, failed};
use crate::access::Door;
use crate::state_file::StateFile;
use crate::{App, listener};

/// The wait between two looks at Tailscale, which doubles for as long as nothing changes.
const FIRST_WAIT: Duration = Duration::from_secs(1);
const LONGEST_WAIT: Duration = Duration::from_secs(30);

pub struct Link {
    file: StateFile,
    /// Held while Tailscale is asked or told anything.
    turn: Mutex<()>,
    reach: watch::Sender<Reach>,
}

#[derive(Default, Serialize, Deserialize)]
struct Saved {
    on: bool,
    /// A phone's sign-in and installed app belong to a port, so the daemon keeps to one.
    https_port: Option<u16>,
    /// The one entry that is Loom's to remove. It is saved before it is made.
    entry: Option<Entry>,
}

#[derive(Clone, Default)]
struct Reach {
    on: bool,
    secure: Option<Door>,
    plain: Option<Door>,
    problem: Option<Problem>,
}

/// Follows Tailscale as it comes and goes. While the link is off, this does nothing at all.
pub async fn keep_up(app: App) {
    let (mut reach, mut last, mut wait) = (app.tailnet.reach.subscribe(), None, FIRST_WAIT);
    loop {
        let state = Some(app.tailnet.refresh(&app).await);
        wait = if state == last { LONGEST_WAIT.min(2 * wait) } else { FIRST_WAIT };
        last = state;
        _ = reach.wait_for(|reach| reach.on || reach.problem.is_some()).await;
        tokio::time::sleep(wait).await;
    }
}

impl Link {
    pub fn new(home: &Path) -> Self {
        let remedy = "run `loom up --tailnet` again";
        let file = StateFile { path: home.join("tailnet.json"), remedy };
        let on = file.read().is_ok_and(|saved: Saved| saved.on);
        Self {
            file,
            turn: Mutex::default(),
            reach: watch::Sender::new(Reach { on, ..Reach::default() }),
        }
    }

    pub fn state(&self) -> Tailnet {
        let Reach { on, secure, plain, problem } = self.reach.borrow().clone();
        Tailnet { on, url: secure.or(plain).map(|door| door.origin), problem }
    }

    pub fn doors(&self) -> impl Iterator<Item = Door> + use<> {
        let Reach { secure, plain, .. } = self.reach.borrow().clone();
        secure.into_iter().chain(plain)
    }

    pub async fn switch(&self, app: &App, on: bool) -> Result<Tailnet, Problem> {
        let turn = self.turn.lock().await;
        self.file.write(&Saved { on, ..self.file.read()? })?;
        drop(turn);
        Ok(self.refresh(app).await)
    }

    pub async fn refresh(&self, app: &App) -> Tailnet {
        let _turn = self.turn.lock().await;
        let old = self.reach.borrow().clone();
        let mut new = Reach::default();
        new.problem = self.make_true(app, &old, &mut new).await.err();
        if let Some(problem) = new.problem.as_ref().filter(|_| new.problem != old.problem) {
            tracing::warn!(%problem, "tailnet");
        }
        self.reach.send_replace(new);
        for door in old.secure.into_iter().chain(old.plain) {
            if !self.doors().any(|kept| kept.origin == door.origin) {
                door.closed.cancel();
            }
        }
        self.state()
    }

    /// Fills in as much of `new` as can be had. A daemon that is stopping takes its entry away, or
    /// Tailscale would send the phone to whoever has the port next.
    async fn make_true(&self, app: &App, old: &Reach, new: &mut Reach) -> Result<(), Problem> {
        let saved: Saved = self.file.read()?;
        new.on = saved.on;
        if !saved.on || app.exit.is_cancelled() {
            return self.remove_entry(saved).await;
        }
        let tailscale = Tailscale::find()?;
        let node = tailscale.node().await?;

        // This fails where Tailscale has no network interface, and HTTPS works all the same.
        new.plain = listen(app, SocketAddr::new(node.address, app.port), &old.plain).ok();
        let name = node.name?;
        let origin = match self.ensure_entry(&tailscale, &saved, &name, app.port).await? {
            443 => format!("https://{name}"),
            port => format!("https://{name}:{port}"),
        };
        new.secure = Some(kept(&old.secure, &origin).unwrap_or_else(|| Door::new(origin)));
        Ok(())
    }

    /// Gives its HTTPS port. It shares none, since pages of one origin can read each other's token.
    async fn ensure_entry(
        &self,
        tailscale: &Tailscale,
        saved: &Saved,
        name: &str,
        to_port: u16,
    ) -> Result<u16, Problem> {
        let mut served = tailscale.served().await?;
        if let Some(entry) = saved.entry.filter(|it| served.names_of(*it).any(|it| it == name)) {
            if entry.to_port == to_port {
                return Ok(entry.https_port);
            }
            tailscale.remove(entry).await?;
            served = tailscale.served().await?;
        }
        let mut ports = saved.https_port.into_iter().chain([443]).chain(8443..8500);
        let https_port = ports.find(|port| !served.uses(*port)).ok_or_else(|| {
            failed("Tailscale has no HTTPS port left")
                .hint("See them with `tailscale serve status`.")
        })?;
        let entry = Entry { https_port, to_port };
        self.file.write(&Saved { on: true, https_port: Some(https_port), entry: Some(entry) })?;
        tailscale.serve(entry).await.map(|()| https_port)
    }

    async fn remove_entry(&self, saved: Saved) -> Result<(), Problem> {
        let Some(entry) = saved.entry else { return Ok(()) };
        if let Ok(tailscale) = Tailscale::find() {
            tailscale.remove(entry).await.map_err(|problem| Problem {
                message: format!("cannot remove Loom's entry from `tailscale serve`: {problem}"),
                ..problem
            })?;
        }
        self.file.write(&Saved { entry: None, ..saved })
    }
}

fn kept(old: &Option<Door>, origin: &str) -> Option<Door> {
    old.clone().filter(|door| door.origin == origin)
}

fn listen(app: &App, address: SocketAddr, old: &Option<Door>) -> std::io::Result<Door> {
    let origin = format!("http://{address}");
    if let Some(door) = kept(old, &origin) {
        return Ok(door);
    }
    let door = Door::new(origin);
    listener::serve_tcp(app, listener::bind(address)?, door.closed.clone());
    Ok(door)
}
