//! The little that a kernel asks of a flattened device tree (Devicetree Specification, chapter 5).
//!
//! It runs before the caches are on, so it reads whole words, builds nothing, and stops at the answer.
//! A damaged tree gives no answer, never a panic.

const MAGIC: u32 = 0xd00d_feed;
const HEADER_WORDS: usize = 10;
/// Linux allows no more on AArch64.
const MAX_BYTES: u32 = 2 << 20;

const BEGIN_NODE: u32 = 1;
const END_NODE: u32 = 2;
const PROPERTY: u32 = 3;
const NOP: u32 = 4;

/// Its words are big-endian.
#[derive(Clone, Copy)]
pub struct DeviceTree<'a>(&'a [u32]);

impl<'a> DeviceTree<'a> {
    /// The tree at `address`, if one starts there.
    ///
    /// # Safety
    /// If `address` is aligned and not null, it is readable. If a tree starts there, all of it is,
    /// and nothing writes it during `'a`.
    pub unsafe fn at(address: usize) -> Option<DeviceTree<'a>> {
        let start = Some(address as *const u32).filter(|it| it.is_aligned() && !it.is_null())?;
        // SAFETY: the caller vouches for the first word, and for the second if the first is right.
        let word = |index| u32::from_be(unsafe { start.add(index).read() });
        let bytes = (word(0) == MAGIC).then(|| word(1)).filter(|&bytes| bytes <= MAX_BYTES)?;
        // SAFETY: the tree says that it is this long. Its last word may be only partly its own.
        DeviceTree::new(unsafe { core::slice::from_raw_parts(start, bytes.div_ceil(4) as usize) })
    }

    fn new(words: &'a [u32]) -> Option<DeviceTree<'a>> {
        (words.len() >= HEADER_WORDS).then_some(DeviceTree(words))
    }

    /// The end of the bank of RAM that holds `address`, among those of the first memory node.
    pub fn ram_end(self, address: u64) -> Option<u64> {
        let number = |cells: &[u32]| {
            cells.iter().fold(0, |high: u64, &low| high << 32 | u64::from(u32::from_be(low)))
        };
        let cells = |name| self.property(None, name).map(number).filter(|n| (1..=2).contains(n));
        let (address_cells, size_cells) = (cells("#address-cells")?, cells("#size-cells")?);
        let banks = self.property(Some("memory"), "reg")?;
        banks.chunks_exact((address_cells + size_cells) as usize).find_map(|bank| {
            let (start, size) = bank.split_at(address_cells as usize);
            let bank = number(start)..number(start).saturating_add(number(size));
            bank.contains(&address).then_some(bank.end)
        })
    }

    /// Where the registers of a child of the root start, in a tree whose addresses are two cells.
    pub fn address_of(self, node: &str) -> Option<u64> {
        let [high, low] = self.property(Some(node), "reg")?.first_chunk()?.map(u32::from_be);
        Some(u64::from(high) << 32 | u64::from(low))
    }

    /// Whether a property of a child of the root is this text.
    pub fn says(self, node: &str, name: &str, text: &str) -> bool {
        self.property(Some(node), name).is_some_and(|value| is(bytes(value), text))
    }

    /// The random bytes that the boot loader has left, padded to whole words with zeros.
    pub fn seed(self) -> Option<&'a [u8]> {
        self.property(Some("chosen"), "rng-seed").map(bytes)
    }

    /// A property of the root, or of the first child that has it and is called `node`.
    fn property(self, node: Option<&str>, name: &str) -> Option<&'a [u32]> {
        let word = |index: usize| self.0.get(index).map(|&word| u32::from_be(word));
        let names = bytes(self.0).get(word(3)? as usize..)?;
        let (mut at, mut depth, mut is_inside) = (word(2)? as usize / 4, 0, false);
        loop {
            at += 1;
            match word(at - 1)? {
                BEGIN_NODE => {
                    let own_name = self.0.get(at..)?;
                    depth += 1;
                    is_inside =
                        node.map_or(depth == 1, |node| depth == 2 && is(bytes(own_name), node));
                    // The name is padded with zeros.
                    at += 1 + own_name.iter().position(|&word| u32::from_be(word) as u8 == 0)?;
                }
                PROPERTY => {
                    let value = self.0.get(at + 2..)?.get(..word(at)?.div_ceil(4) as usize)?;
                    if is_inside && is(names.get(word(at + 1)? as usize..)?, name) {
                        return Some(value);
                    }
                    at += 2 + value.len();
                }
                // A node's properties come before its children.
                END_NODE => (depth, is_inside) = (depth - 1, false),
                NOP => {}
                _ => return None,
            }
        }
    }
}

