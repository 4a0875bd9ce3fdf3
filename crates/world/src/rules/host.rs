//! The world as a running program meets it.

use oxlair_lang::{Attribute, Context, Edit, Flag, Host, Member, Meter, ObjectId, Outcome, Value};

use super::BUILTINS;

use crate::World;
use crate::play::Command;
use crate::turn::Savepoint;

impl Host for World {
    type Savepoint = Savepoint;

    #[inline(always)]
    fn meter(&mut self) -> &mut Meter {
        &mut self.meter
    }

    #[inline]
    fn context(&self, which: Context) -> Value {
        let object = |slot: usize| {
            self.frame_command()
                .map_or(ObjectId::NOTHING, |command| command.objects()[slot])
                .into()
        };
        let text =
            |part: fn(&Command) -> Value| self.frame_command().map_or_else(|| "".into(), part);
        match which {
            Context::Player => self.turn.player.into(),
            Context::This => self.turn.frame.this.into(),
            Context::Caller => self.turn.frame.caller.into(),
            Context::Nothing => ObjectId::NOTHING.into(),
            Context::Dobj => object(0),
            Context::Iobj => object(1),
            Context::Verb => {
                self.watch_verb_read();
                text(|command| command.verb.as_str().into())
            }
            Context::ArgStr => text(|command| command.argstr.clone()),
            Context::DobjStr => text(|command| command.dobj.text.clone()),
            Context::PrepStr => text(|command| {
                command
                    .preposition
                    .map_or("", |preposition| preposition.typed)
                    .into()
            }),
            Context::IobjStr => text(|command| command.iobj.text.clone()),
        }
    }

    #[inline(always)]
    fn get(&mut self, object: ObjectId, property: &Member, into: &mut Value) -> Outcome<()> {
        self.read_into(object, property, into)
    }

    #[inline(always)]
    fn attribute(&mut self, object: ObjectId, which: Attribute) -> Outcome<Value> {
        self.read_attribute(object, which)
    }

    #[inline(always)]
    fn name(&self, object: ObjectId) -> Outcome<&str> {
        Ok(&self.db.slot(object)?.object.name)
    }

    #[inline(always)]
    fn flag(&self, object: ObjectId, which: Flag) -> Outcome<bool> {
        Ok(self.db.has_flag(&self.db.slot(object)?.object, which))
    }

    #[inline(always)]
    fn set(&mut self, object: ObjectId, property: &Member, value: &Value) -> Outcome<()> {
        self.write(object, property, value)
    }

    fn edit(&mut self, object: ObjectId, property: &Member, edit: Edit) -> Outcome<()> {
        self.update(object, property, edit)
    }

    #[inline]
    fn call(&mut self, object: ObjectId, name: &Member, arguments: &mut [Value]) -> Outcome<Value> {
        self.call_named(object, name, arguments)
    }

    #[inline(always)]
    fn act(&mut self, builtin: u16, arguments: &mut [Value]) -> Outcome<Value> {
        let value = BUILTINS.admit(builtin, arguments, &mut self.meter)?(self, arguments)?;
        self.meter.charge(0).map(|()| value)
    }

    fn savepoint(&mut self) -> Savepoint {
        self.mark()
    }

    fn roll_back(&mut self, to: Savepoint) {
        self.undo_to(to);
    }
}

impl World {
    pub(crate) fn frame_command(&self) -> Option<&Command> {
        self.turn
            .commands
            .get(usize::from(self.turn.frame.command?))
    }

    pub(crate) fn typed_command(&self) -> Option<&Command> {
        self.turn.commands.get(self.turn.typed?)
    }
}
