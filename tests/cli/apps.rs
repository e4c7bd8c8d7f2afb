//! App images: `build --app-for`, `run --app`, `push`, and `ibrik.app`. `./dev conformance --app` tries
//! their machine code.

use crate::flashing::Background;
use crate::samples::report;
use crate::sandbox::{Outcome, Sandbox, repository};
use ibrik_builder::app_image::App;
use ibrik_builder::jdk::Jdk;
use ibrik_console::requests::Exchange;
use serde_json::json;
use std::fs::{self, File};
use std::io::Write;
use std::process::Command;
use std::sync::OnceLock;

/// It has `host.elf`, the folder `host` of that firmware's classes, and two versions of `Plugin.java`
/// as `first.app` and `second.app`.
fn sandbox() -> Sandbox {
    static BUILT: OnceLock<Vec<(&str, Vec<u8>)>> = OnceLock::new();
    let files = BUILT.get_or_init(|| {
        let (sandbox, plugin) = (Sandbox::new(), include_str!("Plugin.java"));
        sandbox.write("api.jar", ibrik_builder::api::classes_jar());
        sandbox.write("Host.java", include_str!("Host.java"));
        sandbox.jdk_tool("javac", "-cp api.jar -d host Host.java");
        sandbox.run("build --open-packages java.lang -o host.elf -cp host Host").printed("");
        for version in ["first", "second"] {
            sandbox.write("Plugin.java", plugin.replace("first", version));
            let line = format!("build --app-for host.elf -o {version}.app -cp host Plugin.java");
            sandbox.run(&line).printed("");
        }
        let classes = ["host/Host.class", "host/Host$Greeter.class", "host/Host$Tool.class"];
        let names = ["host.elf", "first.app", "second.app"].into_iter().chain(classes);
        names.map(|name| (name, sandbox.read(name))).collect()
    });
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("host")).unwrap();
    files.iter().for_each(|(name, bytes)| sandbox.write(name, bytes));
    sandbox
}

/// `first.app` after a change that its checksum does not show.
fn altered(sandbox: &Sandbox, change: impl FnOnce(&mut App)) -> Vec<u8> {
    let mut app = App::parse(&sandbox.read("first.app")).unwrap().0;
    change(&mut app);
    app.to_bytes()
}

/// Makes `greeting`, which is `ldc, areturn`, return its string as an `int`.
fn spoil(class: &mut [u8]) {
    let is_greeting = |it: &[u8]| matches!(it, [0, 0, 0, 3, 0x12, _, 0xb0]);
    class[class.windows(7).position(is_greeting).unwrap() + 6] = 0xac;
}

#[test]
fn an_app_runs_from_its_own_machine_code_and_ends_as_a_program_does() {
    let sandbox = sandbox();
    let shown = sandbox.run("run --jit off --trace jit --app first.app host.elf show").succeeded();
    assert_eq!(shown.stdout, "first 3\n");
    for fact in ["Plugin.main(java.lang.String[]): ", "from its app image", "loading it patched"] {
        assert!(shown.stderr.contains(fact), "{shown:#?}");
    }
    assert_eq!(sandbox.run("run --app first.app host.elf exit").status, Some(3));
    let thrown = sandbox.run("run --app first.app host.elf throw");
    let trace = "Exception in thread \"main\" java.lang.IllegalStateException: no sensor\n\
                 \tat Plugin.main(Plugin.java:13)\n";
    assert_eq!((thrown.status, &*thrown.stderr), (Some(1), trace));

    let found = report(&sandbox, "inspect --json first.app");
    assert_eq!(found["build_id"], report(&sandbox, "inspect --json host.elf")["build_id"]);
    assert_eq!(found["classes"].as_array().unwrap().len(), 1, "the firmware's stay out");
}

#[test]
fn a_build_refuses_what_no_board_would_take() {
    let sandbox = sandbox();
    let build = |rest: &str| sandbox.run(&format!("build -o out.app --app-for {rest}"));
    let (name, mut class) = App::parse(&sandbox.read("first.app")).unwrap().0.classes.remove(0);
    spoil(&mut class);
    sandbox.write(&format!("host/{name}.class"), class);
    build("host.elf -cp host Plugin")
        .refused(&["the class Plugin cannot be loaded", "VerifyError"]);
    build("host.elf -cp host Host").refused(&["firmware has a class Host of its own"]);
    build("first.app -cp host Plugin").refused(&["an app image, not a firmware"]);

    let source = "class Idle {} class Clock { public static void main(String[] a) { java.time.Year.now(); } }";
    sandbox.compile("other", source);
    build("host.elf -cp other Idle").refused(&["Idle has no main method"]);
    build("host.elf --strict -cp other Clock").refused(&["add java.time to --open-packages"]);
    sandbox.write("closed.elf", Sandbox::with_probe("virt").read("probe.elf"));
    build("closed.elf -cp other Clock").refused(&["without --open-world"]);
    assert!(!sandbox.path("out.app").exists());
}

