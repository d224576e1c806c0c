//! The `tailscale` program, and what to do about each way in which it can say no.

use std::collections::HashMap;
use std::env;
use std::net::IpAddr;
use std::path::PathBuf;

use loompad_engine::{find_program, output_of};
use loompad_protocol::{Code, Environment, Problem};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use tokio::process::Command;

const MACOS: bool = cfg!(target_os = "macos");

/// The macOS app puts nothing on `PATH` unless it is asked to.
const ON_MACOS: [&str; 3] = [
    "/usr/local/bin/tailscale",
    "/opt/homebrew/bin/tailscale",
    "/Applications/Tailscale.app/Contents/MacOS/Tailscale",
];

pub struct Tailscale {
    program: PathBuf,
    env: Environment,
}

/// This machine in its tailnet.
pub struct Node {
    pub address: IpAddr,
    /// The name that it can have a certificate for.
    pub name: Result<String, Problem>,
}

/// An entry of `tailscale serve`, from an HTTPS port to one on loopback.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub https_port: u16,
    pub to_port: u16,
}

/// What `tailscale serve status --json` prints. Its entries that run in a terminal are nested.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct Served {
    #[serde(rename = "TCP")]
    tcp: HashMap<u16, IgnoredAny>,
    /// By `NAME:PORT`.
    web: HashMap<String, Site>,
    foreground: HashMap<String, Self>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Site {
    handlers: Option<HashMap<String, Handler>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Handler {
    proxy: Option<String>,
}

/// What `tailscale status --json` prints. Go writes an empty list as null.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Status {
    backend_state: String,
    #[serde(rename = "TailscaleIPs")]
    addresses: Option<Vec<IpAddr>>,
    cert_domains: Option<Vec<String>>,
}

impl Tailscale {
    pub fn find() -> Result<Self, Problem> {
        let mut env: Environment = env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
            .collect();
        // Without it, the macOS app opens its window.
        env.insert("TAILSCALE_BE_CLI".to_owned(), "1".to_owned());
        let mut names = ["tailscale"].into_iter().chain(ON_MACOS.into_iter().filter(|_| MACOS));
        let program = names.find_map(|name| find_program(name, &env)).ok_or_else(|| {
            failed("Tailscale is not installed")
                .hint("Install it from https://tailscale.com/download, here and on your phone.")
        })?;
        Ok(Self { program, env })
    }

    pub async fn node(&self) -> Result<Node, Problem> {
        let status: Status = self.read(&["status", "--json", "--peers=false"]).await?;
        let by_os = |on_macos, elsewhere| if MACOS { on_macos } else { elsewhere };
        let (state, hint) = match &*status.backend_state {
            "Running" => return status.into_node(),
            "NeedsLogin" => (
                "signed out",
                by_os("Sign in from the Tailscale app.", "Sign in with `sudo tailscale up`."),
            ),
            "Stopped" => (
                "switched off",
                by_os(
                    "Switch it on in the Tailscale app.",
                    "Switch it on with `sudo tailscale up`.",
                ),
            ),
            "NeedsMachineAuth" => (
                "waiting for this machine to be approved",
                "Approve it at https://login.tailscale.com/admin/machines.",
            ),
            _ => ("not connected yet", "See how far it is with `tailscale status`."),
        };
        Err(failed(format!("Tailscale is {state}")).hint(hint))
    }

    pub async fn served(&self) -> Result<Served, Problem> {
        Ok(self.read::<Option<_>>(&["serve", "status", "--json"]).await?.unwrap_or_default())
    }

    /// This replaces whatever is at the root of that port.
    pub async fn serve(&self, entry: Entry) -> Result<(), Problem> {
        self.run(&["serve", "--bg", &entry.flag(), &entry.target()]).await.map(drop)
    }

    /// Leaves the port's other paths, and its root too unless that is still this entry.
    pub async fn remove(&self, entry: Entry) -> Result<(), Problem> {
        if self.served().await?.names_of(entry).next().is_some() {
            self.run(&["serve", &entry.flag(), "--set-path=/", "off"]).await?;
        }
        Ok(())
    }

    async fn read<T: DeserializeOwned>(&self, arguments: &[&str]) -> Result<T, Problem> {
        serde_json::from_str(&self.run(arguments).await?)
            .map_err(|error| self.explain(arguments, &format!("its output is unexpected: {error}")))
    }

    async fn run(&self, arguments: &[&str]) -> Result<String, Problem> {
        let output = output_of(Command::new(&self.program).args(arguments), &self.env, b"").await;
        output.map_err(|cause| self.explain(arguments, &cause))
    }

    fn explain(&self, arguments: &[&str], cause: &str) -> Problem {
        let says = |words| cause.to_lowercase().contains(words);
        if says("failed to connect to local tailscale") {
            let start = "Start it with `sudo systemctl enable --now tailscaled`.";
            failed("Tailscale is not running").hint(if MACOS {
                "Open the Tailscale app."
            } else {
                start
            })
        } else if says("access denied") {
            failed("Tailscale does not let this user set up HTTPS, which push needs")
                .hint("Allow it with `sudo tailscale set --operator=$USER`.")
        } else if says("flag provided but not defined") {
            failed("this Tailscale is too old").hint("Update it to version 1.52 or later.")
        } else {
            let command = format!("{} {}", self.program.display(), arguments.join(" "));
            failed(format!("tailscale failed: {cause}"))
                .hint(format!("Run `{command}` to see all that it says."))
        }
    }
}

impl Status {
    fn into_node(self) -> Result<Node, Problem> {
        // Listening on an unspecified address would be listening on all of them.
        let addresses = self.addresses.into_iter().flatten().filter(|it| !it.is_unspecified());
        let address = addresses.min_by_key(IpAddr::is_ipv6).ok_or_else(|| {
            failed("Tailscale has given this machine no address").hint("See `tailscale status`.")
        })?;
        let name = self.cert_domains.into_iter().flatten().next().ok_or_else(|| {
            failed("your tailnet has no HTTPS certificates, which push needs").hint(
                "Switch on MagicDNS and HTTPS Certificates at https://login.tailscale.com/admin/dns.",
            )
        });
        Ok(Node { address, name })
    }
}

impl Served {
    /// The machine's names under which the entry is served.
    pub fn names_of(&self, entry: Entry) -> impl Iterator<Item = &str> {
        self.web.iter().filter_map(move |(host, site)| {
            let name = host.strip_suffix(&format!(":{}", entry.https_port))?;
            (site.handlers.as_ref()?.get("/")?.proxy == Some(entry.target())).then_some(name)
        })
    }

    pub fn uses(&self, port: u16) -> bool {
        self.tcp.contains_key(&port) || self.foreground.values().any(|it| it.uses(port))
    }
}

impl Entry {
    fn flag(self) -> String {
        format!("--https={}", self.https_port)
    }

    fn target(self) -> String {
        format!("http://127.0.0.1:{}", self.to_port)
    }
}

pub fn failed(message: impl std::fmt::Display) -> Problem {
    Problem::new(Code::ProgramFailed, message)
}
