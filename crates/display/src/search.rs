//! The hits of a search.

use loompad_protocol::{AgentId, Hit, HitKind};

use crate::line::Line;
use crate::style::{DIM, PLAIN, Style};

/// Whose text it is in.
pub fn author(hit: &Hit) -> &str {
    match hit.kind {
        HitKind::User => "you",
        HitKind::Assistant => hit.agent.as_ref().map_or("agent", AgentId::as_str),
        HitKind::Tool | HitKind::Edit => hit.kind.as_str(),
    }
}

/// Its text with the matches in this style, after a remark if it no longer applies.
pub fn snippet(Hit { snippet, highlights, lapse, .. }: &Hit, matched: Style) -> Line {
    let (mut line, mut shown) = (Line::default(), 0);
    if let Some(lapse) = lapse {
        line.push(DIM, format_args!("({}) ", lapse.as_str()));
    }
    for range in highlights.iter().map(|span| span.range()) {
        line.push(PLAIN, snippet.get(shown..range.start).unwrap_or_default());
        shown = range.end;
        line.push(matched, snippet.get(range).unwrap_or_default());
    }
    line.and(PLAIN, snippet.get(shown..).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_tools_text_is_nobodys_words_and_retired_words_say_so() {
        let shown = |kind, lapse: Option<&str>| {
            let hit = json!({
                "id": 3, "ts": 0, "chat": 1, "kind": kind, "lapse": lapse,
                "snippet": "use tabs", "highlights": [],
            });
            let hit = serde_json::from_value(hit).unwrap();
            format!("{} {}", author(&hit), snippet(&hit, PLAIN).paint(false))
        };
        assert_eq!(shown("tool", None), "tool use tabs");
        assert_eq!(shown("user", Some("retired")), "you (retired) use tabs");
    }
}
