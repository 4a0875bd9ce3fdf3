//! A data folder with its settings, and opening the world in it.

use anyhow::{Context, Result};
use oxlair_engine::{Engine, Options, Passwords, fresh_seed, settings, unix_ms};
use oxlair_store::{Folder, Store};
use oxlair_world::World;

use crate::config::{Config, TEMPLATE};

/// What a new world starts with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Beginning {
    Minimal,
    Starter,
}

pub struct Site {
    /// None for a scratch world.
    pub folder: Option<Folder>,
    pub config: Config,
    pub(crate) is_overridden: bool,
}

impl Site {
    /// `text` is that of the folder's settings file, to which the `KEY=VALUE` overrides are applied.
    pub fn new(folder: Option<Folder>, text: &str, overrides: &[String]) -> Result<Self> {
        let path = folder.as_ref().map(Folder::settings).unwrap_or_default();
        Ok(Self {
            config: settings::parse(&path.to_string_lossy(), text, overrides)?,
            is_overridden: !overrides.is_empty(),
            folder,
        })
    }

    /// Becomes the world's writer, making the world first if there is none.
    pub(crate) fn open(&self, beginning: Beginning) -> Result<(World, Option<Store>)> {
        if let Some(folder) = self.folder.as_ref().filter(|folder| folder.has_world()) {
            let (world, store) = self.open_existing(folder)?;
            return Ok((world, Some(store)));
        }
        let mut world = self.new_world(Some(beginning));
        let store = self
            .folder
            .as_ref()
            .map(|folder| create(folder, &mut world));
        Ok((world, store.transpose()?))
    }

    pub(crate) fn open_existing(&self, folder: &Folder) -> Result<(World, Store)> {
        folder.existing_database()?;
        let settings = self.config.world_settings();
        let (store, mut world) = Store::open(folder.lock()?, settings, fresh_seed())?;
        world.set_time(unix_ms());
        world.remove_guests();
        Ok((world, store))
    }

    /// A copy of the world as it stands on disk, even while it is served.
    pub fn snapshot(&self) -> Result<World> {
        let Some(folder) = &self.folder else {
            return Ok(self.new_world(None));
        };
        let settings = self.config.world_settings();
        Ok(oxlair_store::snapshot(folder, settings, fresh_seed())?)
    }

    pub fn passwords(&self) -> Result<Passwords> {
        Ok(Passwords::new(&self.config.passwords)?)
    }

    pub(crate) fn start_engine(&self, world: World, store: Option<Store>) -> Result<Engine> {
        let options = Options {
            passwords: self.passwords()?,
            command_rate: self.config.throttle.command_rate(),
        };
        Ok(Engine::start(world, store, options))
    }

    pub(crate) fn new_world(&self, beginning: Option<Beginning>) -> World {
        let settings = self.config.world_settings();
        let mut world = match beginning {
            Some(Beginning::Minimal) => World::minimal(settings, fresh_seed()),
            _ => World::starter(settings, fresh_seed()),
        };
        world.set_time(unix_ms());
        world
    }
}

/// Stores a new world, with a settings file unless the operator has written one already.
pub(crate) fn create(folder: &Folder, world: &mut World) -> Result<Store> {
    let (lock, path) = (folder.lock()?, folder.settings());
    // An empty one is what a full disk left of the last try.
    if !path.metadata().is_ok_and(|file| file.len() > 0) {
        std::fs::write(&path, TEMPLATE)
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(Store::create(lock, world)?)
}
