//! A world with a few players, and a store in memory.

use std::collections::BTreeMap;

use oxlair_diagnostic::{Sources, Style};
use oxlair_world::{
    Event, Export, Kind, Limits, Loader, Message, ObjectId, Settings, Table, World, Write,
};

pub const ADA: ObjectId = ObjectId(2);
pub const BOB: ObjectId = ObjectId(3);

pub fn settings() -> Settings {
    Settings {
        limits: Limits {
            steps: 20_000,
            ..Limits::default()
        },
        ..Settings::default()
    }
}

/// The pieces stored under each id.
pub type Rows = BTreeMap<(Table, i64), Vec<Vec<u8>>>;

pub struct Bench {
    pub world: World,
    pub rows: Rows,
    /// Every line typed so far, for the report of a failure.
    pub log: String,
}

impl Bench {
    /// The wizard and two builders, all connected.
    pub fn new(seed: u64) -> Self {
        Self::with(settings(), seed)
    }

    pub fn with(settings: Settings, seed: u64) -> Self {
        let mut bench = Self {
            world: World::minimal(settings, seed),
            rows: BTreeMap::new(),
            log: format!("seed {seed}\n"),
        };
        for name in ["Ada", "Bob"] {
            let player = bench
                .world
                .create_player(name, Some("secret-hash".into()))
                .unwrap();
            bench.world.make_builder(player).unwrap();
        }
        for player in [ObjectId::WIZARD, ADA, BOB] {
            bench.world.connect(player);
        }
        bench.messages();
        bench.save();
        bench
    }

    pub fn messages(&mut self) -> Vec<Message> {
        let messages = self.world.drain_events().flat_map(Event::into_messages);
        messages
            .inspect(|message| {
                assert!(
                    !message.text.as_str().contains(char::is_control),
                    "{message:?}"
                )
            })
            .collect()
    }

    pub fn type_lines(&mut self, player: ObjectId, lines: &str) -> Vec<Message> {
        for line in lines.lines() {
            self.log += &format!("{player}> {line}\n");
            self.world.perform(player, line);
        }
        self.messages()
    }

    pub fn set_up(&mut self, player: ObjectId, lines: &str) {
        let messages = self.type_lines(player, lines);
        assert!(!has_error(&messages), "{}{messages:#?}", self.log);
    }

    pub fn save(&mut self) {
        for write in self.world.take_batch() {
            match write {
                Write::Put { table, id, data } => drop(self.rows.insert((table, id), vec![data])),
                Write::Delete { table, id } => drop(self.rows.remove(&(table, id))),
                Write::Append { id, data } => {
                    self.rows.get_mut(&(Table::Values, id)).unwrap().push(data)
                }
            }
        }
        self.world.batch_saved();
    }

    /// Reads the store back, which also checks its invariants, and compares it with memory.
    pub fn assert_memory_is_stored(&mut self) {
        let mut loader = Loader::new(settings(), 0);
        for ((table, id), pieces) in &self.rows {
            pieces
                .iter()
                .for_each(|piece| loader.add(*table, *id, piece).unwrap());
        }
        let stored = loader
            .finish()
            .unwrap_or_else(|damage| panic!("{}{damage}", self.log));
        self.world
            .adopt_stored(stored)
            .unwrap_or_else(|difference| panic!("{}{difference}", self.log));
    }
}

pub fn has_error(messages: &[Message]) -> bool {
    messages.iter().any(|message| message.kind == Kind::Error)
}

pub fn load(world: &mut World, loader: ObjectId, export: &Export) {
    let mut sources = Sources::default();
    for (name, text) in &export.files {
        sources.add(name, text);
    }
    if let Err(errors) = world.load_areas(loader, &sources, false) {
        let errors: Vec<_> = errors
            .iter()
            .map(|error| error.render(&sources, Style::Plain))
            .collect();
        panic!("{}", errors.join("\n"));
    }
}
