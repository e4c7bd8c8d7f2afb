//! A board with a key: what it takes, and that neither power cuts nor decay make it forget.

use crate::flash::{Flash, LAYOUT, Tear};
use crate::uploads::{End, QUIET, visit_board};
use crate::{ADDRESS, BOARD, Firmware, HANDOFF_OFFSET};
use ed25519_compact::{KeyPair, Seed};
use fastrand::Rng;
use ibrik_loader::protocol::Refusal;
use ibrik_loader::upload::{Error, Session};
use ibrik_loader::{Manifest, Standing};
use ibrik_signature::{PrivateKey, PublicKey, Purpose};

type Chip = Flash<4096>;

pub fn private(seed: u8) -> PrivateKey {
    PrivateKey(KeyPair::from_seed(Seed::new([seed; _])).sk)
}

/// Key 0 is none. The loader does no arithmetic with a key that it only stores.
fn label(key: u8) -> Option<PublicKey> {
    PublicKey([key; _]).unless_zero()
}

/// It has the public half of `key`, and is signed by `signer`; 0 is none.
fn signed(id: u8, key: u8, signer: u8) -> Firmware {
    let Firmware { manifest, bytes } = Firmware::new(id, 5000);
    let manifest = manifest.with_keys((key != 0).then(|| private(key).public_key()), None);
    let signature = (signer != 0).then(|| manifest.sign(&private(signer), &bytes));
    Firmware { manifest: manifest.with_keys(None, signature), bytes }
}

impl<const BLOCK: usize> Flash<BLOCK> {
    /// Each step is an update, with its key and whether it passes its trial.
    fn after(history: &[(u8, bool)]) -> Self {
        let mut flash = Self::new();
        (1..).zip(history).for_each(|(id, &(key, passes))| flash.rekey(id, key, passes));
        flash
    }

    fn rekey(&mut self, id: u8, key: u8, passes_trial: bool) {
        self.update_with(id, label(key), passes_trial);
    }

    fn key(&mut self) -> u8 {
        self.slots().unwrap().key().unwrap().map_or(0, |key| key.0[0])
    }

    fn booted(&mut self) -> Option<u8> {
        self.boot().map(|(id, _)| id)
    }
}

/// As `flash --disk` leaves it: with firmware 1, which has key 1 and has never run.
fn installed() -> Chip {
    let (mut flash, Firmware { manifest, bytes }) = (Chip::new(), signed(1, 1, 0));
    flash.slots().unwrap().store(&manifest, &bytes, |_| ()).unwrap();
    flash
}

/// Both storing and running have to be refused.
fn refusal(session: &mut Session<End>, Firmware { manifest, bytes }: &Firmware) -> Refusal {
    let result = session.send(manifest, bytes, |_| ()).and_then(|()| session.store(|_| ()));
    assert!(session.store(|_| ()).is_err() && session.run().is_err());
    let Err(Error::Refused(refusal)) = result else { panic!("{result:?}") };
    refusal
}

#[test]
fn what_lacks_the_signature_is_neither_stored_nor_run() {
    let (mut flash, good) = (installed(), signed(2, 1, 1));
    flash.confirm_at_boot();
    let before = flash.bytes.clone();
    let (started, _) = visit_board(&mut flash, 0, QUIET, |session| {
        assert_eq!(refusal(session, &signed(2, 1, 0)), Refusal::Unsigned);
        assert_eq!(refusal(session, &signed(2, 2, 2)), Refusal::OtherKey);
        assert_eq!(refusal(session, &signed(2, 0, 1)), Refusal::Keyless);

        // A true signature, moved to other bytes with the right checksum, or made for an app.
        let signature = good.manifest.sign(&private(1), &good.bytes);
        let mut bytes = good.bytes.clone();
        bytes[4999] ^= 1;
        let manifest = Manifest::of_firmware(BOARD, [2; 16], ADDRESS, &bytes).unwrap();
        let manifest = manifest.with_keys(good.manifest.key(), Some(signature));
        assert_eq!(refusal(session, &Firmware { manifest, bytes }), Refusal::WrongSignature);
        let message = [&bytemuck::bytes_of(&good.manifest)[..128], &good.bytes];
        assert_eq!(private(1).sign(Purpose::Firmware, &message), signature);
        let manifest = good.manifest.with_keys(None, Some(private(1).sign(Purpose::App, &message)));
        let bytes = good.bytes.clone();
        assert_eq!(refusal(session, &Firmware { manifest, bytes }), Refusal::WrongSignature);

        // The build id, the place of the handoff, and the next key.
        for (offset, value) in [(48, 9), (76, HANDOFF_OFFSET as u8 + 8), (96, 9)] {
            let mut changed = signed(2, 1, 1);
            bytemuck::bytes_of_mut(&mut changed.manifest)[offset] = value;
            assert_eq!(refusal(session, &changed), Refusal::WrongSignature);
        }
    });
    assert!(started == signed(1, 1, 0).bytes && flash.bytes == before);
}

#[test]
fn a_good_upload_does_not_vouch_for_the_next() {
    let (good, mut bad) = (signed(2, 1, 1), signed(3, 1, 1));
    bad.manifest.build_id[0] = 0;
    let started = visit_board(&mut installed(), 0, QUIET, |session| {
        session.send(&good.manifest, &good.bytes, |_| ()).unwrap();
        session.store(|_| ()).unwrap();
        assert_eq!(refusal(session, &bad), Refusal::WrongSignature);
        session.send(&good.manifest, &good.bytes, |_| ()).unwrap();
        session.run().unwrap();
    });
    assert!(started == (good.bytes, Standing::Visiting));
}

