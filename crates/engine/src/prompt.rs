//! Asking the system to run a thread as soon as it wakes.

/// For a thread that works in short bursts while others wait for it. From Linux 6.12, a short
/// time slice lets it interrupt a busy processor, and gives it no greater share. This is only a
/// hint, so it is left out under a filter on system calls, which may end a process for asking.
#[cfg(target_os = "linux")]
#[expect(
    unsafe_code,
    reason = "no crate wraps these calls, and they make crowded changes 5% quicker"
)]
pub fn wake_promptly() {
    const SHORTEST_SLICE_NS: u64 = 100_000;
    const THIS_THREAD: libc::c_long = 0;
    const NO_FLAGS: libc::c_long = 0;
    let size = size_of::<libc::sched_attr>();
    // SAFETY: the struct is all integers, and the calls stay within the size that they are told.
    unsafe {
        let mut wanted: libc::sched_attr = std::mem::zeroed();
        let (get, set) = (libc::SYS_sched_getattr, libc::SYS_sched_setattr);
        if libc::prctl(libc::PR_GET_SECCOMP) == 0
            && libc::syscall(get, THIS_THREAD, &raw mut wanted, size, NO_FLAGS) == 0
            && wanted.sched_policy == libc::SCHED_OTHER as u32
        {
            wanted.sched_runtime = SHORTEST_SLICE_NS;
            libc::syscall(set, THIS_THREAD, &raw const wanted, NO_FLAGS);
        }
    }
}

#[cfg(not(target_os = "linux"))]
pub fn wake_promptly() {}
