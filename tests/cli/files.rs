//! `--files`, the boards' entropy, and what a board cannot do.

use crate::sandbox::{Sandbox, boards};
use std::fs;
use std::os::unix::fs::symlink;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("Shipped.java", include_str!("Shipped.java"));
    fs::create_dir_all(sandbox.path("root/etc/empty")).unwrap();
    sandbox.write("root/etc/all bytes", Vec::from_iter(0..=u8::MAX));
    sandbox.write("root/größe.txt", "größe\n");
    symlink("größe.txt", sandbox.path("root/link")).unwrap();
    sandbox
}

#[test]
fn a_folder_is_the_file_system_and_its_times_change_nothing() {
    let (sandbox, board) = (sandbox(), boards().next().unwrap());
    let build =
        |to| sandbox.run(&format!("build --board {board} --files root -o {to} Shipped.java"));
    build("first.elf").succeeded();
    sandbox.write("root/größe.txt", "größe\n");
    build("second.elf").succeeded();
    assert!(sandbox.read("first.elf") == sandbox.read("second.elf"));
    sandbox.run("run --heap 256K first.elf").printed(
        "/dev/null 0\n/etc/all bytes 256\n/etc/empty/\n/größe.txt 8\n/link 8\n/tmp/\n\
         688229491 946684800000\ngröße\nmehr\ngröße\nNo space left on device\n\
         SocketException: ibrik has no network\n\
         UnknownHostException: nowhere.invalid: ibrik has no network\n\
         IOException: Cannot run program \"true\": ibrik has no processes\n\
         UnsatisfiedLinkError: ibrik cannot load JNI libraries, such as native\n",
    );
    sandbox.run("run --files root first.elf").refused(&["already built", "--files"]);
}

#[test]
fn a_folder_that_cannot_be_taken_is_refused_by_name() {
    let sandbox = sandbox();
    let board = boards().next().unwrap();
    let build =
        |from| sandbox.run(&format!("build --board {board} --files {from} -o it Shipped.java"));
    build("missing").refused(&["missing", "No such file"]);
    build("Shipped.java").refused(&["Shipped.java", "not a folder"]);
    let odd = sandbox.path("root/etc/odd");
    for (target, cause) in
        [("..", "a folder that it is in"), ("none", "No such file"), ("/dev/null", "neither")]
    {
        symlink(target, &odd).unwrap();
        build("root").refused(&["root/etc/odd", cause]);
        fs::remove_file(&odd).unwrap();
    }
    fs::File::create(&odd).unwrap().set_len(5 << 30).unwrap();
    build("root").refused(&["root/etc/odd", "the board holds"]);
}

#[test]
fn each_boot_draws_other_random_bytes_or_says_that_it_cannot() {
    let sandbox = Sandbox::new();
    let main = "System.out.print(java.util.UUID.randomUUID());";
    sandbox.write(
        "Id.java",
        format!("class Id {{ public static void main(String[] a) {{ {main} }} }}"),
    );
    for board in boards() {
        sandbox.run(&format!("build --board {board} -o id.elf Id.java")).succeeded();
        let (first, second) = (sandbox.run("run id.elf"), sandbox.run("run id.elf"));
        if ["virt", "malta", "raspi3b"].contains(&board) || first.status == Some(0) {
            assert_ne!(first.succeeded().stdout, second.succeeded().stdout, "{board}");
        } else {
            assert!(first.stderr.contains("no source of entropy"), "{first:#?}");
        }
    }
}
