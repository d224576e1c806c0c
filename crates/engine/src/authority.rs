use loompad_protocol::{Code, Mode, Problem};

use crate::Result;

/// What the sender of a message may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Authority {
    /// All that the user can do at a terminal.
    Terminal,
    Limited,
}

impl Authority {
    /// Checks the mode that text would run in, whether that was named or comes from another request.
    pub(crate) fn check(self, mode: Mode, configured: Mode) -> Result<()> {
        if mode == Mode::Full && configured != Mode::Full {
            self.require_terminal("use full mode")
        } else {
            Ok(())
        }
    }

    pub fn require_terminal(self, action: &str) -> Result<()> {
        if self == Self::Terminal {
            return Ok(());
        }
        Err(Problem::new(Code::Forbidden, format!("this device may not {action}"))
            .hint("Pair it with `loom pair --terminal`, or use a token from `loom device add NAME --terminal`."))
    }
}
