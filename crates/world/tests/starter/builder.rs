//! One builder in the starter world.

use oxlair_world::{Event, HELP_TOPICS, Kind, ObjectId, Settings, World};

pub struct Builder {
    pub world: World,
    pub player: ObjectId,
}

impl Builder {
    pub fn new() -> Self {
        let mut world = World::starter(Settings::default(), 1);
        let player = world.create_player("Ada", None).unwrap();
        world.make_builder(player).unwrap();
        world.connect(player);
        world.drain_events().for_each(drop);
        Self { world, player }
    }

    /// The reply, which must not be an error.
    pub fn types(&mut self, line: &str) -> String {
        self.world.perform(self.player, line);
        let mut reply = String::new();
        for message in self.world.drain_events().flat_map(Event::into_messages) {
            let text = message.text.as_str();
            assert_ne!(message.kind, Kind::Error, "`{line}` gave: {text}");
            reply += text;
            reply += "\n";
        }
        reply
    }

    /// Types the indented lines of a topic.
    pub fn follows(&mut self, topic: &str) -> String {
        let (_, text) = HELP_TOPICS.iter().find(|(name, _)| *name == topic).unwrap();
        let lines = text.lines().filter_map(|line| line.strip_prefix("  "));
        lines.map(|line| self.types(line)).collect()
    }

    pub fn place(&self) -> &str {
        self.world.name(self.world.location(self.player))
    }
}
