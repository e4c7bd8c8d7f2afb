//! `--locales`, `--time-zones`, `--charsets` and `--resources`.

use crate::sandbox::{Sandbox, boards};

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("Asker.java", include_str!("Asker.java"));
    sandbox.write("kept.txt", "kept");
    sandbox.write("secret.txt", "secret");
    sandbox
}

#[test]
fn what_was_left_out_names_the_option_that_brings_it() {
    let (sandbox, board) = (sandbox(), boards().next().unwrap());
    let options = "-Duser.timezone=Asia/Tokyo --time-zones Europe/B* --charsets koi8-r";
    sandbox
        .run(&format!("build --board {board} {options} --resources !sec* -o it.elf Asker.java"))
        .succeeded();
    let left_out = "was left out of the image; build with";
    let questions = "z Asia/Tokyo z Europe/Berlin z Europe/Paris c cskoi8r c Big5 \
                     r kept.txt r secret.txt r none l en l de d %tY";
    sandbox.run(&format!("run it.elf {questions}")).printed(&format!(
        "+09:00\n+01:00\nThe time zone Europe/Paris {left_out} --time-zones Europe/Paris\n\
         KOI8-R\nThe charset Big5 {left_out} --charsets Big5\n\
         kept\nThe resource secret.txt {left_out} --resources secret.txt\nnull\n\
         12,345\nThe locale de {left_out} --locales de\n\
         Formatting dates with %t {left_out} --locales en-US\n"
    ));
    sandbox
        .run("run -Duser.language=fr it.elf d %d")
        .printed(&format!("The locale fr-US {left_out} --locales fr-US\n"));
    sandbox.run("run --locales de it.elf").refused(&["already built", "--locales"]);
}

#[test]
fn an_option_that_names_nothing_is_refused() {
    let (sandbox, board) = (sandbox(), boards().next().unwrap());
    for option in
        ["--locales german", "--time-zones Europe/Berln", "--charsets utf-9", "--resources *.png"]
    {
        let outcome = sandbox.run(&format!("build --board {board} {option} -o it.elf Asker.java"));
        outcome.refused(&[option]);
    }
}
