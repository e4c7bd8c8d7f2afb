//! What a board says when it cannot go on.

use crate::sandbox::Sandbox;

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
