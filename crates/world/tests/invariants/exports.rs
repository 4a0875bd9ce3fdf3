//! Exporting and loading.

use oxlair_diagnostic::Sources;
use oxlair_world::{Export, ObjectId, Settings, World, library};

use crate::bench::{ADA, Bench, load, settings};
use crate::commands::build;

fn assert_same(first: &Export, second: &Export, log: &str) {
    let lines = |export: &Export| -> Vec<String> {
        export
            .files
            .iter()
            .flat_map(|(name, text)| text.lines().map(move |line| format!("{name}: {line}")))
            .collect()
    };
    let difference = lines(first)
        .into_iter()
        .zip(lines(second))
        .find(|(a, b)| a != b);
    assert!(first.files == second.files, "{log}{difference:?}");
}

#[test]
fn a_whole_world_exports_the_same_after_loading() {
    for seed in 0..60 {
        let mut bench = build(seed, 500, |_, _| {});
        let export = bench.world.export_areas(None);
        assert!(
            export
                .files
                .iter()
                .all(|(_, text)| !text.contains("secret-hash"))
        );
        let mut copy = World::minimal(settings(), 0);
        load(&mut copy, ObjectId::WIZARD, &export);
        assert_same(&export, &copy.export_areas(None), &bench.log);
        // Loading it where it came from makes nothing anew.
        load(&mut bench.world, ObjectId::WIZARD, &export);
        assert_same(&export, &bench.world.export_areas(None), &bench.log);
    }
}

#[test]
fn the_starter_world_exports_the_same_after_loading_into_either_kind_of_world() {
    let mut world = World::starter(Settings::default(), 0);
    let visitor = world.create_player("Visitor", None).unwrap();
    world.connect(ObjectId::WIZARD);
    world.perform(ObjectId::WIZARD, &format!(".move me to {visitor}"));
    let export = world.export_areas(None);
    for mut copy in [
        World::minimal(Settings::default(), 0),
        World::starter(Settings::default(), 0),
    ] {
        load(&mut copy, ObjectId::WIZARD, &export);
        assert_same(&export, &copy.export_areas(None), "");
    }
}

#[test]
fn loading_the_library_again_changes_nothing() {
    let mut world = World::starter(Settings::default(), 0);
    world.take_batch();
    let report = world
        .load_areas(ObjectId::WIZARD, &library(), false)
        .unwrap();
    assert_eq!(report.warnings, []);
    assert!(!world.has_unsaved());
}

const MILL: &str = "\
// A mill.
area mill
start @floor

// Turns when pushed.
shared class wheel
  // In turns.
  number speed = 2

  verb push this
    // The floor keeps count.
    @floor.pushes += $this.speed
  endverb
endclass

object @floor
  number pushes
  name = \"mill floor\"
  // Nothing more.
endobject

object @wheel from &wheel in @floor
  name = \"wheel\"
  speed = 3
endobject
";

fn mill(text: &str) -> Result<Bench, usize> {
    let (mut bench, mut sources) = (Bench::new(0), Sources::default());
    sources.add("mill.area", text);
    match bench.world.load_areas(ADA, &sources, false) {
        Ok(_) => Ok(bench),
        Err(errors) => {
            assert!(!bench.world.has_unsaved(), "{text}");
            errors
                .iter()
                .for_each(|error| drop(error.render(&sources, oxlair_diagnostic::Style::Plain)));
            Err(errors.len())
        }
    }
}

#[test]
fn a_file_comes_back_with_its_comments_however_it_was_saved() {
    for text in [
        MILL.to_owned(),
        MILL.replace('\n', "\r\n"),
        MILL.replace('\n', " \t\n"),
        MILL.trim_end().to_owned(),
        MILL.replace(".\n", ". \0\n"),
    ] {
        let export = mill(&text).unwrap().world.export_areas(Some(ADA));
        assert_eq!(
            export,
            Export {
                files: vec![("mill.area".into(), MILL.into())],
                warnings: Vec::new()
            }
        );
    }
}

