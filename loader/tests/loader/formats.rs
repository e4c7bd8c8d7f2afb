//! Samples of version 1 of every format. Boards in the field have these bytes: never change them.

use crate::flash::Flash;
use crate::keys::private;
use crate::{ADDRESS, BOARD};
use ibrik_console::host::{Event, Receiver};
use ibrik_console::loader::Listener;
use ibrik_loader::protocol::{Answer, Refusal, Request};
use ibrik_loader::{Extent, Handoff, Layout, Manifest, MemoryVolume, Standing, partition, slots};

/// Lines of an offset and the bytes that lie there, in hexadecimal. All else is erased.
const VOLUME: &str = include_str!("volume-1.hex");

fn hex(text: &str) -> Vec<u8> {
    let byte = |pair| u8::from_str_radix(str::from_utf8(pair).unwrap(), 16).unwrap();
    text.replace(' ', "").as_bytes().chunks(2).map(byte).collect()
}

fn sample() -> Flash<4096> {
    let mut flash = Flash::new();
    flash.bytes.fill(0xff);
    for (offset, bytes) in VOLUME.lines().map(|line| line.split_once(": ").unwrap()) {
        let (offset, bytes) = (usize::from_str_radix(offset, 16).unwrap(), hex(bytes));
        flash.bytes[offset..][..bytes.len()].copy_from_slice(&bytes);
    }
    flash
}

#[test]
fn the_sample_volume_boots_and_is_what_is_written_today() {
    let (mut sample, mut ram) = (sample(), [0; 512]);
    let choice = sample.slots().unwrap().load(&mut ram, |_| true).unwrap();
    let firmware = [b"firmware", bytemuck::bytes_of(&Handoff::NONE)].concat();
    assert!(ram.starts_with(&firmware) && choice.handoff.standing() == Standing::Confirmed);
    assert_eq!(sample.slots().unwrap().key(), Ok(Some(private(8).public_key())));
    assert_eq!(choice.slot.manifest.verify(private(7).public_key(), [&*firmware]), Ok(()));
    let handoff = "696272696b2e686f 01000000 02000000 003c0000 00700000 00100000";
    assert_eq!(bytemuck::bytes_of(&choice.handoff), [hex(handoff), vec![0; 36]].concat());

    let mut written = vec![0xff; 0x8000];
    written[..512].copy_from_slice(&Layout::new(0x1000, 0x3000, 0x8000).to_sector());
    let mut slots = slots::Slots::open(MemoryVolume(&mut written), 0).unwrap();
    let manifest = Manifest::of_firmware(BOARD, [0xb1; 16], ADDRESS, &firmware).unwrap();
    let manifest = manifest.with_keys(Some(private(8).public_key()), None);
    let manifest = manifest.with_keys(None, Some(manifest.sign(&private(7), &firmware)));
    slots.store(&manifest, &firmware, |_| ()).unwrap();
    let handoff = slots.load(&mut ram, |_| true).unwrap().handoff;
    handoff.confirm(&mut MemoryVolume(&mut written)).unwrap();
    assert!(written == sample.bytes);
}

#[test]
fn a_layout_that_the_volume_cannot_have_is_refused() {
    let mut overlapping = Layout::new(0x1000, 0x3000, 0x8000);
    overlapping.slots[1] = Extent::of(0x3000..0x6000);
    let unsound = [
        (0, 0x3000, 0x8000),
        (0x1200, 0x3000, 0x8000),
        (0x1000, 0x1000, 0x8000),
        (0x1000, 0x3000, 0x9000),
    ];
    for layout in
        unsound.map(|(start, slot, end)| Layout::new(start, slot, end)).iter().chain([&overlapping])
    {
        let mut flash = sample();
        flash.bytes[..512].copy_from_slice(&layout.to_sector());
        assert!(flash.slots().is_none(), "{layout:?}");
    }
}

#[test]
fn messages_keep_their_bytes() {
    let requests = [
        (Request::Describe, "07 3f"),
        (Request::Data { offset: 0x102, bytes: &[0xfe, 0] }, "07 44 02010000 fe00"),
        (Request::CountReceived, "07 43"),
        (Request::Reuse { offset: 0x1000, checksums: &[[1, 2, 3, 4]] }, "07 4b 00100000 01020304"),
        (Request::Store, "07 53"),
        (Request::Run, "07 52"),
        (Request::Boot, "07 47"),
    ];
    for (request, payload) in requests {
        let (mut listener, mut heard) = (Listener::new(), Vec::new());
        request.send(&mut |byte| heard.extend(listener.push(byte).unwrap_or_default()), 7);
        assert_eq!((Request::parse(&heard), &heard), (Some((7, request)), &hex(payload)));
    }
    let answers = [
        (Answer::Received(0x102), "07 63 02010000"),
        (Answer::Progress(500), "07 70 f4010000"),
        (Answer::Stored(1), "07 73 01000000"),
        (Answer::Done, "07 79"),
        (Answer::Refused(Refusal::TooLarge), "07 6e 04000000"),
        (Answer::Refused(Refusal::WrongSignature), "07 6e 0c000000"),
    ];
    for (answer, payload) in answers {
        let (mut wire, mut heard) = (Vec::new(), Vec::new());
        answer.send(&mut |byte| wire.push(byte), 7);
        Receiver::new().receive(&wire, |event| match event {
            Event::LoaderAnswer(payload) => heard.extend(payload),
            _ => panic!("{event:?}"),
        });
        assert_eq!((Answer::parse(&heard), &heard), (Some((7, answer)), &hex(payload)));
    }
}

#[test]
fn the_volume_of_a_card_is_found_by_its_type() {
    let mut record = [0; 512];
    let table = "80feffff 0cfeffff 00080000 00000100  00feffff dafeffff 00080100 00000200";
    record[446..478].copy_from_slice(&hex(table));
    assert_eq!(partition::find_volume(&record), None);
    record[510..].copy_from_slice(&[0x55, 0xaa]);
    assert_eq!(partition::find_volume(&record), Some(0x10800..0x30800));
}
