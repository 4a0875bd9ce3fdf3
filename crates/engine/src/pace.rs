//! Sharing the world's thread fairly, and limiting how often something may happen.

use std::time::{Duration, Instant};

/// A task may run commands back to back for this long, so that a paste is answered in few writes.
const QUANTUM: Duration = Duration::from_micros(250);

/// After a turn this long a task sits out, so that everybody else is answered before its next one.
const HEAVY_TURN: Duration = Duration::from_millis(3);
pub(crate) const REST: Duration = Duration::from_millis(1);

/// A throttled client that has spent its burst gets one part in this many of the world's time.
const SHARE: u32 = 10;

/// One long job, such as loading an area, does not keep its author waiting afterwards.
const MOST_WORK_CHARGED: Duration = Duration::from_millis(20);

/// How much of the world's time a task has used since it last let the others run.
#[derive(Default)]
pub struct Turn {
    used: Duration,
    unpaid: Duration,
}

impl Turn {
    pub fn charge(&mut self, time: Duration) {
        self.used += time;
        self.unpaid += time;
    }

    /// Counts one command against `allowance`, or as many as its work was worth, and waits if the
    /// client has run ahead. No rate is no limit.
    pub async fn pay(&mut self, allowance: &mut Allowance, rate: Option<Rate>) {
        let Some(rate) = rate else { return };
        allowance.charge_work(rate, std::mem::take(&mut self.unpaid), Instant::now());
        while let Err(wait) = allowance.take(rate, Instant::now()) {
            sleep(wait).await;
        }
    }

    pub fn end(&mut self) {
        self.used = self.used.max(QUANTUM);
    }

    /// Lets every other ready task run first if this one has had its share.
    pub async fn share(&mut self) {
        if self.used < QUANTUM {
            return;
        }
        if std::mem::take(&mut self.used) >= HEAVY_TURN {
            sleep(REST).await;
        } else {
            tokio::task::yield_now().await;
        }
    }
}

/// Boxed, so that a rare wait does not enlarge every connection's task.
fn sleep(time: Duration) -> impl Future<Output = ()> {
    Box::pin(tokio::time::sleep(time))
}

/// `burst` at once, and after that one in each `interval`.
#[derive(Clone, Copy, Debug)]
pub struct Rate {
    pub burst: u32,
    pub interval: Duration,
}

/// What is left of a [`Rate`]. Unlike the usual limiters it can be paid back, so a login is charged
/// before its password is checked and yet only failures count.
#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    whole_again_at: Instant,
}

impl Allowance {
    pub fn new(now: Instant) -> Self {
        Self {
            whole_again_at: now,
        }
    }

    /// Uses one, or says how long it will be until there is one to use.
    pub fn take(&mut self, rate: Rate, now: Instant) -> Result<(), Duration> {
        let owed = self.whole_again_at.saturating_duration_since(now) + rate.interval;
        let wait = owed.saturating_sub(rate.interval * rate.burst);
        if !wait.is_zero() {
            return Err(wait);
        }
        self.whole_again_at = now + owed;
        Ok(())
    }

    /// Adds what some work costs beyond the one command that [`Self::take`] counts.
    fn charge_work(&mut self, rate: Rate, work: Duration, now: Instant) {
        let cost = work.min(MOST_WORK_CHARGED) * SHARE;
        self.whole_again_at = self.whole_again_at.max(now) + cost.saturating_sub(rate.interval);
    }

    pub fn give_back(&mut self, rate: Rate) {
        self.whole_again_at -= rate.interval;
    }

    pub fn is_whole(&self, now: Instant) -> bool {
        self.whole_again_at <= now
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_allowance_gives_its_burst_and_then_refills() {
        let second = Duration::from_secs(1);
        let rate = Rate {
            burst: 2,
            interval: second * 10,
        };
        let start = Instant::now();
        let mut allowance = Allowance::new(start);
        assert_eq!(allowance.take(rate, start), Ok(()));
        assert_eq!(allowance.take(rate, start), Ok(()));
        assert_eq!(allowance.take(rate, start + second), Err(second * 9));
        allowance.give_back(rate);
        assert_eq!(allowance.take(rate, start + second), Ok(()));
        assert_eq!(allowance.take(rate, start + second * 10), Ok(()));
        assert!(!allowance.is_whole(start + second * 29));
        assert!(allowance.is_whole(start + second * 30));
    }

    #[test]
    fn heavy_commands_get_a_tenth_of_the_time_after_the_burst() {
        let ms = Duration::from_millis(1);
        let rate = Rate {
            burst: 200,
            interval: ms * 5,
        };
        let commands_in_ten_seconds = |work| {
            let start = Instant::now();
            let (mut allowance, mut now, mut commands) = (Allowance::new(start), start, 0);
            while now < start + ms * 10_000 {
                (now, commands) = (now + work, commands + 1);
                allowance.charge_work(rate, work, now);
                while let Err(wait) = allowance.take(rate, now) {
                    now += wait;
                }
            }
            commands
        };
        assert_eq!(commands_in_ten_seconds(ms / 10), 2000 + 200);
        assert_eq!(commands_in_ten_seconds(ms * 10), 100 + 10);
    }
}
