//! Pages made on demand. An address holds a page's whole name, so a server keeps nothing.

use oxlair_diagnostic::Style;
use oxlair_story::{About, Links, Piece, Story, Text};
use percent_encoding::{percent_decode_str, utf8_percent_encode};

use super::{Frame, NAME, role_name};
use crate::escape::markup_text;
use crate::wikitext::{Renderer, close_link_tag};

const LIVE_SCRIPT: &str = include_str!("../../web/live.js");

/// Renders the pages of a game that may be edited while it is played.
#[derive(Default)]
pub struct Live {
    /// A browser that sees this change at `/revision` loads its page again.
    pub revision: u64,
}

fn address(story: &mut dyn Story, edition: u32, page: &[u8]) -> String {
    let mut name = String::new();
    story.name(page, &mut name);
    format!("/{edition:x}/{}", utf8_percent_encode(&name, NAME))
}

impl Live {
    /// The page at a path or, as the error, a page that says why there is none.
    pub fn page(&self, story: &mut dyn Story, path: &str) -> Result<String, String> {
        let about = story.about();
        let page = match path.trim_start_matches('/').split_once('/') {
            None if path == "/" => Some(story.start()),
            Some((edition, name)) if edition == format!("{:x}", about.edition) => {
                percent_decode_str(name)
                    .decode_utf8()
                    .ok()
                    .and_then(|name| story.find(&name))
            }
            _ => None,
        };
        let Some(page) = page else {
            let notice = "<p>This address is out of date, or was never part of this game.</p>";
            return Err(self.framed(&about, "missing", notice, ""));
        };
        let (mut links, mut text) = (Links::default(), Text::default());
        let role = story.links(&page, &mut links);
        story.text(&page, &mut text);
        let room = Renderer::default().render(&text, &mut |piece, out| {
            let (Piece::Link(choice) | Piece::Number(choice)) = piece else {
                return false;
            };
            let Some(target) = links.target(choice.link) else {
                return false;
            };
            if let Piece::Link(_) = piece {
                out.extend([
                    "<a data-link=\"\" href=\"",
                    &address(story, about.edition, target),
                ]);
                close_link_tag(choice.says, out);
            } else {
                // Rooms have numbers only once all of them are known.
                story.name(target, out);
            }
            true
        });
        Ok(self.framed(&about, role_name(role), &room, &panel(story, &page, &links)))
    }

    /// A page that shows why the source does not compile, until it does.
    pub fn errors(&self, title: &str, errors: &str) -> String {
        let about = About {
            title: title.to_owned(),
            author: None,
            language: None,
            edition: 0,
            marks_a_win: false,
        };
        self.framed(
            &about,
            "broken",
            &format!("<pre class=\"errors\">{}</pre>", markup_text(errors)),
            "",
        )
    }

    fn framed(&self, about: &About, role: &str, room: &str, panel: &str) -> String {
        let frame = Frame {
            about,
            script: LIVE_SCRIPT,
            restart: "/",
        };
        let revision = format!(
            "<data id=\"revision\" value=\"{}\"></data>\n",
            self.revision
        );
        [&frame.head(role, room), panel, &revision, &frame.tail()].concat()
    }
}

/// What the author wants to know: the page's mistakes, and what it remembers.
fn panel(story: &mut dyn Story, page: &[u8], links: &Links) -> String {
    let mut html = String::from("<aside id=\"panel\">\n");
    for &fault in links.faults() {
        let error = story
            .explain(page, fault)
            .render(story.sources(), Style::Plain);
        html += &format!("<pre class=\"errors\">{}</pre>\n", markup_text(&error));
    }
    html += &format!(
        "<details><summary>State of {}</summary><dl>\n",
        markup_text(&story.place(page))
    );
    for fact in story.facts(page) {
        html += &format!(
            "<div><dt>{}</dt><dd>{}</dd></div>\n",
            markup_text(&fact.name),
            markup_text(&fact.value)
        );
    }
    html + "</dl></details>\n</aside>\n"
}
