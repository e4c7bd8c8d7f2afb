//! Monomorphic stubs, as an independent disassembler reads them.

use capstone::arch::{arm64, mips};
use capstone::prelude::*;
use ibrik_arch::calls::Monomorphic;
use ibrik_image::{Address, Isa};

const CLASS: u32 = 0x1234_8678;
const PUSH_FRAME: u32 = 0x67bd_ffe0;

/// A stub at 0x400000 whose miss handler is at 0x1000.
fn stub(isa: Isa, target: u32, target_word: u32) -> Vec<String> {
    let [at, class, target, miss_handler] = [0x40_0000, CLASS, target, 0x1000].map(Address);
    let disassembler = match isa {
        Isa::Aarch64 => Capstone::new().arm64().mode(arm64::ArchMode::Arm).build(),
        Isa::Mips64 => Capstone::new().mips().mode(mips::ArchMode::Mips64).build(),
        _ => unreachable!("{isa:?} has no such test"),
    };
    let disassembler = disassembler.unwrap();
    let code = Monomorphic { at, class, target, target_word, miss_handler }.encode(isa);
    let line = |(address, &word): (u64, &u32)| match word {
        CLASS => "class".to_owned(),
        _ => {
            let one = &disassembler.disasm_all(&word.to_le_bytes(), address).unwrap()[0];
            format!("{} {}", one.mnemonic().unwrap(), one.op_str().unwrap()).trim_end().to_owned()
        }
    };
    (u64::from(at.0)..).step_by(4).zip(code.as_slice()).map(line).collect()
}

#[test]
fn aarch64_at_the_edge_of_a_conditional_branch() {
    assert_eq!(
        stub(Isa::Aarch64, 0x30_000c, 0).join("; "),
        "ldr w16, [x0]; ldr w17, #0x400014; cmp w16, w17; b.eq #0x30000c; b #0x1000; class"
    );
    assert_eq!(
        stub(Isa::Aarch64, 0x30_0008, 0)[1..].join("; "),
        "ldr w17, #0x400018; cmp w16, w17; b.ne #0x400014; b #0x300008; b #0x1000; class"
    );
}

#[test]
fn mips64_at_the_edge_of_a_branch() {
    assert_eq!(
        stub(Isa::Mips64, 0x3e_0010, PUSH_FRAME).join("; "),
        "lw $t8, ($a0); lui $t9, 0x1234; ori $t9, $t9, 0x8678; \
         beq $t8, $t9, 0x3e0010; nop; j 0x1000; nop"
    );
    assert_eq!(
        stub(Isa::Mips64, 0x3e_000c, PUSH_FRAME)[3..].join("; "),
        "bne $t8, $t9, 0x40001c; nop; j 0x3e0010; daddiu $sp, $sp, -0x20; j 0x1000; nop"
    );
}

#[test]
fn mips64_leaves_any_other_first_instruction_to_the_target() {
    let load_field = 0x8c82_0008;
    assert_eq!(stub(Isa::Mips64, 0x2000, load_field)[5..7], ["j 0x2000", "nop"]);
}
