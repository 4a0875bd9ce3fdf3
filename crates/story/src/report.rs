//! A proof as advice to the author, and as data.

use std::fmt::{self, Display, Formatter};

use oxlair_diagnostic::Sources;
use serde::Serialize;

use crate::{Click, Growth, Proof, Trap, Verdict, count, grouped, printable};

/// Finding a line number reads the file up to it.
const MAX_LOCATED: usize = 50;

/// The answers of a proof, for programs. What is not known is `None`.
#[derive(Debug, Serialize)]
pub struct Summary<'a> {
    pub complete: bool,
    pub pages: usize,
    pub links: usize,
    pub winnable: Option<bool>,
    pub walkthrough: Vec<&'a str>,
    pub stuck: Option<usize>,
    pub stuck_path: Vec<&'a str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub stuck_if_slow: bool,
    pub unreached: Vec<&'a str>,
    pub untried: &'a [String],
}

impl Proof {
    pub fn summary(&self) -> Summary<'_> {
        fn labels(path: &[Click]) -> Vec<&str> {
            path.iter().map(|click| &*click.label).collect()
        }
        let (winnable, walkthrough) = match &self.verdict {
            Verdict::Winnable(path) => (Some(true), labels(path)),
            Verdict::Unwinnable => (Some(false), Vec::new()),
            Verdict::NoWinMarked | Verdict::Unknown => (None, Vec::new()),
        };
        Summary {
            complete: self.is_complete(),
            pages: self.pages,
            links: self.links,
            winnable,
            walkthrough,
            stuck: self.stuck,
            stuck_path: (self.traps.first()).map_or(Vec::new(), |trap| labels(&trap.path)),
            stuck_if_slow: self.slow_trap.is_some(),
            unreached: self.unreached.iter().map(|text| &*text.what).collect(),
            untried: &self.untried,
        }
    }

    /// Plain text that is safe to print on a terminal.
    pub fn report(&self, sources: &Sources) -> String {
        let report = Report {
            proof: self,
            sources,
        };
        printable(&report.to_string())
    }
}

impl Growth {
    /// A sentence that names what to cut down, given facts sorted with the most varied first.
    pub fn blame(growth: &[Growth]) -> Option<String> {
        let (worst, rest) = growth.split_first()?;
        let mut sentence = format!(
            "`{}` multiplies the states most: it takes at least {}",
            worst.name,
            count(worst.values, "value")
        );
        for (index, next) in rest.iter().take(4).enumerate() {
            let joint = if index == 0 { ". Next come" } else { "," };
            sentence += &format!("{joint} `{}` ({})", next.name, grouped(next.values));
        }
        Some(sentence + ".")
    }
}

struct Report<'a> {
    proof: &'a Proof,
    sources: &'a Sources,
}

impl Display for Report<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.extent(out)?;
        self.verdict(out)?;
        self.stuck(out)?;
        self.unreached(out)
    }
}

