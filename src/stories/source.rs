//! Where a game comes from: a dungeon, area files, or a room of a world.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use oxlair_adventure::{Adventure, Opened};
use oxlair_diagnostic::Sources;
use oxlair_store::Folder;
use oxlair_world::World;

use super::load::{Loaded, load};
use crate::system::input::has_extension;
use crate::worlds::{check_weight, read_text, site};

#[derive(Args)]
#[group(skip)]
pub struct Source {
    /// A dungeon, or area files of which the first has the game's `start`
    #[arg(value_name = "FILE", required_unless_present = "data")]
    pub files: Vec<PathBuf>,
    /// Take the game from a copy of the world in this folder, even while it is served
    #[arg(long, value_name = "DIR", requires = "from", conflicts_with_all = ["files", "minimal"], help_heading = "Areas")]
    data: Option<PathBuf>,
    /// The room to begin in: its #number, its @area::key, its whole name, or an area with a `start`
    #[arg(long, value_name = "ROOM", help_heading = "Areas")]
    from: Option<String>,
    /// Load area files without the starter library
    #[arg(long, help_heading = "Areas")]
    minimal: bool,
    /// Override a setting of the world, such as limits.steps=5000
    #[arg(long, value_name = "KEY=VALUE", help_heading = "Areas")]
    set: Vec<String>,
}

impl Source {
    pub fn load(&self) -> Result<Loaded> {
        match (&self.data, &self.from, &self.files[..]) {
            (Some(data), Some(from), _) => self.load_room(Folder::new(data), from),
            (_, _, [file]) if !has_extension(file, "area") => {
                ensure!(
                    self.from.is_none() && !self.minimal && self.set.is_empty(),
                    "`--from`, `--minimal` and `--set` are for areas, and {} is not an .area file",
                    file.display()
                );
                load(file)
            }
            _ => self.load_areas(),
        }
    }

    fn load_areas(&self) -> Result<Loaded> {
        let mut sources = Sources::default();
        for file in &self.files {
            let name = file.display();
            ensure!(
                has_extension(file, "area"),
                "a game of several files needs .area files, and {name} is not one"
            );
            sources.add(name.to_string(), read_text(file)?);
        }
        check_weight(sources.files().map(|file| sources.text(file)))?;
        let settings = site(None, &self.set)?.config.world_settings();
        let world = match self.minimal {
            true => World::minimal(settings, 0),
            false => World::starter(settings, 0),
        };
        let opened = Adventure::of_files(world, sources, self.from.as_deref());
        Ok(Loaded::of_area(opened, self.files.clone()))
    }

    fn load_room(&self, folder: Folder, from: &str) -> Result<Loaded> {
        let database = folder.database();
        let world = site(Some(folder), &self.set)?.snapshot()?;
        let start = world.find_room(from)?;
        let opened = Opened {
            adventure: Ok(Adventure::of_room(world, start, None)?),
            diagnostics: Vec::new(),
        };
        Ok(Loaded::of_area(opened, vec![database]))
    }
}
