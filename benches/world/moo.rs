//! The MOO servers that oxlair is compared with.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::contender::DATABASE;
use crate::loops::{LOOPS, Loop};
use crate::measure::peers;
use crate::measure::process::{Process, free_port, pipe_through};
use crate::moor;

#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    LambdaMoo,
    ToastStunt,
    Moor,
}

impl Family {
    pub const ALL: [Self; 3] = [Self::LambdaMoo, Self::ToastStunt, Self::Moor];

    pub fn name(self) -> &'static str {
        match self {
            Self::LambdaMoo => "LambdaMOO",
            Self::ToastStunt => "ToastStunt",
            Self::Moor => "mooR",
        }
    }

    pub fn can_run(self, it: &Loop) -> bool {
        self != Self::LambdaMoo || !it.needs_maps
    }
}

pub struct Moo {
    pub family: Family,
    program: PathBuf,
}

impl Moo {
    /// The programs that `LAMBDAMOO`, `TOASTSTUNT` and `MOOR` list.
    pub fn all() -> impl Iterator<Item = Self> {
        Family::ALL.into_iter().flat_map(|family| {
            let programs = peers(&family.name().to_uppercase()).into_iter();
            programs.map(move |program| Self { family, program })
        })
    }

    /// The C servers start from the `Minimal.db` beside the program.
    pub fn make_world(&self, folder: &Path) -> Result<()> {
        let mut script = String::new();
        for it in LOOPS.iter().filter(|it| self.family.can_run(it)) {
            let Loop { name, moo, .. } = it;
            writeln!(
                script,
                r#";add_verb(#3, {{#3, "rd", "{name}"}}, {{"none", "none", "none"}})"#
            )?;
            writeln!(
                script,
                "program #3:{name}\n{moo}\nnotify(player, tostr(\"OK \", x));\n."
            )?;
        }
        script += include_str!("world.moo");
        if self.family == Family::Moor {
            return moor::make_world(&self.program, folder, &script);
        }
        let minimal = self.program.with_file_name("Minimal.db");
        let command = self.command(&["-e"], &minimal, &folder.join(DATABASE))?;
        pipe_through(command, script + "quit\n").map(drop)
    }

    pub fn start(&self, folder: &Path) -> Result<Process> {
        if self.family == Family::Moor {
            return moor::start(&self.program, folder);
        }
        let database = folder.join(DATABASE);
        Process::start(self.command(&[], &database, &database)?, "now listening on")
    }

    fn command(&self, options: &[&str], from: &Path, to: &Path) -> Result<Command> {
        let mut command = Command::new(&self.program);
        command.args(options).args([from, to]);
        if self.family == Family::ToastStunt {
            command.args(["--no-outbound", "--no-ipv6", "--ipv4", "127.0.0.1"]);
            command.args(["--port", &free_port()?.to_string()]);
        } else {
            command.args(["-a", "127.0.0.1", "0"]);
        }
        Ok(command)
    }
}
