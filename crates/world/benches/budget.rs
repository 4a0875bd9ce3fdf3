//! How long one command can hold the world: each row spends the whole default budget in one way.
//!
//! `cargo bench -p oxlair-world --bench budget [-- FILTER]`

use std::time::{Duration, Instant};

use oxlair_world::{Event, ObjectId, Settings, World};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const WIZARD: ObjectId = ObjectId::WIZARD;

/// A hall (#2) of 1,000 things and 200 listeners, with large values on it, and a class 50 deep.
const SET_UP: &[&str] = &[
    ".create root hall",
    ".move #2 to #0",
    ".move me to #2",
    ".number #2.a",
    ".number #2.b",
    ".string #2.text",
    ".string #2.accents",
    ".property #2.numbers list",
    ".property #2.words list",
    ".property #2.table map",
    ".property #2.spare list",
    ".function #2.f(x)",
    ".verb #2.v any",
    ".program #2.v",
    "return 1",
    ".end",
    ".eval for i in 1..1000 move(create(&root, \"small grey pebble\"), #2) endfor",
    ".eval #2.text = repeat(\"lorem ipsum \", 1000) #2.accents = repeat(\"é世 \", 1000)",
    ".eval for i in 1..5000 #2.numbers += [i * 7919 % 5003] #2.words += [str(i * 7919 % 5003)] endfor",
    ".eval for i in 1..5000 #2.table[str(i)] = i endfor",
    ".newclass c0",
    ".number c0.deep",
];

/// A name, what comes before the loop, and its body.
#[rustfmt::skip]
const LOOPS: &[(&str, &str, &str)] = &[
    ("empty loop", "", ""),
    ("arithmetic", "let x = 0", "x = (x + i * 3) % 65521 / 1"),
    ("floats", "let x = 0.5", "x = sin(x * 1.5 + pow(x, 0.3)) + 1.0"),
    ("read a property", "let x = 0", "x = #2.a"),
    ("read a name", "let x = 0", "x = #2.name"),
    ("set one property", "", "#2.a = i"),
    ("set two properties", "", "#2.a = i; #2.b = i"),
    ("set a string", "", "#2.text = str(i)"),
    ("set a large list", "let l = #2.words", "l[1] = i; #2.spare = l"),
    ("edit a large list", "", "#2.numbers[1] = i"),
    ("edit a small list", "#2.spare = [1, 2, 3, 4, 5, 6, 7, 8]", "#2.spare[1] = i"),
    ("rename", "", "#2.name = str(i)"),
    ("inherited, 50 deep", "let both = [create(&c50, \"a\"), create(&c49, \"b\")] let x = 0", "x = both[i % 2 + 1].deep"),
    ("call", "", "#2:f(i)"),
    ("call by name", "", "call(#2, \"f\", i)"),
    ("call a verb", "", "#2:v(me)"),
    ("try and fail", "", "try error(\"x\") catch; endtry"),
    ("try a fault", "", "try #2.a = [#3][1].missing catch; endtry"),
    ("join", "let s = \"\"", "s = \"a\" str(i) \"b\""),
    ("join many", "let s = \"\" let v = \"v\"", "s = \"\" v v v v v v v v v v v v v v v v v v v v"),
    ("join names", "let s = \"\" let o = me", "s = \"\" o.name o.name o.name o.name o.name o.name o.name o.name"),
    ("test flags", "let o = me let x = 0", "if (o.dark || !o.player || o.forward || o.public) then x = 1 endif"),
    ("copy a string", "let s = #2.text let t = \"\"", "t = s + \"x\""),
    ("new lists", "let l = []", "l = [[i], [i]]"),
    ("new maps", "let l = []", "l = {i: {i: i}}"),
    ("append", "let l = []", "l += [i]"),
    ("fill a map", "let m = {}", "m[i * 7919] = i"),
    ("copy a list", "let l = #2.words let c = []", "c = l + [1]"),
    ("copy a map", "let m = #2.table let c = {}", "c = m; c[1] = 1"),
    ("compare maps", "let m = #2.table let c = m; c[\"1\"] = 1 let x = 0", "x = m == c"),
    ("keys", "let x = 0", "x = keys(#2.table)"),
    ("sort numbers", "let x = 0", "x = sort(#2.numbers)"),
    ("sort strings", "let x = 0", "x = sort(#2.words)"),
    ("find in a list", "let x = 0", "x = find(#2.words, \"none\")"),
    ("max", "let x = 0", "x = max(#2.words)"),
    ("str of a list", "let x = 0", "x = str(#2.numbers)"),
    ("str of a float", "let x = 0", "x = str(i / 7.0)"),
    ("join a list", "let x = 0", "x = join(#2.words)"),
    ("split", "let x = 0", "x = split(#2.text)"),
    ("replace", "let x = 0", "x = replace(#2.text, \"m\", \"n\")"),
    ("upper", "let x = 0", "x = upper(#2.accents)"),
    ("find a player", "let x = 0", "x = find_player(#2.accents)"),
    ("length", "let x = 0", "x = length(#2.accents)"),
    ("pad", "let x = 0", "x = pad(#2.accents, 3)"),
    ("index a string", "let x = 0", "x = #2.text[1]"),
    ("style", "let x = 0", "x = link(bold(\"a\" colour(\"b\", \"red\")), \"c\")"),
    ("JSON", "let x = 0", "x = from_json(to_json(#2.table))"),
    ("date", "let x = 0", "x = date(i)"),
    ("compile a pattern", "let x = 0", "x = matches(\"\", \"(a|b){30}c\")"),
    ("search a pattern", "let x = 0 let s = repeat(\"a\", 200)", "x = matches(s, \"(a*)*(a?){9}b\")"),
    ("contents", "let x = 0", "x = contents(#2)"),
    ("count contents", "let x = 0", "x = #2.contents"),
    ("match", "let x = 0", "x = match(\"grey pebb\")"),
    ("phrase", "let x = 0", "x = phrase(#500)"),
    ("move", "", "move(#3, [me, #2][i % 2 + 1])"),
    ("create", "", "create(&root, \"pin\")"),
    ("create and recycle", "", "recycle(create(&root, \"pin\"))"),
    ("timers", "", "after(9, #2:f(i))"),
    ("tell", "", "tell(\"\")"),
    ("otell", "", "otell(\"x\")"),
    ("notify", "", "notify(me, \"\")"),
];

