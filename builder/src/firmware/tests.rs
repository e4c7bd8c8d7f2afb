use super::*;
use bytemuck::Zeroable;
use ibrik_image::header::{FORMAT_VERSION, Label, MAGIC};
use ibrik_image::launch::LaunchFlags;
use object::{Object, ObjectSection, ObjectSymbol};

const KERNEL_START: Address = Address(0x8020_0000);
const IMAGE_START: Address = Address(0x8020_1000);
const CODE: Span = Span::new(Address(0x8020_1400), 8);
const STACK_BYTES: u32 = 64 << 10;

/// A kernel that holds nothing but its description.
fn kernel() -> Kernel {
    let info = KernelInfo {
        abi_hash: ABI_HASH,
        isa: Isa::Mips64 as u32,
        board: Label::new("sample"),
        image_start: IMAGE_START,
        ram_end: IMAGE_START + (4 << 20),
        ..KernelInfo::zeroed()
    };
    let (address, size) = (Isa::Mips64.widen(KERNEL_START), size_of_val(&info) as u64);
    let bytes = bytemuck::bytes_of(&info).into();
    let segment =
        Segment { address, physical_address: 0x20_0000, flags: PF_R, bytes, memory_bytes: size };
    let section = elf::Section {
        name: ".rodata".into(),
        kind: SHT_PROGBITS,
        flags: SHF_ALLOC.into(),
        address,
        size,
        unloaded_bytes: Vec::new(),
        symbols: vec![elf::Symbol {
            name: KERNEL_INFO_SYMBOL.into(),
            value: address,
            size,
            info: 0,
        }],
    };
    let executable = Executable {
        machine: object::elf::EM_MIPS,
        segments: vec![segment],
        sections: vec![section],
        ..Executable::default()
    };
    Kernel::parse(&executable.write(0)).unwrap()
}

fn options() -> LaunchOptions {
    LaunchOptions {
        app: b"an app".into(),
        key: Some(ibrik_signature::PublicKey([7; 32])),
        devices: vec![1, 2, 3, 4],
        console: 1,
        board: "name=\"é\"".into(),
        cores: 0,
        flags: LaunchFlags::TRACE_GC,
        heap_bytes: 1 << 20,
        stack_bytes: 0,
        arguments: vec!["".into(), "é a".into(), "".into()],
        properties: vec!["a=b=c".into()],
    }
}

fn firmware() -> Firmware {
    let mut header = Header::zeroed();
    header.sections.fill(Span::new(CODE.end(), 0));
    header.sections[..Section::Code as usize].fill(Span::new(CODE.start, 0));
    header[Section::Code] = CODE;
    let identity = &mut header.identity;
    (identity.magic, identity.format_version, identity.abi_hash) =
        (MAGIC, FORMAT_VERSION, ABI_HASH);
    (identity.board, identity.extent.start) = (Label::new("sample"), IMAGE_START);
    identity.launch.start = CODE.end();
    let mut image = vec![0; (CODE.start - IMAGE_START) as usize];
    image.extend(b"the code");
    header.seal(&mut image);
    let symbols = vec![CodeSymbol { name: "Main.main".into(), span: CODE }];
    let mut firmware = Firmware::join(kernel(), image, symbols).unwrap();
    firmware.set_launch(&options(), STACK_BYTES).unwrap();
    firmware
}

#[test]
fn a_firmware_reads_back_as_it_was_written() {
    let file = firmware().to_elf();
    let mut read = Firmware::read(&file).unwrap();
    assert_eq!(read.launch(), options());
    read.set_launch(&LaunchOptions::default(), STACK_BYTES).unwrap();
    assert_eq!(Firmware::read(&read.to_elf()).unwrap().launch(), LaunchOptions::default());
    read.set_launch(&options(), STACK_BYTES).unwrap();
    assert_eq!(read.to_elf(), file);
}

#[test]
fn other_tools_find_java_code_by_name_and_address() {
    let (firmware, file) = (firmware(), firmware().to_elf());
    let elf = object::File::parse(&*file).unwrap();
    let symbol = elf.symbol_by_name("Main.main").unwrap();
    let section = elf.section_by_index(symbol.section_index().unwrap()).unwrap();
    assert_eq!(symbol.address(), 0xffff_ffff_8020_1400);
    assert_eq!(section.data_range(symbol.address(), symbol.size()).unwrap().unwrap(), b"the code");
    assert!(firmware.to_raw()[(CODE.start - KERNEL_START) as usize..].starts_with(b"the code"));
}

#[test]
fn damage_to_any_byte_and_any_cut_are_refused() {
    let whole = firmware().to_elf();
    for at in 0..whole.len() {
        let mut file = whole.clone();
        file[at] ^= 1 << (at % 8);
        assert!(Firmware::read(&file).is_err(), "byte {at}");
        assert!(Firmware::read(&whole[..at]).is_err(), "{at} bytes");
    }
}

#[test]
fn a_launch_that_does_not_fit_names_the_culprit_and_changes_nothing() {
    let mut firmware = firmware();
    let mut refusal = |options| firmware.set_launch(&options, STACK_BYTES).unwrap_err().to_string();
    let message = refusal(LaunchOptions { heap_bytes: 8 << 20, ..options() });
    assert!(message.contains("a heap of 8 MiB") && message.contains("3 MiB fits"), "{message}");
    assert!(
        refusal(LaunchOptions { stack_bytes: 8 << 20, ..options() }).contains("a stack of 8 MiB")
    );
    let arguments = vec!["a".repeat(5 << 20)];
    assert!(refusal(LaunchOptions { arguments, ..options() }).contains("an image of 5.0 MiB"));
    assert_eq!(firmware.launch(), options());
}

/// Checksums stop accidents early, so the damage here is sealed in to reach the readers behind them.
#[test]
fn sealed_damage_never_panics() {
    let setting = |name, default| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let (sound, sound_file) = (firmware(), firmware().to_elf());
    for seed in (setting("IBRIK_SEED", 0)..).take(4 * setting("IBRIK_MUTATIONS", 500) as usize) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut damaged = |bytes: &[u8]| {
            let mut bytes = bytes.to_vec();
            let used: Vec<usize> = (0..bytes.len()).filter(|&at| bytes[at] != 0).collect();
            for _ in 0..rng.u8(1..4) {
                let at = rng.choice(&used).unwrap().saturating_add_signed(rng.isize(-4..8));
                let value = [0, 0xFF, rng.u8(..), rng.u8(..)][rng.usize(..4)];
                bytes.iter_mut().skip(at).take(rng.usize(1..5)).for_each(|byte| *byte = value);
            }
            bytes
        };
        let (mut image, mut file) = (damaged(sound.image()), damaged(&sound_file));
        bytemuck::pod_read_unaligned::<Header>(&image[..size_of::<Header>()]).seal(&mut image);
        seal::apply(&mut file);
        let outcome = std::panic::catch_unwind(|| {
            let read = [Firmware::join(kernel(), image, Vec::new()), Firmware::read(&file)];
            for mut firmware in read.into_iter().flatten() {
                let _ = firmware.set_launch(&firmware.launch(), STACK_BYTES);
                firmware.to_elf();
            }
        });
        assert!(outcome.is_ok(), "IBRIK_SEED={seed}");
    }
}
