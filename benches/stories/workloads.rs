//! The sources that the benchmarks compile and prove. Long ones come a piece at a time.

use std::iter::once;

pub const RING: &str = include_str!("../../examples/ring.dungeon");
/// The label of the last link in each room of the mine.
pub const LAST_LINK: &str = "Wade to the west";

/// With its header and name, a room has 15 lines, 4 links and one conditional.
fn room(number: &str, conditional: &str, links: [String; 4]) -> String {
    let [north, south, east, west] = links;
    format!(
        "\nYou are in chamber {number} of the old salt mine. The walls glitter wherever the light\n\
         falls and water drips from a beam that was old when your grandmother was young.\n\
         A cart lies on its side here with one wheel still turning.\n\n\
         {conditional}\n\nWhich way will you go?\n\n\
         * {north}Follow the rails to the north]]\n* {south}Climb down to the south]]\n\
         * {east}Crawl to the east]]\n* {west}{LAST_LINK}]]\n"
    )
}

const LIT: &str = "A lamp burns on a hook.";
const DARK: &str = "It is very dark.";

fn links(targets: [&str; 4]) -> [String; 4] {
    targets.map(|target| format!("[[../Room-{target}|"))
}

fn exits(room: usize, rooms: usize) -> [usize; 4] {
    [room + 1, room + rooms - 1, room * 7 + 3, room * 31 + 11].map(|exit| exit % rooms)
}

fn with_calls(definition: String, name: &str, rooms: usize) -> impl Iterator<Item = String> {
    once(definition).chain((0..rooms).map(move |n| {
        let [north, south, east, west] = exits(n, rooms);
        format!("{name}({n},{},{north},{south},{east},{west})\n", n % 2)
    }))
}

fn room_macro() -> String {
    let conditional = format!("#if (&lit == 1)\n{LIT}\n#else\n{DARK}\n#endif");
    let body = room(
        "&n",
        &conditional,
        links(["&north", "&south", "&east", "&west"]),
    );
    format!("#defbegin .room(&n,&lit,&north,&south,&east,&west)\n====\nRoom-&n\n{body}#defend\n")
}

pub fn macro_calls(rooms: usize) -> impl Iterator<Item = String> {
    with_calls(room_macro(), ".room", rooms)
}

/// As [`one_room_in_many_states`], with a `#state` for each in place of a range.
pub fn one_room_in_declared_states(rooms: usize) -> impl Iterator<Item = String> {
    let room = one_room_in_many_states(rooms).replace(&format!("0..{}", rooms - 1), "[%all()]");
    let states = (0..rooms).map(|n| format!("#state(%S{n})\n#stateend\n"));
    states.chain([room])
}

pub fn one_room_in_many_states(rooms: usize) -> String {
    let conditional = format!("#if (N % 2 == 1)\n{LIT}\n#else\n{DARK}\n#endif");
    let exits = [
        "N + 1".into(),
        format!("N + {}", rooms - 1),
        "N * 7 + 3".into(),
        "N * 31 + 11".into(),
    ];
    let exits = exits.map(|exit: String| format!(".EXPR(({exit}) % {rooms})"));
    let body = room(
        "N",
        &conditional,
        links(exits.each_ref().map(String::as_str)),
    );
    format!("====\nN=0..{}\nRoom-N\n{body}", rooms - 1)
}

/// One room in full, with no macro. `lit` is the left side of its condition.
fn by_hand(n: usize, rooms: usize, lit: &str) -> String {
    let exits = exits(n, rooms).map(|exit| exit.to_string());
    let conditional = format!("#if ({lit} == 1)\n{LIT}\n#else\n{DARK}\n#endif");
    let body = room(
        &n.to_string(),
        &conditional,
        links(exits.each_ref().map(String::as_str)),
    );
    format!("====\nRoom-{n}\n{body}")
}

pub fn written_out(rooms: usize) -> impl Iterator<Item = String> {
    (0..rooms).map(move |n| by_hand(n, rooms, &(n % 2).to_string()))
}

/// Each room has a condition of its own, so each is parsed in full.
pub fn written_out_all_different(rooms: usize) -> impl Iterator<Item = String> {
    (0..rooms).map(move |n| by_hand(n, rooms, &format!("{n} % 2")))
}

/// Each call has code of its own in an argument, so each is expanded and parsed in full.
pub fn macro_calls_all_different(rooms: usize) -> impl Iterator<Item = String> {
    once(room_macro()).chain((0..rooms).map(move |n| {
        let [north, south, east, west] = exits(n, rooms);
        format!(".room({n},.EXPR({n} % 2),{north},{south},{east},{west})\n")
    }))
}

