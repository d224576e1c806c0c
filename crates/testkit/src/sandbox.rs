//! A scratch user: a home, a repository and an environment of their own.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::scratch::Scratch;
use crate::{Agent, Model, pinned};

const GIT_CONFIG: &str = "\
[user]
name = Test
email = test@example.invalid
[init]
defaultBranch = main
";

/// Every file through which a shell could pick up the machine's own `PATH`.
const SHELL_PROFILES: [&str; 3] = [".profile", ".bash_profile", ".bashrc"];

/// A place where the pinned agents run against a scripted [`Model`] and see nothing of the real
/// user. Its folders are removed on drop.
pub struct Sandbox {
    model: Model,
    env: BTreeMap<String, String>,
    root: Scratch,
}

impl Sandbox {
    #[expect(clippy::new_without_default, reason = "it starts a server and writes to disk")]
    pub fn new() -> Self {
        let on_path = Agent::ALL.into_iter().filter(|&agent| agent != Agent::OpenCode1);
        let agents: Vec<_> = on_path.map(pinned::folder).collect();
        let cache = pinned::cache().canonicalize().expect("the cache should exist");
        // Never under /tmp, where Codex's sandbox lets commands write.
        let parent = if cache.starts_with("/tmp") { "/var/tmp".into() } else { cache };
        let root = Scratch::new(&parent);
        let mut sandbox = Self { model: Model::start(), env: BTreeMap::new(), root };
        let (home, bin, url) = (sandbox.home(), sandbox.bin(), sandbox.model.url());

        // Only node is linked: its folder may also hold the user's own agents.
        fs::create_dir(&bin).expect("the sandbox should be writable");
        symlink(node(), bin.join("node")).expect("the sandbox should be writable");
        sandbox.write(home.join(".gitconfig"), GIT_CONFIG);
        for agent in Agent::ALL {
            sandbox.write(home.join(agent.config_file()), agent.config(&url));
            sandbox.env.extend(agent.env(&home, &url));
        }

        sandbox.set_env("HOME", &home);
        sandbox.set_env("LOOM_HOME", sandbox.loom_home());
        sandbox.set_env("LANG", "C.UTF-8");
        sandbox.set_env("SHELL", "/bin/bash");
        sandbox.set_env("TERM", "dumb");
        // The cache may itself lie in a repository, such as one of dotfiles.
        sandbox.set_env("GIT_CEILING_DIRECTORIES", &parent);
        // The model refuses to be a proxy, so nothing beyond loopback is reached.
        for (name, value) in
            [("HTTP_PROXY", &*url), ("HTTPS_PROXY", &url), ("NO_PROXY", "127.0.0.1,localhost,::1")]
        {
            sandbox.set_env(name, value);
            sandbox.set_env(&name.to_lowercase(), value);
        }
        let path = [bin].into_iter().chain(agents).chain(["/usr/bin", "/bin"].map(PathBuf::from));
        sandbox.set_env("PATH", env::join_paths(path).expect("the cache's path should lack `:`"));

        sandbox.repository("project");
        sandbox
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The folder that holds all the others. It is no part of a repository.
    pub fn root(&self) -> &Path {
        self.root.path()
    }

    pub fn home(&self) -> PathBuf {
        self.root().join("home")
    }

    /// `LOOM_HOME`, which does not exist until Loom creates it.
    pub fn loom_home(&self) -> PathBuf {
        self.root().join("loom")
    }

    /// A git repository with no commits, where commands start.
    pub fn project(&self) -> PathBuf {
        self.root().join("project")
    }

    /// A folder on `PATH`, ahead of the agents, for the test's own programs.
    pub fn bin(&self) -> PathBuf {
        self.root().join("bin")
    }

    /// Creates another empty git repository beside the project.
    pub fn repository(&self, name: &str) -> PathBuf {
        let mut git = self.command("git");
        let status = git.current_dir(self.root()).args(["init", "--quiet", name]).status();
        assert!(status.expect("git should be installed").success(), "git init failed");
        self.root().join(name)
    }

    /// The path of an agent's pinned program.
    pub fn program(&self, agent: Agent) -> PathBuf {
        pinned::folder(agent).join(agent.name())
    }

    /// The whole environment of the sandbox's user.
    pub fn env(&self) -> BTreeMap<String, String> {
        self.env.clone()
    }

    pub fn set_env(&mut self, name: &str, value: impl AsRef<OsStr>) {
        let value = value.as_ref().to_string_lossy();
        self.env.insert(name.to_owned(), value.into_owned());
        if name == "PATH" {
            self.write_profiles();
        }
    }

    /// An agent that is started with a login shell's environment must find the same model. Setting
    /// `PATH` does this too.
    pub fn write_profiles(&self) {
        let export = |(name, value): (&String, &String)| {
            let unless_set =
                if name == "PATH" { String::new() } else { format!("[ \"${name}\" ] || ") };
            format!("{unless_set}export {name}='{}'\n", value.replace('\'', r"'\''"))
        };
        let exports: String = self.env.iter().map(export).collect();
        for profile in SHELL_PROFILES {
            self.write(self.home().join(profile), &exports);
        }
    }

    pub fn remove_env(&mut self, name: &str) {
        self.env.remove(name);
    }

    /// Puts a folder first on `PATH`, for login shells too.
    pub fn add_to_path(&mut self, folder: impl AsRef<Path>) {
        self.set_env("PATH", format!("{}:{}", folder.as_ref().display(), self.env["PATH"]));
    }

    /// A command that runs in the project with the sandbox's environment and no other.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.env).current_dir(self.project());
        command
    }

    /// Writes a file and the folders above it. A relative path starts at the project.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.project().join(path);
        path.parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| fs::write(&path, content))
            .unwrap_or_else(|error| panic!("cannot write {}: {error}", path.display()));
        path
    }

    /// Reads a file, if it exists. A relative path starts at the project.
    pub fn read(&self, path: impl AsRef<Path>) -> Option<String> {
        fs::read_to_string(self.project().join(path)).ok()
    }

    /// Puts a script on `PATH`. `source` begins with its `#!` line.
    pub fn install_script(&self, name: &str, source: &str) -> PathBuf {
        let path = self.write(self.bin().join(name), source);
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755))
            .expect("the sandbox should be writable");
        path
    }
}

fn node() -> PathBuf {
    env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .map(|folder| folder.join("node"))
        .find(|node| node.is_file())
        .expect("the tests need Node.js on PATH")
}
