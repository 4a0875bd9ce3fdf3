//! What every format shares: reading one room at a time, and writing many in bounded memory.

use std::io;
use std::iter::StepBy;
use std::ops::Range;

use oxlair_story::{About, Contents, Story, Text, count, grouped};

pub const BYTES_PER_WRITE: usize = 128 << 10;
const ROOMS_SAMPLED: u32 = 256;
/// What follows the label of a link to a room that is not written yet.
pub const UNFINISHED: &str = " (unfinished)";

/// Where an output goes.
pub trait Destination {
    /// Starts a file. Everything written from now on belongs to it.
    fn begin(&mut self, part: Part) -> Result<(), Error>;

    fn write(&mut self, text: &str) -> io::Result<()>;

    fn progress(&mut self, _rooms_done: u32) {}

    /// Comes before anything is written. An error stops the output.
    fn warn(&mut self, warning: &str) -> Result<(), Error>;
}

/// Collects every part, and takes a warning as a refusal.
impl Destination for String {
    fn begin(&mut self, _: Part) -> Result<(), Error> {
        Ok(())
    }

    fn write(&mut self, text: &str) -> io::Result<()> {
        self.push_str(text);
        Ok(())
    }

    fn warn(&mut self, warning: &str) -> Result<(), Error> {
        Err(Error::Refused(warning.to_owned()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part<'a> {
    /// The whole output, or its main file.
    Main,
    /// One of a wiki's pages, counted from 1. If page 1 comes again, the earlier pages are void.
    Page {
        title: &'a str,
        number: usize,
        of: usize,
    },
    /// A wiki template that the main file needs.
    Template(&'a str),
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The text says why, and what to do.
    #[error("{0}")]
    Refused(String),
}

pub struct Book<'a> {
    pub story: &'a mut dyn Story,
    pub contents: &'a Contents,
    pub about: About,
    /// The room that was opened last, and where its links lead.
    pub text: Text,
    pub targets: Vec<Option<u32>>,
}

/// When an output is too large to use, and why.
pub struct SizeLimit {
    pub bytes: usize,
    pub consequence: &'static str,
}

impl SizeLimit {
    pub fn check(
        &self,
        bytes: usize,
        rooms: u32,
        destination: &mut dyn Destination,
    ) -> Result<(), Error> {
        if bytes <= self.bytes {
            return Ok(());
        }
        destination.warn(&format!(
            "this output will be about {} MB for {}, {}. Try `--minimize`, make the game remember \
             less, or serve it with `oxlair play --web`, which makes pages on demand",
            grouped(bytes.div_ceil(1_000_000)),
            count(rooms as usize, "room"),
            self.consequence
        ))
    }
}

impl<'a> Book<'a> {
    pub fn new(story: &'a mut dyn Story, contents: &'a Contents) -> Self {
        Self {
            about: story.about(),
            story,
            contents,
            text: Text::default(),
            targets: Vec::new(),
        }
    }

    pub fn open(&mut self, room: u32) {
        self.contents.text(self.story, room, &mut self.text);
        self.targets.clear();
        self.targets.extend(self.contents.targets(room));
    }

    pub fn name(&mut self, room: u32) -> String {
        let mut name = String::new();
        self.contents.name(self.story, room, &mut name);
        name
    }

    /// A few hundred rooms from all through the book.
    pub fn sample(&self) -> StepBy<Range<u32>> {
        let rooms = self.contents.rooms();
        (0..rooms).step_by((rooms / ROOMS_SAMPLED) as usize | 1)
    }

    /// Writes one file, after a warning if a sample of rooms shows that it will be too large.
    pub fn write_file(
        &mut self,
        destination: &mut dyn Destination,
        limit: &SizeLimit,
        (head, tail): (&str, &str),
        mut write_room: impl FnMut(&mut Self, u32, &mut String),
    ) -> Result<(), Error> {
        let rooms = self.contents.rooms();
        let (mut sample, mut bytes) = (String::new(), 0);
        let sampled = self.sample();
        for room in sampled.clone() {
            sample.clear();
            self.open(room);
            write_room(self, room, &mut sample);
            bytes += sample.len();
        }
        limit.check(bytes / sampled.len() * rooms as usize, rooms, destination)?;
        destination.begin(Part::Main)?;
        self.write_rooms(destination, 0..rooms, (head, tail), write_room)
    }

    /// `write_room` is called with the room open.
    pub fn write_rooms(
        &mut self,
        destination: &mut dyn Destination,
        rooms: Range<u32>,
        (head, tail): (&str, &str),
        mut write_room: impl FnMut(&mut Self, u32, &mut String),
    ) -> Result<(), Error> {
        let (mut buffer, mut written) = (head.to_owned(), 0);
        for room in rooms.clone() {
            self.open(room);
            write_room(self, room, &mut buffer);
            if written % BYTES_PER_WRITE + buffer.len() >= BYTES_PER_WRITE {
                // A kernel caches writes that end on a round offset in fewer, larger pieces.
                let end = buffer
                    .floor_char_boundary(buffer.len() - (written + buffer.len()) % BYTES_PER_WRITE);
                destination.write(buffer.drain(..end).as_str())?;
                destination.progress(room);
                written += end;
            }
        }
        buffer.push_str(tail);
        Ok(destination.write(&buffer)?)
    }
}
