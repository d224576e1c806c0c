//! A sandbox with a desktop of its own: a screen, a window manager and a session bus.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::ops::Deref;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::{env, fs, thread};

use loompad_protocol::Device;
use loompad_testkit::{Loom, is_running, wait_until};

use crate::driver::Page;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_loom-desktop");

pub const EDITOR: &str = "//textarea[@aria-label='Message']";

/// It names no services, so nothing of the machine's is started.
const BUS: &str = r#"<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen>
<policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy>
</busconfig>"#;

pub struct Desk {
    loom: Loom,
    /// Ended last first.
    servers: Vec<Child>,
}

impl Desk {
    pub fn new() -> Self {
        let program = env::var_os("LOOM_TEST_PROGRAMS").expect("run `cargo xtask desktop`");
        let mut desk =
            Self { loom: Loom::new(PathBuf::from(program).join("loom")), servers: vec![] };
        let screen =
            ["-displayfd", "1", "-screen", "0", "1440x900x24", "-nolisten", "tcp", "-noreset"];
        let display = desk.serve(desk.command("Xvfb").args(screen));
        desk.loom.set_env("DISPLAY", format!(":{display}"));
        let config = desk.write("../bus.conf", BUS);
        let bus = ["--print-address", "--config-file", config.to_str().unwrap()];
        let bus = desk.serve(desk.command("dbus-daemon").args(bus));
        desk.loom.set_env("DBUS_SESSION_BUS_ADDRESS", bus);
        desk.loom.set_env("NO_AT_BRIDGE", "1");
        desk.loom.set_env("GSETTINGS_BACKEND", "memory");
        desk.serve(desk.command("openbox").args(["--startup", "echo ready"]));
        // A message from the window brings no environment, so its agent gets the login shell's.
        desk.write_profiles();
        desk.install_script("xdg-open", "#!/bin/sh\necho \"$1\" >> \"$HOME/opened\"\n");
        desk
    }

    /// Gives the first line that the server prints, which it does when it is ready.
    fn serve(&mut self, command: &mut Command) -> String {
        let mut server = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let line = BufReader::new(server.stdout.as_mut().unwrap()).lines().next();
        self.servers.push(server);
        line.unwrap_or_else(|| panic!("{command:?} did not start")).unwrap()
    }

    /// Opens the window as a launcher would, with a bare `PATH` but for the scripted browser.
    pub fn launch(&mut self) -> Page {
        self.launch_with(self.bin().to_str().unwrap())
    }

    pub fn launch_with(&mut self, on_path: &str) -> Page {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let mut driver = self.command("WebKitWebDriver");
        driver.arg(format!("--port={port}")).env("TAURI_WEBVIEW_AUTOMATION", "true");
        self.servers.push(driver.env("PATH", format!("{on_path}:/usr/bin:/bin")).spawn().unwrap());
        Page::launch(port, PROGRAM)
    }

    /// With the sandbox's project on screen.
    pub fn launch_in_project(&mut self) -> Page {
        self.ok(&["init"]);
        let page = self.launch();
        page.find(EDITOR);
        page
    }

    pub fn xdotool(&self, arguments: &[&str]) -> String {
        let output = self.command("xdotool").args(arguments).output().unwrap();
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    /// The ids of the windows that the program has on this screen.
    pub fn windows(&self) -> Vec<String> {
        let ids = self.xdotool(&["search", "--onlyvisible", "--class", "loom-desktop"]);
        ids.lines().map(str::to_owned).collect()
    }

    pub fn window(&self) -> String {
        self.windows().remove(0)
    }

    /// As the button of its title bar does.
    pub fn close(&self) {
        let pid = self.xdotool(&["getwindowpid", &self.window()]).parse().unwrap();
        self.xdotool(&["windowactivate", "--sync", &self.window(), "key", "alt+F4"]);
        wait_until("the program has ended", || !is_running(pid));
    }

    pub fn devices(&self) -> Vec<Device> {
        self.json(&["device", "list"])
    }

    /// For people to look at, in `target/screens`.
    pub fn picture(&self, page: &Page, name: &str) {
        for _ in 0..5 {
            page.eval("new Promise(requestAnimationFrame)");
        }
        self.capture(name);
    }

    fn capture(&self, name: &str) {
        let folder = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("target/screens");
        _ = fs::create_dir_all(&folder);
        let file = folder.join(format!("{name}.png"));
        _ = self.command("import").args(["-window", "root"]).arg(file).status();
    }
}

impl Deref for Desk {
    type Target = Loom;

    fn deref(&self) -> &Loom {
        &self.loom
    }
}

impl Drop for Desk {
    fn drop(&mut self) {
        if thread::panicking() {
            self.capture(&format!("failed-{}", thread::current().name().unwrap_or_default()));
        }
        // The window ends with its screen. SIGTERM lets the servers remove their sockets.
        for mut server in self.servers.drain(..).rev() {
            _ = Command::new("kill").arg(server.id().to_string()).status();
            _ = server.wait();
        }
    }
}
