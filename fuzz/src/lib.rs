//! What the fuzz targets share: a small world, a compiled dungeon, and what must hold of each.

use oxlair_diagnostic::{Diagnostic, Sources, Style};
use oxlair_dungeon::Compiled;
use oxlair_world::{Event, Limits, ObjectId, Settings, World};

pub const BUILDER: ObjectId = ObjectId(2);

const FURNISHING: &str = "\
.newclass box
.number &box.weight 1
.string &box.label
.property &box.items list [1, \"two\"]
.function &box.weigh(extra)
.create box shed
.move shed to #0
.move me to #3
.create box tin cup
.create box tin can
.verb &box.poke
.verb &box.put any in this";

/// A wizard, and a builder who stands in a shed (#3) with two things. It has little budget.
pub fn furnished_world() -> World {
    let limits = Limits {
        steps: 20_000,
        ..Limits::default()
    };
    let settings = Settings {
        limits,
        ..Settings::default()
    };
    let mut world = World::minimal(settings, 0);
    let builder = world.create_player("Ada", None).expect("the name is free");
    world.make_builder(builder).expect("it is a player");
    world.connect(ObjectId::WIZARD);
    world.connect(builder);
    type_lines(&mut world, builder, FURNISHING);
    world.take_batch();
    world.batch_saved();
    world
}

pub fn type_lines(world: &mut World, player: ObjectId, lines: &str) {
    for line in lines.lines() {
        world.perform(player, line);
        for message in world.drain_events().flat_map(Event::into_messages) {
            assert!(!message.text.as_str().contains(char::is_control));
        }
    }
}

/// All that has happened since [`furnished_world`] can be saved, exported and taken back.
pub fn wind_back(mut world: World) {
    thread_local! {
        static BEFORE: oxlair_world::Export = furnished_world().export_areas(None);
    }
    world.take_batch();
    world.export_areas(None);
    world.discard_unsaved();
    BEFORE.with(|before| assert!(world.export_areas(None) == *before));
}

pub fn compile_dungeon(text: &str) -> Compiled {
    let mut no_files = |_: &str| Err("there are no files".to_owned());
    oxlair_dungeon::compile(
        "game",
        text.into(),
        "Game",
        &mut no_files,
        &mut |_, _| {},
        || false,
    )
}

/// Showing a diagnostic slices its source at every span.
pub fn render<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>, sources: &Sources) {
    for diagnostic in diagnostics {
        assert!(!diagnostic.render(sources, Style::Plain).contains('\x1b'));
    }
}
