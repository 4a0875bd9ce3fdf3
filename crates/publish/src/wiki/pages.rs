//! Rooms as tall boxes on ordinary pages, linked by anchors. It needs nothing of the wiki.

use oxlair_story::{Role, count, push_decimal};

use super::{MAX_PAGE_BYTES, PageTitle, Setting, is_tame, write_room};
use crate::book::{Book, Destination, Error, Part, SizeLimit};

const HEAD: &str = "__NOTOC__ __NOEDITSECTION__\n\
    <div style=\"display:none\"><templatestyles src=\"Oxlair/styles.css\" /></div>\n";
/// The padding keeps the next room out of sight on any screen. Skins override sizes not in px.
const BOX: &str = "\" style=\"min-height:2000px;padding:60px 0 1000px\">\n";
/// Browsers cannot lay out a page much taller than this many boxes, about 15 million pixels.
const MAX_ROOMS_PER_PAGE: u32 = 5000;
/// More than the `div` round a room takes.
const BYTES_PER_BOX: usize = 128;
/// More than a link takes besides its label and the page's title.
const BYTES_PER_MARK: usize = 36;

const FEWEST_ROOMS_TO_GUESS: u32 = 4 * MAX_ROOMS_PER_PAGE;
const ROOMS_AVERAGED: usize = 16;

const LIMIT: SizeLimit = SizeLimit {
    bytes: 50 * MAX_PAGE_BYTES,
    consequence: "which is over 50 wiki pages to paste",
};

pub fn write_pages(
    book: &mut Book,
    title: &PageTitle,
    destination: &mut dyn Destination,
) -> Result<(), Error> {
    let rooms = book.contents.rooms();
    let guessed = guess_pages(book, title);
    let is_guess = guessed.is_some();
    let (starts, bytes) = guessed.map_or_else(|| paginate(book, title), Ok)?;
    LIMIT.check(bytes, rooms, destination)?;
    if !write(book, title, &starts, destination)? && is_guess {
        let (starts, _) = paginate(book, title)?;
        write(book, title, &starts, destination)?;
    }
    Ok(())
}

/// Gives up, with false, at the first page that turns out too long.
fn write(
    book: &mut Book,
    title: &PageTitle,
    starts: &[u32],
    destination: &mut dyn Destination,
) -> Result<bool, Error> {
    let rooms = book.contents.rooms();
    let first_title = title.to_string();
    let title_of = |page: usize| {
        if page == 0 {
            title.to_string()
        } else {
            format!("{title}/{}", page + 1)
        }
    };
    let titles: Vec<String> = (0..starts.len()).map(title_of).collect();
    for (page, &start) in starts.iter().enumerate() {
        let here = start..starts.get(page + 1).copied().unwrap_or(rooms);
        destination.begin(Part::Page {
            title: &first_title,
            number: page + 1,
            of: starts.len(),
        })?;
        let mut bytes = HEAD.len();
        book.write_rooms(destination, here.clone(), (HEAD, ""), |book, room, out| {
            let before = out.len();
            out.push_str("<div id=\"r");
            push_decimal(out, room);
            out.push_str(match book.contents.role(room) {
                Role::Win => "\" class=\"oxlair-room oxlair-win",
                Role::Lose => "\" class=\"oxlair-room oxlair-lose",
                Role::Room | Role::Aside => "\" class=\"oxlair-room",
            });
            out.push_str(BOX);
            write_room(book, Setting::Stock, out, |_, target, out| {
                if !here.contains(&target) {
                    out.push_str(&titles[starts.partition_point(|&start| start <= target) - 1]);
                }
                out.push_str("#r");
                push_decimal(out, target);
            });
            out.push_str("\n</div>\n");
            bytes += out.len() - before;
        })?;
        if bytes > MAX_PAGE_BYTES {
            return Ok(false);
        }
    }
    Ok(true)
}

/// More than the room takes. A link's length depends on where its room ends up, so each is counted
/// at its longest.
fn measure(book: &mut Book, title: &PageTitle, room: u32) -> usize {
    book.contents.text(book.story, room, &mut book.text);
    let mut bytes = book.text.characters().len();
    if !is_tame(book.text.characters(), Setting::Stock) {
        let mut written = String::new();
        book.open(room);
        write_room(book, Setting::Stock, &mut written, |_, _, _| {});
        bytes = written.len();
    }
    bytes + BYTES_PER_BOX + (BYTES_PER_MARK + title.0.len()) * book.text.marks()
}

/// Like [`paginate`], from a sample, if the game is long and its rooms are much the same size throughout.
/// That saves making every room's text twice.
fn guess_pages(book: &mut Book, title: &PageTitle) -> Option<(Vec<u32>, usize)> {
    let rooms = book.contents.rooms();
    if rooms < FEWEST_ROOMS_TO_GUESS {
        return None;
    }
    let sizes = Vec::from_iter(book.sample().map(|room| measure(book, title, room)));
    // A page holds so many rooms that only a part of the game with longer ones could overfill it.
    let mean_of = |sizes: &[usize]| sizes.iter().sum::<usize>() / sizes.len();
    let largest = sizes.windows(ROOMS_AVERAGED).map(mean_of).max()?;
    let mean = mean_of(&sizes);
    let per_page = (MAX_PAGE_BYTES / largest).min(MAX_ROOMS_PER_PAGE as usize);
    (per_page > 0 && largest <= mean + mean / 4).then(|| {
        (
            (0..rooms).step_by(per_page).collect(),
            mean * rooms as usize,
        )
    })
}

/// The first room of each page, and about how many bytes there are in all.
fn paginate(book: &mut Book, title: &PageTitle) -> Result<(Vec<u32>, usize), Error> {
    let (mut starts, mut on_page, mut total) = (vec![0], HEAD.len(), 0);
    for room in 0..book.contents.rooms() {
        let bytes = measure(book, title, room);
        if HEAD.len() + bytes > MAX_PAGE_BYTES {
            return Err(Error::Refused(format!(
                "the room `{}` takes {}, more than a wiki allows on one page; split it in two",
                book.name(room),
                count(bytes, "byte")
            )));
        }
        if on_page + bytes > MAX_PAGE_BYTES || room - starts[starts.len() - 1] == MAX_ROOMS_PER_PAGE
        {
            starts.push(room);
            on_page = HEAD.len();
        }
        on_page += bytes;
        total += bytes;
    }
    Ok((starts, total))
}
