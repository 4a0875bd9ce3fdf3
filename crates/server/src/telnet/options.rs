//! What a client and the server have agreed on, and the answers that agreeing takes.

use super::charset::Charset;
use super::gmcp::Gmcp;
use super::stance::Stance;
use super::wire::{IAC, Verb, negotiate, subnegotiate};
use crate::terminal::Terminal;

const BINARY: u8 = 0;
const ECHO: u8 = 1;
const SUPPRESS_GO_AHEAD: u8 = 3;
const TERMINAL_TYPE: u8 = 24;
const WINDOW_SIZE: u8 = 31;
const CHARSET: u8 = 42;
const MSSP: u8 = 70;
pub const MCCP2: u8 = 86;
pub const GMCP: u8 = 201;

const GO_AHEAD: u8 = 249;

/// Terminal type (RFC 1091).
const IS: u8 = 0;
const SEND: u8 = 1;
/// Under MTTS a client answers with its name, then its terminal, then its abilities as bits.
const TERMINAL_TYPE_QUESTIONS: u8 = 3;
const MTTS_ANSI: u32 = 1;
const MTTS_SCREEN_READER: u32 = 64;

/// What the server will do, and what the client may. Those at the front are proposed on connecting.
const OURS: [u8; 6] = [CHARSET, MSSP, MCCP2, GMCP, BINARY, ECHO];
const THEIRS: [u8; 5] = [
    TERMINAL_TYPE,
    WINDOW_SIZE,
    CHARSET,
    BINARY,
    SUPPRESS_GO_AHEAD,
];
const OURS_PROPOSED: usize = 4;
const THEIRS_PROPOSED: usize = 2;

/// What the options need to know of the server.
pub trait Server {
    fn compresses(&self) -> bool;

    /// What MUD listings ask for, in MSSP's form.
    fn status(&self) -> Vec<u8>;
}

#[derive(Default)]
pub struct Options {
    ours: [Stance; OURS.len()],
    theirs: [Stance; THEIRS.len()],
    terminal_types_asked: u8,
    awaits_terminal_type: bool,
    /// The client has sent some negotiation, so more of it will not show as rubbish.
    speaks_telnet: bool,
    /// The server refuses to suppress Go Ahead, since PuTTY would then stop editing lines. Whoever
    /// has had that refusal has been promised them.
    owes_go_aheads: bool,
    pub charset: Charset,
    pub gmcp: Gmcp,
    pub terminal: Terminal,
    /// Bytes that the client is owed.
    pub replies: Vec<u8>,
}

impl Options {
    /// Makes every offer once. A client that answers none is never sent another telnet command.
    pub fn offer(&mut self, server: &impl Server) {
        for (stance, option) in self.theirs.iter_mut().zip(THEIRS).take(THEIRS_PROPOSED) {
            say(stance.want(true), Verb::theirs, option, &mut self.replies);
        }
        for (stance, option) in self.ours.iter_mut().zip(OURS).take(OURS_PROPOSED) {
            let request = stance.want(is_offered(server, option));
            say(request, Verb::ours, option, &mut self.replies);
        }
        // A program that shows these bytes at least gets the greeting on a clean line.
        self.replies.extend(b"\r\n");
    }

    pub fn is_on(&self, option: u8) -> bool {
        slot(&OURS, option).is_some_and(|slot| self.ours[slot].is_on())
    }

    fn is_on_for_client(&self, option: u8) -> bool {
        slot(&THEIRS, option).is_some_and(|slot| self.theirs[slot].is_on())
    }

    /// A client stops showing what is typed once the server claims to echo it.
    pub fn hide_input(&mut self, hide: bool, out: &mut Vec<u8>) {
        if let Some(slot) = slot(&OURS, ECHO).filter(|_| self.speaks_telnet) {
            say(self.ours[slot].want(hide), Verb::ours, ECHO, out);
        }
    }

    /// Hands the turn to the client, after it has been sent some lines.
    #[inline]
    pub fn go_ahead(&self, out: &mut Vec<u8>) {
        if self.owes_go_aheads {
            out.extend([IAC, GO_AHEAD]);
        }
    }

