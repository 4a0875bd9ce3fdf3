//! The thread that commits batches while the world runs on.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use oxlair_store::{Error, Store};
use oxlair_world::Write;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::prompt::wake_promptly;

/// How often a disk that has failed is tried again.
const RETRY: Duration = Duration::from_secs(1);

pub enum Report {
    /// The batch goes back to be freed, which is quicker on the thread that made it.
    Saved {
        took: Duration,
        batch: Vec<Write>,
    },
    Failed(Error),
    Recovered,
}

/// Dropping this closes the store, and then the reports end.
pub struct Saver(mpsc::Sender<Vec<Write>>);

impl Saver {
    pub fn start(store: Store) -> (Self, UnboundedReceiver<Report>) {
        let (batches, inbox) = mpsc::channel();
        let (outbox, reports) = unbounded_channel();
        std::thread::Builder::new()
            .name("saver".into())
            .spawn(move || save(store, &inbox, &outbox))
            .expect("the system can start a thread");
        (Self(batches), reports)
    }

    /// Only one batch may be under way, since the next would be wrong if this one failed.
    pub fn send(&self, batch: Vec<Write>) {
        self.0
            .send(batch)
            .expect("the saver runs until it is dropped");
    }
}

fn save(mut store: Store, batches: &mpsc::Receiver<Vec<Write>>, reports: &UnboundedSender<Report>) {
    wake_promptly();
    let report = |report| drop(reports.send(report));
    while let Ok(batch) = batches.recv() {
        let start = Instant::now();
        match store.commit(&batch) {
            Ok(()) => report(Report::Saved {
                took: start.elapsed(),
                batch,
            }),
            Err(error @ Error::Damaged { .. }) => {
                // No write can mend it, and any might spread the damage.
                store.leave_untouched();
                report(Report::Failed(error));
                batches.iter().for_each(drop);
            }
            Err(error) => {
                // At once, so that a crash cannot revive what the players are told was undone.
                let _ = store.probe();
                report(Report::Failed(error));
                if !await_recovery(&mut store, batches) {
                    return;
                }
                report(Report::Recovered);
            }
        }
    }
}

/// False if the engine stopped first. It sends no batch until it has heard of the recovery.
fn await_recovery(store: &mut Store, batches: &mpsc::Receiver<Vec<Write>>) -> bool {
    while let Err(mpsc::RecvTimeoutError::Timeout) = batches.recv_timeout(RETRY) {
        if store.probe().is_ok() {
            return true;
        }
    }
    false
}
