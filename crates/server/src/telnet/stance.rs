//! Where one option stands, by RFC 1143's Q method, which rules out endless negotiation.

/// Each method returns what to send, if anything: true for WILL or DO, false for WONT or DONT.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stance {
    #[default]
    Off,
    On,
    /// A request awaits its answer. A change of mind must wait for that too.
    Asking {
        asked: bool,
        wanted: bool,
    },
}

impl Stance {
    pub fn is_on(self) -> bool {
        self == Self::On
    }

    /// This end wants the option on or off.
    pub fn want(&mut self, wanted: bool) -> Option<bool> {
        let (asked, is_new) = match *self {
            Self::Asking { asked, .. } => (asked, false),
            _ if self.is_on() == wanted => return None,
            _ => (wanted, true),
        };
        *self = Self::Asking { asked, wanted };
        is_new.then_some(asked)
    }

    /// The other end says yes or no, as an answer or as a request of its own.
    pub fn hear(&mut self, yes: bool, is_welcome: bool) -> Option<bool> {
        match *self {
            // A demand to stop cannot be refused. If it is, nothing more is sent to such a client.
            Self::Asking {
                asked: false,
                wanted,
            } if yes => {
                *self = Self::settled(wanted);
                None
            }
            Self::Asking { asked, wanted } => {
                *self = Self::settled(yes);
                self.want(wanted && yes == asked)
            }
            _ if self.is_on() == yes => None,
            _ => {
                *self = Self::settled(yes && is_welcome);
                Some(self.is_on())
            }
        }
    }

    fn settled(is_on: bool) -> Self {
        if is_on { Self::On } else { Self::Off }
    }
}

#[cfg(test)]
mod tests {
    use super::Stance::{Off, On};
    use super::*;

    #[test]
    fn every_move_is_the_one_in_section_7_of_the_rfc() {
        let asking = |asked, wanted| Stance::Asking { asked, wanted };
        let (want_no, want_no_opposite) = (asking(false, false), asking(false, true));
        let (want_yes, want_yes_opposite) = (asking(true, true), asking(true, false));
        let (yes, no) = (Some(true), Some(false));
        // After hearing yes, hearing no, wanting it on, and wanting it off.
        #[rustfmt::skip]
        let table = [
            (Off, [(On, yes), (Off, None), (want_yes, yes), (Off, None)]),
            (On, [(On, None), (Off, no), (On, None), (want_no, no)]),
            (want_no, [(Off, None), (Off, None), (want_no_opposite, None), (want_no, None)]),
            (want_no_opposite, [(On, None), (want_yes, yes), (want_no_opposite, None), (want_no, None)]),
            (want_yes, [(On, None), (Off, None), (want_yes, None), (want_yes_opposite, None)]),
            (want_yes_opposite, [(want_no, no), (Off, None), (want_yes, None), (want_yes_opposite, None)]),
        ];
        for (before, expected) in table {
            let mut after = [before; 4];
            let sent = [
                after[0].hear(true, true),
                after[1].hear(false, true),
                after[2].want(true),
                after[3].want(false),
            ];
            assert!(after.into_iter().zip(sent).eq(expected), "{before:?}");
        }
        let mut unwelcome = Off;
        assert_eq!((unwelcome.hear(true, false), unwelcome), (no, Off));
    }
}
