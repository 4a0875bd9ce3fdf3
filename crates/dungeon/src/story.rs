//! A dungeon as a story: any page's links or text, on demand.

use oxlair_diagnostic::{Diagnostic, Sources};
use oxlair_story::{About, Fact, Fault, Links, Role, Story, Text, Unreached, Upcoming};

use crate::coverage::Coverage;
use crate::directory::{INVENTORY, Page};
use crate::evaluate::{Event, Scope};
use crate::known::{Knowledge, Known};
use crate::macros::Expansion;
use crate::parse::Game;

use crate::program::{Link, Step};
use crate::survey::{Survey, Targets, Trouble};

/// How many names may be compared, in all, in search of suggestions for dead links.
const SUGGESTION_BUDGET: usize = 2_000_000;

pub struct Dungeon {
    game: Game,
    expansion: Expansion,
    coverage: Coverage,
    known: Known,
    /// Whether any inventory has a link or a value in it, so that a proof must visit them.
    inventories_matter: bool,
    suggestion_budget: usize,
    troubles: Vec<Trouble>,
    scratch: String,
}

impl Game {
    pub fn listed_instances(&self) -> impl Iterator<Item = u32> {
        let listed = self.program.rooms.iter().filter(|room| !room.is_open);
        listed.flat_map(|room| room.first_instance..room.first_instance + room.rows)
    }

    #[inline]
    pub fn scope<'a>(&'a self, text: &'a str, page: Page) -> Scope<'a> {
        let room = self.directory.room(&self.program, page.instance);
        Scope {
            text,
            program: &self.program,
            directory: &self.directory,
            row: room.map_or(0, |room| page.instance - room.first_instance),
            state: page.state,
        }
    }
}

impl Dungeon {
    pub(crate) fn new(game: Game, known: Known, expansion: Expansion) -> Self {
        let program = &game.program;
        let mut blurb_steps = program.blurbs.iter().flat_map(Clone::clone);
        Self {
            inventories_matter: blurb_steps
                .any(|step| !matches!(program.steps[step as usize], Step::Text(_) | Step::Newline)),
            coverage: Coverage::new(&game),
            known,
            troubles: Vec::new(),
            suggestion_budget: SUGGESTION_BUDGET,
            scratch: String::new(),
            game,
            expansion,
        }
    }

    fn scope(&self, page: Page) -> Scope<'_> {
        self.game.scope(&self.expansion.text, page)
    }

    /// Leaves what is wrong with the page in `troubles`.
    #[inline]
    fn survey(&mut self, page: Page, links: &mut Links, plan: Option<u32>) -> Role {
        self.troubles.clear();
        let survey = Survey {
            scope: self.game.scope(&self.expansion.text, page),
            targets: Targets::Pages {
                wants_inventories: self.inventories_matter || !links.asides_optional(),
                links,
            },
            branches: &mut self.coverage.branches,
            troubles: &mut self.troubles,
            scratch: &mut self.scratch,
            role: if page.instance == INVENTORY {
                Role::Aside
            } else {
                Role::Room
            },
        };
        survey.run(page, plan.map(|plan| &*self.known.plans[plan as usize]))
    }
}

impl Story for Dungeon {
    fn about(&self) -> About {
        self.game.about.clone()
    }

    fn sources(&self) -> &Sources {
        self.expansion.sources()
    }

    fn start(&mut self) -> Vec<u8> {
        self.game.directory.start.unwrap_or_default().bytes()
    }

    fn expect(&self, upcoming: Upcoming) {
        self.known.warm(upcoming);
    }

    fn links(&mut self, page: &[u8], links: &mut Links) -> Role {
        let page = Page::decode(page);
        let mut plan = None;
        if let Some(&knowledge) = self.known.instances.get(page.instance as usize) {
            self.coverage.instances[page.instance as usize] = true;
            match knowledge {
                Knowledge::None => self.known.prepare(&self.game, &self.expansion.text, page),
                Knowledge::Plan(number) => plan = Some(number),
                Knowledge::Surveyed { role, start, end } => {
                    self.known.push_targets(start, end, links);
                    return role;
                }
            }
        }
        let role = self.survey(page, links, plan);
        for trouble in &self.troubles {
            // The target may well be the room that could not be read.
            if !(self.game.has_broken_rooms && matches!(trouble, Trouble::DeadLink(_))) {
                links.fault(trouble.fault(self.scope(page)));
            }
        }
        role
    }

