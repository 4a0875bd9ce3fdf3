//! Where in its author's files a room or a line of a program is.

use oxlair_diagnostic::{FileId, Position, Sources, Span};

use oxlair_world::rehearsal::{Listing, ProgramNumber, Rehearsal};
use oxlair_world::{LoadReport, ObjectId};
use rustc_hash::FxHashMap;

/// What no file holds is added to the sources as the world has it.
#[derive(Default)]
pub struct Origins {
    pub sources: Sources,
    load: LoadReport,
    objects: FxHashMap<ObjectId, Span>,
    listings: FxHashMap<ProgramNumber, FileId>,
}

impl Origins {
    pub fn of_files(sources: Sources, load: LoadReport) -> Self {
        Self {
            objects: load.objects.iter().copied().collect(),
            sources,
            load,
            listings: FxHashMap::default(),
        }
    }

    pub fn object(&mut self, object: ObjectId, address: &str) -> Span {
        let known = self.objects.get(&object).copied();
        known.unwrap_or_else(|| Span::new(self.sources.add(address, ""), 0..0))
    }

    /// Its header, or else its first line.
    pub fn program(&mut self, rehearsal: &mut Rehearsal, program: ProgramNumber) -> Span {
        (self.load.header(program)).unwrap_or_else(|| self.line(rehearsal, program, 1))
    }

    /// The line counts from 1. That of a private program is blank, since a web page may show it.
    pub fn line(&mut self, rehearsal: &mut Rehearsal, program: ProgramNumber, line: u32) -> Span {
        let Listing { name, source } = rehearsal.listing(program);
        let (file, start) = match (self.load.header(program), source) {
            (Some(header), Some(_)) => (header.file, self.body_after(header)),
            (Some(header), None) => {
                let body = Position::of(self.sources.text(header.file), self.body_after(header));
                let line = body.line + line as usize - 1;
                return self.blank_line(self.sources.name(header.file).to_owned(), line);
            }
            (None, None) => return self.blank_line(name, line as usize),
            (None, Some(source)) => {
                let listing = self.listings.entry(program);
                (
                    *listing.or_insert_with(|| self.sources.add(name, source)),
                    0,
                )
            }
        };
        let text = self.sources.text(file);
        let earlier = text[start..].split_inclusive('\n');
        let start = start + earlier.take(line as usize - 1).map(str::len).sum::<usize>();
        let line = text[start..].lines().next().unwrap_or_default().trim_end();
        let indent = line.len() - line.trim_start().len();
        Span::new(file, start + indent..start + line.len())
    }

    /// A program is loaded without the blank lines that lead it.
    fn body_after(&self, header: Span) -> usize {
        let text = self.sources.text(header.file);
        let body = text[header.end as usize..]
            .split_once('\n')
            .unwrap_or_default();
        text.len() - body.1.trim_start().len()
    }

    fn blank_line(&mut self, file: String, line: usize) -> Span {
        let file = self.sources.add(file, "\n".repeat(line));
        Span::new(file, line - 1..line - 1)
    }
}
