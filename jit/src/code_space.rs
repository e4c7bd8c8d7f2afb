//! Hands out the executable memory that methods are compiled into.

use alloc::{vec, vec::Vec};
use ibrik_image::Span;
use ibrik_image::directory::CodeDirectory;

/// What is free: sorted blocks that do not touch, each a whole number of the directory's granules.
pub struct CodeSpace(Vec<Span>);

impl CodeSpace {
    pub fn new(space: Span) -> CodeSpace {
        CodeSpace(vec![space])
    }

    /// The lowest block that is large enough.
    pub fn allocate(&mut self, bytes: u32) -> Option<Span> {
        let bytes = bytes.next_multiple_of(CodeDirectory::GRANULE_BYTES);
        let index = self.0.iter().position(|free| free.bytes >= bytes)?;
        let block = Span::new(self.0[index].start, bytes);
        self.0[index] = Span::between(block.end(), self.0[index].end());
        self.0.retain(|free| free.bytes != 0);
        Some(block)
    }

    pub fn free(&mut self, block: Span) {
        self.0.insert(self.0.partition_point(|free| free.start < block.start), block);
        self.0.dedup_by(|next, previous| {
            let touches = previous.end() == next.start;
            previous.bytes += if touches { next.bytes } else { 0 };
            touches
        });
        self.0.shrink_to_fit();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use ibrik_image::Address;

    #[test]
    fn freed_blocks_merge_in_any_order() {
        let all = Span::new(Address(0x1000), 4 * CodeDirectory::GRANULE_BYTES);
        for order in [[0, 1, 2, 3], [3, 1, 0, 2], [2, 0, 3, 1]] {
            let mut space = CodeSpace::new(all);
            let blocks = [(); 4].map(|()| space.allocate(1).unwrap());
            for index in order {
                assert_eq!(space.allocate(all.bytes), None);
                space.free(blocks[index]);
            }
            assert_eq!(space.allocate(all.bytes), Some(all));
        }
    }
}
