//! What players use of the server, and the record of what wizards do.

use hashbrown::HashMap;
use oxlair_lang::{ObjectId, Outcome};

use super::{Rank, Typed, first_word};
use crate::db::{Change, ProgramId, Quotas};
use crate::event::counted;
use crate::{Limits, Request, World};

const TOP_LINES: usize = 10;
const AUDIT_LINES: usize = 20;

/// By program, and the player whose rights it ran with.
pub(crate) type Costs = HashMap<(ProgramId, ObjectId), Cost>;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Cost {
    steps: u64,
    runs: u64,
}

impl Cost {
    fn add(&mut self, more: Self) {
        self.steps += more.steps;
        self.runs += more.runs;
    }
}

impl World {
    pub(crate) fn limits_of(&self, owner: ObjectId) -> Limits {
        let own = self
            .db
            .account(owner)
            .map(|account| account.quotas)
            .unwrap_or_default();
        let usual = &self.settings.limits;
        Limits {
            objects: own.objects.unwrap_or(usual.objects),
            bytes: own.bytes.unwrap_or(usual.bytes),
            timers: own.timers.unwrap_or(usual.timers),
            ..usual.clone()
        }
    }

    /// Runs a verb, hook or timer, and puts its steps and those of all it calls down to it.
    pub(crate) fn billed<T>(
        &mut self,
        id: ProgramId,
        this: ObjectId,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let (payer, before) = (
            self.rights_of(self.db.program(id), this),
            self.meter.steps_left(),
        );
        let result = work(self);
        let steps = before.saturating_sub(self.meter.steps_left());
        self.costs
            .entry((id, payer))
            .or_default()
            .add(Cost { steps, runs: 1 });
        result
    }

    /// Has `line` recorded if the work succeeds and needed a wizard: because the command is for
    /// wizards, or because it changed what is not the wizard's own.
    pub(super) fn audited(
        &mut self,
        line: &str,
        rank: Rank,
        work: impl FnOnce(&mut Self) -> Outcome<()>,
    ) -> Outcome<()> {
        let player = self.turn.player;
        if rank == Rank::Player || !self.db.is_wizard(player) {
            return work(self);
        }
        let (start, wizard) = (self.db.mark(), self.db.label(player));
        work(self)?;
        let is_others = |owner| owner != player && owner != ObjectId::NOTHING;
        let touches_others = |inverse: &Change| match inverse {
            Change::Object(_, Some(old)) => is_others(old.owner),
            Change::Class(_, Some(old)) => is_others(old.owner),
            Change::Account(owner, _) => is_others(*owner),

            _ => self
                .subject(inverse)
                .is_some_and(|holder| is_others(self.db.owner_of(holder))),
        };
        if rank == Rank::Wizard || self.db.journal()[start..].iter().any(touches_others) {
            self.request(Request::Audit(format!("{wizard}: {line}")))?;
        }
        Ok(())
    }
}

pub(super) fn quota(world: &mut World, typed: &Typed) -> Outcome<()> {
    let (name, change) = first_word(typed.rest);
    let player = if name.is_empty() {
        typed.player
    } else {
        world.player(name)?
    };
    if player != typed.player || !change.is_empty() {
        world.check_rank(Rank::Wizard, "change quotas, or see another's")?;
    }
    if !change.is_empty() {
        let mut quotas = world
            .db
            .account(player)
            .map(|account| account.quotas)
            .unwrap_or_default();
        let (what, amount) = first_word(change);
        match (what, amount, amount.parse()) {
            ("default", "", _) => quotas = Quotas::default(),
            ("objects", _, Ok(amount)) => quotas.objects = Some(amount),
            ("bytes", _, Ok(amount)) => quotas.bytes = Some(amount),
            ("timers", _, Ok(amount)) => quotas.timers = Some(amount),
            _ => return typed.misused(),
        }
        world
            .db
            .update_account(player, |account| account.quotas = quotas);
    }
    let (usage, limits) = (world.db.usage(player), world.limits_of(player));
    let part = |used: i64, limit: u64, unit: &str| match world.db.is_wizard(player) {
        true => format!("{used} {unit}"),
        false => format!("{used} of {limit} {unit}"),
    };
    let parts = [
        part(usage.objects, limits.objects, "objects"),
        part(usage.bytes, limits.bytes, "bytes"),
        part(usage.timers, limits.timers, "timers"),
    ];
    world.reply(match player == typed.player {
        true => format!("You use {}.", parts.join(", ")),
        false => format!("{} uses {}.", world.db.name(player), parts.join(", ")),
    });
    Ok(())
}

pub(super) fn top(world: &mut World, typed: &Typed) -> Outcome<()> {
    if typed.rest == "reset" {
        world.costs.clear();
        world.reply("The counts start again from now.");
        return Ok(());
    }
    typed.nothing_more()?;
    let (mut programs, mut owners) = (HashMap::<_, Cost>::new(), HashMap::<_, Cost>::new());
    for (&(program, owner), &cost) in &world.costs {
        owners.entry(owner).or_default().add(cost);
        if world.db.find_program(program).is_some() {
            programs.entry(program).or_default().add(cost);
        }
    }
    let programs = costliest(programs, |program| world.program_spelling(program));
    let owners = costliest(owners, |owner| world.db.label(owner));
    for (title, lines) in [
        ("Costliest verbs, hooks and timers:", programs),
        ("By whose rights they ran with:", owners),
    ] {
        world.reply(title);
        world.reply_listing(lines);
    }
    Ok(())
}

fn costliest<K: Copy + Ord>(costs: HashMap<K, Cost>, name: impl Fn(K) -> String) -> Vec<String> {
    let mut costs: Vec<_> = costs.into_iter().collect();
    costs.sort_unstable_by_key(|&(key, cost)| (std::cmp::Reverse(cost), key));
    let line = |(key, Cost { steps, runs })| {
        format!(
            "  {}: {steps} steps in {}",
            name(key),
            counted(runs as usize, "run")
        )
    };
    costs.into_iter().take(TOP_LINES).map(line).collect()
}

pub(super) fn audit(world: &mut World, typed: &Typed) -> Outcome<()> {
    let lines = match typed.rest {
        "" => AUDIT_LINES,
        count => count.parse().or_else(|_| typed.misused())?,
    };
    world.request(Request::ShowAudit { lines })
}