#[test]
fn a_file_with_only_carriage_returns_is_not_taken_for_one_comment() {
    assert_eq!(mill(&MILL.replace('\n', "\r")).err(), Some(1));
}

#[test]
fn a_mangled_file_is_refused_whole_or_loads_but_never_panics() {
    let (mut rng, mut refused) = (fastrand::Rng::with_seed(0), 0);
    for _ in 0..1000 {
        let mut characters: Vec<_> = MILL.chars().collect();
        let at = rng.usize(..characters.len());
        match rng.u8(..3) {
            0 => characters.truncate(at),
            1 => drop(characters.drain(at..characters.len().min(at + rng.usize(..30)))),
            _ => {
                characters[at] = rng
                    .choice("(\"#&@=\né ".chars().collect::<Vec<_>>())
                    .unwrap()
            }
        }
        refused += usize::from(mill(&characters.into_iter().collect::<String>()).is_err());
    }
    assert!(refused > 500, "{refused}");
}

#[test]
fn one_builder_s_part_names_objects_by_key_and_reports_plain_numbers() {
    let mut bench = Bench::new(0);
    bench.set_up(ADA, ".create root Hut\n.create root stove\n.number hut.exit 4\n.verb hut.leave\n.program hut.leave\nmove(stove, #4)\nmove($player, $this.exit)\nmove(#3, #0)\n.end");
    let export = bench.world.export_areas(Some(ADA));
    assert!(
        export.files[0].1.contains("move(@stove_5, @hut_4)\n"),
        "{export:?}"
    );
    assert_eq!(
        export.warnings,
        [
            "#4.leave, line 2: a plain number is used as an object, and will mean something else in another world",
            "@players::bob is not in this export, so a world that loads it must already have that",
        ]
    );
    let mut elsewhere = Bench::new(0);
    elsewhere.set_up(
        ADA,
        ".eval for i in 1..9 recycle(create(&root, \"filler\")) endfor",
    );
    load(&mut elsewhere.world, ADA, &export);
    assert_same(&export, &elsewhere.world.export_areas(Some(ADA)), "");
}

/// The export of what the wizard builds with these lines, which must load and export the same.
fn exported(lines: &str) -> Export {
    let mut bench = Bench::with(Settings::default(), 0);
    bench.set_up(ObjectId::WIZARD, lines);
    let export = bench.world.export_areas(None);
    let mut settings = Settings::default();
    settings.limits.objects = 2;
    let mut copy = World::minimal(settings, 0);
    load(&mut copy, ObjectId::WIZARD, &export);
    assert_same(&export, &copy.export_areas(None), lines);
    export
}

#[test]
fn a_stale_program_is_exported_with_a_warning() {
    for lines in [
        ".string me.s\n.function me.f()\n.program me.f\ntell(me.s)\n.end\n.rmprop me.s",
        ".function me.f(a)\n.program me.f\nreturn a\n.end\n.function me.f(b)",
    ] {
        let warnings = exported(lines).warnings;
        assert!(warnings[0].starts_with("#1.f, line 1:"), "{warnings:?}");
    }
}

#[test]
fn awkward_worlds_export_the_same_after_loading() {
    let longest_program = "valid(x)\n".repeat(7000);
    for lines in [
        ".number me.endobject\n.set me.endobject 5\n.number me.unchecked\n.set me.unchecked 2",
        &format!(".create root x\n.verb me.v\n.program me.v\n{longest_program}.end"),
        ".set me.name Merlin\n.set ada.name wizard",
        ".unset &root.matchable\n.unset me.accessible",
        // Timers that can now only fail.
        ".function me.f(a)\n.eval after(9, me:f(1))\n.function me.f()",
        ".create root x\n.function x.f()\n.eval after(9, x:f())\n.chown x to ada",
        // More than the other world's quota.
        ".create root x\n.create root y\n.chown x to ada\n.chown y to ada",
    ] {
        exported(lines);
    }
}
