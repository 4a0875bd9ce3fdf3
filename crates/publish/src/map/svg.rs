//! Drawing the map.

use std::io;

use oxlair_story::{Place, Places, count, push_decimal};
use rustc_hash::FxHashMap;
use unicode_width::UnicodeWidthStr;

use super::layout::{Layout, Node};
use super::marks;
use crate::book::BYTES_PER_WRITE;
use crate::escape::{markup_text, push_markup_text};

const MARGIN: f64 = 24.0;
const TOP: f64 = 110.0;
const ROW: f64 = 96.0;
const BOX_HEIGHT: f64 = 40.0;
const CHARACTER: f64 = 8.2;
/// What an arrowhead needs along the edge of a box, for up to this many.
const PORT: f64 = 14.0;
const MOST_PORTS: usize = 16;
const LEGEND_WIDTH: f64 = 640.0;

const STYLE: &str = "svg{background:#fdfcf9;font:13px system-ui,sans-serif}\
    text{fill:#26231f;text-anchor:middle}.caption{text-anchor:start}.title{font-size:20px;font-weight:600}\
    .marks{font-size:10px;fill:#4d473f}rect{fill:#fff;stroke:#7b7469}\
    .start rect{stroke:#26231f;stroke-width:2.5}.lose rect{fill:#e2dfda}.win rect{fill:#cdeccf;stroke:#25702e}\
    .trap rect{stroke:#c62828;stroke-width:2.5}.unreached{opacity:.55}.unreached rect{stroke-dasharray:4 3}\
    .passage{fill:none;stroke:#948c80;stroke-width:1.2}.passage.fatal{stroke:#c62828;stroke-width:2}";

/// A passage, with the one that comes back if there is one. Each way may be fatal.
struct Edge {
    from: usize,
    to: usize,
    fatal: bool,
    back: Option<bool>,
}

fn edges(map: &Places) -> Vec<Edge> {
    let mut edges: Vec<Edge> = Vec::new();
    let mut numbers: FxHashMap<(usize, usize), usize> = FxHashMap::default();
    for passage in &map.passages {
        if let Some(&opposite) = numbers.get(&(passage.to, passage.from)) {
            edges[opposite].back = Some(passage.fatal);
        } else {
            numbers.insert((passage.from, passage.to), edges.len());
            edges.push(Edge {
                from: passage.from,
                to: passage.to,
                fatal: passage.fatal,
                back: None,
            });
        }
    }
    edges
}

fn centre(node: &Node) -> (f64, f64) {
    (
        MARGIN + node.x,
        TOP + ROW * node.row as f64 + BOX_HEIGHT / 2.0,
    )
}

/// Hands the picture to `write`, a piece at a time.
pub fn map_svg(
    title: &str,
    map: &Places,
    write: &mut dyn FnMut(&str) -> io::Result<()>,
) -> io::Result<()> {
    let marks: Vec<_> = map
        .places
        .iter()
        .enumerate()
        .map(|(number, place)| marks(number, place).join(", "))
        .collect();
    let characters = map
        .places
        .iter()
        .zip(&marks)
        .map(|(place, marks)| place.name.width().max(marks.len()));
    let edges = edges(map);
    let mut ends = vec![0; map.places.len()];
    for room in edges.iter().flat_map(|edge| [edge.from, edge.to]) {
        ends[room] = MOST_PORTS.min(ends[room] + 1);
    }
    let widths: Vec<f64> = (characters.zip(ends))
        .map(|(characters, ends)| (characters as f64 * CHARACTER + 20.0).max(ends as f64 * PORT))
        .collect();
    let layout = Layout::new(
        &widths,
        &Vec::from_iter(
            edges
                .iter()
                .map(|edge| (edge.from, edge.to, edge.back.is_some())),
        ),
    );

    let right = layout
        .nodes
        .iter()
        .map(|node| node.x + node.width / 2.0)
        .fold(LEGEND_WIDTH, f64::max);
    let bottom = layout
        .nodes
        .iter()
        .map(|node| centre(node).1)
        .fold(TOP, f64::max);
    let (width, height) = (right + 2.0 * MARGIN, bottom + ROW / 2.0 + MARGIN);
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width:.0}\" height=\"{height:.0}\" viewBox=\"0 0 {width:.0} {height:.0}\">\n\
         <title>{title}</title>\n<style>{STYLE}</style>\n<text class=\"caption title\" x=\"{MARGIN}\" y=\"38\">{title}</text>\n\
         <text class=\"caption\" x=\"{MARGIN}\" y=\"62\">Green rooms win and grey ones lose. In some state, a red arrow leaves the player stuck.</text>\n",
        title = markup_text(title),
    );
    for (id, colour) in [("way", "#948c80"), ("fatal", "#c62828")] {
        svg += &format!(
            "<marker id=\"{id}\" viewBox=\"0 0 10 10\" refX=\"9\" refY=\"5\" markerWidth=\"9\" markerHeight=\"9\" \
             markerUnits=\"userSpaceOnUse\" orient=\"auto-start-reverse\"><path d=\"M0 1L10 5L0 9z\" fill=\"{colour}\"/></marker>\n"
        );
    }
    let mut write_if_full = |svg: &mut String| match svg.len() {
        ..BYTES_PER_WRITE => Ok(()),
        _ => write(svg).map(|()| svg.clear()),
    };
    for ((edge, route), ports) in edges.iter().zip(&layout.routes).zip(ports(&layout)) {
        draw_passage(edge, &layout, route, ports, &mut svg);
        write_if_full(&mut svg)?;
    }
    for ((place, marks), node) in map.places.iter().zip(&marks).zip(&layout.nodes) {
        draw_room(place, marks, node, &mut svg);
        write_if_full(&mut svg)?;
    }
    write(&(svg + "</svg>\n"))
}

