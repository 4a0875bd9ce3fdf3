//! Putting one trial to every server in turn.

use anyhow::Result;

use crate::contender::Contender;
use crate::measure::table::{Better, medians, medians_by_turns, row};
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

    pub fn each<const N: usize>(
        &self,
        trial: impl Fn(&Contender) -> Result<[f64; N]>,
    ) -> Result<Vec<[f64; N]>> {
        medians_by_turns(self.runs, self.contenders.len(), |at| {
            self.contenders[at].attempt(&trial)
        })
    }

    pub fn ours<const N: usize>(
        &self,
        trial: impl Fn(&Contender) -> Result<[f64; N]>,
    ) -> Result<[f64; N]> {
        medians(self.runs, || trial(self.oxlair()))
    }

    /// Prints one column of what [`Self::each`] gave, beside the best build of each peer.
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
