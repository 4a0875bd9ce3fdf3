//! Shell completions and man pages, made from the command line's own definition.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Subcommand;
use clap_complete::Shell;

use crate::system::output::print;

#[derive(Subcommand)]
pub enum Command {
    /// Print a script that completes oxlair's commands in a shell
    Completions {
        /// The shell
        shell: Shell,
    },
    /// Print the man page, or write one for each command into a folder
    Man {
        /// Such as /usr/local/share/man/man1
        #[arg(value_name = "DIR")]
        folder: Option<PathBuf>,
    },
}

impl Command {
    pub fn run(self, mut definition: clap::Command) -> Result<ExitCode> {
        let mut text = Vec::new();
        match self {
            Self::Completions { shell } => {
                clap_complete::generate(shell, &mut definition, "oxlair", &mut text);
            }
            Self::Man { folder: None } => clap_mangen::Man::new(definition).render(&mut text)?,
            Self::Man {
                folder: Some(folder),
            } => std::fs::create_dir_all(&folder)
                .and_then(|()| clap_mangen::generate_to(definition, &folder))
                .with_context(|| format!("cannot write into {}", folder.display()))?,
        }
        print(&String::from_utf8(text)?)?;
        Ok(ExitCode::SUCCESS)
    }
}