/// Appends each piece of markup, and then its length in whole pixels, which are quick to write.
fn push_lengths<const N: usize>(svg: &mut String, lengths: [(&str, f64); N]) {
    for (markup, length) in lengths {
        svg.push_str(markup);
        push_decimal(svg, (length + 0.5) as i64);
    }
}

fn draw_room(place: &Place, marks: &str, node: &Node, svg: &mut String) {
    let (x, y) = centre(node);
    svg.push_str("<g class=\"room ");
    svg.extend(marks.split(','));
    svg.push_str("\"><title>");
    push_markup_text(svg, &place.name);
    svg.extend([": ", &count(place.pages, "state"), "</title>"]);
    let baseline = if marks.is_empty() { y + 4.0 } else { y - 2.0 };
    push_lengths(
        svg,
        [
            ("<rect x=\"", x - node.width / 2.0),
            ("\" y=\"", y - BOX_HEIGHT / 2.0),
            ("\" width=\"", node.width),
            ("\" height=\"", BOX_HEIGHT),
            ("\" rx=\"7\"/><text x=\"", x),
            ("\" y=\"", baseline),
        ],
    );
    svg.push_str("\">");
    push_markup_text(svg, &place.name);
    if !marks.is_empty() {
        push_lengths(
            svg,
            [
                ("</text><text class=\"marks\" x=\"", x),
                ("\" y=\"", y + 12.0),
            ],
        );
        svg.extend(["\">", marks]);
    }
    svg.push_str("</text></g>\n");
}

fn draw_passage(edge: &Edge, layout: &Layout, route: &[usize], ports: [f64; 2], svg: &mut String) {
    svg.push_str(match edge.fatal || edge.back == Some(true) {
        true => "<path class=\"passage fatal\" d=\"",
        false => "<path class=\"passage\" d=\"",
    });
    push_path(layout, route, ports, svg);
    for (end, fatal) in [("end", Some(edge.fatal)), ("start", edge.back)] {
        if let Some(fatal) = fatal {
            svg.extend([
                "\" marker-",
                end,
                if fatal {
                    "=\"url(#fatal)"
                } else {
                    "=\"url(#way)"
                },
            ]);
        }
    }
    svg.push_str("\"/>\n");
}

/// For each route, how far from the centre of its box each end lies. The ends on one edge of a box
/// are spread along it in the order of where they lead, so that they neither cross nor pile up.
fn ports(layout: &Layout) -> Vec<[f64; 2]> {
    let mut ends = Vec::with_capacity(2 * layout.routes.len());
    for (number, route) in layout.routes.iter().enumerate() {
        let last = route.len() - 1;
        for (end, (room, next)) in [(0, 1), (last, last - 1)].into_iter().enumerate() {
            let (node, other) = (&layout.nodes[route[room]], &layout.nodes[route[next]]);
            // An arc to a room in the same row stays outside the passages that go down.
            let reach = other.x - node.x;
            let order = if other.row == node.row {
                1e12 / reach
            } else {
                reach
            };
            ends.push(((route[room], other.row < node.row), order, number, end));
        }
    }
    ends.sort_unstable_by(|a, b| (a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))).then(a.2.cmp(&b.2)));
    let mut ports = vec![[0.0; 2]; layout.routes.len()];
    for edge in ends.chunk_by(|a, b| a.0 == b.0) {
        let gap = (layout.nodes[edge[0].0.0].width - PORT) / edge.len() as f64;
        for (index, &(_, _, number, end)) in edge.iter().enumerate() {
            ports[number][end] = gap * (index as f64 - (edge.len() - 1) as f64 / 2.0);
        }
    }
    ports
}

fn push_path(layout: &Layout, route: &[usize], [first, last]: [f64; 2], svg: &mut String) {
    let port = |node: &Node, other: &Node, offset: f64| {
        let (x, y) = centre(node);
        let side = if other.row < node.row { -1.0 } else { 1.0 };
        (x + offset, y + side * BOX_HEIGHT / 2.0)
    };

    for (index, pair) in route.windows(2).enumerate() {
        let (from, to) = (&layout.nodes[pair[0]], &layout.nodes[pair[1]]);
        let (x1, y1) = port(from, to, if index == 0 { first } else { 0.0 });
        let (x2, y2) = port(to, from, if index + 2 == route.len() { last } else { 0.0 });
        // Rooms in one row are joined by an arc below it.
        let bend = if from.row == to.row {
            y1 + (ROW - BOX_HEIGHT) * 0.6
        } else {
            (y1 + y2) / 2.0
        };
        let join = if index == 0 { "M" } else { "L" };
        push_lengths(svg, [(join, x1), (" ", y1), ("C", x1), (" ", bend)]);
        push_lengths(svg, [(" ", x2), (" ", bend), (" ", x2), (" ", y2)]);
    }
}