#[test]
fn a_firmware_is_told_what_is_wrong_with_an_image_and_goes_on() {
    let sandbox = sandbox();
    let whole = sandbox.read("first.app");
    let changed = |at: usize| [&whole[..at], &[whole[at] ^ 2], &whole[at + 1..]].concat();
    let images = [
        (whole.clone(), "status 60, unloaded"),
        (Vec::new(), "DAMAGED"),
        (whole[..whole.len() - 1].into(), "DAMAGED"),
        (changed(100), "DAMAGED"),
        (changed(8), "INCOMPATIBLE"),
        (altered(&sandbox, |app| app.build_id[0] ^= 1), "INCOMPATIBLE"),
        (altered(&sandbox, |app| spoil(&mut app.classes[0].1)), "INVALID"),
        (altered(&sandbox, |app| app.classes[0].1.truncate(50)), "INVALID"),
        (altered(&sandbox, |app| app.main_class = "Absent".into()), "INVALID"),
        (altered(&sandbox, |app| app.code.clear()), "status 60, unloaded"),
    ];
    let framed =
        images.iter().flat_map(|(it, _)| [(it.len() as u32).to_be_bytes().into(), it.clone()]);
    sandbox.write("images", Vec::from_iter(framed.flatten()));
    let expected = images.iter().map(|&(_, verdict)| match verdict.starts_with("status") {
        true => format!("{verdict}\n"),
        false => format!("{verdict}, and there are [Plugin]\n"),
    });
    let mut run = sandbox.ibrik(&format!("run host.elf {} 20", images.len()));
    Outcome::of(run.stdin(File::open(sandbox.path("images")).unwrap()))
        .printed(&String::from_iter(expected));
}

#[test]
fn apps_are_pushed_replaced_stopped_and_stored_and_bad_ones_change_nothing() {
    let sandbox = sandbox();
    ["ours", "theirs"].iter().for_each(|key| _ = sandbox.run(&format!("keygen {key}")).succeeded());
    sandbox.run("flash --disk board.img --public-key ours.pub host.elf").succeeded();
    let power_on = || Background::start(&mut sandbox.ibrik("emulate board.img"));
    let push =
        |port: &str, rest: &str| sandbox.run(&format!("push --port {port} --wait 60 {rest}"));
    let list =
        |port: &str| report(&sandbox, &format!("push --port {port} --wait 60 --list --json"));
    let state = |port: &str| {
        let apps = &list(port)["apps"];
        json!([apps[0]["state"], apps[0]["exit_status"], apps[0]["stored"]])
    };
    let (board, port) = power_on();
    push(&port, "--sign ours --store first.app spin").succeeded();

    push(&port, "second.app show").refused(&["is not signed", "--sign"]);
    push(&port, "--sign theirs second.app show").refused(&["another key"]);
    sandbox.write("foreign.app", altered(&sandbox, |app| app.build_id[0] ^= 1));
    push(&port, "--sign ours foreign.app").refused(&["is for the firmware with the build id"]);
    sandbox.write("spoilt.app", altered(&sandbox, |app| spoil(&mut app.classes[0].1)));
    push(&port, "--sign ours spoilt.app").refused(&["VerifyError"]);
    sandbox.write("short.app", &sandbox.read("second.app")[..200]);
    push(&port, "--sign ours short.app").refused(&["cut short"]);
    let mut abandoned = Vec::new();
    Exchange::new(1, &[b'I'; 9000]).prompt(&mut |byte| abandoned.push(byte));
    File::options().write(true).open(&port).unwrap().write_all(&abandoned).unwrap();
    assert_eq!(state(&port), json!(["running", null, true]));

    assert_eq!(
        push(&port, "--sign ours --follow second.app show").succeeded().stdout,
        "second 3\n"
    );
    assert_eq!(push(&port, "--follow --start Plugin exit").status, Some(3));
    push(&port, "--start Absent").refused(&["there is no app Absent"]);

    drop(board);
    let (_board, port) = power_on();
    assert_eq!(state(&port), json!(["running", null, true]));
    push(&port, "--stop Plugin").succeeded();
    let listed = json!({"name": "Plugin", "state": "stopped", "exit_status": 143, "stored": true, "problem": null});
    let build_id = &report(&sandbox, "inspect --json host.elf")["build_id"];
    assert_eq!(list(&port), json!({"build_id": build_id, "apps": [listed]}));
    assert_eq!(push(&port, "--follow --start Plugin show").succeeded().stdout, "first 3\n");
    push(&port, "--remove Plugin").succeeded();
    assert_eq!(state(&port), json!([null, null, null]));
}

#[test]
fn stored_apps_survive_a_model_that_loses_power() {
    let (sandbox, root) = (Sandbox::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/.."));
    sandbox.write("api.jar", ibrik_builder::api::classes_jar());
    sandbox.write(
        "Model.java",
        format!("package ibrik.vm.app; {}", repository("tests/storage/Model.java")),
    );
    let sources = [
        "tests/storage/ShelfChecks",
        "library/src/ibrik/vm/app/Shelf",
        "library/src/ibrik/vm/Items",
    ];
    let sources = sources.map(|path| {
        let name = format!("{}.java", path.rsplit('/').next().unwrap());
        sandbox.write(&name, repository(&format!("{path}.java")));
        name
    });
    sandbox.jdk_tool("javac", &format!("-cp api.jar -d . Model.java {}", sources.join(" ")));
    let mut java = Command::new(Jdk::locate(None).unwrap().tool("java"));
    java.args(["-ea", "-XX:TieredStopAtLevel=1", "-cp", "api.jar:.", "ibrik.vm.app.ShelfChecks"]);
    java.arg(format!("{root}/tests/storage/apps-1.hex")).current_dir(sandbox.path(""));
    assert!(Outcome::of(&mut java).succeeded().stdout.ends_with(" cuts\n"));
}
