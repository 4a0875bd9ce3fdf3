//! Putting one trial to every server in turn.

use anyhow::Result;

use crate::abreast::{Entrant, Trial};
use crate::contender::Contender;
use crate::measure::table::{Better, medians, row};
use crate::moo::Family;

pub struct Suite {
    /// oxlair is first.
    pub contenders: Vec<Contender>,
    pub runs: usize,
    pub seconds: u8,
}

impl Suite {
    pub fn oxlair(&self) -> &Contender {
        &self.contenders[0]
    }

    pub fn everybody<'a, const N: usize>(
        &'a self,
        begin: impl Fn(&'a Contender) -> Result<Trial<'a, N>> + Copy + 'a,
    ) -> Vec<Entrant<'a, N>> {
        self.contenders.iter().map(|it| it.enter(begin)).collect()
    }

    pub fn ours<const N: usize>(
        &self,
        trial: impl Fn(&Contender) -> Result<[f64; N]>,
    ) -> Result<[f64; N]> {
        medians(self.runs, || trial(self.oxlair()))
    }

    /// Prints one column of [`Self::everybody`]'s figures, beside the best build of each peer.
    pub fn compare<const N: usize>(
        &self,
        workload: &str,
        better: Better,
        figures: &[[f64; N]],
        column: usize,
    ) {
        for family in Family::ALL {
            let theirs = self
                .contenders
                .iter()
                .zip(figures)
                .filter(|(contender, _)| contender.family() == Some(family));
            let theirs = theirs.map(|(_, figures)| figures[column]);
            row(workload, better, figures[0][column], family.name(), theirs);
        }
    }
}
