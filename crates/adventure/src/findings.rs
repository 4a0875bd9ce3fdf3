//! Proving and publishing for a builder who asks from inside the world: under the world's quota, and
//! with nothing that they may not read.

use oxlair_diagnostic::Style;
use oxlair_publish::Format;
use oxlair_story::{
    Contents, Graph, Growth, Limits, Places, Proof, Purpose, Stop, Story, Verdict, count, growth,
    problems,
};
use oxlair_world::{Kind, ObjectId, Refusal, World};
use serde::Serialize;

use crate::Adventure;

/// For the pages and all that is remembered about them, beside the copy of the world.
const MAX_MEMORY: usize = 256 << 20;
/// A builder reads the report as it scrolls by.
const MAX_LINES: usize = 300;
const MAX_ERRORS: usize = 5;
/// As many as the browser's map keeps.
const MAX_ROOMS: usize = 300;

#[derive(Debug, Serialize)]
pub struct Findings {
    /// The report.
    #[serde(skip)]
    pub lines: Vec<(Kind, String)>,
    pub title: String,
    pub start: ObjectId,
    /// The report in a sentence or two.
    pub verdict: String,
    /// In the order in which players meet them.
    pub rooms: Vec<Room>,
}

#[derive(Debug, Serialize)]
pub struct Room {
    pub id: ObjectId,
    pub name: String,
    pub exits: Vec<Exit>,
    /// Any of `win`, `lose`, `trap` and `unreached`.
    pub marks: Vec<&'static str>,
    /// Whether the walkthrough passes through it.
    pub is_on_the_way: bool,
}

#[derive(Debug, Serialize)]
pub struct Exit {
    pub name: String,
    pub to: ObjectId,
}

fn explore(
    world: World,
    (start, builder): (ObjectId, ObjectId),
    purpose: Purpose,
) -> Result<(Adventure, Graph), Refusal> {
    let quota = &world.settings().limits;
    let (pages, steps) = (quota.proof_pages, quota.proof_steps);
    let mut adventure = Adventure::of_room(world, start, Some(builder))?;
    adventure.set_quota(steps);
    let limits = Limits {
        pages,
        memory: MAX_MEMORY,
    };
    let graph = oxlair_story::explore(&mut adventure, purpose, limits, &mut |_, _| {});
    Ok((adventure, graph))
}

/// The world is used up, so it should be a copy.
pub fn prove(world: World, start: ObjectId, builder: ObjectId) -> Result<Findings, Refusal> {
    let (mut adventure, graph) = explore(world, (start, builder), Purpose::Proof)?;
    // Wording the report goes over only such pages as have been paid for.
    adventure.set_quota(u64::MAX);
    let mut proof = Proof::of(&mut adventure, &graph);
    proof.stop = proof.stop.map(|_| Stop::Quota);
    let (errors, left_out) = problems(&mut adventure, &graph);
    let mut report = proof.report(adventure.sources());
    for error in errors.iter().take(MAX_ERRORS) {
        report += &format!(
            "\n{}\n",
            error.diagnostic.render(adventure.sources(), Style::Plain)
        );
    }
    let mut verdict = verdict(&proof);
    if !errors.is_empty() {
        let errors = count(errors.len() + left_out, "error");
        verdict += &format!(" Its programs have {errors}.");
    }
    let title = adventure.about().title;
    Ok(Findings {
        lines: lines(&report, format!("Proof of {title}: {verdict}")),
        title,
        start,
        verdict,
        rooms: rooms(&mut adventure, &graph, &proof),
    })
}

fn verdict(proof: &Proof) -> String {
    let won = match (&proof.verdict, proof.stuck) {
        (Verdict::Winnable(_), _) if proof.can_get_stuck() => {
            "It can be won, but a player can get stuck."
        }
        (Verdict::Winnable(_), Some(_)) => "It can be won, and nobody can get stuck.",
        (Verdict::Winnable(_), None) => "It can be won.",
        (Verdict::Unwinnable, _) => "It cannot be won.",
        (Verdict::NoWinMarked, _) => "Nothing in it calls win().",
        (Verdict::Unknown, _) => "No win was found.",
    };
    match proof.is_complete() {
        true => won.to_owned(),
        false => format!("{won} Not everything was tried."),
    }
}

/// The verdict comes last, where it will still be in sight.
fn lines(report: &str, verdict: String) -> Vec<(Kind, String)> {
    let line = |line: &str| match line.starts_with(char::is_alphabetic) {
        true => (Kind::Plain, line.to_owned()),
        false => (Kind::Listing, line.to_owned()),
    };
    let mut all = report.lines().filter(|line| !line.is_empty());
    let mut lines = Vec::from_iter(all.by_ref().take(MAX_LINES).map(line));
    if let more @ 1.. = all.count() {
        lines.push(line(&format!(
            "The report goes on for {}.",
            count(more, "more line")
        )));
    }
    lines.push((Kind::Plain, verdict));
    lines
}

fn rooms(adventure: &mut Adventure, graph: &Graph, proof: &Proof) -> Vec<Room> {
    let walkthrough = match &proof.verdict {
        Verdict::Winnable(clicks) => &clicks[..],
        _ => &[],
    };
    let mut rooms = Vec::new();
    for place in Places::of(adventure, graph)
        .places
        .into_iter()
        .take(MAX_ROOMS)
    {
        let Some(id) = adventure.names.place_named(&place.name) else {
            continue;
        };
        let ways = (adventure.surveyor.ways).range((id, ObjectId::VOID)..=(id, ObjectId::NOTHING));
        let exits = ways.take(MAX_ROOMS).map(|(&(_, to), command)| Exit {
            name: command.trim_prefix("go ").to_owned(),
            to,
        });
        let marks = [
            (place.wins, "win"),
            (place.loses, "lose"),
            (place.trap, "trap"),
        ];
        rooms.push(Room {
            id,
            exits: exits.collect(),
            marks: (marks
                .into_iter()
                .filter_map(|(holds, mark)| holds.then_some(mark)))
            .collect(),
            is_on_the_way: place.wins || walkthrough.iter().any(|it| it.place == place.name),
            name: place.name,
        });
    }
    if proof.is_complete() {
        let unseen = adventure.surveyor.rehearsal.unseen_rooms().into_iter();
        rooms.extend(unseen.take(MAX_ROOMS - rooms.len()).map(|room| Room {
            id: room.id,
            name: room.name,
            exits: Vec::new(),
            marks: vec!["unreached"],
            is_on_the_way: false,
        }));
    }
    rooms
}

/// The area as one HTML file. The world is used up.
pub fn web_page(world: World, start: ObjectId, builder: ObjectId) -> Result<String, Refusal> {
    let too_large = |why: &str| Refusal(format!("This area is too large to write out. {why}"));
    let (mut adventure, graph) = explore(world, (start, builder), Purpose::Output)?;
    if graph.stop().is_some() {
        let blame = Growth::blame(&growth(&mut adventure, &graph));
        return Err(too_large(&blame.unwrap_or_default()));
    }
    if !adventure.surveyor.failures.is_empty() {
        return Err(Refusal(
            "This area's programs have errors, which .prove shows.".into(),
        ));
    }
    let (contents, mut page) = (Contents::whole(&adventure, graph), String::new());
    oxlair_publish::publish(&mut adventure, &contents, &Format::Html, &mut page)
        .map_err(|_| too_large("A browser would be slow to open it."))?;
    match adventure.is_spent() {
        true => Err(too_large("Its text takes more work than the quota allows.")),
        false => Ok(page),
    }
}
