//! Running mooR, which is two programs: a daemon with the world, and a host for telnet.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;

use crate::connection::Connection;
use crate::contender::log_in;
use crate::measure::process::{Process, free_port};

const RPC: &str = "ipc://rpc";
const EVENTS: &str = "ipc://events";

/// It has no emergency mode, so the wizard of a four-object world types in the script for one.
pub fn make_world(daemon: &Path, folder: &Path, script: &str) -> Result<()> {
    let seed = TempDir::new()?;
    fs::write(seed.path().join("seed.moo"), include_str!("seed.moo"))?;
    let mut command = daemon_command(daemon, folder);
    command.args(["--import-format", "objdef", "--import"]);
    command.arg(seed.path());
    let server = serve(command, daemon, folder)?;
    let mut wizard = log_in(Connection::plain(server.port)?, "wizard")?;
    let mut lines = script.lines();
    while let Some(line) = lines.next() {
        let code = match line
            .strip_prefix("program ")
            .and_then(|it| it.split_once(':'))
        {
            Some((object, verb)) => {
                let body = lines
                    .by_ref()
                    .take_while(|line| *line != ".")
                    .collect::<Vec<_>>()
                    .join(" ");
                format!("return set_verb_code({object}, {verb:?}, {{{body:?}}})")
            }
            None => line.trim_matches(';').into(),
        };
        wizard.ask(&format!("run {code};"), "Done.")?;
    }
    server.stop()
}

pub fn start(daemon: &Path, folder: &Path) -> Result<Process> {
    serve(daemon_command(daemon, folder), daemon, folder)
}

fn serve(command: Command, daemon: &Path, folder: &Path) -> Result<Process> {
    let behind = Process::launch(command, "Daemon started")?;
    let port = free_port()?;
    let mut host = confined(&daemon.with_file_name("moor-telnet-host"), folder);
    host.args(["--rpc-address", RPC, "--events-address", EVENTS]);
    host.args(["--telnet-address", "127.0.0.1", "--health-check-port", "0"]);
    host.args(["--telnet-port", &port.to_string()]);
    Ok(Process::launch(host, "accepted by daemon")?.in_front_of(behind, port))
}

fn daemon_command(daemon: &Path, folder: &Path) -> Command {
    let mut command = confined(daemon, folder);
    command.args([".", "--generate-keypair"]);
    command.args(["--rpc-listen", RPC, "--events-listen", EVENTS]);
    for socket in ["workers-request", "workers-response", "enrollment"] {
        command.args([format!("--{socket}-listen"), format!("ipc://{socket}")]);
    }
    command
}

/// Its keys and sockets would otherwise go into the home folder and `/tmp`.
fn confined(program: &Path, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder).env_remove("RUST_LOG");
    command.envs([("XDG_CONFIG_HOME", folder), ("XDG_DATA_HOME", folder)]);
    command
}
