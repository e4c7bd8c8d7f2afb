//! Cortex-A53 erratum 835769: a 64-bit multiply-accumulate that directly follows a load or a store
//! can give a wrong result. Any instruction between them prevents it.

use crate::backend::assembler::{Item, Kind};
use alloc::vec::Vec;
use ibrik_arch::aarch64::encode::{NOP, ZR};

fn is_access(item: &Item) -> bool {
    item.kind == Kind::Plain && item.word.bits & 0x0a00_0000 == 0x0800_0000
}

/// With the zero register as its addend it only multiplies, which is safe.
fn is_wide_accumulation(item: &Item) -> bool {
    let word = item.word.bits;
    item.kind == Kind::Plain && word >> 24 == 0x9b && word >> 10 & 31 != ZR.0.into()
}

pub fn part_accumulations(items: &mut Vec<Item>) {
    let mut parted: Vec<Item> = Vec::with_capacity(items.len());
    for &item in items.iter() {
        let previous = || parted.iter().rposition(|item| !matches!(item.kind, Kind::Label(_)));
        if is_wide_accumulation(&item)
            && let Some(at) = previous().filter(|&at| is_access(&parted[at]))
        {
            // Before any label, since a jump to that needs none.
            parted.insert(at + 1, Item { word: NOP.into(), point: None, ..parted[at] });
        }
        parted.push(item);
    }
    *items = parted;
}
