//! W5 and W6: a million objects, being killed, and 10,000 idle connections.

use std::time::Duration;

use anyhow::Result;

use crate::abreast::abreast;
use crate::contender::{Contender, GROUP, HOUSED};
use crate::doors::Door;
use crate::loads::{fill, look};
use crate::measure::table::Better::{Higher, Lower};
use crate::measure::table::{lone_row, median_of_each};
use crate::suite::Suite;

pub fn million_objects(suite: &Suite) -> Result<()> {
    let entrants = suite.everybody(|contender| {
        let folder = contender.copy()?;
        let empty = contender.start(folder.path(), "")?.resident_bytes()?;
        contender.populate(folder.path())?;
        let mut starts = Vec::new();
        Ok(Box::new(move || {
            let server = contender.start(folder.path(), "")?;
            let each = (server.resident_bytes()? - empty) / (GROUP * GROUP) as f64;
            starts.push([each, server.start_up.as_secs_f64()]);
            Ok(median_of_each(&starts))
        }))
    });
    // Filling the worlds takes minutes, so that is done once.
    let figures = abreast(1, suite.runs, entrants)?;
    suite.compare("W5 bytes per object, at a million", Lower, &figures, 0);
    suite.compare("W5 start-up, seconds", Lower, &figures, 1);
    Ok(())
}

pub fn killing(suite: &Suite) -> Result<()> {
    let trial = |contender: &Contender| {
        let folder = contender.copy()?;
        let bump = |times| {
            let server = contender.start(folder.path(), "")?;
            let mut player = contender.log_in(&server, "Player0")?;
            (0..times).try_fold(String::new(), |_, _| player.ask("bump", "Score"))
        };
        bump(1000)?;
        let score: f64 = bump(1)?
            .trim_matches(|c: char| !c.is_ascii_digit())
            .parse()?;
        Ok([score - 1.0])
    };
    let entrants = suite.everybody(move |it| Ok(Box::new(move || trial(it))));
    let figures = abreast(suite.runs, 1, entrants)?;
    suite.compare(
        "W6 changes kept of 1,000, after `kill -9`",
        Higher,
        &figures,
        0,
    );
    Ok(())
}

pub fn idling(suite: &Suite) -> Result<()> {
    for door in Door::ALL {
        let name = door.name();
        let [bytes, cpu] = suite.ours(|contender| {
            let folder = contender.copy()?;
            let alone = fill(contender, folder.path(), &look(1, 0), door)?
                .0
                .resident_bytes()?;
            let (server, _connections) = fill(contender, folder.path(), &look(HOUSED, 0), door)?;
            std::thread::sleep(Duration::from_millis(200));
            let before = server.cpu_seconds()?;
            std::thread::sleep(Duration::from_secs(1));
            let cpu = server.cpu_seconds()? - before;
            Ok([
                (server.resident_bytes()? - alone) / HOUSED as f64,
                cpu * 1e3,
            ])
        })?;
        lone_row(&format!("W6 10,000 idle on {name}, bytes each"), bytes);
        lone_row(&format!("W6 10,000 idle on {name}, CPU ms per second"), cpu);
    }
    Ok(())
}
