//! Records by number. Numbers are never reused, so pages that empty are freed.

use std::ops::{Index, IndexMut};

use oxlair_lang::ObjectId;

use super::Reads;

const PAGE: usize = 64;

type Pages<T> = Vec<Option<Box<[Option<T>; PAGE]>>>;

/// The pages that have ever held a record of some kind, in order. Searching only those is quick
/// in a large world, and costs far less memory than a list of the records would.
#[derive(Default)]
pub(super) struct PageSet(Vec<u32>);

impl PageSet {
    #[inline]
    pub fn include(&mut self, number: u32) {
        let page = number / PAGE as u32;
        if self.0.last() != Some(&page)
            && let Err(at) = self.0.binary_search(&page)
        {
            self.0.insert(at, page);
        }
    }

    pub fn union<'a>(sets: impl Iterator<Item = &'a Self>) -> Self {
        let mut pages: Vec<_> = sets.flat_map(|set| &set.0).copied().collect();
        pages.sort();
        pages.dedup();
        Self(pages)
    }
}

pub(crate) struct Slots<T> {
    pages: Pages<T>,
    /// While a proof notes which objects are read, the pages are here instead. Every look-up then
    /// fails its bounds check, so a live world pays for no other test.
    noted: Option<Box<(Pages<T>, Reads)>>,
}

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self {
            pages: Vec::new(),
            noted: None,
        }
    }
}

impl<T> Slots<T> {
    #[inline]
    pub fn get(&self, number: u32) -> Option<&T> {
        match self.pages.get(number as usize / PAGE) {
            Some(page) => page.as_ref()?[number as usize % PAGE].as_ref(),
            None => self.get_noted(number),
        }
    }

    #[inline]
    pub fn get_mut(&mut self, number: u32) -> Option<&mut T> {
        if number as usize / PAGE >= self.pages.len() {
            return self.get_noted_mut(number);
        }
        self.pages[number as usize / PAGE].as_mut()?[number as usize % PAGE].as_mut()
    }

    #[cold]
    #[inline(never)]
    fn get_noted(&self, number: u32) -> Option<&T> {
        let (pages, reads) = self.noted.as_deref()?;
        reads.note_object(ObjectId(number));
        pages.get(number as usize / PAGE)?.as_ref()?[number as usize % PAGE].as_ref()
    }

    #[cold]
    #[inline(never)]
    fn get_noted_mut(&mut self, number: u32) -> Option<&mut T> {
        let (pages, reads) = self.noted.as_deref_mut()?;
        reads.note_object(ObjectId(number));
        pages.get_mut(number as usize / PAGE)?.as_mut()?[number as usize % PAGE].as_mut()
    }

    pub(super) fn start_noting(&mut self) {
        let pages = std::mem::take(self.pages_mut());
        self.noted = Some(Box::new((pages, Reads::default())));
    }

    pub(super) fn stop_noting(&mut self) -> Option<Reads> {
        let reads;
        (self.pages, reads) = *self.noted.take()?;
        Some(reads)
    }

    #[inline]
    pub(super) fn reads(&self) -> Option<&Reads> {
        Some(&self.noted.as_ref()?.1)
    }

    fn pages(&self) -> &Pages<T> {
        self.noted.as_ref().map_or(&self.pages, |noted| &noted.0)
    }

    fn pages_mut(&mut self) -> &mut Pages<T> {
        (self.noted.as_mut()).map_or(&mut self.pages, |noted| &mut noted.0)
    }

    pub fn insert(&mut self, number: u32, record: T) {
        let (pages, index) = (self.pages_mut(), number as usize / PAGE);
        if index >= pages.len() {
            pages.resize_with(index + 1, || None);
        }
        let page = pages[index].get_or_insert_with(|| Box::new([const { None }; PAGE]));
        page[number as usize % PAGE] = Some(record);
    }

    pub fn remove(&mut self, number: u32) -> Option<T> {
        let entry = self.pages_mut().get_mut(number as usize / PAGE)?;
        let page = entry.as_mut()?;
        let record = page[number as usize % PAGE].take();
        if page.iter().all(Option::is_none) {
            *entry = None;
        }
        record
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, &T)> {
        self.iter_from(0)
    }

    pub fn iter_from(&self, first: u32) -> impl Iterator<Item = (u32, &T)> {
        let records = (first as usize / PAGE..self.pages().len()).flat_map(|page| self.page(page));
        records.skip_while(move |(number, _)| *number < first)
    }

    pub(super) fn on(&self, pages: &PageSet) -> impl Iterator<Item = (u32, &T)> {
        pages.0.iter().flat_map(|&page| self.page(page as usize))
    }

    fn page(&self, index: usize) -> impl Iterator<Item = (u32, &T)> {
        let page = self.pages().get(index).and_then(Option::as_deref);
        let numbered = page
            .map_or(&[][..], |page| page)
            .iter()
            .zip((index * PAGE) as u32..);
        numbered.filter_map(|(record, number)| Some((number, record.as_ref()?)))
    }

    pub fn numbers(&self) -> Vec<u32> {
        self.iter().map(|(number, _)| number).collect()
    }
}

/// For numbers that the database's own invariants vouch for.
impl<T> Index<u32> for Slots<T> {
    type Output = T;

    #[inline]
    fn index(&self, number: u32) -> &T {
        self.get(number)
            .expect("a record that others refer to exists")
    }
}

impl<T> IndexMut<u32> for Slots<T> {
    #[inline]
    fn index_mut(&mut self, number: u32) -> &mut T {
        self.get_mut(number)
            .expect("a record that others refer to exists")
    }
}
