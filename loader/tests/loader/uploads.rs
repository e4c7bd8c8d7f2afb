//! The host's side against the loader's, over a line that drops and flips bytes.
//!
//! Each end is a thread, but only one runs at a time and the clock is simulated, so runs repeat.

use crate::flash::Flash;
use crate::{ADDRESS, BOARD, Firmware, HANDOFF_OFFSET};
use fastrand::Rng;
use ibrik_console::Wire;
use ibrik_image::Address;
use ibrik_image::header::BoardName;
use ibrik_loader::protocol::Refusal;
use ibrik_loader::resident::{self, Board, Line};
use ibrik_loader::upload::{Error, Port, Session};
use ibrik_loader::{Handoff, Manifest, Standing};
use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

const TURN_MS: u64 = 20;

/// One end of the line. When it has read all that there is, it gives the other end a turn.
pub struct End {
    to_other: Sender<Vec<u8>>,
    from_other: Receiver<Vec<u8>>,
    outgoing: Vec<u8>,
    incoming: VecDeque<u8>,
    now: u64,
    /// One byte in so many is lost, and one is flipped.
    noise: (Rng, u32),
}

impl End {
    fn pair(seed: u64, noise: u32) -> [End; 2] {
        let ((to_board, from_host), (to_host, from_board)) = (mpsc::channel(), mpsc::channel());
        [(to_board, from_board, seed), (to_host, from_host, !seed)].map(
            |(to_other, from_other, seed)| {
                let (outgoing, incoming) = Default::default();
                End {
                    to_other,
                    from_other,
                    outgoing,
                    incoming,
                    now: 0,
                    noise: (Rng::with_seed(seed), noise),
                }
            },
        )
    }

    fn end_turn(&mut self) {
        let _ = self.to_other.send(std::mem::take(&mut self.outgoing));
    }
}

impl Wire for End {
    fn put(&mut self, byte: u8) {
        let (rng, odds) = &mut self.noise;
        match rng.u32(..*odds) {
            0 => {}
            1 => self.outgoing.push(byte ^ 1 << rng.u8(..8)),
            _ => self.outgoing.push(byte),
        }
    }
}

impl Line for End {
    fn receive(&mut self) -> Option<u8> {
        if self.incoming.is_empty() {
            self.end_turn();
            self.incoming.extend(self.from_other.recv().unwrap_or_default());
            self.now += TURN_MS;
        }
        self.incoming.pop_front()
    }

    fn milliseconds(&mut self) -> u64 {
        self.now
    }
}

impl Port for End {
    type Error = ();

    fn send(&mut self, bytes: &[u8]) -> Result<(), ()> {
        bytes.iter().for_each(|&byte| self.put(byte));
        Ok(())
    }

    fn receive(&mut self, _: u64) -> Result<Option<u8>, ()> {
        Ok(Line::receive(self))
    }

    fn milliseconds(&mut self) -> u64 {
        self.now
    }

    fn baud(&self) -> u32 {
        115_200
    }
}

pub const QUIET: u32 = u32::MAX;

/// Resets a board that has firmware 1, lets `host` talk to it, and gives what it then starts.
fn visit(seed: u64, noise: u32, host: impl FnOnce(&mut Session<End>)) -> (Vec<u8>, Standing) {
    let mut flash = Flash::new();
    flash.update(1, true);
    visit_board(&mut flash, seed, noise, host)
}

pub fn visit_board(
    own_flash: &mut Flash<4096>,
    seed: u64,
    noise: u32,
    host: impl FnOnce(&mut Session<End>),
) -> (Vec<u8>, Standing) {
    let ([mut port, line], mut flash) = (End::pair(seed, noise), own_flash.clone());
    let board = thread::spawn(move || {
        let (ram, slots) = (&mut vec![0; 16 << 10], flash.slots());
        let mut board = Board { name: BOARD, line, slots, driver: [0; 3], address: ADDRESS, ram };
        let bytes = resident::run(&mut board);
        ibrik_console::board::greet(&mut board.line, "model");
        board.line.end_turn();
        (board.ram[..bytes].to_vec(), flash)
    });
    let mut session = Session::new(&mut port);
    assert_eq!(session.knock(1000).unwrap().unwrap().board, BOARD);
    host(&mut session);
    drop(port);
    let (mut started, flash) = board.join().unwrap();
    *own_flash = flash;
    let place = &mut started[HANDOFF_OFFSET..][..size_of::<Handoff>()];
    let handoff: Handoff = bytemuck::pod_read_unaligned(place);
    place.copy_from_slice(bytemuck::bytes_of(&Handoff::NONE));
    (started, handoff.standing())
}

