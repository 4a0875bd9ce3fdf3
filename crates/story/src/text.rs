//! The prose of one page: wikitext, with its links and random choices kept apart from it.

/// A reusable buffer that a story writes and an output format reads.
#[derive(Debug, Default)]
pub struct Text {
    wikitext: String,
    /// Each mark, and how much of `wikitext` comes before it.
    marks: Vec<(u32, Mark)>,
}

#[derive(Clone, Copy, Debug)]
enum Mark {
    Link { label: u32, says: u32 },
    Number,
    RandomStart,
    RandomOr,
    RandomEnd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    Prose(&'a str),
    Link(Choice<'a>),
    /// A link with no label, shown as the number that its room has in this output.
    Number(Choice<'a>),
    /// The player sees one of the alternatives between here and the matching end.
    RandomStart,
    RandomOr,
    RandomEnd,
}

/// A link as the player meets it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice<'a> {
    /// Which of the page's links it is, from 0.
    pub link: usize,
    /// Wikitext on one line.
    pub label: &'a str,
    /// Plain text that following the link prints, or nothing.
    pub says: &'a str,
    /// Whether it takes luck to be offered this link.
    pub chance: bool,
}

impl Text {
    pub fn clear(&mut self) {
        self.wikitext.clear();
        self.marks.clear();
    }

    /// The end of the wikitext, to append to.
    pub fn prose(&mut self) -> &mut String {
        &mut self.wikitext
    }

    /// Adds a link whose label is whatever `write_label` appends.
    #[inline]
    pub fn link(&mut self, says: &str, write_label: impl FnOnce(&mut String)) {
        let start = self.wikitext.len();
        write_label(&mut self.wikitext);
        let label = (self.wikitext.len() - start) as u32;
        // Copying nothing from no address is slow on some processors.
        if !says.is_empty() {
            self.wikitext.push_str(says);
        }
        let says = says.len() as u32;
        self.marks.push((start as u32, Mark::Link { label, says }));
    }

    pub fn number(&mut self) {
        self.mark(Mark::Number);
    }

    pub fn random_start(&mut self) {
        self.mark(Mark::RandomStart);
    }

    pub fn random_or(&mut self) {
        self.mark(Mark::RandomOr);
    }

    pub fn random_end(&mut self) {
        self.mark(Mark::RandomEnd);
    }

    fn mark(&mut self, mark: Mark) {
        self.marks.push((self.wikitext.len() as u32, mark));
    }

    /// All of the prose, labels and sayings run together, for a quick look at what is in them.
    pub fn characters(&self) -> &str {
        &self.wikitext
    }

    /// How many links and marks of random choices there are.
    pub fn marks(&self) -> usize {
        self.marks.len()
    }

    /// The page in order, without blank lines at either end.
    #[inline]
    pub fn pieces(&self) -> impl Iterator<Item = Piece<'_>> {
        let mut marks = self.marks.iter().peekable();
        let mut at = self.wikitext.len() - self.wikitext.trim_start_matches('\n').len();
        at = at.min(marks.peek().map_or(at, |(start, _)| *start as usize));
        let (mut links, mut randoms) = (0, 0_u32);
        std::iter::from_fn(
            #[inline(always)]
            move || {
                let Some(&&(start, mark)) = marks.peek() else {
                    let rest = self.wikitext[at..].trim_end();
                    at = self.wikitext.len();
                    return (!rest.is_empty()).then_some(Piece::Prose(rest));
                };
                let before = start as usize - at;
                let mut take = |length: usize| {
                    at += length;
                    &self.wikitext[at - length..at]
                };
                if before > 0 {
                    return Some(Piece::Prose(take(before)));
                }
                marks.next();
                let link = links;
                Some(match mark {
                    Mark::Link { label, says } => {
                        links += 1;
                        Piece::Link(Choice {
                            link,
                            label: take(label as usize),
                            says: take(says as usize),
                            chance: randoms > 0,
                        })
                    }
                    Mark::Number => {
                        links += 1;
                        Piece::Number(Choice {
                            link,
                            label: "",
                            says: "",
                            chance: randoms > 0,
                        })
                    }
                    Mark::RandomStart => {
                        randoms += 1;
                        Piece::RandomStart
                    }
                    Mark::RandomOr => Piece::RandomOr,
                    Mark::RandomEnd => {
                        randoms = randoms.saturating_sub(1);
                        Piece::RandomEnd
                    }
                })
            },
        )
    }

    /// Every link in order.
    pub fn choices(&self) -> impl Iterator<Item = Choice<'_>> {
        self.pieces().filter_map(|piece| match piece {
            Piece::Link(choice) | Piece::Number(choice) => Some(choice),
            _ => None,
        })
    }

    /// Appends bytes that are equal for two texts exactly when the texts read the same.
    pub fn identity(&self, bytes: &mut Vec<u8>) {
        // No byte from 0xF8 up occurs in UTF-8.
        for piece in self.pieces() {
            match piece {
                Piece::Prose(prose) => bytes.extend(prose.as_bytes()),
                Piece::Link(choice) => {
                    for part in [choice.label, choice.says] {
                        bytes.push(0xF8);
                        bytes.extend(part.as_bytes());
                    }
                    bytes.push(0xF9);
                }
                Piece::Number(_) => bytes.push(0xFA),
                Piece::RandomStart => bytes.push(0xFB),
                Piece::RandomOr => bytes.push(0xFC),
                Piece::RandomEnd => bytes.push(0xFD),
            }
        }
    }
}
