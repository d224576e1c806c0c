//! Taking possession of `LOOM_HOME`.

use std::fmt::Display;
use std::fs::{self, DirBuilder, File, Permissions, TryLockError};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::Path;
use std::time::Duration;
use std::{env, io, panic};

use loompad_engine::LOG_FOLDER;
use loompad_protocol::{Code, LOCK_FILE, Problem, SOCKET_FILE};
use tokio::net::UnixListener;
use tracing_appender::rolling::{RollingFileAppender, Rotation};

const STICKY: u32 = 0o1000;
const LOG_DAYS: usize = 7;

/// Makes the folder private and locks it. The lock lasts as long as the file is open.
pub fn claim(home: &Path) -> Result<File, Problem> {
    let failed = |error| unusable(home, error);
    DirBuilder::new().recursive(true).mode(0o700).create(home).map_err(failed)?;
    let mode = home.metadata().map_err(failed)?.mode();
    if mode & STICKY != 0 {
        return Err(unusable(home, "it is shared with other users"));
    }
    let lock =
        File::options().create(true).append(true).open(home.join(LOCK_FILE)).map_err(failed)?;
    fs::set_permissions(home, Permissions::from_mode(mode & 0o700)).map_err(failed)?;
    match lock.try_lock() {
        Ok(()) => Ok(lock),
        Err(TryLockError::Error(error)) => Err(failed(error)),
        Err(TryLockError::WouldBlock) => {
            let message = format!("another daemon holds {} and does not answer", home.display());
            Err(Problem::new(Code::Conflict, message)
                .hint("Wait for it to stop, or end its process."))
        }
    }
}

/// Also makes `home` the working directory, as a socket's path may have only about 100 bytes.
pub fn listen(home: &Path) -> Result<UnixListener, Problem> {
    let bind = || -> io::Result<_> {
        env::set_current_dir(home)?;
        // With the lock held, a socket that is there is a dead daemon's.
        _ = fs::remove_file(SOCKET_FILE);
        UnixListener::bind(SOCKET_FILE)
    };
    bind().map_err(|error| unusable(home, error))
}

pub fn start_log(home: &Path) -> Result<(), Problem> {
    let folder = home.join(LOG_FOLDER);
    fs::create_dir_all(&folder).map_err(|error| unusable(home, error))?;
    let files = RollingFileAppender::builder()
        .rotation(Rotation::DAILY)
        .max_log_files(LOG_DAYS)
        .filename_prefix("daemon")
        .filename_suffix("log")
        .build(folder)
        .map_err(|error| unusable(home, error))?;
    tracing_subscriber::fmt().with_writer(files).with_target(false).init();
    panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
    Ok(())
}

/// Resolves once the folder has been deleted, after which nobody could reach this daemon to stop it.
pub async fn deleted(lock: &File) {
    while lock.metadata().is_ok_and(|file| file.nlink() > 0) {
        tokio::time::sleep(Duration::from_secs(5)).await;
    }
}

fn unusable(home: &Path, cause: impl Display) -> Problem {
    Problem::new(Code::Storage, format!("cannot keep Loom's data in {}: {cause}", home.display()))
        .hint("Set LOOM_HOME to a folder of your own that you can write to.")
}