    fn text(&mut self, page: &[u8], text: &mut Text) {
        let page = Page::decode(page);
        let scope = self.scope(page);
        // Whatever fails here is left out, and `links` reports it.
        scope.run_page(page, |event| {
            let Event::Step(step) = event else { return };
            match step {
                Step::Text(at) => text.prose().push_str(&scope.text[at]),
                Step::Show(value) => drop(scope.show(value, text.prose())),
                Step::Newline => text.prose().push('\n'),
                Step::Link(id) => {
                    let Link { label, target, .. } = scope.program.links[id as usize];
                    text.link("", |out| {
                        drop(scope.write(if label.is_empty() { target } else { label }, out))
                    });
                }
                Step::RoomNumber(_) => text.number(),
                Step::RandomStart => text.random_start(),
                Step::RandomOr => text.random_or(),
                Step::RandomEnd => text.random_end(),
                Step::Branch(_) | Step::Jump(_) | Step::Ending(_) => {}
            }
        });
    }

    fn name(&mut self, page: &[u8], name: &mut String) {
        self.game
            .directory
            .write_name(&self.game.program, Page::decode(page), name);
    }

    fn find(&mut self, name: &str) -> Option<Vec<u8>> {
        self.game
            .directory
            .find(&self.game.program, name)
            .map(Page::bytes)
    }

    fn place(&mut self, page: &[u8]) -> String {
        let page = Page::decode(page);
        match self.game.directory.room(&self.game.program, page.instance) {
            Some(room) => self.scope(page).place(room.name),
            None => "Inventory".to_owned(),
        }
    }

    fn facts(&mut self, page: &[u8]) -> Vec<Fact> {
        let page = Page::decode(page);
        let (scope, states) = (self.scope(page), &self.game.program.states);
        let Some(room) = self.game.directory.room(&self.game.program, page.instance) else {
            return states.facts(page.state);
        };
        // The first list of states says where the player is, and any others where links lead.
        let mut state = room.is_open.then_some(page.state);
        let mut others = Vec::new();
        for (fact, held) in scope.bindings(room) {
            state = state.or(held);
            others.extend(held.is_none().then_some(fact));
        }
        state
            .into_iter()
            .flat_map(|state| states.facts(state))
            .chain(others)
            .collect()
    }

    fn explain(&mut self, page: &[u8], fault: Fault) -> Diagnostic {
        let page = Page::decode(page);
        self.survey(page, &mut Links::default(), None);
        let scope = self.game.scope(&self.expansion.text, page);
        let trouble = self
            .troubles
            .drain(..)
            .find(|trouble| trouble.fault(scope) == fault);
        let mut diagnostic = match trouble.expect("a page has the same faults each time") {
            Trouble::Error(diagnostic) => *diagnostic,
            Trouble::DeadLink(link) => scope.dead_link(
                &scope.program.links[link as usize],
                &mut self.suggestion_budget,
            ),
        };
        if let Some(room) = self.game.directory.room(&self.game.program, page.instance) {
            let instance = self.scope(page).describe_instance(room);
            diagnostic = diagnostic.note(room.name_at.span(), format!("in the room {instance}"));
        }
        self.expansion.locate(diagnostic)
    }

    fn listed(&self, visit: &mut dyn FnMut(&[u8])) {
        let mut bytes = Vec::new();
        let program = &self.game.program;
        let instances = self.game.listed_instances();
        let inventories =
            (program.states.declared_inventories()).map(|state| (INVENTORY, state.into()));
        for (instance, state) in instances.map(|instance| (instance, 0)).chain(inventories) {
            bytes.clear();
            Page { instance, state }.encode(&mut bytes);
            visit(&bytes);
        }
    }

    fn rank(&self, page: &[u8]) -> u32 {
        match Page::decode(page) {
            Page {
                instance: INVENTORY,
                state,
            } => self
                .game
                .directory
                .instances()
                .saturating_add(state.try_into().unwrap_or(u32::MAX)),
            page => page.instance,
        }
    }

    fn unreached(&mut self) -> Vec<Unreached> {
        for instance in Vec::from_iter(self.game.listed_instances()) {
            if self.coverage.instances[instance as usize]
                && matches!(
                    self.known.instances[instance as usize],
                    Knowledge::Surveyed { .. }
                )
            {
                self.survey(Page { instance, state: 0 }, &mut Links::default(), None);
            }
        }
        self.coverage.unreached(&self.game, &self.expansion)
    }
}
