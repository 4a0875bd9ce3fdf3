//! The MOO servers that oxlair is compared with.

use std::fmt::Write;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::contender::DATABASE;
use crate::loops::{LOOPS, Loop};
use crate::measure::peers;
use crate::measure::process::{Process, pipe_through};

#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    LambdaMoo,
    ToastStunt,
}

impl Family {
    pub const ALL: [Self; 2] = [Self::LambdaMoo, Self::ToastStunt];

    pub fn name(self) -> &'static str {
        match self {
            Self::LambdaMoo => "LambdaMOO",
            Self::ToastStunt => "ToastStunt",
        }
    }

    pub fn can_run(self, it: &Loop) -> bool {
        self == Self::ToastStunt || !it.needs_maps
    }
}

pub struct Moo {
    pub family: Family,
    program: PathBuf,
}

impl Moo {
    /// The programs that `LAMBDAMOO` and `TOASTSTUNT` list.
    pub fn all() -> impl Iterator<Item = Self> {
        Family::ALL.into_iter().flat_map(|family| {
            let programs = peers(&family.name().to_uppercase()).into_iter();
            programs.map(move |program| Self { family, program })
        })
    }

    /// Makes the world from the `Minimal.db` beside the program.
    pub fn make_world(&self, folder: &Path) -> Result<()> {
        let mut script = String::from(include_str!("world.moo"));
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
        let minimal = self.program.with_file_name("Minimal.db");
        let command = self.command(&["-e"], &minimal, &folder.join(DATABASE))?;
        pipe_through(command, script + "quit\n").map(drop)
    }

    pub fn start(&self, folder: &Path) -> Result<Process> {
        let database = folder.join(DATABASE);
        Process::start(self.command(&[], &database, &database)?, "now listening on")
    }

    fn command(&self, options: &[&str], from: &Path, to: &Path) -> Result<Command> {
        let mut command = Command::new(&self.program);
        command.args(options).args([from, to]);
        match self.family {
            Family::LambdaMoo => command.args(["-a", "127.0.0.1", "0"]),
            Family::ToastStunt => {
                // Given port 0, it would not say which it took.
                let port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();
                command.args(["--no-outbound", "--no-ipv6", "--ipv4", "127.0.0.1"]);
                command.args(["--port", &port.to_string()])
            }
        };
        Ok(command)
    }
}
