//! Finds the scripted agent of `src/bin/misbehaving-agent`.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

const NAME: &str = "misbehaving-agent";

/// The path of an ACP agent that shows faults which the real ones cannot be made to show. Run it
/// as an agent of kind `acp`. The last text block of a prompt is its script, a step a line:
///
/// | Step | The agent |
/// |---|---|
/// | `say TEXT` | streams the text, as it does any line that is no step |
/// | `echo` | streams all blocks of the prompt, and skips the other steps |
/// | `chunks N`, `tools N` | streams N words, or reports N finished commands |
/// | `drip FILE` | streams that file, a word each millisecond |
/// | `logs N` | reports N finished commands, each with 1 kB of output |
/// | `read FILE` | reports that file as a command's output |
/// | `shell COMMAND` | runs it with `sh`, and reports its output and status |
/// | `speak PROGRAM` | hands it all blocks of the prompt, and streams what it prints |
/// | `ask` | asks leave for an unknown kind of tool, and says which option it got |
/// | `call METHOD [PARAMS]` | sends that request, and says the error code that it got |
/// | `update KIND FIELDS` | sends that update, with the fields of that JSON object |
/// | `cost USD` | reports that running total |
/// | `plan` | reports a plan of two steps |
/// | `huge MB`, `huge-ask MB`, `huge-end MB` | pads a tool result, an `ask` or the end of the turn |
/// | `garble` | says `a\u{2028}é\u{fffd}\u{fffd}z` amid broken framing |
/// | `wait` | says `waiting`, and waits for a cancel |
/// | `hang` | says `hanging`, and from then on ignores all input and SIGTERM |
/// | `exit STATUS` | begins a tool call, writes to stderr and exits |
/// | `twice` | sends the result of `echo twice` two times |
/// | `late-result` | begins `echo late`, and sends its result right after the turn has ended |
/// | `self-start` | begins `echo unasked` right after the turn has ended |
/// | `limit SECONDS` | fails the prompt with a usage limit that resets after that time |
/// | `limit-if VARIABLE` | does as `limit 3600` if that is in its environment |
/// | `overloaded` | fails the prompt with an overload |
/// | `fail CODE` | fails the prompt with that error code |
///
/// | Argument | The agent |
/// |---|---|
/// | `--exit-at-start` | exits with status 3 |
/// | `--forgetful` | refuses to load a session; otherwise it replays a message |
/// | `--version-of V` | claims version V |
/// | `--hooks` | claims the hooks with which it can pass for Grok, which takes steers |
/// | `--limited` | fails every prompt as `limit 3600` does |
/// | `--record FOLDER` | first appends each prompt's blocks, as a line of JSON, to `FOLDER/SESSION.jsonl`, and replays them on loading |
/// | `--slow-to-record GATE` | does nothing with a prompt until the file `GATE` exists, and meanwhile keeps a file `GATE.waiting` |
/// | `--slow-to-exit GATE` | waits in the same way after SIGTERM |
///
/// Cargo builds a package's programs only for that package's own tests, so the first call runs
/// `cargo build`.
pub fn misbehaving_agent() -> PathBuf {
    static PROGRAM: LazyLock<PathBuf> = LazyLock::new(build);
    PROGRAM.clone()
}

fn build() -> PathBuf {
    // `--workspace` chooses the features of a whole build, whose dependencies are then reused.
    let cargo = Command::new(env!("CARGO"))
        .args(["build", "--workspace", "--bin", NAME, "--message-format=json-render-diagnostics"])
        .args((!cfg!(debug_assertions)).then_some("--release"))
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .expect("cargo should run");
    assert!(cargo.status.success(), "{}", String::from_utf8_lossy(&cargo.stderr));
    let messages = serde_json::Deserializer::from_slice(&cargo.stdout).into_iter::<Value>();
    let mut programs = messages.flatten().filter_map(|it| Some(it["executable"].as_str()?.into()));
    programs.next().expect("cargo should name the program")
}
