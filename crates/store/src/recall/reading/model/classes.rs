//! Classes of words that do the same job, so that what is learnt of "halved" holds for "shrank".
//!
//! Each line of `classes.txt` is a name and its words. They are model-written.

use std::sync::LazyLock;

use foldhash::HashMap;

static IRREGULAR: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    const PASTS: &str = "became:become broke:break came:come chose:choose fell:fall felt:feel \
        forgot:forget froze:freeze got:get hung:hang kept:keep made:make ran:run rose:rise \
        shrank:shrink spoke:speak threw:throw told:tell took:take went:go wrote:write";
    PASTS.split(' ').filter_map(|pair| pair.split_once(':')).collect()
});

static CLASSES: LazyLock<HashMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let mut classes = HashMap::<_, Vec<_>>::default();
    for (name, words) in include_str!("classes.txt").lines().filter_map(|it| it.split_once(' ')) {
        words.split(' ').for_each(|word| classes.entry(word).or_default().push(name));
    }
    classes
});

/// The classes of `word`, and the ending by which it differs from the form that they list.
pub fn classes(word: &str) -> (&'static [&'static str], &'static str) {
    let listed = |form: &str, ending| Some((CLASSES.get(form)?.as_slice(), ending));
    let regular = || {
        ["-s", "-ed", "-ing"].into_iter().find_map(|ending| {
            let stem = word.strip_suffix(&ending[1..])?;
            spellings(stem).find_map(|form| listed(&form, ending))
        })
    };
    let irregular = || listed(IRREGULAR.get(word)?, "-ed");
    listed(word, "").or_else(regular).or_else(irregular).unwrap_or_default()
}

/// An ending may have dropped an "e", added one, doubled a letter or turned a "y".
fn spellings(stem: &str) -> impl Iterator<Item = String> {
    let is_padded = matches!(stem.as_bytes(), [.., a, b] if b.is_ascii() && (a == b || *b == b'e'));
    let turned = stem.strip_suffix("ie").or(stem.strip_suffix('i'));
    [stem.to_owned(), [stem, "e"].concat()]
        .into_iter()
        .chain(is_padded.then(|| stem[..stem.len() - 1].to_owned()))
        .chain(turned.map(|stem| format!("{stem}y")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_of_a_word_has_its_classes() {
        for (word, base, ending) in [
            ("halved", "halve", "-ed"),
            ("crashes", "crash", "-s"),
            ("slipping", "slip", "-ing"),
            ("retries", "retry", "-s"),
            ("froze", "freeze", "-ed"),
        ] {
            assert_eq!(classes(word), (CLASSES[base].as_slice(), ending), "{word}");
        }
        assert_eq!(classes("heron"), (&[][..], ""));
    }
}