/// What the largest `.load` holds, and the text of one of them by its number.
type Load = (&'static str, fn(usize) -> String);

#[rustfmt::skip]
const LOADS: &[Load] = &[
    ("load objects", |n| format!("object @o{n}\nendobject\n")),
    ("load described things", |n| format!("object @o{n} from &c0 in #2\nname = \"thing {n}\"\ndeep = {n}\ndark = 1\nendobject\n")),
    ("load classes", |n| format!("class k{n}\nendclass\n")),
    ("load verbs", |n| format!("object @o{n}\n{}endobject\n", "verb v\nendverb\n".repeat(10))),
    ("load programs", |n| format!("object @o{n}\nverb v\n{}endverb\nendobject\n", "tell($this.name str(1 + 2))\n".repeat(50))),
    ("load definitions", |n| format!("object @o{n}\nnumber a\nstring b\nlist c = [1, 2]\nmap d\nendobject\n")),
    ("load timers", |n| format!("object @o{n}\nfunction f()\nendfunction\n{}endobject\n", "after 9 f()\n".repeat(10))),
];

/// Of the `.endload` of as many entries as it takes, and of making them ready to save.
fn time_load(world: &mut World, builder: ObjectId, entry: fn(usize) -> String) -> Duration {
    let mut load = |count| {
        replies_to(world, builder, ".load a.area");
        for line in String::from_iter((0..count).map(entry)).lines() {
            world.perform(builder, line);
        }
        world.take_batch();
        let start = Instant::now();
        let is_loaded = replies_to(world, builder, ".endload")
            .concat()
            .starts_with("Loaded");
        world.take_batch();
        let time = start.elapsed();
        is_loaded
            .then(|| {
                assert!(
                    replies_to(world, builder, ".undo")
                        .concat()
                        .starts_with("Undid")
                )
            })
            .map(|()| time)
    };
    let counts = Vec::from_iter(1..5000);
    let most = counts.partition_point(|&count| load(count).is_some());
    (0..7)
        .filter_map(|_| load(most))
        .min()
        .expect("some of them load")
}

fn replies(world: &mut World, line: &str) -> Vec<String> {
    replies_to(world, WIZARD, line)
}

fn replies_to(world: &mut World, player: ObjectId, line: &str) -> Vec<String> {
    world.perform(player, line);
    let messages = world.drain_events().flat_map(Event::into_messages);
    let messages = messages
        .filter(|it| it.to == player)
        .map(|it| it.text.as_str().to_owned());
    messages.collect()
}

fn main() {
    let filter = std::env::args()
        .skip(1)
        .find(|argument| !argument.starts_with('-'));
    let mut world = World::minimal(Settings::default(), 0);
    world.connect(WIZARD);
    SET_UP
        .iter()
        .for_each(|line| drop(replies(&mut world, line)));
    for depth in 1..=50 {
        replies(&mut world, &format!(".newclass c{depth} c{}", depth - 1));
    }
    for number in 0..200 {
        let player = world
            .create_player(&format!("Listener{number}"), None)
            .expect("the name is free");
        world.connect(player);
        replies(&mut world, &format!(".move {player} to #2"));
    }
    let is_chosen = |name: &str| filter.as_ref().is_none_or(|filter| name.contains(filter));
    let chosen = LOOPS.iter().filter(|(name, ..)| is_chosen(name));
    let mut rows: Vec<_> = chosen
        .map(|(name, before, body)| {
            let line = format!(".eval {before}; for i in 1..9999999; {body}; endfor");
            let times = (0..7).map(|_| {
                let start = Instant::now();
                assert_eq!(
                    replies(&mut world, &line),
                    ["That took too long, so nothing happened."],
                    "{name}"
                );
                start.elapsed()
            });
            (times.min().unwrap_or_default(), name)
        })
        .collect();
    // A wizard's load is not held to the budget.
    let builder = world
        .create_player("Builder", None)
        .expect("the name is free");
    world.connect(builder);
    for line in [
        &format!(".set {builder}.builder"),
        ".publish c0",
        ".set #2.public",
    ] {
        replies(&mut world, line);
    }
    let loads = LOADS.iter().filter(|(name, _)| is_chosen(name));
    rows.extend(loads.map(|(name, entry)| (time_load(&mut world, builder, *entry), name)));
    rows.sort_unstable();
    for (time, name) in rows.into_iter().rev() {
        println!("{:6.1} ms  {name}", time.as_secs_f64() * 1e3);
    }
}
