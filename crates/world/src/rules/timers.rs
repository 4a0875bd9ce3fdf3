//! Setting, finding and cancelling timers. `background` runs them.

use super::properties::CHANGE_STEPS;
use crate::World;
use crate::db::*;
use oxlair_lang::{ObjectId, Outcome, Value, fault};

const MIN_TIMER_MS: u64 = 1000;
const MAX_TIMER_SECONDS: f64 = 10.0 * 365.25 * 86_400.0;

impl World {
    /// Sets a timer with the running code's rights.
    pub(crate) fn set_timer(
        &mut self,
        seconds: f64,
        object: ObjectId,
        function: &str,
        arguments: Vec<Value>,
    ) -> Outcome<()> {
        if seconds > MAX_TIMER_SECONDS {
            return fault("a timer cannot wait more than ten years");
        }
        self.callable_function(self.turn.frame.rights, object, function, arguments.len())?;
        self.meter.charge(arguments.iter().map(Value::size).sum())?;
        let delay = ((seconds * 1000.0).round() as u64).max(MIN_TIMER_MS);
        let (rights, player) = (self.turn.frame.rights, self.turn.player);
        let timer = Timer {
            object,
            function: function.into(),
            arguments,
            due: self.now + delay,
            delay,
            rights,
            player,
        };
        let id = self.db.take_number(Counter::Timer)?;
        self.db.change(Change::Timer(id, Some(timer.into())));
        self.check_quotas()
    }

    pub(crate) fn cancel_timers(&mut self, object: ObjectId, function: &str) {
        for (id, _) in self.timers_named(object, function) {
            self.meter.owe(CHANGE_STEPS);
            self.db.change(Change::Timer(id, None));
        }
    }

    /// Those that the running code set, or that are on an object which it may change.
    pub(crate) fn timers_named(&mut self, object: ObjectId, function: &str) -> Vec<(u64, u64)> {
        let (rights, is_own) = (self.turn.frame.rights, self.is_this_or_controlled(object));
        let timers = self.db.timers_on(object).inspect(|_| self.meter.owe(4));
        let named = timers
            .filter(|(_, timer)| timer.function == function && (is_own || timer.rights == rights));
        named.map(|(id, timer)| (id, timer.due)).collect()
    }
}
