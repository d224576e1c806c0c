//! Compares an agent's version with those that Loom is tested with.

use std::cmp::Ordering;

use crate::Product;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Version {
    numbers: [u64; 3],
    /// A preview comes before its release.
    is_release: bool,
}

impl Product {
    /// What to tell the user of a program that prints this for `--version`, unless it is tested.
    pub fn untested(&self, printed: &str) -> Option<String> {
        let found = printed.split_whitespace().find_map(Version::parse);
        let major = |version: &Version| version.numbers[0];
        let same_line =
            |it: &&&str| Version::parse(it).as_ref().map(major) == found.as_ref().map(major);
        let tested = self.tested.iter().find(same_line).or(self.tested.first())?;
        let (relation, step) = match found.map(|found| Some(found).cmp(&Version::parse(tested))) {
            Some(Ordering::Equal) => return None,
            Some(Ordering::Less) => ("is older than", "update it"),
            Some(Ordering::Greater) => ("is newer than", "update Loom, or go back to that one"),
            None => ("cannot be compared with", "install that one"),
        };
        Some(format!(
            "This version {relation} {tested}, which Loom is tested with. If it misbehaves, {step}."
        ))
    }
}

impl Version {
    fn parse(word: &str) -> Option<Self> {
        let word = word.trim_start_matches('v').split('+').next()?;
        let (numbers, is_release) = word.split_once('-').map_or((word, true), |it| (it.0, false));
        let mut numbers = numbers.split('.').map(|number| number.parse().ok());
        Some(Self { numbers: [numbers.next()??, numbers.next()??, numbers.next()??], is_release })
    }
}

#[cfg(test)]
mod tests {
    use crate::acp::OpenCode;
    use crate::{Adapter, Product};

    #[test]
    fn a_version_is_held_against_the_tested_one_of_its_line() {
        let product = Product { tested: &["2.10.5", "1.19.5"], ..OpenCode.product().unwrap() };
        for (printed, expected) in [
            ("2.10.5 (Some Agent)", None),
            ("some-cli v1.19.5+build.7", None),
            ("2.9.99", Some("older than 2.10.5")),
            ("2.10.5-preview.1", Some("older than 2.10.5")),
            ("1.20.0", Some("newer than 1.19.5")),
            ("3.0.0", Some("newer than 2.10.5")),
            ("0.9.0", Some("older than 2.10.5")),
            ("nightly 2.10", Some("compared with 2.10.5")),
            ("", Some("compared with 2.10.5")),
        ] {
            let words = product.untested(printed);
            assert_eq!(words.is_some(), expected.is_some(), "{printed}");
            assert!(words.unwrap_or_default().contains(expected.unwrap_or_default()), "{printed}");
        }
    }
}