fn old() -> (Vec<u8>, Standing) {
    (Firmware::new(1, 10 << 10).bytes, Standing::Confirmed)
}

#[test]
fn an_upload_gets_through_noise() {
    let Firmware { manifest, bytes } = Firmware::new(2, 9000);
    for seed in 0..20 {
        let started = visit(seed, 1000, |session| {
            session.send(&manifest, &bytes, |_| ()).unwrap();
            assert_eq!(session.store(|_| ()), Ok(1));
            assert_eq!(session.store(|_| ()), Ok(1));
            assert!(session.retries > 0);
            session.boot().unwrap();
        });
        assert!(started == (bytes.clone(), Standing::OnTrial), "seed {seed}");
    }
}

#[test]
fn what_is_too_large_for_a_slot_can_still_be_run() {
    let Firmware { manifest, bytes } = Firmware::new(2, 15_000);
    let started = visit(0, QUIET, |session| {
        session.send(&manifest, &bytes, |_| ()).unwrap();
        assert_eq!(session.store(|_| ()), Err(Error::Refused(Refusal::TooLarge)));
        session.run().unwrap();
        assert_eq!(session.retries, 0);
    });
    assert!(started == (bytes, Standing::Visiting));
}

#[test]
fn after_bad_uploads_and_a_host_that_vanishes_the_old_firmware_boots() {
    let Firmware { manifest, bytes } = Firmware::new(2, 5000);
    let [mut other_board, mut other_address, mut huge] = [manifest; 3];
    other_board.board = BoardName::new("other");
    other_address.address = Address(0x1000);
    huge.bytes = u32::MAX;
    let mut later = manifest;
    bytemuck::bytes_of_mut(&mut later)[95] = 1;
    let started = visit(0, QUIET, |session| {
        let mut refusal = |manifest, bytes: &[u8]| {
            let result = session.send(manifest, bytes, |_| ()).and_then(|()| session.store(|_| ()));
            assert!(session.run().is_err());
            let Err(Error::Refused(refusal)) = result else { panic!("{result:?}") };
            refusal
        };
        assert_eq!(refusal(&other_board, &bytes), Refusal::OtherBoard);
        assert_eq!(refusal(&other_address, &bytes), Refusal::OtherAddress);
        assert_eq!(refusal(&huge, &bytes), Refusal::TooLarge);
        assert_eq!(refusal(&later, &bytes), Refusal::UnknownFormat);
        assert_eq!(refusal(&manifest, &bytes[..4000]), Refusal::Incomplete);
        assert_eq!(refusal(&manifest, &[7; 5000]), Refusal::Damaged);
    });
    assert!(started == old());
}

#[test]
fn data_beyond_the_announced_size_is_not_taken() {
    let manifest = Firmware::new(2, 5000).manifest;
    let started = visit(0, QUIET, |session| {
        assert_eq!(session.send(&manifest, &[7; 20_000], |_| ()), Err(Error::Noisy));
    });
    assert!(started == old());
}

#[test]
fn pages_that_a_slot_has_are_not_sent() {
    let mut bytes = old().0;
    bytes[9000] ^= 1;
    let manifest = Manifest::of_firmware(BOARD, [2; 16], ADDRESS, &bytes).unwrap();
    let started = visit(0, QUIET, |session| {
        let mut bursts = Vec::new();
        session.send(&manifest, &bytes, |done| bursts.push(done)).unwrap();
        assert_eq!(bursts, [bytes.len()]);
        session.run().unwrap();
    });
    assert!(started == (bytes, Standing::Visiting));
}
