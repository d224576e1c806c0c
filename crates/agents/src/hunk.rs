//! Unified diffs for a whole file, where an agent gives only its content.

use std::fmt::Write;

pub fn added(content: &str) -> String {
    whole('+', content, |lines| format!("@@ -0,0 +1,{lines} @@\n"))
}

pub fn deleted(content: &str) -> String {
    whole('-', content, |lines| format!("@@ -1,{lines} +0,0 @@\n"))
}

fn whole(sign: char, content: &str, header: impl Fn(usize) -> String) -> String {
    if content.is_empty() {
        return String::new();
    }
    let mut hunk = header(content.lines().count());
    for line in content.split_inclusive('\n') {
        let _ = write!(hunk, "{sign}{line}");
    }
    if !content.ends_with('\n') {
        hunk.push_str("\n\\ No newline at end of file\n");
    }
    hunk
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_ends_are_kept_as_they_are() {
        assert_eq!(added("a\r\nb\n"), "@@ -0,0 +1,2 @@\n+a\r\n+b\n");
        assert_eq!(deleted("a"), "@@ -1,1 +0,0 @@\n-a\n\\ No newline at end of file\n");
        assert_eq!(added(""), "");
    }
}
