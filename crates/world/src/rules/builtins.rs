//! The built-ins that need a world.

use oxlair_lang::builtins::Table;
use oxlair_lang::{
    ClassId, Flag, Holder, List, Member, ObjectId, Outcome, Stop, StopKind, Value, builtins, fault,
};

use crate::World;
use crate::db::{Object, lower};
use crate::play::Match;
use crate::rehearsal::Ended;

type Builtin = fn(&mut World, &mut [Value]) -> Outcome<Value>;

pub(crate) static BUILTINS: Table<Builtin> = builtins! {
    "messages" {
        tell(text: STRING) -> NONE, 2, "Shows a line to $player." => |w, a| done(a[0].text().map(|text| w.tell(text)));
        otell(text: STRING) -> NONE, 16, "Shows $player's name and the text to everyone else in earshot." => |w, a| done(w.tell_others(a[0].text()?));
        dtell(text: STRING) -> NONE, 10, "Shows $player's name and the text to $dobj." => |w, a| done(w.tell_object("dtell", 0, a[0].text()?));
        itell(text: STRING) -> NONE, 10, "Shows $player's name and the text to $iobj." => |w, a| done(w.tell_object("itell", 1, a[0].text()?));
        announce(text: STRING; place: OBJECT) -> NONE, 60, "Shows $this's name and the text to everyone in earshot of $this, or of a place that holds it, is public or is the program's own." => announce;
        notify(player: OBJECT, text: STRING) -> NONE, 30, "Shows a line to a player anywhere, after $this's name in square brackets." => |w, a| done(a[0].object().and_then(|to| a[1].text().map(|text| w.notify(to, text))));
    }
    "objects" {
        move(thing: OBJECT, destination: OBJECT) -> NONE, 40, "Puts the thing in the destination, if the program has the right. See `help rights`." => |w, a| done(w.move_by_right(a[0].object()?, a[1].object()?));
        contents(place: OBJECT; dark_too: NUMBER) -> LIST, 8, "What is directly inside, in order of number. Dark things are left out unless `dark_too` is 1." => contents;
        things_in(place: OBJECT; dark_too: NUMBER, class: CLASS) -> LIST, 8, "Like contents(), but without players, and only those of the class if one is given. It stays quick however many players are asleep there." => things_in;
        create(class: CLASS, name: STRING; handles: STRING) -> OBJECT, 400, "A new object inside $this, owned by the builder whose rights the program has." => create;
        recycle(thing: OBJECT) -> NONE, 100, "Destroys $this, or an object that the program's rights control. What it held goes to its owners." => |w, a| done(w.recycle(a[0].object()?));
        valid(thing: ANY) -> NUMBER, 1, "Whether it is an object that exists." => |w, a| Ok(a[0].object().is_ok_and(|object| w.db.exists(object)).into());
        is_a(thing: OBJECT, class: CLASS) -> NUMBER, 2, "Whether it belongs to the class, or to one below it." => is_a;
        is_inside(thing: OBJECT, place: OBJECT) -> NUMBER, 2, "Whether it is inside the place, at any depth." => is_inside;
        class_named(name: STRING) -> ANY, 6, "The class with that name, or $nothing." => |w, a| name(w, &a[0]).map(|name| w.db.class_named(&name).map_or(ObjectId::NOTHING.into(), Value::from));
        has(thing: OBJECT, name: STRING) -> NUMBER, 10, "Whether it has a property, function or verb of that name." => has;
        property(thing: OBJECT, name: STRING) -> ANY, 12, "Reads the property that a string names." => |w, a| name(w, &a[1]).and_then(|name| w.read(a[0].object()?, &Member::new(&name)));
        set_property(thing: OBJECT, name: STRING, value: ANY) -> NONE, 12, "Sets the property that a string names." => |w, a| done(name(w, &a[1]).and_then(|name| w.write(a[0].object()?, &Member::new(&name), &a[2])));
        match(words: STRING) -> OBJECT, 30, "The one object near $player that the words name, or $nothing." => match_words;
        phrase(thing: OBJECT) -> STRING, 30, "Words that $player can type to name exactly this nearby object; for use in link()." => |w, a| Ok(w.phrase_for_player(a[0].object()?).into());
    }
    "players" {
        find_player(name: STRING) -> OBJECT, 6, "The player with that name, or $nothing." => |w, a| name(w, &a[0]).map(|name| w.find_player(&name).unwrap_or(ObjectId::NOTHING).into());
        connected_players(; place: OBJECT) -> LIST, 8, "Everyone who is connected, or those directly inside the place, in order of number." => connected_players;
        is_connected(player: OBJECT) -> NUMBER, 1, "Whether that player is connected." => |w, a| Ok(w.db.is_connected(a[0].object()?).into());
        controls(who: OBJECT, thing: OBJECT) -> NUMBER, 2, "Whether that player owns the thing or is a wizard." => controls;
        rights() -> OBJECT, 1, "The player whose rights this program has." => |w, _| Ok(w.turn.frame.rights.into());
    }
    "time" {
        time() -> NUMBER, 1, "Seconds since 1970 began." => |w, _| Ok(w.read_clock().into());
        after(seconds: NUMERIC, thing: OBJECT, function: STRING) [arguments] -> NONE, 100, "Calls the function later, even after a restart: in a second at the soonest. Usually written after(30, $this:creak())." => after;
        cancel(thing: OBJECT, function: STRING) -> NONE, 40, "Stops the timers that would call that function on the thing." => cancel;
        pending(thing: OBJECT, function: STRING) -> NUMBER, 10, "Whole seconds until a timer calls that function on the thing, rounded up, or 0 if none will." => pending;
        random(choices: ANY; highest: NUMBER) -> ANY, 4, "random(6) is a number from 1 to 6, random(3, 5) one from 3 to 5, and random(list) one of its items." => random;
    }
    "control" {
        call(thing: OBJECT, function: STRING) [arguments] -> ANY, 12, "Calls the function that a string names." => call;
        pass() [arguments] -> ANY, 6, "Runs the verb or function that this one overrides, with the same arguments unless others are given." => World::pass;
        deliver() -> NONE, 20, "In a verb of an inaccessible container: lets the command through to the thing inside." => |w, _| done(w.deliver());
        win(text: STRING) -> NONE, 20, "Shows the text, ends the verb, and calls the `ended` hook of $this. A proof counts it as winning." => |w, a| end(w, &a[0], true);
        lose(text: STRING) -> NONE, 20, "The same as win(), but a proof counts it as losing." => |w, a| end(w, &a[0], false);
    }
};