#[test]
fn the_old_key_signs_the_change_to_a_new_one() {
    let (mut flash, next) = (installed(), signed(2, 2, 1));
    flash.confirm_at_boot();
    visit_board(&mut flash, 1, 1000, |session| {
        session.send(&next.manifest, &next.bytes, |_| ()).unwrap();
        session.store(|_| ()).unwrap();
        session.boot().unwrap();
    });
    assert_eq!(flash.slots().unwrap().key(), Ok(Some(private(1).public_key())));
    // That boot was its trial. Wiping the mark gives it another, which it passes.
    flash.bytes[LAYOUT.slots[1].end() as usize - 1536..][..512].fill(0xff);
    flash.confirm_at_boot();
    visit_board(&mut flash, 0, QUIET, |session| {
        assert_eq!(refusal(session, &signed(3, 1, 1)), Refusal::OtherKey);
    });
}

#[test]
fn a_key_counts_once_its_firmware_is_confirmed_or_the_only_one() {
    assert_eq!(Chip::after(&[(1, false)]).key(), 1);
    assert_eq!(Chip::after(&[(0, true), (1, false)]).key(), 0);
    assert_eq!(Chip::after(&[(0, true), (1, true)]).key(), 1);
    assert_eq!(Chip::after(&[(1, true), (2, false)]).key(), 1);
    assert_eq!(Chip::after(&[(1, true), (2, true)]).key(), 2);
}

#[test]
fn a_damaged_firmware_gives_way_only_to_one_with_its_key() {
    for (old_key, fallback) in [(0, None), (1, None), (2, Some(1))] {
        let mut flash = Chip::after(&[(old_key, true), (2, true)]);
        flash.bytes[LAYOUT.slots[1].start as usize + 1000] ^= 4;
        assert_eq!((flash.booted(), flash.key()), (fallback, 2));
        flash.rekey(3, 2, true);
        assert_eq!(flash.booted(), Some(3));
    }
}

#[test]
fn no_one_sector_of_the_volume_holds_the_key_alone() {
    let mut sound = Chip::after(&[(0, true), (1, true)]);
    sound.boot();
    for sector in (LAYOUT.slots[0].start..LAYOUT.data.start).step_by(512) {
        let mut flash = sound.clone();
        flash.bytes[sector as usize..][..512].fill(0x55);
        assert!(flash.key() == 1 && flash.booted() != Some(1), "{sector:#x}");
    }
    sound.bytes[0] ^= 1;
    assert!(sound.slots().is_none());
}

#[test]
fn a_volume_that_cannot_be_read_is_not_taken_for_one_without_a_key() {
    let mut flash = Chip::after(&[(1, true)]);
    flash.fail_after(0, Tear::Nothing);
    let (mut slots, Firmware { manifest, bytes }) = (flash.slots().unwrap(), signed(2, 1, 1));
    assert_eq!(slots.store(&manifest, &bytes, |_| ()), Err(Refusal::StorageFailed));
    assert_eq!(slots.key(), Err(Refusal::StorageFailed));
}

fn cut_everywhere<const BLOCK: usize>() {
    let histories: [&[(u8, bool)]; 4] = [
        &[(1, false)],
        &[(0, false), (1, false)],
        &[(0, true), (1, true)],
        &[(1, true), (3, false)],
    ];
    for (history, tear) in histories.into_iter().flat_map(|it| Tear::ALL.map(|tear| (it, tear))) {
        for is_damaged in [false, true] {
            let mut before = Flash::<BLOCK>::after(history);
            let slot = LAYOUT.slots[history.iter().position(|it| it.0 == 1).unwrap()];
            before.bytes[slot.start as usize] ^= u8::from(is_damaged);
            for cut in 0.. {
                let mut flash = before.clone();
                flash.fail_after(cut, tear);
                flash.rekey(4, 2, true);
                if !flash.restore_power() {
                    assert_eq!((flash.key(), flash.booted()), (2, Some(4)));
                    break;
                }
                let (key, booted) = (flash.key(), flash.booted());
                let is_keyless = booted == Some(1) && history[0].0 == 0;
                assert!(key != 0 && !is_keyless, "{history:?}, {tear:?} at {cut}");
                assert!(
                    is_damaged || booted.is_some() && key != 3,
                    "{history:?}, {tear:?} at {cut}"
                );
            }
        }
    }
}

#[test]
fn no_power_cut_loses_the_key() {
    cut_everywhere::<4096>();
    cut_everywhere::<512>();
}

#[test]
fn nor_does_failure_upon_failure() {
    for seed in 0..20 {
        let (mut rng, mut flash) = (Rng::with_seed(seed), Chip::after(&[(0, true), (1, true)]));
        for id in 3..100 {
            if rng.u8(..4) == 0 {
                flash.bytes[LAYOUT.slots[rng.usize(..2)].start as usize + 500] ^= 1;
            }
            flash.fail_after(rng.usize(..60), rng.choice(Tear::ALL).unwrap());
            flash.rekey(id, rng.u8(1..3), rng.bool());
            flash.restore_power();
            assert!(flash.key() != 0 && flash.booted() != Some(1), "seed {seed}, update {id}");
        }
    }
}
