//! The roots of loaded classes, which count only while their loader lives.
//!
//! An object keeps its class's mirror alive, a running method keeps that of its own class, and a
//! mirror keeps its loader. Once a full collection has reached a loader, all its words are roots:
//! mirrors, statics, literals, and the loaders that it has taken classes from. A minor collection
//! takes every loader to live.

use super::mark::Marker;
use super::shape::for_each_word;
use crate::runtime::OutOfMemory;
use alloc::vec::Vec;
use ibrik_image::object::REFERENCE_BYTES;
use ibrik_image::{Address, Memory, Span};

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Alive,
    /// The collection that is marking has not reached it yet.
    Doubtful,
    Dead,
}

struct Group {
    /// The word that holds the loader. Its address is the loader's name.
    loader: Address,
    words: Vec<Span>,
    state: State,
}

/// Sorted by name.
#[derive(Default)]
pub struct Loaders(Vec<Group>);

impl Loaders {
    /// Adds words to those of `loader`, whose own comes first. No word may be added twice.
    pub fn add(&mut self, loader: Address, words: Span) -> Result<(), OutOfMemory> {
        let place = self.0.partition_point(|group| group.loader < loader);
        if words == Span::new(loader, REFERENCE_BYTES) {
            self.0.try_reserve(1)?;
            self.0.insert(place, Group { loader, words: Vec::new(), state: State::Alive });
        }
        let group = &mut self.0[place];
        group.words.try_reserve(1)?;
        group.words.push(words);
        Ok(())
    }

    pub fn has_dead(&self) -> bool {
        self.0.iter().any(|group| group.state == State::Dead)
    }

    /// Removes the loaders that collections have found dead, and gives their names.
    pub fn take_dead(&mut self) -> Vec<Address> {
        let dead = self.0.extract_if(.., |group| group.state == State::Dead);
        let dead = dead.map(|group| group.loader).collect();
        self.0.shrink_to_fit();
        dead
    }

    /// As [`super::Roots::update`] does.
    pub(super) fn update<M: Memory>(
        &self,
        memory: &mut M,
        update: &mut dyn FnMut(&mut M, Address) -> Address,
    ) {
        let alive = self.0.iter().filter(|group| group.state == State::Alive);
        for &words in alive.flat_map(|group| &group.words) {
            for_each_word(memory, words, |memory, word| {
                let updated = update(memory, memory.read(word));
                memory.write(word, updated);
            });
        }
    }

    fn change(&mut self, from: State, to: State) {
        self.0.iter_mut().filter(|group| group.state == from).for_each(|group| group.state = to);
    }
}

impl Marker {
    /// Meanwhile the heap has no loaders, so their words are not among its roots.
    pub fn borrow_loaders(&mut self, loaders: &mut Loaders) {
        self.loaders = core::mem::take(loaders);
        self.loaders.change(State::Alive, State::Doubtful);
    }

    /// Marks from the loaders that have been reached since the last call. Says whether any has.
    pub fn mark_from_loaders(&mut self, memory: &mut impl Memory) -> bool {
        let (mut loaders, mut has_marked) = (core::mem::take(&mut self.loaders), false);
        for group in loaders.0.iter_mut().filter(|group| group.state == State::Doubtful) {
            if !self.is_unreached(memory, memory.read(group.loader)) {
                (group.state, has_marked) = (State::Alive, true);
                for &words in &group.words {
                    for_each_word(memory, words, |memory, word| {
                        self.mark_from(memory, memory.read(word));
                    });
                }
            }
        }
        self.loaders = loaders;
        has_marked
    }

    /// Marking is over.
    pub fn return_loaders(&mut self, loaders: &mut Loaders) {
        *loaders = core::mem::take(&mut self.loaders);
        loaders.change(State::Doubtful, State::Dead);
    }
}