impl Report<'_> {
    fn extent(&self, out: &mut Formatter) -> fmt::Result {
        let proof = self.proof;
        let (pages, links) = (count(proof.pages, "page"), count(proof.links, "link"));
        if let Some(stop) = proof.stop {
            writeln!(out, "Stopped at {stop}, after {pages} and {links}.")?;
            writeln!(
                out,
                "The check is incomplete: the rest of the game may hide traps and errors."
            )?;
            if let Some(blame) = Growth::blame(&proof.growth) {
                writeln!(out, "{blame}")?;
            }
            match stop.option() {
                None => writeln!(out, "Make the game remember less.")?,
                Some(option) => writeln!(out, "Make the game remember less, or raise {option}.")?,
            }
        } else {
            writeln!(out, "Players can reach {pages}, joined by {links}.")?;
        }
        if !proof.untried.is_empty() {
            writeln!(out, "\nThe check is incomplete, because it could not try:")?;
            for command in &proof.untried {
                writeln!(out, "  {command}")?;
            }
        }
        Ok(())
    }

    fn verdict(&self, out: &mut Formatter) -> fmt::Result {
        match &self.proof.verdict {
            Verdict::Winnable(path) if path.is_empty() => {
                writeln!(out, "\nThe game is won on its first page.")
            }
            Verdict::Winnable(path) => {
                let clicks = count(path.len(), "click");
                writeln!(
                    out,
                    "\nThe game can be won. The shortest way takes {clicks}:"
                )?;
                list_clicks(out, path, "")
            }
            Verdict::Unwinnable => writeln!(
                out,
                "\nThe game cannot be won: no clicks lead from the start to a win without passing \
                 another ending."
            ),
            Verdict::NoWinMarked => writeln!(
                out,
                "\nNothing is marked as a win, so there is no walkthrough or trap to look for."
            ),
            Verdict::Unknown => writeln!(out, "\nNo win was found so far. There may still be one."),
        }
    }

    fn stuck(&self, out: &mut Formatter) -> fmt::Result {
        let (Verdict::Winnable(_), Some(stuck)) = (&self.proof.verdict, self.proof.stuck) else {
            return Ok(());
        };
        if let Some(race) = &self.proof.slow_trap {
            return writeln!(
                out,
                "\nOnly a slow player can get stuck. Commands such as {race} start a timer while \
                 another runs, and after a pause that can leave no way to win."
            );
        }
        if stuck == 0 {
            return writeln!(
                out,
                "\nNobody can get stuck: until the game ends, a win is always possible."
            );
        }
        let pages = count(stuck, "page");
        writeln!(
            out,
            "\nA player can get stuck: on {pages} the game goes on but cannot be won."
        )?;
        for (index, trap) in self.proof.traps.iter().enumerate() {
            let which = if index == 0 {
                "The quickest"
            } else {
                "Another"
            };
            writeln!(out, "{which} way to get stuck:")?;
            describe_trap(out, trap)?;
        }
        writeln!(
            out,
            "Offer a way to undo the fatal click, hold it back until it is safe, or end the game there."
        )
    }

    fn unreached(&self, out: &mut Formatter) -> fmt::Result {
        let unreached = &self.proof.unreached;
        if !unreached.is_empty() {
            writeln!(out, "\nNo player ever sees:")?;
        }
        for text in unreached.iter().take(MAX_LOCATED) {
            let file = self.sources.name(text.span.file);
            let line = self.sources.position(text.span).line;
            writeln!(out, "  {file}:{line}: {}", text.what)?;
        }
        if unreached.len() > MAX_LOCATED {
            let rest = &unreached[MAX_LOCATED..];
            let more: usize = rest.iter().map(|text| text.count).sum();
            let listed = if more > rest.len() { " in part" } else { "" };
            writeln!(
                out,
                "  and {} more, which --json lists{listed}",
                grouped(more)
            )?;
        }
        Ok(())
    }
}

fn describe_trap(out: &mut Formatter, trap: &Trap) -> fmt::Result {
    list_clicks(out, &trap.path, "  <- the fatal click")?;
    write!(out, "  That leaves the player in {}", trap.place)?;
    for (index, fact) in trap
        .facts
        .iter()
        .filter(|fact| fact.value != "no")
        .enumerate()
    {
        write!(
            out,
            "{}{}",
            if index == 0 { ", with " } else { ", " },
            fact.name
        )?;
        if fact.value != "yes" {
            write!(out, " = {}", fact.value)?;
        }
    }
    writeln!(out, ".")
}

fn list_clicks(out: &mut Formatter, path: &[Click], after_last: &str) -> fmt::Result {
    let width = path.len().to_string().len() + 2;
    for (number, click) in (1..).zip(path) {
        let luck = if click.chance { " (needs luck)" } else { "" };
        let mark = if number == path.len() { after_last } else { "" };
        writeln!(
            out,
            "{number:width$}. {}: {}{luck}{mark}",
            click.place, click.label
        )?;
    }
    Ok(())
}
