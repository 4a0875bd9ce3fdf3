//! A scratch folder to run the binary in.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;

use super::Process;

pub struct Folder(tempfile::TempDir);

pub struct Run {
    pub status: i32,
    pub out: String,
    pub errors: String,
}

impl Run {
    #[track_caller]
    pub fn succeeds(self) -> String {
        assert_eq!(self.status, 0, "{}", self.errors);
        self.out
    }

    #[track_caller]
    pub fn fails_with(self, message: &str) {
        assert_eq!(self.status, 1, "{}", self.errors);
        assert!(
            self.errors.contains(message),
            "no {message:?} in:\n{}",
            self.errors
        );
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("no JSON, but: {}", self.errors))
    }
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Every file under a subfolder, by its path from there.
    pub fn files(&self, subfolder: &str) -> Vec<String> {
        let top = self.path(subfolder);
        let entries = walkdir::WalkDir::new(&top).into_iter().map(Result::unwrap);
        let mut files: Vec<String> = entries
            .filter(|entry| !entry.file_type().is_dir())
            .map(|entry| {
                entry
                    .path()
                    .strip_prefix(&top)
                    .unwrap()
                    .display()
                    .to_string()
            })
            .collect();
        files.sort();
        files
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_oxlair"));
        command
            .current_dir(self.0.path())
            .args(arguments.split(' '));
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        self.run_typing(arguments, "")
    }

    pub fn run_typing(&self, arguments: &str, typed: &str) -> Run {
        let output = assert_cmd::Command::from_std(self.command(arguments))
            .write_stdin(typed)
            .output()
            .unwrap();
        Run {
            status: output.status.code().expect("it was not killed"),
            out: String::from_utf8(output.stdout).unwrap(),
            errors: String::from_utf8(output.stderr).unwrap(),
        }
    }

    pub fn walkthrough(&self, file: &str) -> Vec<String> {
        serde_json::from_value(
            self.run(&format!("check {file} --json")).json()["walkthrough"].take(),
        )
        .unwrap()
    }

    /// Starts `play --web` on a free port, and gives its address without the last slash.
    pub fn serve(&self, file: &str) -> (Process, String) {
        let mut server = Process::start(
            self.command(&format!("play {file} --web 0"))
                .stdout(Stdio::piped()),
        );
        let line = BufReader::new(server.0.stdout.take().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap();
        (
            server,
            line.strip_prefix("web: ")
                .unwrap()
                .trim_end_matches('/')
                .to_owned(),
        )
    }
}
