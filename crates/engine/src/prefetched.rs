//! A connection's task, fetched into the processor's cache all at once whenever it wakes.

use std::pin::Pin;
use std::task::{Context, Poll};

use oxlair_world::prefetch;

pin_project_lite::pin_project! {
    struct Prefetched<F> {
        #[pin]
        task: F,
    }
}

impl<F: Future> Future for Prefetched<F> {
    type Output = F::Output;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        prefetch(&self.task);
        self.project().task.poll(context)
    }
}

/// Otherwise each nested `await` waits for memory in turn.
pub fn spawn_connection(task: impl Future<Output = ()> + 'static) {
    tokio::task::spawn_local(Prefetched { task });
}
