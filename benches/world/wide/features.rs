//! What the wide benchmark builds in a starter world, and what it types there.

pub struct Feature {
    /// What `size` counts.
    pub things: &'static str,
    /// The larger one. It is also measured at a tenth of this.
    pub size: usize,
    /// The wizard's lines that build it, with no budget to speak of.
    pub set_up: fn(usize) -> String,
    /// Each with a part of its reply. Together they leave the world as they found it.
    pub commands: &'static [(&'static str, &'static str)],
}

pub const FEATURES: [Feature; 8] = [
    Feature {
        things: "things in a room",
        size: 10_000,
        set_up: |size| {
            format!(
                r#".eval let hall = create(&room, "Hall") move(hall, #0) for i in 1..{size} move(create(&thing, "grey pebble p" str(i)), hall) endfor move(me, hall)"#
            )
        },
        commands: &[
            ("take p77", "You take"),
            ("drop p77", "You drop"),
            ("take pebble", "Which do you mean"),
            ("take nothing", "nothing"),
            ("look", "more"),
        ],
    },
    Feature {
        things: "nested containers",
        size: 40,
        set_up: |size| {
            format!(
                r#".eval let box = $player.location for i in 1..{size} let inner = create(&container, "box b" str({size} - i)) move(inner, box) box = inner endfor move(create(&thing, "opal"), box)"#
            )
        },
        commands: &[("take opal", "You take"), ("put opal in b0", "You put")],
    },
    Feature {
        things: "forwarding rooms, each with a listener",
        size: 1_000,
        set_up: |size| {
            format!(
                r#".newclass cell room
.default &cell.forward 1
.function &cell.heard(speaker)
.number me.heard
.program &cell.heard
speaker.heard += 1
.end
.eval let all = create(&root, "jail") move(all, #0) for i in 1..{size} move(create(&cell, "Cell"), all) endfor move(me, contents(all)[1])"#
            )
        },
        commands: &[("say Hello.", "You say"), (".eval me.heard > 0", "1")],
    },
    Feature {
        things: "classes deep",
        size: 50,
        set_up: |size| {
            let classes = (1..=size).map(|depth| format!(".newclass c{depth} c{}\n", depth - 1));
            format!(
                ".newclass c0 thing\n{}.create c{size} heirloom",
                classes.collect::<String>()
            )
        },
        commands: &[("drop heirloom", "You drop"), ("take heirloom", "You take")],
    },
    Feature {
        things: "instances",
        size: 1_000_000,
        set_up: motes,
        commands: &[
            (".default &mote.description Grey.", "is now"),
            (".unset &mote.description", "follows"),
            (".number &mote.charge", "Defined"),
            (".rmprop &mote.charge", "Removed"),
            (".find mote 4999", "found"),
        ],
    },
    Feature {
        things: "instances that each set it",
        size: 50_000,
        set_up: motes,
        commands: &[(".rmprop &mote.mass", "Removed"), (".undo", "Undid")],
    },
    Feature {
        things: "items in a list property",
        size: 100_000,
        set_up: |size| {
            format!(".property me.items list\n.eval for i in 1..{size} me.items += [i] endfor")
        },
        commands: &[
            (".eval me.items += [7] tell(\"Added\")", "Added"),
            (".eval me.items[500] += 1 tell(\"Changed\")", "Changed"),
            (
                ".eval me.items = remove(me.items, 1) tell(\"Removed\")",
                "Removed",
            ),
        ],
    },
    Feature {
        things: "timers waiting",
        size: 100_000,
        set_up: |size| {
            format!(
                r#".newclass clock
.function &clock.tick()
.function me.tock()
.eval for i in 1..{size} let it = create(&clock, "clock") move(it, #0) after(100000 + i, it:tick()) endfor"#
            )
        },
        commands: &[
            (".eval after(500, me:tock()) tell(\"Set\")", "Set"),
            (
                ".eval cancel(me, \"tock\") tell(\"Cancelled\")",
                "Cancelled",
            ),
        ],
    },
];

/// On shelves of 5,000, each with a mass of its own.
fn motes(count: usize) -> String {
    let shelf = r#".eval let shelf = create(&root, "shelf") move(shelf, #0) for i in 1..5000 let it = create(&mote, "mote " str(i)) it.mass = i move(it, shelf) endfor"#;
    ".newclass mote thing\n.number &mote.mass\n".to_owned()
        + &[shelf].repeat(count / 5000).join("\n")
}

/// The starter library, in its own village.
pub const VILLAGE: &[(&str, &str)] = &[
    ("north", "Taproom"),
    ("look", "Exits"),
    ("take lantern", "You take"),
    ("inventory", "lantern"),
    ("drop lantern", "You drop"),
    ("ask teasel about the key", "jackdaw"),
    ("chat Good evening.", "Good evening."),
    ("south", "Green"),
];
