//! Tool calls, which come as a series of partial updates, in Loom's terms.

use std::path::Path;

use loompad_protocol::{Approval, Change, FileEdit, ToolCall, ToolKind, hunk};

use super::wire::{Tool, ToolContent};

impl Tool {
    pub fn update(&mut self, newer: Self) {
        self.tool_call_id = newer.tool_call_id;
        self.name = newer.name.or(self.name.take());
        self.title = newer.title.or(self.title.take());
        self.kind = newer.kind.or(self.kind.take());
        self.status = newer.status.or(self.status.take());
        self.locations = newer.locations.or(self.locations.take());
        self.content = newer.content.or(self.content.take());
        let raw = [
            (&mut self.raw_input, newer.raw_input),
            (&mut self.raw_output, newer.raw_output),
            (&mut self.meta, newer.meta),
        ];
        for (field, value) in raw.into_iter().filter(|(_, value)| !value.is_null()) {
            *field = value;
        }
    }

    /// Whether it has been announced by name alone, while the model still writes its arguments.
    pub fn is_placeholder(&self) -> bool {
        let named = self.title.as_ref().zip(self.name.as_ref());
        self.status.as_deref() == Some("pending")
            && named.is_some_and(|(title, name)| title.ends_with(name))
    }

    /// Whether it is none of the standard kinds, and its name begins so.
    pub fn is_named(&self, prefix: &str) -> bool {
        let name = self.name.as_ref().or(self.title.as_ref());
        self.call().tool == ToolKind::Other && name.is_some_and(|name| name.starts_with(prefix))
    }

    /// For agents that give a new file an empty old text, where the protocol has none.
    pub fn mark_new_files(&mut self) {
        for part in self.content.iter_mut().flatten() {
            part.old_text.take_if(|old| old.is_empty());
        }
    }

    pub fn call(&self) -> ToolCall {
        let tool = match self.kind.as_deref() {
            Some("execute") => ToolKind::Shell,
            Some("read") => ToolKind::Read,
            Some("edit" | "delete" | "move") => ToolKind::Edit,
            Some("search") => ToolKind::Search,
            Some("fetch") => ToolKind::Fetch,
            _ => ToolKind::Other,
        };
        let argument = |name: &str| self.raw_input[name].as_str().map(str::to_owned);
        let input = match tool {
            ToolKind::Shell => argument("command"),
            ToolKind::Read | ToolKind::Edit => self.paths(),
            ToolKind::Search => argument("pattern").or_else(|| argument("query")),
            ToolKind::Fetch => argument("url"),
            ToolKind::Other => self.arguments(),
        };
        let label = if tool == ToolKind::Other { &self.title } else { &self.kind };
        ToolCall {
            call: self.tool_call_id.clone(),
            tool,
            name: self.name.as_ref().or(label.as_ref()).map_or("tool", |name| name).to_owned(),
            input: input.or_else(|| self.title.clone()).unwrap_or_default(),
        }
    }

    pub fn approval(&self, cwd: &Path) -> Approval {
        let ToolCall { tool, name, input, .. } = self.call();
        // One tool can front for many, so a grant has to name the arguments too.
        let subject = match self.arguments() {
            _ if tool != ToolKind::Other && !input.is_empty() => input,
            Some(arguments) => format!("{name} {arguments}"),
            None => name,
        };
        let diffs = self.edits(cwd).into_iter().map(|edit| edit.diff);
        let detail: String = diffs.chain([self.output()]).collect();
        Approval { tool, subject, detail: Some(detail).filter(|detail| !detail.is_empty()) }
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let texts = self.content.iter().flatten().map(|part| &*part.content.text);
        texts.filter(|text| !text.is_empty())
    }

    pub fn output(&self) -> String {
        self.texts().collect::<Vec<_>>().join("\n")
    }

    pub fn edits(&self, cwd: &Path) -> Vec<FileEdit> {
        let edit = |ToolContent { path, old_text, new_text, .. }: &ToolContent| {
            let path = resolve(cwd, path.as_ref()?);
            let change = match (old_text, self.kind.as_deref()) {
                (_, Some("delete")) => Change::Deleted,
                (Some(_), _) => Change::Modified,
                (None, _) => Change::Added,
            };
            let old_text = old_text.as_deref().unwrap_or_default();
            Some(FileEdit { path, change, diff: hunk::between(old_text, new_text) })
        };
        self.content.iter().flatten().filter_map(edit).collect()
    }

    fn paths(&self) -> Option<String> {
        let paths: Vec<_> = self.locations.iter().flatten().map(|place| &*place.path).collect();
        (!paths.is_empty()).then(|| paths.join(", "))
    }

    fn arguments(&self) -> Option<String> {
        (!self.raw_input.is_null()).then(|| self.raw_input.to_string())
    }
}

/// Joins a path to a folder, without the `..` by which a subfolder reaches the rest of the tree.
pub(super) fn resolve(cwd: &Path, mut file: &str) -> String {
    let mut base = cwd;
    while let (Some(rest), Some(parent)) = (file.strip_prefix("../"), base.parent()) {
        (file, base) = (rest, parent);
    }
    base.join(file).to_string_lossy().into_owned()
}
