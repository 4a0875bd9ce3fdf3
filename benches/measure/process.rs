//! Servers and commands under measurement.

use std::io::{BufRead, BufReader, Read};
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use wait4::Wait4;

/// Killed when dropped.
pub struct Process {
    child: Child,
    pub port: u16,
    /// Its output up to the line that gave the port.
    pub said: String,
    pub start_up: Duration,
    /// The rest of a server that is two programs. Its costs count as this one's.
    behind: Option<Box<Process>>,
}

impl Process {
    /// Starts a server, and waits for the line of its output that begins with or holds `ready` and
    /// ends with its port.
    pub fn start(command: Command, ready: &str) -> Result<Self> {
        let mut process = Self::launch(command, ready)?;
        let address = process.said.trim_end().trim_end_matches('/');
        process.port = address
            .rsplit([' ', ':'])
            .next()
            .unwrap_or_default()
            .parse()?;
        Ok(process)
    }

    /// The same for one that does not say its port.
    pub fn launch(mut command: Command, ready: &str) -> Result<Self> {
        let (reader, writer) = std::io::pipe()?;
        let start = Instant::now();
        let child = command.stdout(writer.try_clone()?).stderr(writer).spawn();
        let mut process = Self {
            child: child.with_context(|| format!("cannot run {command:?}"))?,
            port: 0,
            said: String::new(),
            start_up: Duration::ZERO,
            behind: None,
        };
        drop(command);
        let mut output = BufReader::new(reader);
        let mut said = String::new();
        while !said.lines().last().is_some_and(|line| line.contains(ready)) {
            ensure!(
                output.read_line(&mut said)? > 0,
                "the server stopped: {said}"
            );
        }
        process.start_up = start.elapsed();
        process.said = said;
        std::thread::spawn(move || std::io::copy(&mut output, &mut std::io::sink()));
        Ok(process)
    }

    pub fn in_front_of(mut self, behind: Self, port: u16) -> Self {
        self.start_up += behind.start_up;
        (self.behind, self.port) = (Some(behind.into()), port);
        self
    }

    fn pid(&self) -> Pid {
        Pid::from_raw(self.child.id() as i32)
    }

    /// User and kernel time, of all its threads.
    pub fn cpu_seconds(&self) -> Result<f64> {
        let time = nix::time::clock_getcpuclockid(self.pid())?.now()?;
        let behind = self.behind.as_deref().map_or(Ok(0.0), Self::cpu_seconds)?;
        Ok(Duration::from(time).as_secs_f64() + behind)
    }

    pub fn resident_bytes(&self) -> Result<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.pid()))?;
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
        let kib = line.and_then(|line| line.split_whitespace().next());
        let behind = self
            .behind
            .as_deref()
            .map_or(Ok(0.0), Self::resident_bytes)?;
        Ok(kib.context("no VmRSS")?.parse::<f64>()? * 1024.0 + behind)
    }

    fn await_quiet(&self) -> Result<()> {
        let (mut before, mut now) = (f64::MIN, self.cpu_seconds()?);
        while now - before > 0.1 {
            std::thread::sleep(Duration::from_secs(1));
            (before, now) = (now, self.cpu_seconds()?);
        }
        Ok(())
    }

    /// Lets it save first.
    pub fn stop(mut self) -> Result<()> {
        if let Some(behind) = self.behind.take() {
            // mooR writes in the background, and does not always finish before it exits.
            behind.await_quiet()?;
            return behind.stop();
        }
        kill(self.pid(), Signal::SIGTERM)?;
        Ok(self.child.wait().map(drop)?)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// For a server that would not say which it took, if given port 0.
pub fn free_port() -> Result<u16> {
    Ok(TcpListener::bind("127.0.0.1:0")?.local_addr()?.port())
}

/// Runs a program to its end, and returns its CPU seconds and the most bytes that it held. Linux
/// starts that count from this process's own, so the caller must stay small.
pub fn cost_of(mut command: Command) -> Result<[f64; 2]> {
    let child = command.stderr(Stdio::null()).spawn();
    let used = (child.with_context(|| format!("cannot run {command:?}"))?).wait4()?;
    ensure!(used.status.success(), "{command:?} failed");
    let seconds = (used.rusage.utime + used.rusage.stime).as_secs_f64();
    Ok([seconds, used.rusage.maxrss as f64])
}

/// Runs a program to its end on this input, and returns its standard output.
pub fn pipe_through(mut command: Command, input: String) -> Result<String> {
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut child = command
        .spawn()
        .with_context(|| format!("cannot run {command:?}"))?;
    let mut stdin = child.stdin.take().context("no standard input")?;
    std::thread::spawn(move || std::io::copy(&mut input.as_bytes(), &mut stdin));
    let mut output = String::new();
    child
        .stdout
        .take()
        .context("no standard output")?
        .read_to_string(&mut output)?;
    ensure!(child.wait()?.success(), "{command:?} failed");
    Ok(output)
}
