//! `oxlair play`, in the terminal.

use std::io::{self, BufRead, Read};
use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use oxlair_publish::{Screen, Terminal};
use oxlair_story::{Role, Story, printable};

use super::source::Source;
use crate::system::output::{print, stderr_style};

/// Longer lines are hard to read, however wide the window is.
const WIDEST: usize = 78;
const LONGEST_COMMAND: u64 = 1024;
const HELP: &str = "Type a number, or b to go back, l to look again, r to restart, q to quit.\n";

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// Serve the game to a browser at PORT or HOST:PORT, and reload it whenever the source is saved
    #[arg(long, value_name = "ADDR", num_args = 0..=1, default_missing_value = "8000", value_parser = parse_address)]
    web: Option<SocketAddr>,
    /// Make the same random choices every time
    #[arg(long, conflicts_with = "web")]
    seed: Option<u64>,
}

fn parse_address(text: &str) -> Result<SocketAddr, &'static str> {
    if let Ok(port) = text.parse::<u16>() {
        return Ok((Ipv4Addr::LOCALHOST, port).into());
    }
    let found = text.to_socket_addrs().ok().and_then(|mut all| all.next());
    found.ok_or("expected a port, or an address such as 127.0.0.1:8000")
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let mut loaded = arguments.source.load()?;
    if !loaded.report(false) {
        return Ok(ExitCode::FAILURE);
    }
    if let Some(address) = arguments.web {
        return super::web::serve(&arguments.source, loaded, address);
    }
    if let Some(story) = loaded.story() {
        play(story, Terminal::new(arguments.seed))?;
    }
    Ok(ExitCode::SUCCESS)
}

enum Move {
    Choose(usize),
    Back,
    Look,
    Restart,
    Quit,
}

fn play(story: &mut dyn Story, mut terminal: Terminal) -> Result<()> {
    print(&format!("{}\n{HELP}", printable(&story.about().title)))?;
    let mut trail = vec![story.start()];
    while let Some(page) = trail.last() {
        let width =
            terminal_size::terminal_size().map_or(WIDEST, |(width, _)| WIDEST.min(width.0.into()));
        let mut screen = terminal.show(story, page, width);
        let ending = match screen.role {
            Role::Win => "\n*** You have won. ***\n",
            Role::Lose => "\n*** You have lost. ***\n",
            Role::Aside if screen.text.trim().is_empty() => "You are carrying nothing.\n",
            Role::Room | Role::Aside => "",
        };
        print(&format!("\n{}{ending}", screen.text))?;
        for &fault in screen.links.faults() {
            eprintln!(
                "{}",
                story
                    .explain(page, fault)
                    .render(story.sources(), stderr_style())
            );
        }
        let is_read_and_left =
            screen.role == Role::Aside && screen.choices.is_empty() && trail.len() > 1;
        match if is_read_and_left {
            Move::Back
        } else {
            ask(&screen)?
        } {
            Move::Choose(index) => {
                let (page, says) = screen.choices.swap_remove(index);
                print(&if says.is_empty() {
                    says
                } else {
                    format!("\n{says}\n")
                })?;
                trail.push(page);
            }
            Move::Back => trail.truncate(trail.len().max(2) - 1),
            Move::Look => {}
            Move::Restart => trail.truncate(1),
            Move::Quit => break,
        }
    }
    Ok(())
}

fn ask(screen: &Screen) -> Result<Move> {
    loop {
        print("\n> ")?;
        let mut line = Vec::new();
        let mut input = io::stdin().lock();
        if input
            .by_ref()
            .take(LONGEST_COMMAND)
            .read_until(b'\n', &mut line)?
            == 0
        {
            print("\n")?;
            return Ok(Move::Quit);
        }
        // The rest of a line that is too long is no second command.
        if line.len() as u64 == LONGEST_COMMAND && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
        }
        let line = String::from_utf8_lossy(&line).trim().to_lowercase();
        let is_typed = |label: &String| {
            let label = label.to_lowercase();
            line.contains(char::is_alphabetic)
                && (label == line || label.strip_prefix("go ") == Some(&line))
        };
        if let Some(index) = screen.labels.iter().position(is_typed) {
            return Ok(Move::Choose(index));
        }
        return Ok(match &*line {
            "b" | "back" => Move::Back,
            "l" | "look" => Move::Look,
            "r" | "restart" => Move::Restart,
            "q" | "quit" => Move::Quit,
            other => match other.parse() {
                Ok(number @ 1..) if number <= screen.choices.len() => Move::Choose(number - 1),
                _ => {
                    print(&format!("That is not one of the choices. {HELP}"))?;
                    continue;
                }
            },
        });
    }
}