    pub fn negotiate(&mut self, server: &impl Server, verb: Verb, option: u8) {
        self.speaks_telnet = true;
        self.owes_go_aheads |= (verb, option) == (Verb::Do, SUPPRESS_GO_AHEAD);
        let (stance, side, is_welcome): (_, fn(bool) -> Verb, _) = match verb {
            Verb::Do | Verb::Dont => {
                let stance = slot(&OURS, option).map(|slot| &mut self.ours[slot]);
                (stance, Verb::ours, is_offered(server, option))
            }
            Verb::Will | Verb::Wont => {
                let stance = slot(&THEIRS, option).map(|slot| &mut self.theirs[slot]);
                (stance, Verb::theirs, THEIRS.contains(&option))
            }
        };
        let mut unknown = Stance::Off;
        let stance = stance.unwrap_or(&mut unknown);
        let was_on = stance.is_on();
        let answer = stance.hear(matches!(verb, Verb::Do | Verb::Will), is_welcome);
        say(answer, side, option, &mut self.replies);
        if stance.is_on() != was_on {
            self.switch(server, verb, option);
        }
    }

    /// The option has just come on or gone off, by the client's `verb`.
    fn switch(&mut self, server: &impl Server, verb: Verb, option: u8) {
        match (verb, option) {
            (Verb::Will, TERMINAL_TYPE) => {
                self.terminal_types_asked = 0;
                self.ask_terminal_type();
            }
            (Verb::Wont, TERMINAL_TYPE) => self.awaits_terminal_type = false,
            (Verb::Wont, WINDOW_SIZE) => self.terminal.width = None,
            (Verb::Do, CHARSET) => subnegotiate(option, &self.charset.propose(), &mut self.replies),
            (Verb::Dont, CHARSET) => self.charset = Charset::default(),
            (Verb::Do, MSSP) => subnegotiate(option, &server.status(), &mut self.replies),
            (Verb::Dont, GMCP) => self.gmcp = Gmcp::default(),
            _ => {}
        }
    }

    /// Nothing is answered about an option that has not been agreed.
    pub fn subnegotiate(&mut self, option: u8, data: &[u8]) {
        self.speaks_telnet = true;
        match (option, data) {
            (WINDOW_SIZE, &[high, low, _, _]) => {
                let width = u16::from_be_bytes([high, low]);
                self.terminal.width = (width > 0).then_some(width);
            }
            (TERMINAL_TYPE, [IS, name @ ..]) if self.awaits_terminal_type => {
                self.hear_terminal_type(name);
            }
            (CHARSET, message) if self.is_on(CHARSET) || self.is_on_for_client(CHARSET) => {
                if let Some(answer) = self.charset.hear(message) {
                    subnegotiate(option, &answer, &mut self.replies);
                }
            }
            (GMCP, message) if self.is_on(GMCP) => self.gmcp.hear(message, &mut self.replies),
            _ => {}
        }
    }

    fn ask_terminal_type(&mut self) {
        self.awaits_terminal_type = true;
        self.terminal_types_asked += 1;
        subnegotiate(TERMINAL_TYPE, &[SEND], &mut self.replies);
    }

    fn hear_terminal_type(&mut self, name: &[u8]) {
        self.awaits_terminal_type = false;
        let name = String::from_utf8_lossy(name).to_ascii_lowercase();
        if let Some(Ok(abilities)) = name.strip_prefix("mtts ").map(str::parse::<u32>) {
            self.terminal.colour = abilities & MTTS_ANSI != 0;
            self.terminal.screen_reader = abilities & MTTS_SCREEN_READER != 0;
            return;
        }
        let monochrome = ["dumb", "unknown", "vt", "network-virtual-terminal"];
        self.terminal.colour = !monochrome.iter().any(|prefix| name.starts_with(prefix));
        // Asking again makes a true terminal, such as Windows's, change to its next emulation.
        let is_settled = self.terminal_types_asked == 1 && name == "ansi";
        if self.terminal_types_asked < TERMINAL_TYPE_QUESTIONS && !is_settled {
            self.ask_terminal_type();
        }
    }
}

fn say(word: Option<bool>, side: fn(bool) -> Verb, option: u8, out: &mut Vec<u8>) {
    if let Some(yes) = word {
        negotiate(side(yes), option, out);
    }
}

fn slot(options: &[u8], option: u8) -> Option<usize> {
    options.iter().position(|&known| known == option)
}

fn is_offered(server: &impl Server, option: u8) -> bool {
    match option {
        MCCP2 => server.compresses(),
        // The server never really echoes.
        ECHO => false,
        _ => OURS.contains(&option),
    }
}
