//! Finds the option that "the second one" or "B" stands for.

use super::replies::REFERENT_BYTES;
use super::sentences::after_bullet;
use super::words::{Word, subject_words, words};
use crate::abridge;

const ORDINALS: [&str; 6] = [
    "first 1st former primera primero primeira premier première erste ersten первый 一",
    "second 2nd segunda segundo deuxième zweite zweiten второй 二",
    "third 3rd tercera tercero terceira troisième dritte dritten третий 三",
    "fourth 4th cuarta cuarto quatrième vierte четвертый 四",
    "fifth 5th quinta quinto cinquième fünfte пятый 五",
    "sixth 6th",
];
const NUMBERS: [&str; 6] = ["1 a one", "2 b two", "3 c three", "4 d four", "5 e five", "6 f six"];
const OPTION_NOUNS: &str = "option options number no approach plan choice idea variant alternative \
    suggestion proposal solution design way route item step opción opção variante вариант 案";

/// Words that can follow the name of an option. A noun cannot: "the second test" is no option.
const AFTER_A_CHOICE: &str = "and or but then please of is it sounds seems looks works";

/// A list in an agent's reply, and the line that leads into it.
pub struct Options<'a> {
    lead: &'a str,
    items: Vec<&'a str>,
}

impl<'a> Options<'a> {
    /// A list with labels wins over the bullets that explain its items.
    pub fn last_in(reply: &'a str) -> Option<Self> {
        let (mut labelled, mut bulleted) = (None::<Self>, None::<Self>);
        let mut previous = "";
        for line in reply.lines().filter(|line| !line.trim().is_empty()) {
            let start = || Some(Self { lead: previous, items: vec![line] });
            match (label(line), &mut labelled, &mut bulleted) {
                (Some(0), ..) => labelled = start(),
                (Some(place), Some(list), _) if place == list.items.len() => list.items.push(line),
                _ if after_bullet(line).is_none() => {}
                (_, _, Some(list)) if !previous.ends_with(':') => list.items.push(line),
                _ => bulleted = start(),
            }
            previous = line.trim_end();
        }
        labelled.into_iter().chain(bulleted).find(|list| list.items.len() > 1)
    }

    /// The items that a sentence names by their place, under the list's lead.
    pub fn chosen_by(&self, sentence: &str, words: &[Word]) -> Option<String> {
        let is_terse = subject_words(sentence).len() <= 3 && words.len() <= 6;
        if !is_terse && self.is_report() {
            return None;
        }
        let mut places: Vec<_> =
            (0..words.len()).filter_map(|at| self.place_named(words, at, is_terse)).collect();
        if is_terse && words.iter().any(|word| word.is_among("both ambos beide")) {
            places.extend([0, 1]);
        }
        places.sort();
        places.dedup();
        let items: Vec<_> =
            places.iter().filter_map(|&place| self.items.get(place).copied()).collect();
        (!items.is_empty()).then(|| self.text(&items))
    }

    /// The whole list, if `reply` ends by asking for a choice from it.
    pub fn on_offer(&self, reply: &str) -> Option<String> {
        let (_, after) = reply.rsplit_once(self.items.last()?)?;
        let asks = words(after).iter().any(|word| word.is_among("which prefer choose pick"));
        (asks && after.len() <= REFERENT_BYTES).then(|| self.text(&self.items))
    }

    /// Whether it lists what was done: "1. Moved the form", "2. Added a test".
    fn is_report(&self) -> bool {
        let verb = |item| after_bullet(item)?.split(' ').next();
        self.items.iter().all(|&item| verb(item).is_some_and(|verb| verb.ends_with("ed")))
    }

    fn text(&self, items: &[&str]) -> String {
        let lead = Some(self.lead).filter(|lead| (1..REFERENT_BYTES / 2).contains(&lead.len()));
        let lines = lead.iter().chain(items.iter().take(ORDINALS.len()));
        lines.map(|line| abridge(line, REFERENT_BYTES)).collect::<Vec<_>>().join("\n")
    }

    fn ordinal(&self, word: &Word) -> Option<usize> {
        match &*word.text {
            "last" | "latter" | "final" | "última" | "letzte" => Some(self.items.len() - 1),
            "middle" => Some(self.items.len() / 2),
            _ => ORDINALS.iter().position(|names| word.is_among(names)),
        }
    }

    /// The place that `words[at]` names. In a sentence that `is_terse`, a number can be little else.
    fn place_named(&self, words: &[Word], at: usize, is_terse: bool) -> Option<usize> {
        let word = &words[at];
        let follows = |list| words[..at].last().is_some_and(|before| before.is_among(list));
        let precedes = |list| words.get(at + 1).is_some_and(|after| after.is_among(list));
        if word.is_among("top bottom") && precedes("one") {
            return Some(if word.text == "top" { 0 } else { self.items.len() - 1 });
        }
        if word.text == "one" && (follows("no") || precedes("more")) {
            return None;
        }
        let stands_alone =
            word.closes || precedes(AFTER_A_CHOICE) || (word.opens && words.len() <= 3);
        if let Some(place) = self.ordinal(word) {
            let is_counted = precedes("one") || precedes(OPTION_NOUNS) || follows("第 案");
            // "In the middle" is mostly a place or a time.
            let is_idiom = word.text == "middle" && !is_terse;
            let is_noun =
                follows("the la el le die das den") || is_terse || (word.opens && !word.closes);
            return (is_counted || (is_noun && stands_alone && !is_idiom)).then_some(place);
        }
        let place = NUMBERS.iter().position(|names| word.is_among(names))?;
        // "A" and "one" are mostly other words.
        let is_label = word.text.len() == 1 && word.text != "a";
        let is_picked =
            word.opens || follows("with do go take pick prefer use like for try and or");
        let is_choice = if is_label {
            follows(OPTION_NOUNS) || (stands_alone && (is_picked || is_terse))
        } else {
            stands_alone && (follows(OPTION_NOUNS) || (is_picked && is_terse))
        };
        is_choice.then_some(place)
    }
}

/// The place, from 0, that a line gives itself: "2.", "(b)", "**Option B:**" or "### 2)".
fn label(line: &str) -> Option<usize> {
    let line = line.trim_start_matches(['#', '*', '-', '(', ' ']);
    let named = line
        .split_once(' ')
        .filter(|(noun, _)| OPTION_NOUNS.split(' ').any(|known| noun.eq_ignore_ascii_case(known)));
    let mut characters = named.map_or(line, |(_, rest)| rest).chars();
    let place = match characters.next()?.to_ascii_lowercase() {
        digit @ '1'..='9' => digit as usize - '1' as usize,
        letter @ 'a'..='f' => letter as usize - 'a' as usize,
        _ => return None,
    };
    let mark = characters.next().unwrap_or(':');
    (".):、".contains(mark) || (named.is_some() && !mark.is_alphanumeric())).then_some(place)
}
