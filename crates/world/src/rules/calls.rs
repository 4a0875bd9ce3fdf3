//! Running programs, and programs calling one another.

use std::mem;
use std::rc::Rc;

use oxlair_diagnostic::{FileId, Position, Span};
use oxlair_lang::{Code, Holder, Member, ObjectId, Outcome, StopKind, Value, compile, fault, run};

use super::scope::StoredScope;
use crate::World;
use crate::background::HOOKS;
use crate::db::{Header, Program, ProgramId};
use crate::play::Command;
use crate::turn::Frame;

/// With no recursion, only a long chain of different objects or programs gets near this.
const MAX_CALL_DEPTH: usize = 50;

impl Program {
    #[inline]
    pub(crate) fn compiled(&self) -> &Rc<Result<Code, (u32, String)>> {
        self.code.get_or_init(|| {
            let source = &self.version.source;
            let whole = Span::new(FileId::default(), 0..source.len());
            let compiled = compile(
                source,
                whole,
                self.parameters(),
                &mut StoredScope(&self.version.bindings),
            );
            Rc::new(
                compiled
                    .map(|compiled| compiled.code)
                    .map_err(|mut errors| {
                        let first = errors.swap_remove(0);
                        (
                            Position::of(source, first.span.start as usize).line as u32,
                            first.message,
                        )
                    }),
            )
        })
    }
}

impl World {
    /// Runs a program on `this`, in a frame that follows from the caller's and that `adjust` may alter.
    #[inline(always)]
    pub(crate) fn enter(
        &mut self,
        id: ProgramId,
        this: ObjectId,
        arguments: &mut [Value],
        adjust: impl FnOnce(&mut Frame),
    ) -> Outcome<Option<Value>> {
        self.watched(|watch| watch.entered.extend([id]));
        let (program, caller) = (self.db.program(id), self.turn.frame);
        let rights = self.rights_of(program, this);
        let mut frame = Frame {
            program: Some(id),
            this,
            caller: caller.this,
            rights,
            granted: caller.granted && rights == caller.rights,
            command: caller.command,
        };
        adjust(&mut frame);
        let is_same = |other: &Frame| other.program == Some(id) && other.this == this;
        if is_same(&caller) || self.turn.callers.iter().any(is_same) {
            return fault(format!(
                "`{}` is already running on {}",
                program.name(),
                self.db.label(this)
            ));
        }
        if self.turn.callers.len() >= MAX_CALL_DEPTH {
            return fault(format!("calls cannot nest more than {MAX_CALL_DEPTH} deep"));
        }
        let given = arguments.len().min(program.parameters().len());
        let (code, holder) = (Rc::clone(program.compiled()), program.holder);
        self.meter.owe(self.turn.callers.len() / 4);
        let result = match &*code {
            Ok(code) => self.run_in(frame, code, &mut arguments[..given]),
            Err((line, message)) => fault(message).map_err(|mut stop| {
                stop.line = Some(*line);
                stop
            }),
        };
        result.map_err(|mut stop| {
            stop.origin
                .get_or_insert((id.0, self.db.owner_of(holder).0));
            stop
        })
    }

    #[inline(always)]
    pub(crate) fn run_in(
        &mut self,
        frame: Frame,
        code: &Code,
        arguments: &mut [Value],
    ) -> Outcome<Option<Value>> {
        let caller = mem::replace(&mut self.turn.frame, frame);
        self.turn.callers.push(caller);
        let result = run(code, self, arguments);
        self.turn.callers.pop();
        self.turn.frame = caller;
        result
    }

    /// Lays a failure at the door of a program that did not itself fail.
    pub(crate) fn blame<T>(&self, program: ProgramId, result: Outcome<T>) -> Outcome<T> {
        result.map_err(|mut stop| {
            stop.origin = Some((
                program.0,
                self.db.owner_of(self.db.program(program).holder).0,
            ));
            stop
        })
    }

    /// `object:name(...)`: a function, or failing that a verb.
    #[inline]
    pub(crate) fn call_named(
        &mut self,
        object: ObjectId,
        name: &Member,
        arguments: &mut [Value],
    ) -> Outcome<Value> {
        let slot = self.db.slot(object)?;
        let function = self.db.recall(object, slot, name).or_else(|| {
            self.meter.owe(3 * self.db.class_depth(slot.object.class));
            self.db.look_up_function(object, name)
        });
        let Some(id) = function.map(|note| ProgramId(note.definition.get())) else {
            return self.call_verb(object, &name.name, arguments);
        };
        self.check_call(self.turn.frame.rights, id, object, arguments.len())?;
        Ok(self
            .enter(id, object, arguments, |_| {})?
            .unwrap_or_default())
    }

