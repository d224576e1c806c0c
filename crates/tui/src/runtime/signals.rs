//! The signals that end the UI.

use std::io;
use std::time::{Duration, Instant};

use tokio::signal::unix::{Signal, SignalKind, signal};

/// Long enough for a signal that has been caught to be read.
const ECHO: Duration = Duration::from_millis(500);

pub struct Signals {
    terminate: Signal,
    hangup: Signal,
    interrupt: Signal,
    quit: Signal,
    deaf_until: Instant,
}

impl Signals {
    pub fn catch() -> io::Result<Self> {
        Ok(Self {
            terminate: signal(SignalKind::terminate())?,
            hangup: signal(SignalKind::hangup())?,
            interrupt: signal(SignalKind::interrupt())?,
            quit: signal(SignalKind::quit())?,
            deaf_until: Instant::now(),
        })
    }

    /// A Ctrl-C that was typed at a program which had the terminal was meant for that alone.
    pub fn overlook_keyboard(&mut self) {
        self.deaf_until = Instant::now() + ECHO;
    }

    pub async fn next(&mut self) {
        loop {
            tokio::select! {
                _ = self.terminate.recv() => return,
                _ = self.hangup.recv() => return,
                _ = self.interrupt.recv() => {}
                _ = self.quit.recv() => {}
            }
            if Instant::now() >= self.deaf_until {
                return;
            }
        }
    }
}
