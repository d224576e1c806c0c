//! Paths inside a tree: bytes with `/` between the names. The top is the empty path.

use std::ffi::OsStr;
use std::fmt::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use bstr::{BStr, BString, ByteSlice};

pub(super) fn from_os(path: &Path) -> &BStr {
    path.as_os_str().as_bytes().into()
}

pub(super) fn on_disk(top: &Path, path: &BStr) -> PathBuf {
    top.join(OsStr::from_bytes(path))
}

pub(super) fn join(folder: &BStr, name: &[u8]) -> BString {
    if folder.is_empty() { name.into() } else { bstr::join("/", [folder.as_bytes(), name]).into() }
}

/// The folder and the name.
pub(super) fn split(path: &BStr) -> (&BStr, &BStr) {
    let (folder, name) = path.rsplit_once_str("/").unwrap_or((b"", path));
    (folder.into(), name.into())
}

/// The folders around `path`, outermost first and without the top.
pub(super) fn folders_around(path: &BStr) -> impl Iterator<Item = &BStr> {
    path.find_iter("/").map(|slash| &path[..slash])
}

/// For the API. Bytes that are not UTF-8 become `\xNN`, so that such names stay distinct.
pub(super) fn show(path: &BStr) -> String {
    let mut shown = String::with_capacity(path.len());
    for chunk in path.as_bytes().utf8_chunks() {
        shown.push_str(chunk.valid());
        for byte in chunk.invalid() {
            _ = write!(shown, "\\x{byte:02x}");
        }
    }
    shown
}

/// What git puts between quotes.
pub(super) fn escape(path: &BStr) -> String {
    let mut name = String::new();
    for chunk in path.as_bytes().utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '"' | '\\' | '\n' | '\t' => name.extend(character.escape_default()),
                '\0'..' ' | '\x7f' => _ = write!(name, "\\{:03o}", u32::from(character)),
                _ => name.push(character),
            }
        }
        for byte in chunk.invalid() {
            _ = write!(name, "\\{byte:03o}");
        }
    }
    name
}
