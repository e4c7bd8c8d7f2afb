//! Where a board keeps its resident loader and its slots, as data.

use ibrik_loader::Layout;

/// A loader in the field looks for its layout where it was built to, so `layout_offset` is for ever.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Storage {
    pub medium: Medium,
    pub layout_offset: u32,
    /// What a new installation is given.
    pub layout: Layout,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Medium {
    /// The volume is the whole flash, and the loader lies below the layout.
    Flash {
        bytes: u32,
        loader_offset: u32,
        /// The address to which the board's boot monitor has to jump, if reset does not lead there.
        monitor_jumps_to: Option<u64>,
    },
    /// The volume is a partition, and the loader is the file that the board's boot code runs.
    Card,
}
