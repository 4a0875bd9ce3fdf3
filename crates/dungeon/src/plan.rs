//! An open room's steps, worked out in advance for one instance.
//!
//! A proof runs the same instance in millions of states and wants only its links. Most conditions
//! come down to a test of some bits of the state, and most links to setting some. Whatever does not
//! is left to the evaluator, which alone reports errors.

use crate::directory::{INVENTORY, Page};
use crate::evaluate::{Event, Scope};
use crate::program::{
    Expr, ExprId, Form, Item, Link, Named, Operator, Part, Phrase, Set, Step, Values,
};
use crate::states::{Bits, State};

/// Jumps count moves, as the steps' own count steps.
#[derive(Clone, Copy)]
pub enum Move {
    /// Enters the branch if whether the state has these bits is `wanted`.
    Test {
        bits: Bits,
        wanted: bool,
        branch: u32,
        otherwise: u32,
    },
    Ask {
        branch: u32,
        otherwise: u32,
        end: u32,
    },
    Jump(u32),
    /// A link to an instance, in the current state with these bits put in.
    Go {
        instance: u32,
        bits: Bits,
    },
    /// A link to an open instance, in a state that has to be evaluated.
    GoInState {
        instance: u32,
        state: ExprId,
        link: u32,
    },
    Do(Step),
}

/// Whether a condition holds when a state has some bits, or when it does not.
type Test = (Bits, bool);

