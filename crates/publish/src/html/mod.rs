//! The game in a browser: as one file, or a page at a time from a server.

mod live;
mod pack;

pub use live::Live;

use base64::Engine;
use oxlair_story::{About, Role};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC};
use sha2::{Digest, Sha256};

use crate::book::{Book, Destination, Error, Part, SizeLimit};
use crate::escape::markup_text;

const STYLE: &str = include_str!("../../web/game.css");
const ROOM_SCRIPT: &str = include_str!("../../web/room.js");
const FILE_SCRIPT: &str = include_str!("../../web/file.js");
/// What is percent-encoded when a room's name goes into an address.
const NAME: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');

const LIMIT: SizeLimit = SizeLimit {
    bytes: 20_000_000,
    consequence: "which a browser will be slow to open",
};

pub fn write(book: &mut Book, destination: &mut dyn Destination) -> Result<(), Error> {
    let data = pack::pack(book, destination);
    let rooms = book.contents.rooms();
    LIMIT.check(data.bytes(), rooms, destination)?;
    destination.begin(Part::Main)?;
    let frame = Frame {
        about: &book.about,
        script: FILE_SCRIPT,
        restart: "#",
    };
    let room = "<noscript>This game needs JavaScript.</noscript>";
    destination.write(&frame.head("", room))?;
    destination.write("<script type=\"application/json\" id=\"game\">")?;
    data.write(destination)?;
    destination.write("</script>\n")?;
    destination.write(&frame.tail())?;
    Ok(())
}

fn role_name(role: Role) -> &'static str {
    match role {
        Role::Room => "room",
        Role::Aside => "aside",
        Role::Win => "win",
        Role::Lose => "lose",
    }
}

/// What surrounds a room.
struct Frame<'a> {
    about: &'a About,
    script: &'a str,
    /// The address of the start.
    restart: &'a str,
}

impl Frame<'_> {
    fn script(&self) -> String {
        format!("\"use strict\";\n{ROOM_SCRIPT}{}", self.script)
    }

    /// The policy lets only our own script run, whatever got past the renderer.
    fn head(&self, role: &str, room: &str) -> String {
        let digest =
            base64::engine::general_purpose::STANDARD.encode(Sha256::digest(self.script()));
        let author = self
            .about
            .author
            .as_ref()
            .map(|author| format!("<p class=\"author\">by {}</p>", markup_text(author)));
        format!(
            include_str!("../../web/frame.html"),
            digest = digest,
            language = markup_text(self.about.language.as_deref().unwrap_or("en")),
            title = markup_text(&self.about.title),
            author = author.unwrap_or_default(),
            style = STYLE,
            restart = self.restart,
            role = role,
            room = room,
        )
    }

    fn tail(&self) -> String {
        format!("<script>{}</script>\n</body>\n</html>\n", self.script())
    }
}
