//! Asking one of the user's programs a question, in bounded time and memory.

use std::io;
use std::process::{Command, Stdio};
use std::time::Duration;

use loompad_protocol::{Code, Environment, Problem};
use tokio::io::{AsyncRead, AsyncReadExt};

const PATIENCE: Duration = Duration::from_secs(30);
const COMPLAINT_BYTES: usize = 2_000;

pub(crate) struct Answer {
    /// The start of its stdout.
    pub output: Vec<u8>,
    pub truncated: bool,
    /// Its exit code and stderr, if it failed.
    pub failure: Option<(Option<i32>, String)>,
}

/// The program is killed once it has said more than `limit` bytes, or if the future is dropped.
pub(crate) async fn ask(command: Command, limit: usize) -> Result<Answer, Problem> {
    let name = command.get_program().to_string_lossy().into_owned();
    let mut command = tokio::process::Command::from(command);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    let run = async {
        let mut child = command.spawn()?;
        let (stdout, stderr) = (child.stdout.take(), child.stderr.take());
        let output = async {
            let output = head(stdout.expect("stdout is piped"), limit.saturating_add(1)).await?;
            if output.len() > limit { child.start_kill().map(|()| output) } else { Ok(output) }
        };
        let complaint = async {
            let mut stderr = stderr.expect("stderr is piped");
            let complaint = head(&mut stderr, COMPLAINT_BYTES).await?;
            tokio::io::copy(&mut stderr, &mut tokio::io::sink()).await.map(|_| complaint)
        };
        let (mut output, complaint) = tokio::try_join!(output, complaint)?;
        let (status, truncated) = (child.wait().await?, output.len() > limit);
        output.truncate(limit);
        let complaint = String::from_utf8_lossy(&complaint).trim().to_owned();
        let failure = (!status.success() && !truncated).then_some((status.code(), complaint));
        io::Result::Ok(Answer { output, truncated, failure })
    };
    let message = match tokio::time::timeout(PATIENCE, run).await {
        Ok(Ok(answer)) => return Ok(answer),
        Ok(Err(error)) => format!("cannot run {name}: {error}"),
        Err(_) => format!("{name} gave no answer in {} seconds", PATIENCE.as_secs()),
    };
    Err(Problem::new(Code::ProgramFailed, message)
        .hint("See whether it works in a terminal there."))
}

/// A relative folder on `PATH` would let a checkout supply the program.
pub(crate) fn without_relative_path(mut env: Environment) -> Environment {
    if let Some(path) = env.get_mut("PATH") {
        *path = path.split(':').filter(|it| it.starts_with('/')).collect::<Vec<_>>().join(":");
    }
    env
}

async fn head(stream: impl AsyncRead + Unpin, bytes: usize) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    stream.take(bytes as u64).read_to_end(&mut head).await.map(|_| head)
}
