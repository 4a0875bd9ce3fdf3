//! `oxlair test`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Args;
use oxlair_transcript::{Mode, Transcript};

use super::{files_in, read_text, read_within, say};
use crate::system::output::Outputs;

/// The shortest lines take some hundred times their size once parsed.
const MAX_TRANSCRIPT_BYTES: u64 = 4 << 20;

#[derive(Args)]
pub struct Test {
    /// Transcripts, folders of them, or Markdown files with `transcript` blocks
    #[arg(required = true, value_name = "TRANSCRIPT")]
    paths: Vec<PathBuf>,
    /// Save after every command, and carry on with the world read back from disk
    #[arg(long)]
    reload: bool,
    /// Rewrite the expected lines to what was received
    #[arg(long)]
    update: bool,
}

impl Test {
    pub fn run(self) -> Result<ExitCode> {
        let mut transcripts = Vec::new();
        for path in files_in(&self.paths, "transcript")? {
            let text = read_within(&path, MAX_TRANSCRIPT_BYTES)?;
            transcripts.push(Transcript { path, text });
        }
        let Self { reload, update, .. } = self;
        let read = |path: &Path| read_text(path).map_err(|error| format!("{error:#}"));
        let reports = oxlair_transcript::run(
            &transcripts,
            Mode {
                reload,
                update,
                read,
            },
        );
        let (mut passed, mut failed) = (0, 0);
        for (Transcript { path, .. }, report) in transcripts.iter().zip(reports) {
            passed += report.passed;
            failed += report.failures.len();
            for failure in report.failures {
                eprintln!("{failure}\n");
            }
            if let Some(text) = report.updated {
                let name = path.display();
                let mut output = Outputs::new(&[]);
                output.begin(Some(path))?;
                output
                    .write(&text)
                    .with_context(|| format!("cannot write {name}"))?;
                output.commit()?;
                say(format!("updated {name}"))?;
            }
        }
        ensure!(passed + failed > 0, "found no `transcript` block to run");
        say(format!("{passed} passed, {failed} failed"))?;
        Ok(ExitCode::from(u8::from(failed > 0)))
    }
}
