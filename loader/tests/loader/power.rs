//! Trials, going back, and a loss of power at every operation.

use crate::Firmware;
use crate::flash::{Flash, LAYOUT, Tear};
use fastrand::Rng;
use ibrik_loader::protocol::Refusal;
use ibrik_loader::{Handoff, Standing, slots};
use ibrik_signature::PublicKey;

type Chip = Flash<4096>;
type Card = Flash<512>;

/// Some end in the block of the trailer, and some inside a sector.
fn firmware(id: u8) -> Firmware {
    Firmware::new(id, [3000, 10 << 10, 4096, 9001][usize::from(id) % 4])
}

impl<const BLOCK: usize> Flash<BLOCK> {
    pub fn upload(&mut self, id: u8) -> Result<usize, Refusal> {
        self.upload_with(id, None)
    }

    fn upload_with(&mut self, id: u8, key: Option<PublicKey>) -> Result<usize, Refusal> {
        let Firmware { manifest, bytes } = firmware(id);
        let manifest = manifest.with_keys(key, None);
        self.slots().ok_or(Refusal::NoVolume)?.store(&manifest, &bytes, |_| ())
    }

    /// Resets the board, and gives the id of what runs, having checked its every byte.
    pub fn boot(&mut self) -> Option<(u8, Handoff)> {
        let mut ram = vec![0; 16 << 10];
        let choice = self.slots()?.load(&mut ram, |_| true)?;
        let id = choice.slot.manifest.build_id[0];
        assert!(ram.starts_with(&firmware(id).bytes));
        Some((id, choice.handoff))
    }

    fn standing(&mut self) -> Option<(u8, Standing)> {
        self.boot().map(|(id, handoff)| (id, handoff.standing()))
    }

    pub fn confirm_at_boot(&mut self) {
        let choice = self.slots().unwrap().load(&mut [0; 16 << 10], |_| true).unwrap();
        choice.handoff.confirm(self).unwrap();
    }

    pub fn update(&mut self, id: u8, passes_trial: bool) {
        self.update_with(id, None, passes_trial);
    }

    /// Uploads and boots a firmware, as far as the power lasts.
    pub fn update_with(&mut self, id: u8, key: Option<PublicKey>, passes_trial: bool) {
        if self.upload_with(id, key).is_ok()
            && let Some((booted, handoff)) = self.boot()
            && booted == id
            && passes_trial
        {
            let _ = handoff.confirm(self);
        }
    }
}

#[test]
fn a_firmware_stays_only_if_it_confirms_itself() {
    let mut flash = Chip::new();
    assert_eq!(flash.standing(), None);
    flash.update(1, true);
    flash.upload(2).unwrap();
    assert_eq!(flash.standing(), Some((2, Standing::OnTrial)));
    assert_eq!(flash.standing(), Some((1, Standing::Confirmed)));
    flash.update(3, true);
    assert_eq!([flash.standing(), flash.standing()], [Some((3, Standing::Confirmed)); 2]);
}

#[test]
fn with_nothing_to_go_back_to_the_trial_is_held_again() {
    let mut flash = Chip::new();
    flash.update(1, false);
    assert_eq!(flash.standing(), Some((1, Standing::OnTrialWithoutFallback)));
    flash.update(2, false);
    assert_eq!(flash.standing(), Some((2, Standing::OnTrialWithoutFallback)));
}

#[test]
fn a_slot_that_has_decayed_is_neither_booted_nor_relied_on() {
    let mut flash = Chip::new();
    flash.update(1, true);
    flash.update(2, true);
    flash.bytes[LAYOUT.slots[1].start as usize + 1000] ^= 4;
    assert_eq!(flash.standing(), Some((1, Standing::Confirmed)));
    assert_eq!(flash.upload(3), Ok(1));
}

#[test]
fn a_volume_that_forgets_is_found_out_and_holds_no_trial() {
    let mut flash = Card::new();
    flash.update(1, true);
    flash.upload(2).unwrap();
    flash.is_worn_out = true;
    assert_eq!(flash.upload(3), Err(Refusal::StorageFailed));
    assert_eq!(flash.standing(), Some((1, Standing::Confirmed)));
}

#[test]
fn what_does_not_fit_changes_nothing() {
    let mut flash = Chip::new();
    let before = flash.bytes.clone();
    let Firmware { manifest, bytes } = Firmware::new(1, slots::capacity(&LAYOUT) as usize + 1);
    assert_eq!(flash.slots().unwrap().store(&manifest, &bytes, |_| ()), Err(Refusal::TooLarge));
    assert!(flash.bytes == before);
}

/// The other slot starts out empty, confirmed, and rejected.
fn cut_everywhere<const BLOCK: usize>() {
    let histories: [&[(u8, bool)]; 3] =
        [&[(1, true)], &[(2, true), (1, true)], &[(1, true), (2, false)]];
    for (history, tear) in histories.into_iter().flat_map(|it| Tear::ALL.map(|tear| (it, tear))) {
        let mut before = Flash::<BLOCK>::new();
        history.iter().for_each(|&(id, passes)| before.update(id, passes));
        for cut in 0.. {
            let mut flash = before.clone();
            flash.fail_after(cut, tear);
            flash.update(3, true);
            if !flash.restore_power() {
                assert!(cut > 40 && flash.standing() == Some((3, Standing::Confirmed)));
                break;
            }
            let boots = [flash.standing(), flash.standing()].map(Option::unwrap);
            let (old, new) = ((1, Standing::Confirmed), (3, Standing::Confirmed));
            let allowed = [[old, old], [(3, Standing::OnTrial), old], [new, new]];
            assert!(allowed.contains(&boots), "{history:?}, {tear:?} at {cut}: {boots:?}");
            flash.update(4, true);
            assert_eq!(flash.standing(), Some((4, Standing::Confirmed)));
        }
    }
}

#[test]
fn power_may_fail_at_every_operation_on_a_chip() {
    cut_everywhere::<4096>();
}

#[test]
fn power_may_fail_at_every_operation_on_a_card() {
    cut_everywhere::<512>();
}

#[test]
fn failure_upon_failure_never_loses_the_last_confirmed_firmware() {
    for seed in 0..20 {
        let (mut rng, mut flash, mut good) = (Rng::with_seed(seed), Chip::new(), 0);
        flash.update(good, true);
        for id in 1..100 {
            flash.fail_after(rng.usize(..60), rng.choice(Tear::ALL).unwrap());
            flash.update(id, rng.bool());
            flash.restore_power();
            match flash.standing().unwrap() {
                (booted, Standing::Confirmed) if booted == id => good = id,
                (booted, Standing::OnTrial) if booted == id => {}
                other => assert_eq!(other, (good, Standing::Confirmed), "seed {seed}"),
            }
        }
    }
}
