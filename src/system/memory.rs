//! How much memory the process may have, and how much it has.

use std::fs;
use std::sync::LazyLock;

/// The lower of a `ulimit -v` and a container's limit, in bytes.
fn cap() -> usize {
    static CAP: LazyLock<usize> = LazyLock::new(|| {
        let address_space = rlimit::Resource::AS.get_soft().ok();
        let container = fs::read_to_string("/sys/fs/cgroup/memory.max").ok();
        let container = container.and_then(|bytes| bytes.trim().parse().ok());
        (address_space.into_iter().chain(container))
            .filter_map(|bytes| usize::try_from(bytes).ok())
            .fold(usize::MAX, usize::min)
    });
    *CAP
}

/// Whether a third of the cap is in use. A list that doubles holds three times its length at once.
pub fn is_short() -> bool {
    cap() < usize::MAX && resident_bytes().is_some_and(|bytes| bytes > cap() / 3)
}

fn resident_bytes() -> Option<usize> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let (_, rest) = status.split_once("VmRSS:")?;
    Some(rest.split_whitespace().next()?.parse::<usize>().ok()? << 10)
}

/// Half of what a `ulimit` or a container allows. Stopping with advice is better than being killed.
pub fn allowed() -> usize {
    cap() / 2
}
