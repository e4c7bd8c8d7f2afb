//! Names for classes and methods that are the same in every build.
//!
//! A class that ibrik makes up, such as a lambda's, is numbered in the order of linking, which any
//! change to the program may upset. So here it is named after the instruction that it stands for.

use crate::program::Program;
use ibrik_classfile::Code;
use ibrik_runtime_core::link::{Link, Universe};
use ibrik_runtime_core::{ClassId, Map, MethodId};

pub struct Names<'a> {
    universe: &'a Universe,
    made_up: Map<ClassId, (MethodId, u32)>,
}

impl<'a> Names<'a> {
    pub fn new(Program { universe, .. }: &'a Program) -> Names<'a> {
        let mut hosts: Vec<ClassId> =
            universe.classes().filter_map(|it| universe[it].host).collect();
        hosts.sort_unstable();
        hosts.dedup();
        let mut made_up = Map::default();
        for method in hosts.into_iter().flat_map(|host| universe[host].methods()) {
            let length = universe[method].code.as_ref().map_or(0, |code| code.bytes.len());
            for pc in 0..length as u32 {
                if let Some(Ok(Link::Call(call))) = universe.linked(method, pc)
                    && universe[call.named].host == Some(universe[method].class)
                {
                    made_up.entry(call.named).or_insert((method, pc));
                }
            }
        }
        Names { universe, made_up }
    }

    /// `java/util/Map$Entry`, or `Main.run(I)V@12` for the lambda made at offset 12 of that method.
    pub fn class(&self, class: ClassId) -> String {
        match self.made_up.get(&class) {
            Some(&(method, pc)) => format!("{}@{pc}", self.method(method)),
            None => self.universe[class].name.to_string(),
        }
    }

    /// `java/lang/String.indexOf(II)I`.
    pub fn method(&self, method: MethodId) -> String {
        let method = &self.universe[method];
        format!("{}.{}{}", self.class(method.class), method.name, method.descriptor)
    }
}

/// The CRC-32 of each instruction's opcode and branch targets. While it stays the same, offsets mean
/// what they meant. Other operands are left out: an edit elsewhere in the class renumbers them.
pub fn fingerprint(code: &Code) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    for (pc, instruction) in code.instructions().map_while(Result::ok) {
        hasher.update(&[code.bytes[pc as usize]]);
        instruction.branch_targets(code).for_each(|to| hasher.update(&to.to_le_bytes()));
    }
    hasher.finalize()
}
