//! The loader against models of a flash chip that loses power and of a line that garbles.

mod flash;
mod formats;
mod keys;
mod power;
mod uploads;

use ibrik_image::Address;
use ibrik_image::header::BoardName;
use ibrik_loader::{Handoff, Manifest};

const BOARD: BoardName = BoardName::new("model");
const ADDRESS: Address = Address(0x8_0000);
const HANDOFF_OFFSET: usize = 64;

struct Firmware {
    manifest: Manifest,
    bytes: Vec<u8>,
}

impl Firmware {
    /// Random bytes around a place for the handoff. The build id is `id`, over and over.
    fn new(id: u8, size: usize) -> Firmware {
        let mut bytes = vec![0; size];
        fastrand::Rng::with_seed(id.into()).fill(&mut bytes);
        bytes[HANDOFF_OFFSET..][..size_of::<Handoff>()]
            .copy_from_slice(bytemuck::bytes_of(&Handoff::NONE));
        Firmware {
            manifest: Manifest::of_firmware(BOARD, [id; 16], ADDRESS, &bytes).unwrap(),
            bytes,
        }
    }
}
