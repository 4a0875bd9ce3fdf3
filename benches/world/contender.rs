//! The servers being compared, each with the same world made in its own language.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::abreast::{Entrant, Trial};
use crate::connection::Connection;
use crate::loops::LOOPS;
use crate::measure::process::{Process, pipe_through};
use crate::moo::{Family, Moo};

/// Players below this number are ten to a room, with a widget each. The rest share the hall.
pub const HOUSED: usize = 10_000;
pub const IN_HALL: usize = 201;

/// W5 makes this many classes and rooms, and this many things in each.
pub const GROUP: usize = 1000;

const CONNECTED: &str = "*** Connected";
pub const DATABASE: &str = "world.db";

pub struct Contender {
    moo: Option<Moo>,
    template: TempDir,
}

impl Contender {
    pub fn oxlair() -> Result<Self> {
        let this = Self {
            moo: None,
            template: TempDir::new()?,
        };
        let folder = this.template.path();
        let mut script = String::from(include_str!("world.txt"));
        for it in LOOPS {
            let (name, code) = (it.name, it.oxlair);
            writeln!(
                script,
                ".verb me.{name}\n.program me.{name}\n{code}\ntell(\"OK \" str(x))\n.end"
            )?;
        }
        pipe_through(oxlair("console --minimal", folder), script)?;
        pipe_through(oxlair("passwd wizard", folder), "pw".into())?;
        let server = this.start(folder, "--set players.class=person")?;
        let mut wizard = this.log_in(&server, "wizard")?;
        // Many at once, so that they share their commits.
        for numbers in Vec::from_iter(0..HOUSED + IN_HALL).chunks(100) {
            let mut arrivals = Vec::new();
            for number in numbers {
                let mut arrival = Connection::plain(server.port)?;
                arrival.send(&format!("create Player{number} pw"))?;
                arrivals.push(arrival);
            }
            arrivals
                .into_iter()
                .try_for_each(|mut it| it.ask("", CONNECTED).map(drop))?;
            wizard.ask(
                &format!(r#".eval for n in {numbers:?} #1:house(n) endfor tell("OK")"#),
                "OK",
            )?;
        }
        server.stop()?;
        Ok(this)
    }

    pub fn peer(moo: Moo) -> Result<Self> {
        let template = TempDir::new()?;
        moo.make_world(template.path())?;
        let this = Self {
            moo: Some(moo),
            template,
        };
        // The players are made last. A fault in making the world must not pass for the peer's own.
        let folder = this.copy()?;
        let last_player = format!("Player{}", HOUSED + IN_HALL - 1);
        this.log_in(&this.start(folder.path(), "")?, &last_player)
            .context("a peer's world is incomplete")?;
        Ok(this)
    }

    /// None for oxlair.
    pub fn family(&self) -> Option<Family> {
        self.moo.as_ref().map(|moo| moo.family)
    }

    pub fn enter<'a, const N: usize>(
        &'a self,
        begin: impl Fn(&'a Self) -> Result<Trial<'a, N>> + 'a,
    ) -> Entrant<'a, N> {
        Entrant::new(self.family().map(Family::name), move || begin(self))
    }

    /// A folder with a fresh copy of the world.
    pub fn copy(&self) -> Result<TempDir> {
        let copy = TempDir::new()?;
        // mooR's database is a folder.
        for entry in WalkDir::new(self.template.path().join(DATABASE)) {
            let from = entry?.into_path();
            let to = copy.path().join(from.strip_prefix(self.template.path())?);
            match from.is_dir() {
                true => fs::create_dir(to)?,
                false => drop(fs::copy(from, to)?),
            }
        }
        Ok(copy)
    }

    /// Serves the folder's world. `options` are for oxlair alone.
    pub fn start(&self, folder: &Path, options: &str) -> Result<Process> {
        if let Some(moo) = &self.moo {
            return moo.start(folder);
        }
        let (door, others) = match options {
            _ if options.contains("--web") => ("web: ", ""),
            _ if options.contains("--tls") => ("tls: ", "--web off"),
            _ => ("telnet: ", "--web off"),
        };
        let serve = format!("serve --telnet 0 --unthrottled {others} {options}");
        Process::start(oxlair(&serve, folder), door)
    }

    pub fn log_in(&self, server: &Process, name: &str) -> Result<Connection> {
        log_in(Connection::plain(server.port)?, name)
    }

    /// Adds a million things, each with its own name, a place and one property set.
    pub fn populate(&self, folder: &Path) -> Result<()> {
        let server = self.start(folder, "")?;
        let mut wizard = self.log_in(&server, "wizard")?;
        for group in 0..GROUP {
            let command = match self.moo.is_none() {
                true => format!(
                    ".newclass kind{group} widget\n.eval #1:populate(&kind{group}, {group})"
                ),
                false => format!("populate {group}"),
            };
            wizard.ask(&command, "OK")?;
        }
        server.stop()
    }
}

pub fn log_in(mut connection: Connection, name: &str) -> Result<Connection> {
    connection.ask(&format!("connect {name} pw"), CONNECTED)?;
    Ok(connection)
}

/// Hashes are as cheap as can be, unless `arguments` say otherwise.
pub fn oxlair(arguments: &str, folder: &Path) -> Command {
    let mut words = arguments.split_whitespace();
    let mut command = Command::new(env!("CARGO_BIN_EXE_oxlair"));
    command.args(words.next()).arg("--data").arg(folder);
    command.args([
        "--set",
        "passwords.memory_kib=8",
        "--set",
        "passwords.passes=1",
    ]);
    command.args(words);
    command
}
