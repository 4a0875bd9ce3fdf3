//! Comparing what was received with what was expected, and rewriting the expected lines.

use std::collections::{BTreeMap, BTreeSet};

use unicode_normalization::UnicodeNormalization;

use crate::Fault;
use crate::script::{Expected, Step};

const WILDCARD: &str = "...";

pub struct Received {
    pub who: String,
    pub text: String,
}

pub struct Mismatch {
    step: Step,
    received: Vec<Received>,
}

/// Order matters for each player, but not between players.
pub fn check(step: &Step, received: Vec<Received>) -> Option<Mismatch> {
    let mut expected: Vec<_> = step.expected.as_ref()?.iter().collect();
    let mut actual: Vec<_> = received.iter().collect();
    expected.sort_by_key(|line| &line.who);
    actual.sort_by_key(|line| &line.who);
    let agrees = expected.len() == actual.len()
        && expected
            .iter()
            .zip(actual)
            .all(|(one, other)| one.fits(other));
    let step = step.clone();
    (!agrees).then_some(Mismatch { step, received })
}

impl Expected {
    fn fits(&self, received: &Received) -> bool {
        let composed = |text: &str| text.trim_end().nfc().collect::<String>();
        self.who == received.who && matches(&composed(&self.pattern), &composed(&received.text))
    }
}

fn matches(pattern: &str, text: &str) -> bool {
    let Some((first, rest)) = pattern.split_once(WILDCARD) else {
        return pattern == text;
    };
    let (middle, last) = rest.rsplit_once(WILDCARD).unwrap_or(("", rest));
    let inside = text.strip_circumfix(first, last);
    let mut pieces = middle.split(WILDCARD);
    let found = inside
        .and_then(|inside| pieces.try_fold(inside, |rest, piece| Some(rest.split_once(piece)?.1)));
    found.is_some()
}

fn labelled(who: &str, text: &str) -> String {
    format!("{who}: {text}").trim_end().into()
}

/// Spells out what would make two different lines look the same, such as a no-break space.
fn visible(text: &str) -> String {
    let show = |c: char| match c != ' ' && (c.is_whitespace() || c.is_control()) {
        true => c.escape_unicode().to_string(),
        false => c.into(),
    };
    text.chars().map(show).collect()
}

impl Mismatch {
    /// Each received line with the expected line that stands for it, then the expected lines that
    /// stand for none.
    fn pair(&self) -> (Vec<(&Received, Option<&Expected>)>, Vec<&Expected>) {
        let mut unused: Vec<_> = self.step.expected.iter().flatten().collect();
        let mut claim = |received| {
            let index = unused.iter().position(|line| line.fits(received))?;
            Some(unused.remove(index))
        };
        let pairs = self.received.iter().map(|it| (it, claim(it))).collect();
        (pairs, unused)
    }

    pub fn to_fault(&self) -> Fault {
        let (pairs, missing) = self.pair();
        let is_reordered = missing.is_empty() && pairs.iter().all(|(_, line)| line.is_some());
        let mut message = String::from(match is_reordered {
            true => "the expected lines came in this order instead\n",
            false => "the replies differ (- expected, + received)\n",
        });
        for line in missing {
            message += &format!("  - {}\n", labelled(&line.who, &visible(&line.pattern)));
        }
        for (line, expected) in pairs {
            let mark = if expected.is_some() { ' ' } else { '+' };
            message += &format!("  {mark} {}\n", labelled(&line.who, &visible(&line.text)));
        }
        let line = self.step.line;
        Fault { line, message }
    }

    /// A pattern that still fits is kept, wildcards and all.
    fn corrected_lines(&self) -> Vec<String> {
        let (pairs, _) = self.pair();
        let write = |(line, expected): (&Received, Option<&Expected>)| {
            labelled(&line.who, expected.map_or(&line.text, |it| &it.pattern))
        };
        pairs.into_iter().map(write).collect()
    }
}

/// The text with these steps' expected lines replaced, and all else as it was.
pub fn correct(text: &str, mismatches: &[Mismatch]) -> String {
    let by_place: BTreeMap<_, _> = mismatches
        .iter()
        .map(|it| (it.step.last_line, it))
        .collect();
    let expected = mismatches
        .iter()
        .flat_map(|it| it.step.expected.iter().flatten());
    let stale: BTreeSet<_> = expected.map(|expected| expected.line).collect();
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut corrected = String::new();
    for (line, old) in text.lines().enumerate() {
        let kept = (!stale.contains(&line)).then(|| old.to_owned());
        let added = by_place.get(&line).map(|it| it.corrected_lines());
        for new in kept.into_iter().chain(added.unwrap_or_default()) {
            corrected += &new;
            corrected += line_end;
        }
    }
    corrected
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wildcard_stands_for_any_text_and_the_rest_must_match() {
        assert!(matches("Made #... in ...", "Made #12 in the hall"));
        assert!(matches("Wait...", "Wait..."));
        assert!(matches("...", ""));
        assert!(!matches("Made #...", "I Made #12"));
        assert!(!matches("ab...ba", "aba"));
        assert!(!matches("a...c...b...d", "a b c d"));
    }
}