impl Scope<'_> {
    /// Like [`Scope::run`], without the text.
    #[inline]
    pub fn run_plan(&self, plan: &[Move], mut visit: impl FnMut(Event)) {
        let mut next = 0;
        while let Some(current) = plan.get(next as usize) {
            next += 1;
            match *current {
                Move::Test {
                    bits,
                    wanted,
                    branch,
                    otherwise,
                } => match bits.are_in(self.state) == wanted {
                    true => visit(Event::Entered(branch)),
                    false => next = otherwise,
                },
                Move::Ask {
                    branch,
                    otherwise,
                    end,
                } => next = self.choose(branch, [next, otherwise, end], &mut visit),
                Move::Jump(to) => next = to,
                Move::Go { instance, bits } => visit(Event::Target(Page {
                    instance,
                    state: bits.put_in(self.state),
                })),
                Move::GoInState {
                    instance,
                    state,
                    link,
                } => visit(match self.state(state) {
                    Ok(state) => Event::Target(Page { instance, state }),
                    Err(_) => Event::Step(Step::Link(link)),
                }),
                Move::Do(step) => visit(Event::Step(step)),
            }
        }
    }

    pub fn plan(&self, form: &Form) -> Box<[Move]> {
        let mut moves = Vec::new();
        let mut move_of_step = Vec::new();
        for &step in &self.program.steps[form.steps.start as usize..form.steps.end as usize] {
            move_of_step.push(moves.len() as u32);
            match step {
                Step::Branch(id) => moves.push(self.plan_branch(id)),
                Step::Jump(to) => moves.push(Move::Jump(to)),
                Step::Link(id) | Step::RoomNumber(id) => {
                    let link = &self.program.links[id as usize];
                    let Some(go) = self.plan_link(id, link) else {
                        moves.push(Move::Do(step));
                        continue;
                    };
                    moves.push(go);
                    moves.extend(
                        self.program
                            .parts_of(link.label)
                            .filter_map(|part| match part {
                                Part::Show { value, .. } => self.plan_check(value),
                                _ => None,
                            }),
                    );
                }
                Step::Show(value) => moves.extend(self.plan_check(value)),
                Step::Ending(_) => moves.push(Move::Do(step)),
                Step::Text(_)
                | Step::Newline
                | Step::RandomStart
                | Step::RandomOr
                | Step::RandomEnd => {}
            }
        }
        move_of_step.push(moves.len() as u32);
        let redirect = |step: &mut u32| *step = move_of_step[(*step - form.steps.start) as usize];
        for planned in &mut moves {
            match planned {
                Move::Test { otherwise: to, .. } | Move::Jump(to) => redirect(to),
                Move::Ask { otherwise, end, .. } => [otherwise, end].into_iter().for_each(redirect),
                _ => {}
            }
        }
        moves.into()
    }

    /// A value in the text matters to a proof only if it might fail.
    fn plan_check(&self, value: ExprId) -> Option<Move> {
        let is_safe =
            self.field(value).is_some() || (self.is_fixed(value) && self.value(value).is_ok());
        (!is_safe).then_some(Move::Do(Step::Show(value)))
    }

    fn plan_branch(&self, id: u32) -> Move {
        let branch = &self.program.branches[id as usize];
        match branch
            .condition
            .map_or(Some((Bits::NONE, true)), |condition| self.test(condition))
        {
            Some((bits, wanted)) => Move::Test {
                bits,
                wanted,
                branch: id,
                otherwise: branch.otherwise,
            },
            None => Move::Ask {
                branch: id,
                otherwise: branch.otherwise,
                end: branch.end,
            },
        }
    }

    fn plan_link(&self, id: u32, link: &Link) -> Option<Move> {
        let is_fixed = |part| !matches!(part, Part::Show { value, .. } if !self.is_fixed(value));
        if self.program.parts_of(link.target).all(is_fixed) {
            let Page { instance, state } = self.follow(link, &mut String::new()).ok()??;
            return Some(Move::Go {
                instance,
                bits: Bits {
                    mask: State::MAX,
                    values: state,
                },
            });
        }
        let Phrase::Parts { start, end } = link.target else {
            return None;
        };
        let Part::Show {
            value: mut state, ..
        } = self.program.parts[end as usize - 1]
        else {
            return None;
        };
        let mut prefix = String::new();
        self.write(
            Phrase::Parts {
                start,
                end: end - 1,
            },
            &mut prefix,
        )
        .ok()?;
        let instance = self
            .directory
            .find_open(&prefix)
            .filter(|_| link.ends_in_state)?;
        // Any state stands for its own inventory.
        if let (INVENTORY, Expr::Inventory(owner)) = (instance, self.expression(state)) {
            state = owner;
        }
        Some(match self.change(state) {
            Some(bits) => Move::Go { instance, bits },
            None => Move::GoInState {
                instance,
                state,
                link: id,
            },
        })
    }

    fn expression(&self, id: ExprId) -> Expr {
        self.program.expressions[id as usize]
    }

    /// Whether the value is sure to be the same in every state.
    fn is_fixed(&self, id: ExprId) -> bool {
        match self.expression(id) {
            Expr::Number(_) | Expr::Word(_) | Expr::Filling { .. } => true,
            Expr::Variable(list) => match &self.program.lists[list as usize].values {
                Values::CountingFrom(_) => true,
                Values::Listed(items) => {
                    matches!(items.get(self.row as usize), Some(Item::Known(_)))
                }
                Values::Each(value) => self.is_fixed(*value),
                Values::Any => false,
            },
            Expr::Not(operand) | Expr::Negate(operand) => self.is_fixed(operand),
            Expr::Binary(_, left, right) | Expr::Same(left, right) => {
                self.is_fixed(left) && self.is_fixed(right)
            }
            Expr::Permutation {
                number,
                length,
                member,
            } => [number, length, member].iter().all(|&id| self.is_fixed(id)),
            _ => false,
        }
    }

    fn fixed_number(&self, id: ExprId) -> Option<i64> {
        self.is_fixed(id).then(|| self.number(id).ok())?
    }

    /// The variable, if the expression reads one from the current state.
    fn field(&self, id: ExprId) -> Option<usize> {
        let Expr::Get {
            state,
            variable: Named::Fixed(variable),
        } = self.expression(id)
        else {
            return None;
        };
        matches!(self.expression(state), Expr::CurrentState).then_some(variable as usize)
    }

    fn tag_bits(&self, tag: Named, present: bool) -> Option<Test> {
        let is_fixed = !matches!(tag, Named::ByWord(word) if !self.is_fixed(word));
        self.program
            .states
            .bits_of_tag(self.tag(tag).ok().filter(|_| is_fixed)?, present)
    }

    fn test(&self, id: ExprId) -> Option<Test> {
        if let Some(number) = self.fixed_number(id) {
            return Some((Bits::NONE, number != 0));
        }
        match self.expression(id) {
            Expr::Not(operand) => self.test(operand).map(|(bits, wanted)| (bits, !wanted)),
            Expr::Binary(Operator::And, left, right) => both(self.test(left)?, self.test(right)?),
            Expr::Binary(operator @ (Operator::Equal | Operator::NotEqual), left, right) => {
                let bits = self.program.states.variables[self.field(left)?]
                    .bits(self.fixed_number(right)?)?;
                Some((bits, operator == Operator::Equal))
            }
            Expr::Member(state, set) => {
                let (Expr::CurrentState, Set::Tagged { tags, present }) =
                    (self.expression(state), &self.program.sets[set as usize])
                else {
                    return None;
                };
                tags.iter().try_fold((Bits::NONE, true), |all, &tag| {
                    both(all, self.tag_bits(tag, *present)?)
                })
            }
            _ => None,
        }
    }

    /// The bits that an expression puts into the current state.
    fn change(&self, id: ExprId) -> Option<Bits> {
        let (state, bits) = match self.expression(id) {
            Expr::CurrentState => return Some(Bits::NONE),
            Expr::WithTag {
                state,
                tag,
                present,
            } => (
                state,
                self.tag_bits(tag, present)
                    .filter(|(bits, _)| bits.mask != 0)?
                    .0,
            ),
            Expr::Assign {
                state,
                variable: Named::Fixed(variable),
                value,
                adds: false,
            } => (
                state,
                self.program.states.variables[variable as usize].bits(self.fixed_number(value)?)?,
            ),
            _ => return None,
        };
        Some(self.change(state)?.then(bits))
    }
}

fn both(left: Test, right: Test) -> Option<Test> {
    let ((first, first_wanted), (second, second_wanted)) = (left, right);
    match (first.mask, second.mask) {
        (0, _) => Some(if first_wanted { right } else { left }),
        (_, 0) => Some(if second_wanted { left } else { right }),
        _ => (first_wanted && second_wanted && first.mask & second.mask == 0)
            .then_some((first.then(second), true)),
    }
}