    /// The function, if code with these rights may call it with so many arguments.
    pub(crate) fn callable_function(
        &self,
        rights: ObjectId,
        object: ObjectId,
        name: &str,
        count: usize,
    ) -> Outcome<ProgramId> {
        self.db.slot(object)?;
        let Some(id) = self.db.function_named(Holder::Object(object), name) else {
            return fault(format!(
                "{} has no function `{name}`",
                self.db.label(object)
            ));
        };
        self.check_call(rights, id, object, count).map(|()| id)
    }

    #[inline(always)]
    fn check_call(
        &self,
        caller: ObjectId,
        id: ProgramId,
        this: ObjectId,
        count: usize,
    ) -> Outcome<()> {
        let program = self.db.program(id);
        if let Header::Function(function) = &program.header {
            if function.parameters.len() != count {
                let wanted = crate::event::counted(function.parameters.len(), "argument");
                return fault(format!("`{}` takes {wanted}, not {count}", function.name));
            }
            if function.public {
                return Ok(());
            }
        }
        let rights = self.rights_of(program, this);
        if rights != caller {
            let (name, theirs) = (program.name(), self.db.name(rights));
            return fault(format!(
                "`{name}` on {} is only for code with the rights of {theirs}",
                self.db.label(this)
            ));
        }
        Ok(())
    }

    /// The arguments stand for the direct and indirect objects that the verb leaves open.
    fn call_verb(&mut self, object: ObjectId, name: &str, arguments: &[Value]) -> Outcome<Value> {
        let mut verbs = self.db.verbs_named(Holder::Object(object), name).peekable();
        if verbs.peek().is_none() {
            return fault(format!(
                "{} has no function or verb `{name}`",
                self.db.label(object)
            ));
        }
        let fitting = verbs.find_map(|id| {
            self.meter.owe(20);
            Some((
                id,
                Command::called(
                    &self.db,
                    self.db.program(id).verb()?,
                    name,
                    object,
                    arguments,
                )?,
            ))
        });
        drop(verbs);
        let Some((id, command)) = fitting else {
            return fault(format!(
                "no verb `{name}` on {} takes those arguments",
                self.db.label(object)
            ));
        };
        self.check_call(self.turn.frame.rights, id, object, 0)?;
        let result = self.with_command(command, |world, index| {
            world.enter(id, object, &mut [], |frame| frame.command = index)
        });
        Ok(result?.unwrap_or_default())
    }

    pub(crate) fn with_command<T>(
        &mut self,
        command: Command,
        work: impl FnOnce(&mut Self, Option<u8>) -> T,
    ) -> T {
        let index = self.turn.commands.len();
        self.turn.commands.push(command);
        let result = work(self, Some(index as u8));
        self.turn.commands.truncate(index);
        result
    }

    /// Runs the program that the running one overrides. If there is none, nothing happens.
    pub(crate) fn pass(&mut self, arguments: &mut [Value]) -> Outcome<Value> {
        let Frame {
            program,
            this,
            granted,
            caller,
            ..
        } = self.turn.frame;
        let Some(running) = program
            .and_then(|id| self.db.find_program(id))
            .filter(|_| self.db.exists(this))
        else {
            return fault("pass() works only in a verb or function of an object that exists");
        };
        let Some(above) = self.db.above(running.holder) else {
            return Ok(Value::default());
        };
        self.meter.owe(3 * self.db.class_depth(above));
        let is_hook = HOOKS.iter().any(|(name, _)| *name == running.name());
        let is_verb = running.verb().is_some();
        let overridden = match self.frame_command().filter(|_| is_verb) {
            Some(command) => {
                let name = if running.name() == "*" {
                    "*"
                } else {
                    &command.verb
                };
                let mut verbs = self.db.verbs_named(Holder::Class(above), name);
                verbs.find(|&id| {
                    self.db
                        .program(id)
                        .verb()
                        .is_some_and(|verb| command.fits(&self.db, verb, this))
                })
            }
            None => self.db.function_named(Holder::Class(above), running.name()),
        };
        let Some(id) = overridden else {
            return Ok(Value::default());
        };
        // The world itself would have called these, so going on to them forges nothing.
        if !is_verb && !is_hook {
            self.check_call(self.turn.frame.rights, id, this, arguments.len())?;
        }
        let result = self.enter(id, this, arguments, |frame| {
            frame.caller = caller;
            frame.granted |= granted && is_verb;
        })?;
        match result {
            None if is_consent_hook(self.db.program(id)) => {
                Err(oxlair_lang::Stop::new(StopKind::Declined, "no opinion"))
            }
            result => Ok(result.unwrap_or_default()),
        }
    }
}

/// An overridden `may_move` or `may_accept` with no opinion leaves its heir with none either.
fn is_consent_hook(program: &Program) -> bool {
    program.verb().is_none() && matches!(program.name(), "may_move" | "may_accept")
}
