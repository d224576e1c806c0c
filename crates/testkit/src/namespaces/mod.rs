//! A tailnet of two machines, a desk and a phone, which are network namespaces. Neither can reach
//! anything but the other. It needs Linux with user namespaces, `unshare`, `nsenter` and `ip`.

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, io, process};

use crate::certificate::Certificate;
use crate::servant::Servant;
use crate::tailscale::{NAME, Tailscale};
use crate::{Sandbox, browser};

const DESK: &str = "100.64.0.1";
const PHONE: &str = "100.64.0.2";

/// Set for the process that is on the desk.
const AT_DESK: &str = "LOOM_TEST_AT_DESK";

/// Both machines end when this is dropped and the process has exited.
pub struct Tailnet {
    pub tailscale: Tailscale,
    /// Runs its arguments on the phone.
    pub on_phone: PathBuf,
    /// Chromium on the phone, which knows the desk's name and trusts its certificate.
    pub browser: PathBuf,
    _servants: [Servant; 2],
}

/// Starts this program again on the desk, unless it is there. Call it before anything listens.
pub fn move_to_desk() -> io::Result<()> {
    if env::var_os(AT_DESK).is_some() {
        ip(Command::new("sh"), "ip link set lo up");
        return Ok(());
    }
    let mut unshare = Command::new("unshare");
    unshare.args(["--user", "--map-root-user", "--net"]).env(AT_DESK, "1");
    Err(unshare.arg(env::current_exe()?).args(env::args_os().skip(1)).exec())
}

impl Tailnet {
    /// From now on the sandbox's `loom` runs on the desk, wherever it is called from.
    pub fn start(sandbox: &Sandbox) -> Self {
        assert!(env::var_os(AT_DESK).is_some(), "this would change the machine's own network");
        let hold = ["--net", "sh", "-c", "echo null; exec cat"];
        let (phone, ()) = Servant::start(Command::new("unshare").args(hold));
        let on_phone = entrance(sandbox, "on-phone", phone.pid(), "");

        let cable = format!("ip link add name eth0 type veth peer name eth0 netns {}", phone.pid());
        let up = |address| format!("ip address add {address}/10 dev eth0; ip link set eth0 up");
        ip(Command::new("sh"), &format!("{cable}; {}", up(DESK)));
        let mut shell = Command::new(&on_phone);
        shell.arg("sh");
        ip(shell, &format!("ip link set lo up; {}", up(PHONE)));

        let tailscale = Tailscale::install(sandbox, DESK);
        let Certificate { file, key } = Certificate::new(sandbox, NAME);
        let script = sandbox.write(tailscale.folder.join("front.cjs"), include_str!("front.js"));
        let arguments = [script, DESK.into(), tailscale.folder.join("serve.json"), file, key];
        let (front, spki): (_, String) = Servant::start(sandbox.command("node").args(arguments));

        let chromium = format!(
            "'{}' --no-proxy-server --host-resolver-rules='MAP {NAME} {DESK}' \
            --ignore-certificate-errors-spki-list={spki}",
            browser::program().display()
        );
        let browser = entrance(sandbox, "phone-browser", phone.pid(), &chromium);
        let link = sandbox.bin().join("loom");
        let loom = fs::read_link(&link).and_then(|loom| fs::remove_file(link).map(|()| loom));
        let loom = format!("'{}'", loom.expect("the sandbox should have loom").display());
        entrance(sandbox, "loom", process::id(), &loom);
        Self { tailscale, on_phone, browser, _servants: [phone, front] }
    }
}

/// Installs a script that runs `command` and its own arguments in the namespaces of that process.
fn entrance(sandbox: &Sandbox, name: &str, pid: u32, command: &str) -> PathBuf {
    // Entering the user namespace that one is in already is an error.
    let script = format!(
        "#!/bin/sh\n[ /proc/self/ns/user -ef /proc/{pid}/ns/user ] || user=--user\n\
        exec nsenter --target {pid} $user --net --preserve-credentials {command} \"$@\"\n"
    );
    sandbox.install_script(name, &script)
}

fn ip(mut shell: Command, script: &str) {
    let status = shell.args(["-ec", script]).env("PATH", "/usr/sbin:/usr/bin:/sbin:/bin").status();
    assert!(status.is_ok_and(|status| status.success()), "cannot run `{script}`");
}