fn done(result: Outcome<()>) -> Outcome<Value> {
    result.map(|()| Value::default())
}

/// Nothing has a name this long, so a longer string need not be read.
const LONGEST_NAME: usize = 200;

/// In lower case. Beyond ASCII that is slow enough to charge for.
fn name(world: &mut World, value: &Value) -> Outcome<compact_str::CompactString> {
    let text = value.str()?;
    let text = &text[..text.floor_char_boundary(LONGEST_NAME)];
    if !text.is_ascii() {
        world.meter.owe(3 * text.len());
    }
    Ok(lower(text))
}

fn announce(world: &mut World, arguments: &mut [Value]) -> Outcome<Value> {
    done(world.announce(
        arguments[0].text()?,
        arguments.get(1).map(Value::object).transpose()?,
    ))
}

fn contents(world: &mut World, arguments: &mut [Value]) -> Outcome<Value> {
    let (db, place) = (&world.db, arguments[0].object()?);
    db.slot(place)?;
    let count = db.contents(place).len();
    world.meter.charge(2 * count)?;
    Ok(match arguments.get(1).is_some_and(Value::is_true) {
        true => List::of_objects(db.contents(place), count),
        false => List::of_objects(db.visible_contents(place), count),
    })
}

fn things_in(world: &mut World, arguments: &mut [Value]) -> Outcome<Value> {
    let (db, meter, place) = (&world.db, &mut world.meter, arguments[0].object()?);
    let dark_too = arguments.get(1).is_some_and(Value::is_true);
    let wanted = arguments.get(2).map_or(Ok(ClassId::ROOT), Value::class)?;
    db.slot(place)?;
    meter.charge(db.contents(place).len())?;
    // Neighbours tend to be of one class.
    let mut last = (wanted, true);
    let things = db.contents(place).filter(|&thing| {
        let Object { class, flags, .. } = *db.object(thing);
        if flags.is_on(Flag::Player) {
            return false;
        }
        if class != last.0 {
            meter.owe(db.class_depth(class));
            last = (class, db.inherits(Holder::Class(class), wanted));
        }
        last.1 && (dark_too || !db.flag(thing, Flag::Dark))
    });
    let things: Value = things.collect();
    meter.charge(things.items()?.len()).map(|()| things)
}

fn create(world: &mut World, arguments: &mut [Value]) -> Outcome<Value> {
    let handles = arguments.get(2).map_or(Ok(""), Value::str)?;
    Ok(world
        .create(
            arguments[0].class()?,
            arguments[1].str()?,
            handles,
            world.turn.frame.this,
        )?
        .into())
}