fn bytes(words: &[u32]) -> &[u8] {
    bytemuck::cast_slice(words)
}

/// Whether `text` starts with the whole of this name, a unit address aside.
fn is(text: &[u8], name: &str) -> bool {
    matches!(text.strip_prefix(name.as_bytes()), Some([0 | b'@', ..]))
}

#[cfg(test)]
mod tests {
    extern crate std;
    use super::*;
    use std::{vec, vec::Vec};

    const NAMES: &str = "#address-cells\0#size-cells\0reg\0method\0";

    fn text(text: &str) -> Vec<u32> {
        let mut bytes = Vec::from(text);
        bytes.resize((text.len() + 1).next_multiple_of(4), 0);
        bytes.as_chunks().0.iter().map(|&word| u32::from_be_bytes(word)).collect()
    }

    fn property(name: &str, value: &[u32]) -> Vec<u32> {
        [&[PROPERTY, 4 * value.len() as u32, NAMES.find(name).unwrap() as u32], value].concat()
    }

    fn node(name: &str, contents: &[Vec<u32>]) -> Vec<u32> {
        [vec![BEGIN_NODE], text(name), contents.concat(), vec![END_NODE]].concat()
    }

    fn tree(cells: u32, banks: &[u32]) -> Vec<u32> {
        let decoy = || property("reg", &[0, 0, 0, u32::MAX]);
        let root = [
            property("#size-cells", &[cells]),
            property("#address-cells", &[cells]),
            node("memory-controller", &[decoy(), node("memory", &[decoy()])]),
            vec![NOP],
            node("psci", &[property("method", &text("smc"))]),
            node("memory@0", &[property("reg", banks)]),
        ];
        let mut words = [vec![0; HEADER_WORDS], node("", &root), vec![9]].concat();
        let names_at = 4 * words.len() as u32;
        words.extend(text(NAMES));
        let header = [MAGIC, 4 * words.len() as u32, 4 * HEADER_WORDS as u32, names_at];
        words[..4].copy_from_slice(&header);
        words.into_iter().map(u32::to_be).collect()
    }

    #[test]
    fn the_bank_that_holds_an_address_is_found_with_cells_of_either_width() {
        for words in [tree(1, &[0, 16, 64, 32]), tree(2, &[0, 0, 0, 16, 0, 64, 0, 32])] {
            // SAFETY: the tree is all there.
            let tree = unsafe { DeviceTree::at(words.as_ptr() as usize) }.unwrap();
            assert_eq!([0, 16, 70].map(|at| tree.ram_end(at)), [Some(16), None, Some(96)]);
            assert!(tree.says("psci", "method", "smc") && !tree.says("psci", "method", "sm"));
        }
        let large = tree(2, &[0, 1 << 30, 2, 0]);
        assert_eq!(DeviceTree(&large).ram_end(1 << 30), Some(9 << 30));
    }

    #[test]
    fn a_damaged_tree_gives_no_false_end_and_no_panic() {
        let sound = tree(1, &[0, 16]);
        for at in 0..sound.len() {
            let cut = DeviceTree::new(&sound[..at]).and_then(|tree| tree.ram_end(0));
            assert!(matches!(cut, None | Some(16)));
            for value in [0, BEGIN_NODE, END_NODE, PROPERTY, 1 << 31, u32::MAX] {
                let mut words = sound.clone();
                words[at] = value.to_be();
                assert!(DeviceTree(&words).ram_end(8).is_none_or(|end| end > 8));
            }
        }
    }
}
