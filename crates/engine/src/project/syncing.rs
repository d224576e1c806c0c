//! The one edit that Loom makes to an instruction file, and only once the user has seen it.

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use loompad_brain::memory::with_memories;
use loompad_protocol::limits::SETUP_FILE_BYTES;
use loompad_protocol::{
    Author, Code, Memory, MemoryId, MemoryKind, MemorySync, Problem, Scope, SyncProposal, hunk,
};
use sha2::{Digest, Sha256};

use super::ProjectActor;
use crate::host::replace_file;
use crate::{Result, input, now};

const FILES: [&str; 2] = ["AGENTS.md", "CLAUDE.md"];

impl ProjectActor {
    pub fn sync_memories(
        &self,
        MemorySync { tree, file, memories, confirm }: MemorySync,
    ) -> Result<SyncProposal> {
        input::check_memory_count(memories.len())?;
        let top = self.tree(&tree)?.path;
        let existing = || FILES.into_iter().find(|name| top.join(name).exists());
        let file = file.unwrap_or_else(|| existing().unwrap_or(FILES[0]).to_owned());
        let path = locate(&top, &file)?;
        let failed = |error: io::Error| {
            Problem::new(Code::Storage, format!("cannot update {}: {error}", path.display()))
                .hint("It was left as it was. It has to be UTF-8 text that you can write to.")
        };
        // Loom would pass a larger one to no agent.
        let fits = |what: &str, bytes| {
            let hint = "It was left as it was. Shorten it, or name fewer memories.";
            input::check_amount(what, bytes, "bytes", SETUP_FILE_BYTES, hint)
        };
        fits(&file, path.metadata().map_or(0, |it| it.len() as usize))?;
        let before = match fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            text => text.map_err(failed)?,
        };
        let after =
            with_memories(self.store(), &before, &self.memories_to_sync(&memories)?, now())?;
        fits(&format!("the new {file}"), after.len())?;

        let token = hex::encode(Sha256::digest(format!("{} {before}{after}", before.len())));
        if confirm.as_ref().is_some_and(|agreed| *agreed != token) {
            return Err(Problem::new(
                Code::Conflict,
                format!("{file} or the memories changed meanwhile"),
            )
            .hint("Nothing was written. Run `loom memory sync` again."));
        }
        let written = confirm.is_some() && before != after;
        if written {
            self.check_nobody_writes(&tree)?;
            let permissions =
                path.metadata().map_or(Permissions::from_mode(0o644), |it| it.permissions());
            replace_file(&path, after.as_bytes(), permissions).map_err(failed)?;
        }
        let patch = match hunk::between(&before, &after) {
            none if none.is_empty() => none,
            hunks => format!("--- {file}\n+++ {file}\n{hunks}"),
        };
        Ok(SyncProposal { file, patch, token, written })
    }

    /// A memory that was only inferred becomes an instruction there, so the user has to name it.
    fn memories_to_sync(&self, ids: &[MemoryId]) -> Result<Vec<Memory>> {
        let now = now();
        if ids.is_empty() {
            let mut all = self.store().memories()?;
            all.retain(|it| it.is_current(now) && it.note.kind != MemoryKind::Task);
            all.retain(|it| (it.note.author, it.note.scope) == (Author::User, Scope::Project));
            return Ok(all);
        }
        let find = |&id: &MemoryId| {
            self.store().memory(id)?.filter(|it| it.is_current(now)).ok_or_else(|| {
                Problem::new(Code::NotFound, format!("there is no current memory {id}"))
                    .hint("List them with `loom memory list`.")
            })
        };
        ids.iter().map(find).collect()
    }
}

/// The real file, since one of the two is often a link to the other.
fn locate(top: &Path, file: &str) -> Result<PathBuf> {
    let path = top.join(file);
    let real = if path.is_symlink() { path.canonicalize().ok() } else { Some(path) };
    real.filter(|real| FILES.contains(&file) && real.starts_with(top)).ok_or_else(|| {
        Problem::new(Code::Invalid, format!("cannot write memories to {file}")).hint(
            "Choose AGENTS.md or CLAUDE.md. If it is a link, it has to lead to a file in the tree.",
        )
    })
}
