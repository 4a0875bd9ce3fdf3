//! Trials of several programs at once, in short stretches by turns.
//!
//! A shared machine's speed can halve within seconds. Whole trials, one after another, would then
//! compare its moods rather than the programs.

use anyhow::Result;

use crate::measure::table::median_of_each;

/// Each call works for one more stretch, and gives the figures for all of them so far.
pub type Trial<'a, const N: usize> = Box<dyn FnMut() -> Result<[f64; N]> + 'a>;

pub struct Entrant<'a, const N: usize> {
    /// A peer that cannot finish gets figures that are not numbers, and the rest go on.
    peer: Option<&'static str>,
    begin: Box<dyn Fn() -> Result<Trial<'a, N>> + 'a>,
    finished: Vec<[f64; N]>,
    has_failed: bool,
}

impl<'a, const N: usize> Entrant<'a, N> {
    pub fn new(peer: Option<&'static str>, begin: impl Fn() -> Result<Trial<'a, N>> + 'a) -> Self {
        Self {
            peer,
            begin: Box::new(begin),
            finished: Vec::new(),
            has_failed: false,
        }
    }

    /// One that has failed is not waited for again.
    fn attempt<T>(&mut self, work: impl FnOnce(&Self) -> Result<T>) -> Result<Option<T>> {
        if self.has_failed {
            return Ok(None);
        }
        match (work(self), self.peer) {
            (Err(error), Some(peer)) => {
                eprintln!("{peer} failed: {error:#}");
                self.has_failed = true;
                Ok(None)
            }
            (outcome, _) => outcome.map(Some),
        }
    }
}

/// Each entrant's medians over `runs` trials.
pub fn abreast<const N: usize>(
    runs: usize,
    stretches: usize,
    mut entrants: Vec<Entrant<'_, N>>,
) -> Result<Vec<[f64; N]>> {
    for _ in 0..runs {
        let begun = entrants.iter_mut().map(|it| it.attempt(|it| (it.begin)()));
        let mut trials = begun.collect::<Result<Vec<_>>>()?;
        for stretch in 1..=stretches {
            let mut order = Vec::from_iter(entrants.iter_mut().zip(&mut trials));
            // So that none always follows the same other.
            if stretch % 2 == 0 {
                order.reverse();
            }
            for (entrant, trial) in order {
                let Some(work) = trial else { continue };
                match entrant.attempt(|_| work())? {
                    Some(figures) if stretch == stretches => entrant.finished.push(figures),
                    Some(_) => {}
                    None => *trial = None,
                }
            }
        }
    }
    let figures = entrants.iter().map(|it| match it.has_failed {
        true => [f64::NAN; N],
        false => median_of_each(&it.finished),
    });
    Ok(figures.collect())
}
