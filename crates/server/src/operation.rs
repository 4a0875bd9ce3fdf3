//! The changes that the command line can ask for, however they reach the world.

use oxlair_diagnostic::{Diagnostic, Sources, Style};
use oxlair_world::{Loaded, ObjectId, Refusal, World};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub enum Operation {
    SetPassword {
        name: String,
        hash: String,
    },
    /// With this player's rights, or else the first wizard's.
    Load {
        loader: Option<String>,
        areas: Areas,
    },
}

#[derive(Serialize, Deserialize)]
pub struct Areas {
    /// The name and text of each.
    pub files: Vec<(String, String)>,
    /// Whether a file wins over what was edited in the world.
    pub force: bool,
    /// Whether to colour the diagnostics.
    pub colour: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Done {
    pub summary: String,
    pub warnings: Vec<String>,
}

/// Why nothing was done. Located errors come before the summary.
#[derive(Debug, Serialize, Deserialize, thiserror::Error)]
#[error("{summary}")]
pub struct Refused {
    pub summary: String,
    pub errors: Vec<String>,
}

pub type Reply = Result<Done, Refused>;

impl From<Refusal> for Refused {
    fn from(Refusal(summary): Refusal) -> Self {
        let errors = Vec::new();
        Self { summary, errors }
    }
}

impl Operation {
    /// For the audit log.
    pub(crate) fn summary(&self) -> String {
        match self {
            Self::SetPassword { name, .. } => format!("passwd {name}"),
            Self::Load {
                loader: None,
                areas,
            } => areas.summary(),
            Self::Load {
                loader: Some(name),
                areas,
            } => format!("{} --as {name}", areas.summary()),
        }
    }

    pub(crate) fn apply(self, world: &mut World) -> Reply {
        match self {
            Self::SetPassword { name, hash } => {
                let player = find_player(world, &name)?;
                world.set_password_hash(player, hash)?;
                Ok(Done {
                    summary: format!("Changed the password of {}.", world.name(player)),
                    ..Done::default()
                })
            }
            Self::Load { loader, areas } => {
                let loader = loader.map(|name| find_player(world, &name)).transpose()?;
                let loader = loader.unwrap_or(ObjectId::WIZARD);
                areas.load(|sources, force| world.load_areas(loader, sources, force))
            }
        }
    }
}

impl Areas {
    pub(crate) fn summary(&self) -> String {
        let names = self.files.iter().map(|(name, _)| name.as_str());
        let words = ["load"].into_iter().chain(self.force.then_some("--force"));
        words.chain(names).collect::<Vec<_>>().join(" ")
    }

    pub(crate) fn load(self, load: impl FnOnce(&Sources, bool) -> Loaded) -> Reply {
        if self.files.is_empty() {
            return Err(Refusal("there are no files to load".into()).into());
        }
        let mut sources = Sources::default();
        for (name, text) in self.files {
            sources.add(name, text);
        }
        let style = if self.colour {
            Style::Colour
        } else {
            Style::Plain
        };
        let render =
            |all: Vec<Diagnostic>| all.iter().map(|it| it.render(&sources, style)).collect();
        match load(&sources, self.force) {
            Ok(report) => Ok(Done {
                summary: report.summary,
                warnings: render(report.warnings),
            }),
            Err(errors) => Err(Refused {
                summary: "nothing was loaded".into(),
                errors: render(errors),
            }),
        }
    }
}

pub fn find_player(world: &World, name: &str) -> Result<ObjectId, Refusal> {
    let unknown = || Refusal(format!("there is no player called `{name}`"));
    world.find_player(name).ok_or_else(unknown)
}
