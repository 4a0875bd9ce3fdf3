//! Whether what is proved of a player who types at once holds for one who pauses.

use rustc_hash::FxHashSet;

use crate::Graph;

impl Graph {
    /// `with_pauses` has all the pages and links of this graph, and more.
    pub(crate) fn weigh_pauses(&mut self, with_pauses: &Graph, race: String) {
        let doubt = if !with_pauses.is_complete() {
            "there are too many to try"
        } else if with_pauses.rescues_from(self) {
            "one opens another way to win"
        } else if with_pauses.unreached != self.unreached {
            "one leads to rooms or verbs that are not seen without it"
        } else if with_pauses.faults.len() != self.faults.len() {
            "one leads to an error"
        } else {
            self.slow_trap = with_pauses.stuck().contains(&true).then_some(race);
            return;
        };
        self.untried.push(format!(
            "pauses before commands such as {race}, which starts a timer while another runs: {doubt}"
        ));
    }

    /// Whether a page that is stuck in the other graph can be won from in this.
    fn rescues_from(&self, other: &Graph) -> bool {
        let stuck = (0..).zip(other.stuck()).filter(|(_, is_stuck)| *is_stuck);
        let stuck = FxHashSet::from_iter(stuck.map(|(page, _)| other.pages.get(page).to_vec()));
        let mut pages = (0..).zip(self.can_win());
        pages.any(|(page, can_win)| can_win && stuck.contains(&*self.pages.get(page)))
    }
}
