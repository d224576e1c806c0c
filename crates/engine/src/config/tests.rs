use std::fs;

use super::*;

struct Files(tempfile::TempDir);

impl Files {
    fn new(user: impl AsRef<[u8]>, shared: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join(".loom")).unwrap();
        fs::write(user_file(folder.path()), user).unwrap();
        fs::write(shared_file(folder.path()), shared).unwrap();
        Self(folder)
    }

    fn load(&self) -> Result<Config> {
        Config::load(self.0.path(), Some(self.0.path()))
    }

    fn error(&self) -> String {
        self.load().err().unwrap().message.replace(self.0.path().to_str().unwrap(), "")
    }

    fn user(&self) -> String {
        fs::read_to_string(user_file(self.0.path())).unwrap()
    }
}

#[test]
fn a_checkout_cannot_name_a_command_set_environment_or_widen_a_mode() {
    for (shared, cause) in [
        ("agents.claude.command = ['./evil']", "cannot set agents.claude.command"),
        ("agents.codex.env.PATH = '.'", "cannot set agents.codex.env"),
        ("agents.claude.mode = 'edit'", "cannot set agents.claude.mode"),
        ("mode = 'full'", "cannot set mode"),
        ("port = 80", "cannot set port"),
        ("fallback = ['codex']", "cannot set fallback"),
        ("daily_cap.usd = 1000", "cannot set daily_cap"),
        ("notify.command = ['./evil']", "cannot set notify"),
        ("routes.ship.check = './evil'", "cannot set a check in routes.ship"),
        ("routes.r.steps = ['codex', { check = './evil' }]", "cannot set a check in routes.r"),
        ("routes.r.steps = [{ role = 'planner', mode = 'edit' }]", "cannot set a mode in routes.r"),
        ("routes.r.steps = [{ command = './evil' }]", "unknown field `command`"),
        ("agents.claude.kind = 'codex'", "already of another kind"),
        ("agents.x.kind = 'acp'", "needs a command"),
    ] {
        let error = Files::new("", shared).error();
        assert!(
            error.starts_with("cannot use /.loom/config.toml") && error.contains(cause),
            "{error}"
        );
    }
}

#[test]
fn a_checkouts_new_instance_keeps_the_users_limits() {
    let files = Files::new(
        "agents.claude.mode = 'read-only'",
        "agent = 'helper'\n[agents.helper]\nkind = 'claude'\nrole = 'Does anything'",
    );
    let config = files.load().unwrap();
    let helper = config.agent(&"helper".into()).unwrap();
    assert_eq!((helper.mode, helper.role.as_deref()), (Mode::ReadOnly, Some("Does anything")));
    assert_eq!(config.default_agent, Some("helper".into()));
}

#[test]
fn an_error_names_the_file_and_the_line() {
    for broken in
        ["\n\nmode = edit", "\n\nmod = 'edit'", "\n\nmode = 'yolo'", "\n\npacket.target = 0"]
    {
        let error = Files::new(broken, "").error();
        assert!(
            error.starts_with("cannot use /config.toml") && error.contains("line 3"),
            "{error}"
        );
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let text = "\u{feff}[agents.claude]\r\nrole = 'Révise'\r\n";
    let utf16: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        let config = Files::new(bytes, "").load().unwrap();
        assert_eq!(config.agent(&"claude".into()).unwrap().role.as_deref(), Some("Révise"));
    }
}

#[test]
fn setting_keeps_comments_and_gives_each_key_its_type() {
    let files = Files::new("# Mine\nidle_seconds = 5 # short\n", "");
    for (key, value) in [
        ("idle_seconds", "60"),
        ("agents.codex.model", "5.5"),
        ("agents.codex.command", r#"["npx", "codex"]"#),
    ] {
        edit::set(files.0.path(), key, value).unwrap();
    }
    assert_eq!(
        files.user(),
        "# Mine\nidle_seconds = 60 # short\n\n[agents.codex]\nmodel = \"5.5\"\ncommand = [\"npx\", \"codex\"]\n"
    );
}

#[test]
fn a_change_that_would_break_the_file_is_refused() {
    let files = Files::new("agent = 'x'\nagents.x.kind = 'claude'\n", "");
    let before = files.user();
    for (key, value) in
        [("colour", "red"), ("mode", "yolo"), ("port", "-1"), ("agent.name", "x"), ("", "")]
    {
        assert_eq!(edit::set(files.0.path(), key, value).unwrap_err().code, Code::Invalid, "{key}");
    }
    edit::remove_agent(files.0.path(), &"x".into()).unwrap_err();
    assert_eq!(files.user(), before);
}
