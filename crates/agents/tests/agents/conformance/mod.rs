//! What every adapter promises. Each scenario is written once, and runs on each real agent.

macro_rules! on_each_agent {
    ($($scenarios:tt)+) => {
        on_agents!([claude: Claude, codex: Codex] { $($scenarios)+ });
        on_acp_agents!($($scenarios)+);
    };
}

macro_rules! on_acp_agents {
    ($($scenarios:tt)+) => {
        on_agents!(
            [opencode: OpenCode, opencode1: OpenCode1, gemini: Gemini, grok: Grok] { $($scenarios)+ }
        );
    };
}

mod acp;
mod failures;
mod permissions;
mod sessions;
mod turns;
mod versions;
