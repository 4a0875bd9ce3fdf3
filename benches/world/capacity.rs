//! W5 and W6: a million objects, being killed, and 10,000 idle connections.

use std::time::Duration;

use anyhow::Result;

use crate::contender::{Contender, GROUP, HOUSED};
use crate::doors::Door;
use crate::loads::{crowd, look};
use crate::measure::table::Better::{Higher, Lower};
use crate::measure::table::{lone_row, medians};
use crate::suite::Suite;

pub fn million_objects(suite: &Suite) -> Result<()> {
    let trial = |contender: &Contender| {
        let folder = contender.copy()?;
        let start = || {
            let server = contender.start(folder.path(), "")?;
            Ok([server.resident_bytes()?, server.start_up.as_secs_f64()])
        };
        let [before, _] = medians(1, start)?;
        contender.populate(folder.path())?;
        let [after, seconds] = medians(suite.runs, start)?;
        Ok([(after - before) / (GROUP * GROUP) as f64, seconds])
    };
    let figures = suite.contenders.iter().map(|it| it.attempt(trial));
    let figures = figures.collect::<Result<Vec<_>>>()?;
    suite.compare("W5 bytes per object, at a million", Lower, &figures, 0);
    suite.compare("W5 start-up, seconds", Lower, &figures, 1);
    Ok(())
}

pub fn killing(suite: &Suite) -> Result<()> {
    let figures = suite.each(|contender| {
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
    })?;
    suite.compare(
        "W6 changes kept of 1,000, after `kill -9`",
        Higher,
        &figures,
        0,
    );
    Ok(())
}

pub fn idling(suite: &Suite) -> Result<()> {
    for (name, door) in [
        ("telnet", Door::Telnet),
        ("TLS", Door::Tls),
        ("WebSocket", Door::Web),
        ("WebSocket in HTTPS", Door::SecureWeb),
    ] {
        let [bytes, cpu] = suite.ours(|contender| {
            let folder = contender.copy()?;
            let alone = crowd(contender, folder.path(), &look(1, 0), door)?
                .0
                .resident_bytes()?;
            let (server, _connections) = crowd(contender, folder.path(), &look(HOUSED, 0), door)?;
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
