//! One page as plain text with numbered choices.

use oxlair_story::{Links, Piece, Role, Story, Text, printable};

use crate::wikitext::{Renderer, wikitext_to_html};

/// Makes the random choices of a game that is played in a terminal.
pub struct Terminal {
    renderer: Renderer,
    random: fastrand::Rng,
}

pub struct Screen {
    pub text: String,
    /// The page behind each number in the text, from 1, and what choosing it prints.
    pub choices: Vec<(Vec<u8>, String)>,
    /// What can be typed in place of each number.
    pub labels: Vec<String>,
    pub role: Role,
    pub links: Links,
}

/// A label without its markup.
fn as_shown(label: &str) -> String {
    // The leading letter keeps the label from starting a list or a heading.
    let html = wikitext_to_html(&format!("a{label}"));
    let layout = html2text::config::plain_no_decorate().allow_width_overflow();
    let text = layout
        .string_from_read(html.as_bytes(), html.len())
        .unwrap_or_default();
    text.get(1..).unwrap_or_default().trim().to_owned()
}

impl Terminal {
    pub fn new(seed: Option<u64>) -> Self {
        Self {
            renderer: Renderer::default(),
            random: seed.map_or_else(fastrand::Rng::new, fastrand::Rng::with_seed),
        }
    }

    pub fn show(&mut self, story: &mut dyn Story, page: &[u8], width: usize) -> Screen {
        let (mut links, mut whole) = (Links::default(), Text::default());
        let role = story.links(page, &mut links);
        story.text(page, &mut whole);
        let picked = self.pick(&whole);
        let (html, choices) = self.number_links(&picked, &links, |_| "<a>".into());
        let label = |piece: &Piece| match piece {
            Piece::Link(it) | Piece::Number(it) => {
                links.target(it.link).map(|_| as_shown(it.label))
            }
            _ => None,
        };
        let labels = picked.iter().filter_map(label).collect();
        let layout = html2text::config::plain_no_decorate().allow_width_overflow();
        let text = layout.string_from_read(html.as_bytes(), width.max(20));
        Screen {
            text: printable(&text.unwrap_or_else(|_| whole.characters().to_owned())),
            choices,
            labels,
            role,
            links,
        }
    }

    /// The page as HTML, and its choices. `tag` opens the link to each, given its place among them.
    pub(crate) fn number_links(
        &mut self,
        pieces: &[Piece],
        links: &Links,
        tag: impl Fn(usize) -> String,
    ) -> (String, Vec<(Vec<u8>, String)>) {
        let (mut text, mut choices) = (Text::default(), Vec::new());
        for &piece in pieces {
            match piece {
                Piece::Link(choice) | Piece::Number(choice) => {
                    let Some(target) = links.target(choice.link) else {
                        text.prose().extend([choice.label, crate::book::UNFINISHED]);
                        continue;
                    };
                    choices.push((target.to_vec(), printable(choice.says)));
                    match piece {
                        Piece::Number(_) => text.number(),
                        _ => text.link("", |label| {
                            label.extend([&format!("[{}] ", choices.len()), choice.label])
                        }),
                    }
                }
                Piece::Prose(prose) => text.prose().push_str(prose),
                _ => {}
            }
        }
        let html = self.renderer.render(&text, &mut |piece, out| {
            match piece {
                Piece::Link(choice) => out.push_str(&tag(choice.link)),
                Piece::Number(choice) => out.push_str(&format!("[{}]", choice.link + 1)),
                _ => {}
            }
            true
        });
        // The layout would drop a table's caption, and leave no gap between a paragraph and a list.
        let html = (html.replace("<caption", "</table><p"))
            .replace("</caption>", "</p><table>")
            .replace("</p><ul>", "</p><br><br><ul>");
        (html, choices)
    }

    /// The pieces that are left when one alternative of each random choice is taken.
    pub(crate) fn pick<'a>(&mut self, text: &'a Text) -> Vec<Piece<'a>> {
        let mut picked = Vec::new();
        // For each open choice, where each of its alternatives starts.
        let mut open: Vec<Vec<usize>> = Vec::new();
        for piece in text.pieces() {
            match piece {
                Piece::RandomStart => open.push(vec![picked.len()]),
                Piece::RandomOr => open
                    .last_mut()
                    .into_iter()
                    .for_each(|starts| starts.push(picked.len())),
                Piece::RandomEnd => {
                    let Some(starts) = open.pop() else { continue };
                    let winner = self.random.usize(..starts.len());
                    picked.truncate(starts.get(winner + 1).copied().unwrap_or(picked.len()));
                    picked.drain(starts[0]..starts[winner]);
                }
                _ => picked.push(piece),
            }
        }
        picked
    }
}
