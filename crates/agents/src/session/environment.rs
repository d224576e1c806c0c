//! The environment that an agent starts with.

use crate::{Invocation, Launch};

impl Launch {
    /// With what an adapter adds, and without the traces of an agent that Loom was run from.
    pub(crate) fn with(mut self, Invocation { arguments, env }: Invocation) -> Self {
        self.arguments.extend(arguments);
        self.env.retain(|name, _| !PARENT_MARKERS.contains(&name.as_str()));
        self.env.extend(env);
        self
    }
}

/// They go by name, because variables with the same prefixes hold the user's sign-in.
const PARENT_MARKERS: &[&str] = &[
    "AGENT",
    "AI_AGENT",
    "CLAUDECODE",
    "CLAUDE_CODE_CHILD_NOTES_DIR",
    "CLAUDE_CODE_CHILD_SESSION",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_EXECPATH",
    "CLAUDE_CODE_LAUNCHED_BY_SESSION_IDS",
    "CLAUDE_CODE_MESSAGING_SOCKET",
    "CLAUDE_CODE_MESSAGING_TOKEN",
    "CLAUDE_CODE_PERSONS_COREDUMP_FILTER",
    "CLAUDE_CODE_SESSION_ATTENDED",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_CODE_SIMPLE",
    "CLAUDE_CODE_SKIP_PROMPT_HISTORY",
    "CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS",
    "CLAUDE_EFFORT",
    "CLAUDE_PID",
    "CLAUDE_PROJECT_DIR",
    "CODEX_CI",
    "CODEX_INTERNAL_ORIGINATOR_OVERRIDE",
    "CODEX_SANDBOX",
    "CODEX_SANDBOX_NETWORK_DISABLED",
    "CODEX_SESSION_ID",
    "CODEX_THREAD_ID",
    "CODEX_TOOL_CALL_ID",
    "CODEX_VERSION",
    "GEMINI_CLI",
    "GEMINI_CLI_IN_SHELL",
    "GROK_AGENT",
    "GROK_SESSION_ID",
    "OPENCODE",
    "OPENCODE_CLIENT",
    "OPENCODE_SESSION_ID",
    "OPENCODE_TERMINAL",
];
