//! Where one page leads.

use crate::page_set::Key;

/// Something wrong with a page. It can recur on millions of pages, so it is only a token until
/// someone asks the story to explain it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Fault {
    /// Equal on every page that has the same mistake.
    pub site: u64,
    pub kind: FaultKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum FaultKind {
    DeadLink,
    Error,
}

/// A reusable list of the pages that one page leads to.
#[derive(Debug, Default)]
pub struct Links {
    bytes: Vec<u8>,
    /// Where each target lies in `bytes`. A dead link has no target.
    targets: Vec<Option<(u32, u32)>>,
    faults: Vec<Fault>,
    asides_optional: bool,
}

impl Links {
    pub(crate) fn for_proof() -> Self {
        Self {
            asides_optional: true,
            ..Self::default()
        }
    }

    /// Whether the story may leave out links to asides that lead nowhere themselves.
    pub fn asides_optional(&self) -> bool {
        self.asides_optional
    }

    #[inline]
    pub fn push(&mut self, page: &[u8]) {
        self.push_with(|bytes| bytes.extend_from_slice(page));
    }

    /// Adds the page that `write` appends to the bytes that it is given.
    #[inline]
    pub fn push_with(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        let start = self.bytes.len() as u32;
        write(&mut self.bytes);
        self.targets.push(Some((start, self.bytes.len() as u32)));
    }

    pub fn push_dead(&mut self) {
        self.targets.push(None);
    }

    pub fn fault(&mut self, fault: Fault) {
        if !self.faults.contains(&fault) {
            self.faults.push(fault);
        }
    }

    pub fn faults(&self) -> &[Fault] {
        &self.faults
    }

    #[inline]
    pub fn target(&self, link: usize) -> Option<&[u8]> {
        let (start, end) = self.targets[link]?;
        Some(&self.bytes[start as usize..end as usize])
    }

    pub fn targets(&self) -> impl Iterator<Item = Option<&[u8]>> {
        (0..self.targets.len()).map(|link| self.target(link))
    }

    pub(crate) fn len(&self) -> usize {
        self.targets.len()
    }

    pub(crate) fn truncate(&mut self, links: usize) {
        self.targets.truncate(links);
    }

    pub(crate) fn pop_fault(&mut self) -> Option<Fault> {
        self.faults.pop()
    }

    pub(crate) fn keys(&self, keys: &mut Vec<Key>) {
        let key = |(start, end): (u32, u32)| {
            Key::new(&self.bytes[start as usize..], (end - start) as usize)
        };
        keys.clear();
        keys.extend(
            self.targets
                .iter()
                .map(|target| target.map(key).unwrap_or_default()),
        );
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.targets.clear();
        self.faults.clear();
    }
}
