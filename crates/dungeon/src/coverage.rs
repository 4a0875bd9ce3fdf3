//! Which rooms and branches no player has seen.

use std::hash::BuildHasher;

use oxlair_story::{Unreached, grouped};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::evaluate::Scope;
use crate::limits::MAX_UNREACHED_NAMED;
use crate::program::{Branch, Expr, Part, Program, Room, Step};
use crate::story::Game;

pub struct Coverage {
    pub instances: Vec<bool>,
    /// Each room has its own, even if it shares its form.
    pub branches: Vec<bool>,
}

/// Naming millions would take more memory than the proof.
#[derive(Default)]
struct Findings {
    named: Vec<Unreached>,
    /// The first of the rest, and how many they are.
    rest: Option<(Unreached, usize)>,
}

impl Findings {
    fn add(&mut self, unreached: impl FnOnce() -> Unreached) {
        match &mut self.rest {
            Some((_, more)) => *more += 1,
            None if self.named.len() < MAX_UNREACHED_NAMED => self.named.push(unreached()),
            None => self.rest = Some((unreached(), 1)),
        }
    }
}

impl Coverage {
    pub fn new(game: &Game) -> Self {
        Self {
            instances: vec![false; game.directory.instances() as usize],
            branches: vec![false; game.program.branches_in_rooms],
        }
    }

    pub fn unreached(&self, game: &Game) -> Vec<Unreached> {
        let mut findings = Findings::default();
        self.unreached_rooms(game, &mut findings);
        self.unreached_branches(game, &mut findings);
        findings
            .named
            .extend(findings.rest.map(|(first, more)| Unreached {
                what: format!("{} more from here on, too many to name", grouped(more)),
                span: first.span,
                count: more,
            }));
        findings.named
    }

    fn is_seen(&self, instance: u32) -> bool {
        self.instances[instance as usize]
    }

    /// A room that is reached in one state is not listed for the states in which it is not.
    fn unreached_rooms(&self, game: &Game, findings: &mut Findings) {
        for room in &game.program.rooms {
            if room.instances().all(|instance| self.is_seen(instance)) {
                continue;
            }
            let form = &game.program.forms[room.form as usize];
            let has_states = (game.program.parts_of(form.name))
                .any(|part| matches!(part, Part::Show { is_state: true, .. }));
            let place = |instance: u32| game.scope_of(instance).place(form.name);
            let key = |instance: u32| FxBuildHasher.hash_one(place(instance));
            let seen = room
                .instances()
                .filter(|&instance| has_states && self.is_seen(instance));
            let mut known = FxHashSet::from_iter(seen.map(key));
            let mut span = None;
            for instance in room.instances() {
                if !self.is_seen(instance) && (!has_states || known.insert(key(instance))) {
                    findings.add(|| Unreached {
                        count: 1,
                        what: place(instance),
                        span: *span
                            .get_or_insert_with(|| game.scope_of(instance).trace(form.name_at)),
                    });
                }
            }
        }
    }

    /// A room's branches, and whether a player has been in each.
    fn branches_of<'a>(
        &'a self,
        program: &'a Program,
        room: &Room,
    ) -> impl Iterator<Item = (&'a Branch, bool)> {
        let branches = &program.forms[room.form as usize].branches;
        let seen = self.branches[(branches.start + room.branch_shift) as usize..].iter();
        (program.branches[branches.start as usize..branches.end as usize].iter()).zip(seen.copied())
    }

    /// A branch in a macro counts as seen if it is seen in any use of the macro.
    fn unreached_branches(&self, game: &Game, findings: &mut Findings) {
        let program = &game.program;
        let mut origins = FxHashMap::default();
        let mut origin = |branch: &Branch, room: &Room| {
            *(origins.entry(branch.at.start)).or_insert_with(|| {
                game.expansion
                    .origin_in_a_macro(branch.at.start, room.occurrence)
            })
        };
        let mut known = None;
        for room in &program.rooms {
            if !room.instances().any(|instance| self.is_seen(instance)) {
                continue;
            }
            let mut skip_until = 0;
            for (branch, is_seen) in self.branches_of(program, room) {
                if is_seen || branch.first_step <= skip_until {
                    continue;
                }
                // What lies inside it goes without saying.
                skip_until = branch.otherwise;
                let scope = game.scope_of(room.first_instance);
                if !shows_something(scope, branch) {
                    continue;
                }
                if let Some(written) = origin(branch, room) {
                    let known: &mut FxHashSet<_> = known.get_or_insert_with(|| {
                        let all = (program.rooms.iter()).flat_map(|room| {
                            self.branches_of(program, room).map(move |it| (it, room))
                        });
                        all.filter_map(|((branch, is_seen), room)| {
                            is_seen.then(|| origin(branch, room))?
                        })
                        .collect()
                    });
                    if !known.insert(written) {
                        continue;
                    }
                }
                let name_at = program.forms[room.form as usize].name_at;
                findings.add(|| Unreached {
                    count: 1,
                    what: format!(
                        "`{}` in {}",
                        scope.written(branch.at),
                        scope.written(name_at)
                    ),
                    span: scope.trace(branch.at),
                });
            }
        }
    }
}

/// A branch that holds only `.ERROR` is meant never to be seen.
fn shows_something(scope: Scope, branch: &Branch) -> bool {
    let steps = &scope.program.steps[branch.first_step as usize..branch.otherwise as usize];
    steps.iter().any(|step| match *step {
        Step::Text(at) => !scope.text[at].trim().is_empty(),
        Step::Show(value) => !matches!(scope.program.expressions[value as usize], Expr::Error(_)),
        Step::Link(_) | Step::RoomNumber(_) | Step::Ending(_) => true,
        _ => false,
    })
}
