use rusqlite::ErrorCode;

const DAMAGED: &str = "`loom doctor` says what is damaged, and how to mend it.";

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("its format is version {found}, and this Loom reads up to version {supported}")]
    NewerSchema { found: u32, supported: u32 },
    #[error(
        "the export's format is version {found}, and this Loom reads up to version {supported}"
    )]
    NewerExport { found: u64, supported: u64 },
    /// What is wrong with a line of an export.
    #[error("{0}")]
    BadExport(String),
    #[error("another program is reading it")]
    Busy,
    #[error("artifact {hash} cannot be read: {source}")]
    Artifact { hash: String, source: std::io::Error },
    #[error(transparent)]
    Database(#[from] rusqlite::Error),
    #[error(transparent)]
    File(#[from] std::io::Error),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
}

impl From<Error> for loompad_protocol::Problem {
    fn from(error: Error) -> Self {
        let hint = match error {
            Error::NewerSchema { .. } => "Upgrade Loom. The log was not touched.",
            Error::Busy => "Close that program, and try again.",
            Error::Artifact { .. } | Error::Json(_) => DAMAGED,
            Error::Database(ref cause)
                if matches!(
                    cause.sqlite_error_code(),
                    Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)
                ) =>
            {
                DAMAGED
            }
            _ => "Check that LOOM_HOME can be written to and that its disk has room.",
        };
        Self::new(loompad_protocol::Code::Storage, format!("cannot use the project's log: {error}"))
            .hint(hint)
    }
}
