//! A dungeon as a story: any page's links or text, on demand.

use oxlair_diagnostic::{Diagnostic, Sources};
use oxlair_story::{About, Fact, Fault, Links, Role, Story, Text, Unreached, Upcoming};

use crate::coverage::Coverage;
use crate::directory::{Directory, INVENTORY, Page};
use crate::evaluate::{Event, Scope};

use crate::known::{Knowledge, Known};
use crate::macros::Expansion;
use crate::program::{Link, Program, Step};
use crate::survey::{Survey, Targets, Trouble};

/// How many names may be compared, in all, in search of suggestions for dead links.
const SUGGESTION_BUDGET: usize = 2_000_000;

/// Each is compared with the others, and far fewer are shown.
const MAX_FAULTS_ON_A_PAGE: usize = 1000;

pub struct Dungeon {
    game: Game,
    coverage: Coverage,
    known: Known,
    /// Whether any inventory has a link or a value in it, so that a proof must visit them.
    inventories_matter: bool,
    suggestion_budget: usize,
    troubles: Vec<Trouble>,
    scratch: String,
}

/// All that compiling has made. Nothing here changes as it is explored.
pub(crate) struct Game {
    pub about: About,
    pub expansion: Expansion,
    pub program: Program,
    pub directory: Directory,
    /// Some room's instances could not be named, so a link that seems dead may not be.
    pub has_broken_rooms: bool,
}

impl Game {
    pub fn listed_instances(&self) -> impl Iterator<Item = u32> {
        let Program { rooms, forms, .. } = &self.program;
        let listed = rooms
            .iter()
            .filter(|room| !forms[room.form as usize].is_open);
        listed.flat_map(|room| room.instances())
    }

    #[inline]
    pub fn scope_of(&self, instance: u32) -> Scope<'_> {
        Scope::new(&self.expansion, &self.program, &self.directory).in_instance(instance)
    }

    #[inline]
    pub fn scope(&self, page: Page) -> Scope<'_> {
        Scope {
            state: page.state,
            ..self.scope_of(page.instance)
        }
    }
}

impl Dungeon {
    pub(crate) fn new(game: Game) -> Self {
        let program = &game.program;
        let mut blurb_steps = program.blurbs.iter().flat_map(Clone::clone);
        Self {
            inventories_matter: blurb_steps
                .any(|step| !matches!(program.steps[step as usize], Step::Text(_) | Step::Newline)),
            coverage: Coverage::new(&game),
            known: Known::new(&game),
            troubles: Vec::new(),
            suggestion_budget: SUGGESTION_BUDGET,
            scratch: String::new(),
            game,
        }
    }

    /// Leaves what is wrong with the page in `troubles`.
    #[inline]
    fn survey(&mut self, page: Page, links: &mut Links, plan: Option<u32>) -> Role {
        self.troubles.clear();
        let survey = Survey {
            scope: &self.game.scope(page),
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
        survey.run(plan.map(|plan| &*self.known.plans[plan as usize]))
    }
}

impl Story for Dungeon {
    fn about(&self) -> About {
        self.game.about.clone()
    }

    fn sources(&self) -> &Sources {
        &self.game.expansion.sources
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
                Knowledge::None => self.known.prepare(&self.game, page),
                Knowledge::Plan(number) => plan = Some(number),
                Knowledge::Surveyed { role, start, count } => {
                    for &rank in self.known.targets(start, count) {
                        links.push_with(|bytes| self.game.directory.ranked(rank).encode(bytes));
                    }
                    return role;
                }
            }
        }
        let role = self.survey(page, links, plan);
        for trouble in self.troubles.iter().take(MAX_FAULTS_ON_A_PAGE) {
            // The target may well be the room that could not be read.
            if !(self.game.has_broken_rooms && matches!(trouble, Trouble::DeadLink(_))) {
                links.fault(trouble.fault(&self.game.scope(page)));
            }
        }
        role
    }

    fn text(&mut self, page: &[u8], text: &mut Text) {
        let page = Page::decode(page);
        let scope = self.game.scope(page);
        // Whatever fails here is left out, and `links` reports it.
        scope.run_page(
            #[inline(always)]
            |event| {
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
            },
        );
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
        let scope = self.game.scope(Page::decode(page));
        match scope.form() {
            Some(form) => scope.place(form.name),
            None => "Inventory".to_owned(),
        }
    }

    fn facts(&mut self, page: &[u8]) -> Vec<Fact> {
        let page = Page::decode(page);
        let (scope, states) = (self.game.scope(page), &self.game.program.states);
        let Some(form) = scope.form() else {
            return states.facts(page.state);
        };
        // The first list of states says where the player is, and any others where links lead.
        let mut state = form.is_open.then_some(page.state);
        let mut others = Vec::new();
        for (fact, held) in scope.bindings(form) {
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
        let scope = self.game.scope(page);
        let trouble = self
            .troubles
            .drain(..)
            .find(|trouble| trouble.fault(&scope) == fault);
        let mut diagnostic = match trouble.expect("a page has the same faults each time") {
            Trouble::Error(diagnostic) => *diagnostic,
            Trouble::DeadLink(link) => scope.dead_link(
                &scope.program.links[link as usize],
                &mut self.suggestion_budget,
            ),
        };
        if let Some(form) = scope.form() {
            let instance = scope.describe_instance(form);
            diagnostic = diagnostic.note(form.name_at.span(), format!("in the room {instance}"));
        }
        self.game.expansion.locate(scope.claim(diagnostic))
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

    #[inline]
    fn rank(&self, page: &[u8]) -> u32 {
        self.game.directory.rank(Page::decode(page))
    }

    fn unreached(&mut self) -> Vec<Unreached> {
        // What was surveyed in advance has marked no branches.
        for instance in 0..self.game.directory.instances() {
            if self.coverage.instances[instance as usize]
                && matches!(
                    self.known.instances[instance as usize],
                    Knowledge::Surveyed { .. }
                )
            {
                self.survey(Page { instance, state: 0 }, &mut Links::default(), None);
            }
        }
        self.coverage.unreached(&self.game)
    }
}
