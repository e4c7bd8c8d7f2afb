//! `--sample`: stops the board at random moments, and counts the stacks that it finds.
//!
//! It works from outside, through QEMU's gdb stub. So the firmware is the one that always runs, and
//! a sample falls wherever the core is, not at the next safepoint.

mod flame_graph;

use crate::cleanup::Scratch;
use crate::gdb_stub::{self, Client, Endpoint};
use crate::options::Emulation;
use crate::output::{self, OutputFile};
use anyhow::Result;
use ibrik_builder::debug::{Core, Unwinder};
use ibrik_builder::explain::Explanation;
use ibrik_builder::firmware::Firmware;
use ibrik_image::{Address, Isa};
use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;
use std::{io, thread};

/// The mean time that the board runs between samples. Each is random, so as to keep step with no loop.
const INTERVAL_MICROSECONDS: u64 = 1000;

/// Memory is read in aligned blocks of this size.
const BLOCK_BYTES: u32 = 1024;

/// How often each stack was seen, with its outermost frame first.
type Stacks = BTreeMap<Vec<String>, u64>;

pub struct Sampler {
    file: OutputFile,
    is_svg: bool,
    socket: PathBuf,
    _folder: Scratch,
}

impl Sampler {
    pub fn new(file: OutputFile, path: &Path) -> Result<Sampler> {
        let (socket, _folder) = Endpoint::private()?;
        let is_svg = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("svg"));
        Ok(Sampler { file, is_svg, socket, _folder })
    }

    pub fn added_to(&self, emulation: &Emulation) -> Emulation {
        Endpoint::Socket(self.socket.clone()).added_to(emulation)
    }

    /// Samples the board that `run` starts and stops, and then writes the file.
    pub fn watch<T>(
        &self,
        (firmware, build): (&Firmware, &Explanation),
        title: &str,
        run: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let is_over = AtomicBool::new(false);
        let (ending, stacks) = thread::scope(|scope| {
            let sampling = scope.spawn(|| {
                let stream = gdb_stub::connect(&self.socket, || !is_over.load(Relaxed));
                stream.map(|stream| collect(Client::new(stream), firmware, build))
            });
            let ending = run();
            is_over.store(true, Relaxed);
            (ending, sampling.join().unwrap_or_else(|why| std::panic::resume_unwind(why)))
        });
        let (ending, stacks) = (ending?, stacks.unwrap_or_default());
        let text = if self.is_svg { flame_graph::draw(&stacks, title) } else { fold(&stacks) };
        self.file.write(text.as_bytes())?;
        let count: u64 = stacks.values().sum();
        output::say(format_args!("ibrik: wrote {count} samples to {}", self.file));
        Ok(ending)
    }
}

fn collect(mut client: Client, firmware: &Firmware, build: &Explanation) -> Stacks {
    let (unwinder, random) = (Unwinder::new(build, firmware), RandomState::new());
    let (isa, cores) = (firmware.kernel().isa(), firmware.launch().cores.max(1));
    let mut counts = BTreeMap::<Vec<Address>, u64>::new();
    let mut sample = |round: u64| -> io::Result<()> {
        client.resume()?;
        thread::sleep(Duration::from_micros(random.hash_one(round) % (2 * INTERVAL_MICROSECONDS)));
        client.halt()?;
        for number in 0..cores {
            let (registers, blocks) = (client.registers(number)?, BTreeMap::new());
            let mut core = Halted { client: &mut client, isa, number, registers, blocks };
            *counts.entry(unwinder.stack(&mut core)).or_default() += 1;
        }
        Ok(())
    };
    let _ = (0..).try_for_each(&mut sample);

    let mut stacks = Stacks::new();
    for (addresses, count) in counts.into_iter().filter(|(stack, _)| !stack.is_empty()) {
        let frames = addresses.into_iter().flat_map(|address| unwinder.names(address));
        *stacks.entry(frames.rev().collect()).or_default() += count;
    }
    stacks
}

/// The input of other tools that draw flame graphs: `outer;inner count` on each line.
fn fold(stacks: &Stacks) -> String {
    let line = |(frames, count): (&Vec<String>, _)| {
        let frames: Vec<_> = frames.iter().map(|it| it.replace([';', '\n'], ",")).collect();
        format!("{} {count}\n", frames.join(";"))
    };
    stacks.iter().map(line).collect()
}

struct Halted<'a> {
    client: &'a mut Client,
    isa: Isa,
    number: u32,
    registers: Vec<u8>,
    blocks: BTreeMap<u32, Vec<u8>>,
}

impl Core for Halted<'_> {
    fn number(&self) -> u32 {
        self.number
    }

    fn register(&self, number: u16) -> Option<u64> {
        let bytes =
            self.registers.chunks_exact(self.isa.word_bytes() as usize).nth(number.into())?;
        Some(bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)))
    }

    fn word(&mut self, address: Address) -> Option<u32> {
        let offset = address.0 % BLOCK_BYTES;
        let block = self.blocks.entry(address.0 - offset).or_insert_with_key(|&start| {
            self.client.memory(self.isa.widen(Address(start)), BLOCK_BYTES).unwrap_or_default()
        });
        block.get(offset as usize..)?.first_chunk().copied().map(u32::from_le_bytes)
    }
}
