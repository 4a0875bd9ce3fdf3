//! Finding a page's links and faults without writing its text.

use oxlair_diagnostic::Diagnostic;
use oxlair_story::{Fault, FaultKind, Links, Role};

use crate::directory::{Directory, INVENTORY, Page};
use crate::evaluate::{Event, Outcome, Scope};
use crate::plan::Move;
use crate::program::{Expr, ExprId, Link, Part, Phrase, Step};
use crate::strings::Strings;

pub enum Trouble {
    Error(Box<Diagnostic>),
    DeadLink(u32),
}

/// Where a survey puts what the links lead to.
pub enum Targets<'a> {
    Pages {
        links: &'a mut Links,
        wants_inventories: bool,
    },
    /// To be looked up later, many at a time.
    Names(&'a mut Strings),
}

/// One page's survey, in progress.
pub struct Survey<'a> {
    pub scope: &'a Scope<'a>,
    pub targets: Targets<'a>,
    /// Each branch that is entered gets marked here.
    pub branches: &'a mut [bool],
    pub troubles: &'a mut Vec<Trouble>,
    pub scratch: &'a mut String,
    pub role: Role,
}

impl Trouble {
    pub fn fault(&self, scope: &Scope) -> Fault {
        let (site, kind) = match self {
            Trouble::Error(diagnostic) => (diagnostic.span.start, FaultKind::Error),
            Trouble::DeadLink(link) => (
                scope.program.links[*link as usize].at.start,
                FaultKind::DeadLink,
            ),
        };
        // Rooms of one shape have the same text, but each has its own mistakes.
        let room = scope.room.map_or(0, |room| room.first_instance);
        Fault {
            site: u64::from(room) << 32 | u64::from(site),
            kind,
        }
    }
}

impl Survey<'_> {
    #[inline]
    pub fn run(mut self, plan: Option<&[Move]>) -> Role {
        let scope = self.scope;
        let shift = scope.room.map_or(0, |room| room.branch_shift);
        self.branches = &mut self.branches[shift as usize..];
        match plan {
            Some(plan) => scope.run_plan(
                plan,
                #[inline(always)]
                |event| self.visit(event),
            ),
            None => scope.run_page(
                #[inline(always)]
                |event| self.visit(event),
            ),
        }
        self.role
    }

    #[inline(always)]
    fn visit(&mut self, event: Event) {
        match event {
            Event::Entered(branch) => self.branches[branch as usize] = true,
            Event::Target(page) => self.push(page),
            Event::Failed(failure) => self.note(Err(failure)),
            Event::Step(Step::Ending(ending)) => self.role = ending,
            Event::Step(Step::Show(value)) => self.note(self.scope.check(value)),
            Event::Step(Step::Link(id) | Step::RoomNumber(id)) => self.link(id),
            Event::Step(_) => {}
        }
    }

    #[inline(always)]
    fn push(&mut self, mut page: Page) {
        let (links, wants_inventories) = match &mut self.targets {
            Targets::Pages {
                links,
                wants_inventories,
            } => (links, *wants_inventories),
            Targets::Names(names) => {
                let Scope {
                    directory, program, ..
                } = self.scope;
                return names.push_with(|name| directory.write_name(program, page, name));
            }
        };
        if page.instance == INVENTORY {
            if !wants_inventories {
                return;
            }
            page = Directory::open_page(self.scope.program, INVENTORY, page.state);
        }
        links.push_with(|bytes| page.encode(bytes));
    }

    #[inline]
    fn note(&mut self, outcome: Outcome<()>) {
        if let Err(Some(diagnostic)) = outcome {
            self.troubles.push(Trouble::Error(diagnostic));
        }
    }

    fn link(&mut self, id: u32) {
        let link = &self.scope.program.links[id as usize];
        match &mut self.targets {
            Targets::Names(names) if !link.by_number => {
                let written = names.push_with(|name| self.scope.write(link.target, name));
                self.note(written);
            }
            _ => match self.scope.follow(link, self.scratch) {
                Ok(Some(page)) => self.push(page),
                outcome => {
                    if let Targets::Pages { links, .. } = &mut self.targets {
                        links.push_dead();
                    }
                    self.troubles
                        .extend(outcome.is_ok().then_some(Trouble::DeadLink(id)));
                    self.note(outcome.map(drop));
                }
            },
        }
        let Phrase::Parts { start, end } = link.label else {
            return;
        };
        for &part in &self.scope.program.parts[start as usize..end as usize] {
            if let Part::Show { value, .. } = part {
                self.note(self.scope.check(value));
            }
        }
    }
}

impl Scope<'_> {
    #[inline]
    pub fn run_page(&self, mut visit: impl FnMut(Event)) {
        match self.form() {
            Some(form) => self.run(form.steps.clone(), visit),
            None => self.run_inventory(&mut visit),
        }
    }

    fn run_inventory(&self, visit: &mut dyn FnMut(Event)) {
        for blurb in self.program.states.inventory(self.state) {
            self.run(self.program.blurbs[blurb as usize].clone(), &mut *visit);
        }
    }

    #[inline]
    fn target<'s>(&'s self, link: &Link, scratch: &'s mut String) -> Outcome<&'s str> {
        Ok(match link.target {
            Phrase::Literal(at) => &self.text[at],
            parts => {
                scratch.clear();
                self.write(parts, scratch)?;
                scratch
            }
        })
    }

    /// `None` for a dead link.
    #[inline]
    pub fn follow(&self, link: &Link, scratch: &mut String) -> Outcome<Option<Page>> {
        let name = self.target(link, scratch)?;
        if link.by_number
            && let Ok(number) = name.parse()
        {
            return Ok(self.directory.find_number(self.program, number));
        }
        Ok(self.directory.find(self.program, name))
    }

    #[inline]
    fn check(&self, value: ExprId) -> Outcome<()> {
        match self.program.expressions[value as usize] {
            Expr::Filling { .. } | Expr::Number(_) => Ok(()),
            Expr::List(set) => self.members(set, self.place_of(value)).map(drop),
            _ => self.value(value).map(drop),
        }
    }
}
