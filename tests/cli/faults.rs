//! What a board says when it cannot go on.

use crate::sandbox::Sandbox;
use ibrik_builder::firmware::Firmware;
use ibrik_image::Span;
use ibrik_image::header::Section;

/// Java cannot make a board fault, so this overwrites a part of the image and seals it again.
pub fn with_damage(firmware: &Firmware, span: Span, words: [u32; 2]) -> Vec<u8> {
    let (mut file, header) = (firmware.to_bin(), *firmware.header());
    let mut image = file.split_off(file.len() - firmware.image().len());
    let part = &mut image[(span.start - header.identity.extent.start) as usize..];
    let part = part[..span.bytes as usize].as_chunks_mut().0.iter_mut();
    part.zip(words.iter().cycle()).for_each(|(bytes, word)| *bytes = word.to_le_bytes());
    header.seal(&mut image);
    [file, image].concat()
}

#[test]
fn a_fault_prints_its_cause_and_the_java_stack() {
    const CALLERS: &str = "\tat Wild.descend(Wild.java:12)\n\tat Wild.descend(Wild.java:11)\n\
                           \tat Wild.descend(Wild.java:11)\n\tat Wild.main(Wild.java:7)\n";
    let sandbox = Sandbox::new();
    sandbox.write("Wild.java", include_str!("Wild.java"));
    sandbox.jdk_tool("javac", "Wild.java");
    // Each pair of instructions loads a register from address 0x2000, where no board has memory.
    for (board, wild_load) in [("virt", [0xd284_0000, 0xb940_0000]), ("malta", [0, 0x8c02_2000])] {
        sandbox.run(&format!("build --board {board} -o wild.elf Wild")).succeeded();
        let firmware = Firmware::read(&sandbox.read("wild.elf")).unwrap();
        let method = firmware.symbols().iter().find(|it| it.name.starts_with("Wild$A.run"));
        let method = method.unwrap().span.start;
        let dies = |file, cause: &str, top: &str| {
            sandbox.write("wild.bin", file);
            let outcome = sandbox.run("run wild.bin");
            assert_eq!((outcome.status, &*outcome.stdout), (Some(134), "before\n"), "{outcome:#?}");
            let (said, stack) = outcome.stderr.split_at(outcome.stderr.find('\t').unwrap_or(0));
            assert!(said.starts_with("ibrik: fatal: ") && said.contains(cause), "{outcome:#?}");
            assert!(stack.starts_with(&format!("{top}{CALLERS}")), "{board}: {stack}");
        };
        let trapping = with_damage(&firmware, Span::new(method, 8), wild_load);
        dies(trapping, "forbidden access to address 0x2000", "\tat Wild$A.run(Wild.java)\n");
        let panicking = with_damage(&firmware, firmware.header()[Section::CallSites], [0; 2]);
        dies(panicking, "the kernel panicked at runtime-core/src/inline_cache", "");
    }
}

#[test]
fn ram_is_what_the_board_says_it_has() {
    for sandbox in ["virt", "malta"].map(Sandbox::with_probe) {
        let with = |megabytes, options| {
            sandbox
                .run(&format!("run --qemu-arg -m --qemu-arg {megabytes} {options}probe.elf echo x"))
        };
        for megabytes in [16, 2048] {
            with(megabytes, "").printed("[x]\n");
        }
        with(16, "--heap 32M ").refused(&["more RAM than the board has"]);
    }
}