/// Rooms of the same size as the others, as an author might write them: in a random order, from three
/// macros that use others, with prose for arguments, comments, blank lines, and one in twenty by hand.
pub fn mixed(rooms: usize) -> impl Iterator<Item = String> {
    const WORDS: [&str; 8] = [
        "a", "miner's", "broken", "pick", "and", "some", "grey", "salt",
    ];
    let weather = format!("#if (&air == damp)\n{DARK}\n#else\n{LIT}\n#endif");
    let grotto = room("&n", &weather, links(["&on", "&back", "&on", "&back"]))
        .replace("A cart lies on its side here", "Here lies &sight");
    let (shaft, _) = grotto.split_once("* [[").unwrap_or_default();
    let definitions = format!(
        "{}#define .way(&to,&label) * [[../Room-&to|&label]]\n\
         #define .gallery(&n,&on,&back) .room(&n,1,&on,&back,&back,&on)\n\
         #defbegin .grotto(&n,&sight,&air,&on,&back)\n====\nRoom-&n\n{grotto}#defend\n\
         #defbegin .shaft(&n,&sight,&air,&on)\n====\nRoom-&n\n{shaft}.way(&on,{LAST_LINK})\n#defend\n",
        room_macro()
    );
    let mut random = fastrand::Rng::with_seed(11);
    once(definitions).chain((0..rooms).map(move |n| {
        let [on, back, east, west] = exits(n, rooms);
        let sight = Vec::from_iter((0..random.usize(1..9)).map(|_| WORDS[random.usize(..WORDS.len())])).join(" ");
        let air = if random.bool() { "damp" } else { "dry" };
        let room = match random.usize(..20) {
            0 => by_hand(n, rooms, &format!("{n} % 2")),
            1..7 => format!(".gallery({n}, {on}, {back})\n"),
            7..14 => format!(".grotto({n}, {sight}, {air}, {on}, {back})\n"),
            _ => format!(
                ".shaft({n}, {sight}, {air}, {on})\n.way({back}, Climb back)\n.way({east}, Go down)\n\
                 * [[../Room-{west}|Follow the smell of {air} rock]]\n"
            ),
        };
        ["", "\n", "// To be checked.\n", "\n// Second level.\n"][random.usize(..4)].to_owned() + &room
    }))
}

/// The preprocessor can make no newlines, so each room comes out on one line.
pub fn for_cpp(rooms: usize) -> impl Iterator<Item = String> {
    let body = room("N", "LIGHT_##L", links(["A1", "A2", "A3", "A4"])).replace('\n', " \\\n");
    let definition = format!(
        "#define LIGHT_1 {LIT}\n#define LIGHT_0 {DARK}\n#define ROOM(N,L,A1,A2,A3,A4) ==== Room-N {body}\n\n"
    );
    with_calls(definition, "ROOM", rooms)
}

pub fn for_m4(rooms: usize) -> impl Iterator<Item = String> {
    let body = room(
        "$1",
        &format!("ifelse($2,1,`{LIT}',`{DARK}')"),
        links(["$3", "$4", "$5", "$6"]),
    );
    let definition = format!("define(`ROOM',`====\nRoom-$1\n{body}')dnl\n");
    with_calls(definition, "ROOM", rooms)
}

/// Thirty rooms that differ in their exits, gates and levers, with from 14 to 29 flags between them.
pub fn varied_rooms(flags: usize) -> String {
    const ROOMS: usize = 30;
    let mut random = fastrand::Rng::with_seed(7);
    let mut source: String = (0..flags)
        .map(|flag| format!("#item F{flag}|* Thing {flag}\n"))
        .collect();
    for room in 0..ROOMS {
        let (next, far, gate) = (
            (room + 1) % ROOMS,
            random.usize(..ROOMS),
            random.usize(..flags),
        );
        source += &format!(
            "====\nX=?\nPlace{room}-X\n\nThis is place {room}.\n\n* [[../Place{next}-X|Go on]]\n\
             #if (X == [%with(F{gate})])\n* [[../Place{far}-X|Take the hidden way]]\n#else\nA door here is locked.\n#endif\n"
        );
        if room < flags {
            let needs = if room % 4 == 3 {
                format!(" && X == [%with(F{})]", room - 1)
            } else {
                String::new()
            };
            source += &format!(
                "#if (X == [%without(F{room})]{needs})\n* [[../Place{room}-.GAIN(X,F{room})|Take thing {room}]]\n#endif\n"
            );
        } else if room == ROOMS - 1 {
            source +=
                "#if (X == [%with(F1,F7,F11,F13) & %without(F4)])\n* [[../Out|Leave]]\n#endif\n";
        }
        source += "\n[[../01-Inventory-.ILIST(X)|Inventory]]\n";
    }
    source + "====\nOut\nYou are out.\n#win\n"
}
