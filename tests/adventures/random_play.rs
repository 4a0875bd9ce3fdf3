//! A proof against a real world, on random areas. `ADVENTURE_AREAS` says how many to try.

use std::collections::{BTreeSet, HashMap};

use fastrand::Rng;
use oxlair_adventure::Adventure;
use oxlair_story::{Links, Proof, Role, Story, Text, Verdict};
use oxlair_world::{Event, ObjectId, Settings, World};

use crate::random_area::{STATE, VERBS, random_area};
use crate::support::{adventure, explore, sources};

const AREAS: u64 = 16;
const MAX_PAGES: u32 = 150;
const COMMANDS_PER_AREA: usize = 300;
const TRIES_AT_LUCK: usize = 2000;

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("ADVENTURE_AREAS").map_or(AREAS, |count| count.parse().unwrap())
}

/// A world with the area loaded and one player in it, with real dice and a clock.
struct Live {
    world: World,
    player: ObjectId,
}

impl Live {
    fn new(area: &str, seed: u64) -> Self {
        let mut world = World::starter(Settings::default(), seed);
        // As the entrance it gives no features, so the only timers are its own.
        let area = sources(&format!("{area}\nentrance\nplayers &person\n"));
        world.load_areas(ObjectId::WIZARD, &area, false).unwrap();
        let player = world.create_player("Traveller", None).unwrap();
        world.connect(player);
        world.take_batch();
        world.batch_saved();
        Self { world, player }
    }

    /// What the player is told. `wait` lets time pass until a timer is due.
    fn perform(&mut self, line: &str) -> Vec<String> {
        let world = &mut self.world;
        match (line, world.next_wake()) {
            ("wait", Some(due)) => {
                world.set_time(due);
                while world.next_wake().is_some_and(|next| next <= due) {
                    world.run_background();
                }
            }
            _ => world.perform(self.player, line),
        }
        let messages = world.drain_events().flat_map(Event::into_messages);
        messages.map(|it| it.text.as_str().to_owned()).collect()
    }

    fn role_after(&mut self, line: &str) -> Role {
        let told = self.perform(line);
        let ending = |line: &String| match line {
            _ if line.ends_with("WON") => Some(Role::Win),
            _ if line.ends_with("LOST") => Some(Role::Lose),
            _ => None,
        };
        told.iter().find_map(ending).unwrap_or(Role::Room)
    }

    fn state(&mut self) -> String {
        self.perform("look").pop().unwrap()
    }

    fn restart(&mut self) {
        self.world.discard_unsaved();
    }
}

/// Its `look`, its ending, and where its links lead.
type Page = (String, Role, Vec<Vec<u8>>);

/// Those of the proof.
struct Pages {
    adventure: Adventure,
    known: HashMap<Vec<u8>, Page>,
}

impl Pages {
    fn get(&mut self, page: &[u8]) -> &Page {
        self.known.entry(page.to_vec()).or_insert_with(|| {
            let (mut links, mut text) = (Links::default(), Text::default());
            let role = self.adventure.links(page, &mut links);
            self.adventure.text(page, &mut text);
            let state = text.characters().lines().find(|it| it.starts_with(STATE));
            let targets = links.targets().flatten().map(<[u8]>::to_vec);
            (state.unwrap().to_owned(), role, targets.collect())
        })
    }

    /// Created objects of one name may be in any order, so several pages can look alike.
    fn after(&mut self, now: &BTreeSet<Vec<u8>>, state: &str, role: Role) -> BTreeSet<Vec<u8>> {
        let mut next = now.clone();
        now.iter()
            .for_each(|page| next.extend(self.get(page).2.clone()));
        next.retain(
            |page| matches!(self.get(page), (its, ending, _) if its == state && *ending == role),
        );
        next
    }
}

/// Made with no help from the proof's own list of commands.
fn random_command(dice: &mut Rng) -> String {
    let nouns = "gadget0 gadget1 gadget0 gadget1 ball lamp box north token chip bauble me here ga";
    let mut noun = || match (dice.u8(..12), dice.choice(Vec::from_iter(nouns.split(' ')))) {
        (0, Some(noun)) => format!("second {noun}"),
        (1, Some(noun)) => format!("my {noun}"),
        (_, noun) => noun.unwrap().to_owned(),
    };
    let (first, second) = (noun(), noun());
    let verbs = "take get drop open shut light douse spend go take drop";
    let stock = dice.choice(Vec::from_iter(verbs.split(' '))).unwrap();
    let own = dice.choice(VERBS).unwrap();
    let preposition = dice.choice(["with", "using", "on", "upon"]).unwrap();
    match dice.u8(..16) {
        0 => "n".into(),
        1 => "wait".into(),
        2 => dice
            .choice(["say magic", "say hello", "north"])
            .unwrap()
            .into(),
        3 => format!("put {first} into {second}"),
        4..=6 => format!("{own} {first} {preposition} {second}"),
        7..=10 => format!("{own} {first}"),
        _ => format!("{stock} {first}"),
    }
}

#[test]
fn live_play_follows_only_the_links_that_the_proof_found() {
    let mut changes = 0;
    for seed in seeds() {
        let area = random_area(seed);
        let mut adventure = adventure(&area);
        // So that most answers come from memory, as they do in a proof.
        explore(&mut adventure, MAX_PAGES);
        // Play here takes no time between commands, so other moments do not arise.
        let untried = adventure.untried();
        assert!(
            untried.iter().all(|it| it.contains("moments")),
            "{area}{untried:?}"
        );
        let start = BTreeSet::from([adventure.start()]);
        let known = HashMap::new();
        let mut pages = Pages { adventure, known };
        let (mut live, mut dice) = (Live::new(&area, seed), Rng::with_seed(seed));
        let (mut now, mut typed) = (start.clone(), Vec::new());
        for _ in 0..COMMANDS_PER_AREA {
            typed.push(random_command(&mut dice));
            let role = live.role_after(typed.last().unwrap());
            let state = live.state();
            let next = pages.after(&now, &state, role);
            assert!(
                !next.is_empty(),
                "{area}\nseed {seed}: {typed:?} leads to {role:?} {state}"
            );
            changes += usize::from(next != now);
            now = next;
            if role.is_ending() {
                live.restart();
                (now, typed) = (start.clone(), Vec::new());
            }
        }
    }
    eprintln!("{changes} commands changed the state");
    assert!(changes > 10 * seeds().count());
}

#[test]
fn each_walkthrough_wins_in_a_real_world() {
    let (mut won, mut lucky) = (0, 0);
    for seed in seeds() {
        let area = random_area(seed);
        let adventure = &mut adventure(&area);
        let graph = explore(adventure, MAX_PAGES);
        let Verdict::Winnable(clicks) = Proof::of(adventure, &graph).verdict else {
            continue;
        };
        let needs_luck = clicks.iter().any(|click| click.chance);
        let mut live = Live::new(&area, seed);
        let wins = (0..if needs_luck { TRIES_AT_LUCK } else { 1 }).any(|_| {
            live.restart();
            let roles = Vec::from_iter(clicks.iter().map(|click| live.role_after(&click.label)));
            roles.iter().position(|role| role.is_ending()) == Some(clicks.len() - 1)
                && roles.ends_with(&[Role::Win])
        });
        assert!(wins, "{area}\nseed {seed}: {clicks:#?}");
        (won, lucky) = (won + 1, lucky + usize::from(needs_luck));
    }
    eprintln!("{won} walkthroughs won, {lucky} of them by luck");
    assert!(5 * won > seeds().count() && lucky > 0);
}
