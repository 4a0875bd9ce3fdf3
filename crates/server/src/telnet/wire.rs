//! Telnet's framing (RFC 854 and 855): bytes to events and back, wherever the reads end.

pub const IAC: u8 = 255;
const SUBNEGOTIATION_BEGIN: u8 = 250;
const SUBNEGOTIATION_END: u8 = 240;

/// Nothing that we understand is this long. A longer subnegotiation is skipped, not stored.
const MAX_SUBNEGOTIATION_BYTES: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Will = 251,
    Wont = 252,
    Do = 253,
    Dont = 254,
}

impl Verb {
    /// Yes or no to an option on this end.
    pub fn ours(yes: bool) -> Self {
        if yes { Self::Will } else { Self::Wont }
    }

    /// Yes or no to an option on the other end.
    pub fn theirs(yes: bool) -> Self {
        if yes { Self::Do } else { Self::Dont }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum Event<'a> {
    Text(&'a [u8]),
    Command(u8),
    Negotiate(Verb, u8),
    Subnegotiation(u8, &'a [u8]),
}

#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    Text,
    Command,
    Option(Verb),
    Subnegotiation,
    SubnegotiationCommand,
}

#[derive(Default)]
pub struct Parser {
    state: State,
    subnegotiation: Vec<u8>,
}

impl Parser {
    pub fn feed(&mut self, mut bytes: &[u8], mut emit: impl FnMut(Event<'_>)) {
        while let Some((&byte, rest)) = bytes.split_first() {
            if matches!(self.state, State::Text) && byte != IAC {
                let end = bytes.iter().position(|&byte| byte == IAC);
                let (text, rest) = bytes.split_at(end.unwrap_or(bytes.len()));
                emit(Event::Text(text));
                bytes = rest;
            } else {
                self.state = self.step(byte, &mut emit);
                bytes = rest;
            }
        }
    }

    fn step(&mut self, byte: u8, emit: &mut impl FnMut(Event<'_>)) -> State {
        match (self.state, byte) {
            (State::Text, _) => return State::Command,
            (State::Command, SUBNEGOTIATION_BEGIN) => return State::Subnegotiation,
            (State::Command, 251) => return State::Option(Verb::Will),
            (State::Command, 252) => return State::Option(Verb::Wont),
            (State::Command, 253) => return State::Option(Verb::Do),
            (State::Command, 254) => return State::Option(Verb::Dont),
            (State::Command, IAC) => emit(Event::Text(&[IAC])),
            (State::Command, _) => emit(Event::Command(byte)),
            (State::Option(verb), _) => emit(Event::Negotiate(verb, byte)),
            (State::Subnegotiation, IAC) => return State::SubnegotiationCommand,
            (State::SubnegotiationCommand, SUBNEGOTIATION_END) => {
                let whole = std::mem::take(&mut self.subnegotiation);
                if let Some((&option, data)) = whole.split_first()
                    && whole.len() <= MAX_SUBNEGOTIATION_BYTES
                {
                    emit(Event::Subnegotiation(option, data));
                }
            }
            (State::Subnegotiation | State::SubnegotiationCommand, _) => {
                // Some clients forget to double a 255, as in a window 255 columns wide.
                if matches!(self.state, State::SubnegotiationCommand) && byte != IAC {
                    self.keep(IAC);
                }
                self.keep(byte);
                return State::Subnegotiation;
            }
        }
        State::Text
    }

    fn keep(&mut self, byte: u8) {
        if self.subnegotiation.len() <= MAX_SUBNEGOTIATION_BYTES {
            self.subnegotiation.push(byte);
        }
    }
}

pub fn negotiate(verb: Verb, option: u8, out: &mut Vec<u8>) {
    out.extend([IAC, verb as u8, option]);
}

pub fn subnegotiate(option: u8, data: &[u8], out: &mut Vec<u8>) {
    out.extend([IAC, SUBNEGOTIATION_BEGIN, option]);
    for &byte in data {
        out.extend(std::iter::repeat_n(byte, 1 + usize::from(byte == IAC)));
    }
    out.extend([IAC, SUBNEGOTIATION_END]);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Text is listed byte by byte, since where it is cut does depend on the reads.
    fn events<'a>(reads: impl IntoIterator<Item = &'a [u8]>) -> Vec<String> {
        let mut parser = Parser::default();
        let mut events = Vec::new();
        for read in reads {
            parser.feed(read, |event| match event {
                Event::Text(text) => events.extend(text.iter().map(u8::to_string)),
                other => events.push(format!("{other:?}")),
            });
        }
        events
    }

    #[test]
    fn an_endless_subnegotiation_takes_bounded_memory_and_is_skipped() {
        let mut parser = Parser::default();
        let unexpected = |event: Event<'_>| panic!("{event:?}");
        parser.feed(b"\xFF\xFA\xC9", unexpected);
        parser.feed(&[b'x'; 1 << 20], unexpected);
        assert!(parser.subnegotiation.capacity() <= 2 * MAX_SUBNEGOTIATION_BYTES);
        parser.feed(b"\xFF\xF0", unexpected);
    }

    #[test]
    fn a_width_of_255_is_read_doubled_or_not() {
        let expected = ["Subnegotiation(31, [0, 255, 0, 24])"];
        assert_eq!(
            events([&b"\xFF\xFA\x1F\0\xFF\xFF\0\x18\xFF\xF0"[..]]),
            expected
        );
        assert_eq!(events([&b"\xFF\xFA\x1F\0\xFF\0\x18\xFF\xF0"[..]]), expected);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn where_reads_end_does_not_matter(
            bytes in prop::collection::vec(prop::sample::select(b"a\xFF\xFF\xFA\xF0\xFB\xFD\x1F".to_vec()), 0..60),
            size in 1..5usize,
        ) {
            prop_assert_eq!(events(bytes.chunks(size)), events([&bytes[..]]));
        }

        #[test]
        fn any_data_survives_a_subnegotiation(data in prop::collection::vec(240..=255u8, 0..20)) {
            let mut bytes = Vec::new();
            subnegotiate(201, &data, &mut bytes);
            prop_assert_eq!(events([&bytes[..]]), [format!("{:?}", Event::Subnegotiation(201, &data))]);
        }
    }
}
