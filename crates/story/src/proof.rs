//! What an explored story proves.

use std::collections::BTreeMap;

use oxlair_diagnostic::{Diagnostic, Severity};
use rustc_hash::FxHashSet;

use crate::{Click, Fact, FaultKind, Graph, Role, Stop, Story, Unreached, count};

/// An author mends a few at a time, and each costs a path and a search for suggestions.
const MAX_TRAPS: usize = 5;
const MAX_PROBLEMS: usize = 100;
/// How many pages are described in looking for other traps, or for what multiplies states.
const SAMPLE: usize = 20_000;
const CLICKS_IN_A_HINT: usize = 12;

#[derive(Debug)]
pub struct Proof {
    /// Both counts leave out asides, and pages that no player can reach.
    pub pages: usize,
    pub links: usize,
    pub verdict: Verdict,
    /// How many pages leave a player stuck, if that is known.
    pub stuck: Option<usize>,
    /// The nearest comes first.
    pub traps: Vec<Trap>,
    /// A command that races a timer, if no page is stuck but a player who pauses can be.
    pub slow_trap: Option<String>,
    pub unreached: Vec<Unreached>,
    pub untried: Vec<String>,
    pub stop: Option<Stop>,
    pub growth: Vec<Growth>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// With a shortest walkthrough.
    Winnable(Vec<Click>),
    Unwinnable,
    NoWinMarked,
    /// No win was found, but not everything was tried.
    Unknown,
}

/// A shortest way to get stuck. Its last click is the fatal one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trap {
    pub path: Vec<Click>,
    pub place: String,
    pub facts: Vec<Fact>,
}

/// A fact, and how many values it was seen to take.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Growth {
    pub name: String,
    pub values: usize,
}

#[derive(Clone, Debug)]
pub struct Problem {
    pub kind: FaultKind,
    pub diagnostic: Diagnostic,
}

impl Proof {
    pub fn of(story: &mut dyn Story, graph: &Graph) -> Self {
        let complete = graph.is_complete();
        let marks_a_win = story.about().marks_a_win;
        let stuck = (complete && marks_a_win).then(|| graph.stuck());
        let win = (0..graph.in_play).find(|&page| graph.role(page) == Role::Win);
        let verdict = match win {
            Some(page) => Verdict::Winnable(graph.path(story, page)),
            None if !marks_a_win => Verdict::NoWinMarked,
            None if complete => Verdict::Unwinnable,
            None => Verdict::Unknown,
        };
        let stuck = stuck.unwrap_or_default();
        let counted = |&page: &u32| graph.role(page) != Role::Aside;
        let sources = (0..graph.reachable.min(graph.visited())).filter(counted);
        Self {
            pages: (0..graph.reachable).filter(counted).count(),
            links: (sources.map(|page| graph.successors(page).filter(counted).count())).sum(),
            stuck: complete.then(|| stuck.iter().filter(|&&stuck| stuck).count()),
            traps: traps(story, graph, &stuck),
            slow_trap: (graph.slow_trap.clone()).filter(|_| marks_a_win && !stuck.contains(&true)),
            unreached: if complete {
                graph.unreached.clone()
            } else {
                Vec::new()
            },
            untried: graph.untried.clone(),
            stop: graph.stop,
            growth: match graph.stop {
                Some(_) => growth(story, graph),
                None => Vec::new(),
            },
            verdict,
        }
    }

    pub fn can_get_stuck(&self) -> bool {
        self.stuck > Some(0) || self.slow_trap.is_some()
    }

    /// Whether everything that a player could do was tried.
    pub fn is_complete(&self) -> bool {
        self.stop.is_none() && self.untried.is_empty()
    }
}

/// One trap for each pair of rooms that a fatal click joins.
fn traps(story: &mut dyn Story, graph: &Graph, stuck: &[bool]) -> Vec<Trap> {
    let is_stuck = |page: u32| stuck[page as usize];
    let entries = (1..stuck.len() as u32)
        .filter(|&page| !is_stuck(0) && is_stuck(page) && !is_stuck(graph.parent(page)));
    let mut seen = FxHashSet::default();
    let mut traps = Vec::new();
    for page in entries.take(SAMPLE) {
        let bytes = graph.pages.get(page);
        let place = story.place(&bytes);
        let from = story.place(&graph.pages.get(graph.parent(page)));
        if seen.insert((from, place.clone())) {
            traps.push(Trap {
                path: graph.path(story, page),
                place,
                facts: story.facts(&bytes),
            });
            if traps.len() == MAX_TRAPS {
                break;
            }
        }
    }
    traps
}

/// The facts that vary among the pages found, the most varied first.
pub fn growth(story: &mut dyn Story, graph: &Graph) -> Vec<Growth> {
    let mut values: BTreeMap<String, FxHashSet<String>> = BTreeMap::new();
    let pages = graph.pages.len() as u64;
    for index in 0..pages.min(SAMPLE as u64) {
        // A prime stride cannot fall into step with a pattern among the pages.
        let page = (index * 4_294_967_311 % pages) as u32;
        for fact in story.facts(&graph.pages.get(page)) {
            values.entry(fact.name).or_default().insert(fact.value);
        }
    }
    let mut growth: Vec<Growth> = (values.into_iter())
        .map(|(name, values)| Growth {
            name,
            values: values.len(),
        })
        .filter(|growth| growth.values > 1)
        .collect();
    growth.sort_by_key(|growth| std::cmp::Reverse(growth.values));
    growth
}

/// The faults that exploring met, each worded once, the gravest first, and how many more there are.
pub fn problems(story: &mut dyn Story, graph: &Graph) -> (Vec<Problem>, usize) {
    let mut faults: Vec<_> = graph.faults.iter().collect();
    faults.sort_by_key(|(fault, sighting)| {
        let reachable = sighting.first_page < graph.reachable;
        std::cmp::Reverse((fault.kind, reachable))
    });
    let left_out = faults.len().saturating_sub(MAX_PROBLEMS);
    faults.truncate(MAX_PROBLEMS);
    faults.sort_by_key(|(fault, _)| **fault);
    let problems = faults.into_iter().map(|(&fault, sighting)| {
        let page = sighting.first_page;
        let mut diagnostic = story.explain(&graph.pages.get(page), fault);
        if sighting.pages > 1 {
            let states = count(sighting.pages, "state");
            diagnostic = diagnostic.hint(format!("this happens in {states}"));
        }
        if page >= graph.reachable {
            diagnostic = diagnostic.hint("no player can reach this room in this state");
            if fault.kind == FaultKind::DeadLink {
                diagnostic.severity = Severity::Warning;
            }
        } else if page != 0 {
            diagnostic = diagnostic.hint(directions(&graph.path(story, page)));
        }
        Problem {
            kind: fault.kind,
            diagnostic,
        }
    });
    (problems.collect(), left_out)
}

fn directions(path: &[Click]) -> String {
    let quote = |clicks: &[Click]| {
        let labels: Vec<_> = (clicks.iter().map(|click| format!("\"{}\"", click.label))).collect();
        labels.join(", ")
    };
    // Writing out a path of a million clicks would bury the error.
    if path.len() <= 4 * CLICKS_IN_A_HINT {
        return format!("a player gets here by clicking {}", quote(path));
    }
    format!(
        "a player gets here in {}: {}, and so on to {}",
        count(path.len(), "click"),
        quote(&path[..CLICKS_IN_A_HINT]),
        quote(&path[path.len() - CLICKS_IN_A_HINT..])
    )
}