fn is_a(world: &mut World, arguments: &mut [Value]) -> Outcome<Value> {
    let (thing, class) = (arguments[0].object()?, Holder::Class(arguments[1].class()?));
    let mut lineage = world
        .db
        .lineage(Holder::Object(thing))
        .inspect(|_| world.meter.owe(1));
    Ok(lineage.any(|above| above == class).into())
}

fn is_inside(world: &mut World, arguments: &mut [Value]) -> Outcome<Value> {
    let (thing, place) = (arguments[0].object()?, arguments[1].object()?);
    let mut containers = world.db.containers(thing).inspect(|_| world.meter.owe(1));
    Ok(containers.any(|container| container == place).into())
}

fn has(world: &mut World, arguments: &mut [Value]) -> Outcome<Value> {
    let (holder, name) = (
        Holder::Object(arguments[0].object()?),
        name(world, &arguments[1])?,
    );
    let mut inherited = world.db.inherited(holder).inspect(|_| world.meter.owe(4));
    Ok(inherited
        .any(|own| {
            own.properties.contains_key(&name)
                || own.functions.contains_key(&name)
                || own.verbs.contains_key(&name)
        })
        .into())
}

fn match_words(world: &mut World, arguments: &mut [Value]) -> Outcome<Value> {
    world.meter.charge(arguments[0].size())?;
    Ok(match world.match_for_player(arguments[0].str()?) {
        Match::Found(object) => object,
        _ => ObjectId::NOTHING,
    }
    .into())
}

fn connected_players(world: &mut World, arguments: &mut [Value]) -> Outcome<Value> {
    if let [place] = arguments {
        let players: Value = world.db.connected_in(place.object()?).collect();
        return world
            .meter
            .charge(2 * players.items()?.len())
            .map(|()| players);
    }
    world.meter.charge(6 * world.sessions.len())?;
    let mut players: Vec<_> = world.sessions.keys().copied().collect();
    players.sort_unstable();
    Ok(players.into_iter().collect())
}

fn controls(world: &mut World, arguments: &mut [Value]) -> Outcome<Value> {
    let (who, thing) = (arguments[0].object()?, arguments[1].object()?);
    Ok((world.db.exists(thing) && world.controls(who, Holder::Object(thing))).into())
}

fn after(world: &mut World, arguments: &mut [Value]) -> Outcome<Value> {
    let (seconds, object, function) = (
        arguments[0].float()?,
        arguments[1].object()?,
        name(world, &arguments[2])?,
    );
    done(world.set_timer(seconds, object, &function, arguments[3..].to_vec()))
}

fn cancel(world: &mut World, arguments: &mut [Value]) -> Outcome<Value> {
    let function = name(world, &arguments[1])?;
    world.cancel_timers(arguments[0].object()?, &function);
    Ok(Value::default())
}

fn pending(world: &mut World, arguments: &mut [Value]) -> Outcome<Value> {
    let function = name(world, &arguments[1])?;
    let timers = world.timers_named(arguments[0].object()?, &function);
    let seconds = timers
        .into_iter()
        .map(|(_, due)| due.saturating_sub(world.now).div_ceil(1000).max(1))
        .min();
    let reader = seconds.and(world.turn.frame.program);
    world.watched(|watch| watch.saw_timers.extend(reader));
    Ok(Value::Number(seconds.unwrap_or(0) as i64))
}

fn random(world: &mut World, arguments: &mut [Value]) -> Outcome<Value> {
    let (lowest, highest) = match &*arguments {
        [Value::List(list)] => (0, list.items().len() as i64 - 1),
        [highest] => (1, highest.number()?),
        _ => (arguments[0].number()?, arguments[1].number()?),
    };
    if lowest > highest {
        return fault("random() has nothing to choose from");
    }
    let roll = world.roll(lowest, highest);
    Ok(arguments[0]
        .items()
        .map_or(roll.into(), |items| items[roll as usize].clone()))
}

fn call(world: &mut World, arguments: &mut [Value]) -> Outcome<Value> {
    let (object, function) = (
        arguments[0].object()?,
        Member::new(&name(world, &arguments[1])?),
    );
    world.call_named(object, &function, &mut arguments[2..])
}

fn end(world: &mut World, text: &Value, won: bool) -> Outcome<Value> {
    world.tell(text.text()?);
    let (player, events) = (world.turn.player, world.events.len());
    world.watched(|watch| watch.endings.push(Ended { won, events }));
    world.hook(world.turn.frame.this, "ended", || {
        vec![player.into(), won.into(), text.clone()]
    });
    Err(Stop::new(StopKind::Finished, "the game ended"))
}
