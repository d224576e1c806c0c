//! Snapshots of real folders, with the real git as the reference.

mod contents;
mod diffs;
mod excludes;
pub(super) mod kills;
mod pruning;
mod random;
mod store;
mod undo;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::time::SystemTime;

use loompad_protocol::{Change, Code};

use super::disk::Stamp;
use super::objects::{Hash, Kind};
use super::*;

/// A tree with its own `HOME` and store.
struct Tree {
    top: PathBuf,
    home: PathBuf,
    env: Environment,
    snapshots: Snapshots,
    _scratch: tempfile::TempDir,
}

/// The ids around a change.
type Run = [String; 2];

/// Each file's mode and bytes, read without the code under test.
type Files = BTreeMap<PathBuf, (u32, Vec<u8>)>;

impl Tree {
    fn new(script: &str) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let [top, home] =
            ["tree", "home"].map(|it| scratch.path().canonicalize().unwrap().join(it));
        fs::create_dir(&top).unwrap();
        fs::create_dir(&home).unwrap();
        let identity = "[user]\nname = Test\nemail = test@example.invalid\n";
        fs::write(home.join(".gitconfig"), identity).unwrap();
        let env = Environment::from([
            ("PATH".into(), std::env::var("PATH").unwrap()),
            ("HOME".into(), home.to_str().unwrap().into()),
            ("GIT_CONFIG_NOSYSTEM".into(), "1".into()),
        ]);
        let snapshots = Snapshots::new(home.join("snapshots"), top.clone(), &env);
        let tree = Self { top, home, env, snapshots, _scratch: scratch };
        tree.sh(script);
        tree
    }

    fn shell(&self, script: &str) -> Command {
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).current_dir(&self.top).env_clear().envs(&self.env);
        shell
    }

    #[track_caller]
    fn sh(&self, script: &str) -> String {
        let output = self.shell(script).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Stock git, on the store.
    #[track_caller]
    fn git(&self, arguments: &str) -> String {
        self.sh(&format!("git --git-dir='{}' {arguments}", self.snapshots.folder.display()))
    }

    #[track_caller]
    fn assert_sound(&self) {
        assert_eq!(self.git("fsck --strict --no-dangling 2>&1"), "");
    }

    /// Runs `script` before each git. It is given `$home` and the real `$git`.
    fn spy_on_git(&mut self, script: &str) {
        let (git, home) = (self.sh("command -v git"), self.home.display());
        let spy = format!("#!/bin/sh\nhome={home} git={git}{script}\nexec $git \"$@\"");
        self.sh(&format!("mkdir ~/bin; cat > ~/bin/git <<'END'\n{spy}\nEND\nchmod +x ~/bin/git"));
        self.env.insert("PATH".into(), format!("{home}/bin:{}", self.env["PATH"]));
        self.restart();
    }

    fn stored_bytes(&self) -> u64 {
        self.sh("cat ~/snapshots/objects/pack/* | wc -c").trim().parse().unwrap()
    }

    fn write(&self, path: impl AsRef<[u8]>, content: impl AsRef<[u8]>) {
        fs::write(self.top.join(OsStr::from_bytes(path.as_ref())), content).unwrap();
    }

    fn take(&mut self) -> String {
        self.snapshots.take().unwrap().id
    }

    /// A snapshot whose stamps the next one will trust.
    fn take_settled(&mut self) -> String {
        self.sh("touch ~/last");
        let last = Stamp::of(&self.home.join("last").metadata().unwrap());
        while !last.is_settled_at(SystemTime::now()) {
            std::thread::park_timeout(std::time::Duration::from_millis(5));
        }
        self.take()
    }

    fn restart(&mut self) {
        self.snapshots = Snapshots::new(self.snapshots.folder.clone(), self.top.clone(), &self.env);
    }

    #[track_caller]
    fn run(&mut self, script: &str) -> Run {
        let before = self.take();
        self.sh(script);
        [before, self.take()]
    }

    /// Such as `["A new", "M old"]`.
    fn changes(&self, [before, after]: &Run) -> Vec<String> {
        let line = |file: ChangedFile| match file.change {
            Change::Added => format!("A {}", file.path),
            Change::Modified => format!("M {}", file.path),
            Change::Deleted => format!("D {}", file.path),
        };
        self.snapshots.changes(before, after).unwrap().into_iter().map(line).collect()
    }

    #[track_caller]
    fn changes_by(&mut self, script: &str) -> Vec<String> {
        let run = self.run(script);
        self.changes(&run)
    }

    fn skipped(&mut self) -> Vec<String> {
        let skipped = self.snapshots.take().unwrap().skipped;
        skipped.iter().map(|file| format!("{}: {}", file.path, file.reason)).collect()
    }

    /// The paths of the files in a new snapshot.
    fn held(&mut self) -> Vec<String> {
        let id = self.take();
        let held = self.snapshots.with_store(|store| {
            let empty = store.objects.put(Kind::Tree, Vec::new())?;
            compare::differences(store, empty, store.root(&id)?)
        });
        held.unwrap().iter().map(|file| path::show(file.path.as_ref())).collect()
    }

    fn plan(&mut self, [before, after]: &Run) -> UndoPlan {
        let now = self.take();
        self.snapshots.plan_undo(before, after, &now, &[]).unwrap()
    }

    #[track_caller]
    fn undo(&mut self, run: &Run) -> Run {
        let (now, plan) = (self.take(), self.plan(run));
        self.snapshots.apply(plan).unwrap();
        [now, self.take()]
    }

    fn files(&self) -> Files {
        let (mut files, mut pending) = (Files::new(), vec![self.top.clone()]);
        while let Some(path) = pending.pop() {
            let metadata = path.symlink_metadata().unwrap();
            let content = if metadata.is_dir() {
                pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
                continue;
            } else if metadata.is_symlink() {
                path.read_link().unwrap().into_os_string().into_encoded_bytes()
            } else {
                fs::read(&path).unwrap()
            };
            let name = path.strip_prefix(&self.top).unwrap().to_owned();
            files.insert(name, (metadata.permissions().mode(), content));
        }
        files
    }

    /// Makes a sparse file, which takes no disk.
    fn grow(&self, path: &str, bytes: u64) {
        let file = fs::File::options().create(true).append(true).open(self.top.join(path));
        file.unwrap().set_len(bytes).unwrap();
    }

    fn chmod(&self, path: &str, mode: u32) {
        fs::set_permissions(self.top.join(path), Permissions::from_mode(mode)).unwrap();
    }
}

/// Makes permissions bind this thread and those it starts, even if the tests run as root.
fn respect_permissions() {
    #[cfg(target_os = "linux")]
    {
        use rustix::thread::{CapabilitySet, capabilities, set_capabilities};
        let mut sets = capabilities(None).unwrap();
        sets.effective = CapabilitySet::empty();
        set_capabilities(None, sets).unwrap();
    }
}

/// 64 kB that do not compress.
fn noise(seed: u8) -> Vec<u8> {
    (0..2_000_u16).flat_map(|n| Hash::of(format!("{seed} {n}").as_bytes()).0).collect()
}

const NONE: [&str; 0] = [];
