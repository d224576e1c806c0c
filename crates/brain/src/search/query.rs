//! What a query asks for, in the index's terms.

use std::ops::Range;

use loompad_store::{Shape, is_filler, visit_terms, visit_terms_starting};

/// A longer text is read as far as these allow, so that time does not follow its size.
const QUERY_BYTES: usize = 4_000;
const CLAUSES: usize = 32;

/// Some of a query's terms, a bit for each.
pub type TermSet = u128;

/// One thing to look for. A text has it if it has all the terms of any of these sets.
#[derive(PartialEq)]
pub struct Clause(Vec<TermSet>);

impl Clause {
    pub fn holds(&self, found: TermSet) -> bool {
        self.0.iter().any(|terms| terms & !found == 0)
    }
}

#[derive(Default)]
pub struct Query {
    terms: Vec<String>,
    pub clauses: Vec<Clause>,
}

/// A query's term in a text.
pub struct Match {
    pub range: Range<usize>,
    pub term: TermSet,
}

/// A run of pieces that touch: a word, an identifier, a path or a stretch of Chinese.
#[derive(Default)]
struct Compound {
    pieces: Vec<String>,
    pairs: Vec<String>,
    /// The whole as one word, as someone may have typed it.
    whole: Option<String>,
    is_unspaced: bool,
    is_filler: bool,
}

impl Query {
    pub fn parse(text: &str) -> Self {
        let mut compounds = compounds(&text[..text.floor_char_boundary(QUERY_BYTES)]);
        if !compounds.iter().all(|compound| compound.is_filler) {
            compounds.retain(|compound| !compound.is_filler);
        }
        let mut query = Self::default();
        for Compound { pieces, pairs, whole, is_unspaced, .. } in &compounds {
            if pairs.is_empty() {
                query.add(&[pieces]);
            } else if *is_unspaced {
                pairs.chunks(1).for_each(|pair| query.add(&[pair]));
            } else {
                // Its parts anywhere are a match, and its parts in their order are a better one.
                query.add(&[pieces, whole.as_slice()]);
                query.add(&[pairs]);
            }
        }
        query
    }

    /// How many terms it has.
    pub fn size(&self) -> usize {
        self.terms.len()
    }

    /// A clause that holds only where all the others do.
    pub fn everything(&self) -> Clause {
        Clause(vec![self.clauses.iter().fold(0, |all, clause| all | clause.0[0])])
    }

    pub fn alternatives(&self, clause: &Clause) -> Vec<Vec<&str>> {
        let spell = |set: &TermSet| {
            let numbered = self.terms.iter().enumerate();
            numbered.filter(|(bit, _)| set >> bit & 1 == 1).map(|(_, term)| &**term).collect()
        };
        clause.0.iter().map(spell).collect()
    }

    /// The terms in `text` that help to satisfy a clause, by where they start.
    pub fn matches(&self, text: &str) -> Vec<Match> {
        let mut matches = Vec::new();
        let mut is_initial = [false; 256];
        self.terms
            .iter()
            .flat_map(|term| term.bytes().next())
            .for_each(|it| is_initial[usize::from(it)] = true);
        visit_terms_starting(
            text,
            |first| is_initial[usize::from(first)],
            |term| {
                if let Some(bit) = self.terms.iter().position(|wanted| wanted == term.text) {
                    matches.push(Match { range: term.range, term: 1 << bit });
                }
            },
        );
        let found = terms_of(&matches);
        let sets = self.clauses.iter().flat_map(|clause| &clause.0);
        let useful = sets.filter(|&set| set & !found == 0).fold(0, |all, set| all | set);
        matches.retain(|found| found.term & useful != 0);
        matches.sort_by_key(|found| found.range.start);
        matches
    }

    fn add(&mut self, alternatives: &[&[String]]) {
        let sets = alternatives.iter().map(|terms| self.set_of(terms)).filter(|&set| set != 0);
        let clause = Clause(sets.collect());
        if !clause.0.is_empty() && self.clauses.len() < CLAUSES && !self.clauses.contains(&clause) {
            self.clauses.push(clause);
        }
    }

    fn set_of(&mut self, terms: &[String]) -> TermSet {
        let bits = terms.iter().filter_map(|term| {
            if !self.terms.contains(term) && self.terms.len() < TermSet::BITS as usize {
                self.terms.push(term.clone());
            }
            self.terms.iter().position(|known| known == term)
        });
        bits.fold(0, |set, bit| set | 1 << bit)
    }
}

pub fn terms_of(matches: &[Match]) -> TermSet {
    matches.iter().fold(0, |set, found| set | found.term)
}

fn compounds(text: &str) -> Vec<Compound> {
    let mut compounds: Vec<Compound> = Vec::new();
    visit_terms(text, |term| match (term.shape, &mut compounds[..]) {
        (Shape::Word | Shape::Glyph, _) => compounds.push(Compound {
            pieces: vec![term.text.to_owned()],
            is_unspaced: term.shape == Shape::Glyph,
            is_filler: is_filler(&text[term.range]),
            ..Compound::default()
        }),
        (Shape::Pair, [.., compound, last]) => {
            compound.pieces.append(&mut last.pieces);
            compound.whole = compound.pairs.is_empty().then(|| term.text.to_owned());
            compound.pairs.push(term.text.to_owned());
            compound.is_filler = false;
            compounds.pop();
        }
        (Shape::Identifier, [.., compound]) => compound.whole = Some(term.text.to_owned()),
        _ => {}
    });
    compounds
}
