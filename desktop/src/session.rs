//! Keeping the window on the daemon, and signed in.

use std::sync::Arc;
use std::time::{Duration, Instant};

use loompad_client::{Client, Home, Result};
use loompad_protocol::{Code, Daemon, NewPairing, Problem};
use tauri::Url;
use tokio::sync::Notify;
use tokio::time::sleep;

use crate::program;
use crate::window::Window;

/// The window's name among the devices.
const DEVICE: &str = "Loom's desktop window";

const POLL: Duration = Duration::from_millis(200);

/// How long a daemon may be away, as when a newer one replaces it, before the window says so.
const GRACE: Duration = Duration::from_secs(2);

/// A daemon that crashes this often within that time is not started again unasked.
const MOST_CRASHES: (usize, Duration) = (3, Duration::from_secs(30));

/// A call to start the daemon or sign in again, from a page or from a second launch.
#[derive(Clone, Default)]
pub struct Summons(Arc<Notify>);

impl Summons {
    pub fn send(&self) {
        self.0.notify_one();
    }
}

/// A daemon that crashed is started again. One that the user stopped is waited for.
pub async fn keep(home: Home, window: Window, summons: Summons) {
    let mut session =
        Session { home, window, summons, shown: None, page: None, crashes: Vec::new() };
    let mut found = session.start().await;
    loop {
        let followed = match found {
            Ok((client, daemon)) => session.follow(&client, &daemon).await,
            Err(problem) => Err(problem),
        };
        found = match followed {
            Ok(()) => session.recover().await,
            Err(problem) => session.explain(&problem).await,
        };
    }
}

struct Session {
    home: Home,
    window: Window,
    summons: Summons,
    /// The address of the daemon whose app is shown.
    shown: Option<String>,
    /// Where the user last was in it.
    page: Option<Url>,
    crashes: Vec<Instant>,
}

type Found = Result<(Client, Daemon)>;

impl Session {
    async fn start(&self) -> Found {
        match program::find().await {
            Ok(program) => self.home.ensure_daemon(&program, None).await,
            Err(missing) => self.home.find_daemon().await?.ok_or(missing),
        }
    }

    /// Returns once the daemon has gone.
    async fn follow(&mut self, client: &Client, daemon: &Daemon) -> Result<()> {
        let mut overviews = client.overviews().await?;
        // At the same address the app reconnects by itself, and keeps all that is on screen.
        if self.shown.as_ref() != Some(&daemon.url) {
            self.sign_in(client, daemon).await?;
        }
        loop {
            tokio::select! {
                () = self.summons.0.notified() => self.sign_in(client, daemon).await?,
                () = async { while overviews.next().await.is_ok() {} } => return Ok(()),
            }
        }
    }

    /// A page that holds a token keeps it. One on a new port has none, and leaves a device behind.
    async fn sign_in(&mut self, client: &Client, daemon: &Daemon) -> Result<()> {
        let devices = client.devices().await?;
        for device in devices.iter().rev().filter(|device| device.name == DEVICE).skip(1) {
            client.revoke_device(&device.id).await?;
        }
        let pairing = client
            .pair(&NewPairing { name: Some(DEVICE.into()), terminal: true, seconds: None })
            .await?;
        self.note_page();
        let mut link = Url::parse(&daemon.url).map_err(cannot_show)?;
        link.set_path(self.page.as_ref().map_or("/app/", Url::path));
        link.set_query(self.page.as_ref().and_then(Url::query));
        link.set_fragment(Some(&format!("pair={}", pairing.token)));
        self.window.show_app(link).map_err(cannot_show)?;
        self.shown = Some(daemon.url.clone());
        Ok(())
    }

    async fn recover(&mut self) -> Found {
        let lost = Instant::now();
        while lost.elapsed() < GRACE {
            sleep(POLL).await;
            if let Some(found) = self.home.find_daemon().await? {
                return Ok(found);
            }
            if self.home.daemon_has_crashed() {
                self.crashes.retain(|crash| crash.elapsed() < MOST_CRASHES.1);
                self.crashes.push(lost);
                if self.crashes.len() >= MOST_CRASHES.0 {
                    let hint = "The `logs` folder of LOOM_HOME may say why.";
                    return Err(Problem::new(Code::Unavailable, "Loom keeps crashing").hint(hint));
                }
                return self.start().await;
            }
        }
        let hint = "Nothing is lost. Start it here, or with `loom up` in a terminal.";
        Err(Problem::new(Code::Unavailable, "Loom has been stopped").hint(hint))
    }

    /// Shows the problem until the user asks for another try, or another daemon appears.
    async fn explain(&mut self, problem: &Problem) -> Found {
        self.note_page();
        self.shown = None;
        self.window.show_problem(problem);
        let at_fault = self.home.client().health().await.ok().map(|daemon| daemon.pid);
        // The fault may have been the loss of a daemon whose successor is already there.
        let at_fault = at_fault.filter(|_| problem.code != Code::Unavailable);
        loop {
            tokio::select! {
                () = self.summons.0.notified() => return self.start().await,
                () = sleep(POLL) => {}
            }
            if let Ok(Some((client, daemon))) = self.home.find_daemon().await
                && Some(daemon.pid) != at_fault
            {
                return Ok((client, daemon));
            }
        }
    }

    fn note_page(&mut self) {
        self.page = self.window.page().or(self.page.take());
    }
}

fn cannot_show(cause: impl std::fmt::Display) -> Problem {
    Problem::new(Code::Internal, format!("cannot show the web app: {cause}"))
        .hint("Open it in a browser with `loom web`.")
}
