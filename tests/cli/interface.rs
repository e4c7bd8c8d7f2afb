//! Nothing that programs and scripts rely on may go. Each list in `tests/release` has one fact a line,
//! and every one must still hold. With `IBRIK_PIN` set, a test adds what is new to its list.

use crate::samples::{self, report};
use crate::sandbox::{Outcome, Sandbox, all_boards, repository};
use ibrik_builder::jdk::Jdk;
use serde_json::Value;
use std::collections::BTreeSet;
use std::process::Command;
use std::{env, fs};

type Facts = BTreeSet<String>;

#[track_caller]
fn assert_kept(list: &str, facts: &Facts) {
    let path = format!("tests/release/{list}");
    let promised = repository(&path);
    let lost = Vec::from_iter(promised.lines().filter(|&fact| !facts.contains(fact)));
    assert!(lost.is_empty(), "{path} promises what is gone: {lost:#?}");
    if env::var_os("IBRIK_PIN").is_some() {
        let text = String::from_iter(facts.iter().flat_map(|fact| [fact, "\n"]));
        fs::write(format!("{}/../{path}", env!("CARGO_MANIFEST_DIR")), text).unwrap();
    } else {
        assert!(!promised.is_empty(), "{path} is empty");
    }
}

#[test]
fn commands_options_and_their_values_stay() {
    let (sandbox, mut facts) = (Sandbox::new(), Facts::new());
    let overview = sandbox.run("--help").succeeded().stdout;
    let rows = overview.lines().skip_while(|&line| line != "Commands:").skip(1);
    for command in rows.map_while(|row| row.split_whitespace().next()).filter(|&it| it != "help") {
        facts.insert(command.into());
        let mut option = String::new();
        for line in sandbox.run(&format!("help {command}")).succeeded().stdout.lines() {
            let (text, is_heading) = (line.trim(), !line.starts_with("        "));
            if is_heading && text.starts_with(['-', '<', '[']) {
                let usage = text.split("  ").next().unwrap();
                let takes = if usage.contains('<') { " VALUE" } else { "" };
                option.clear();
                for name in usage.split([' ', ',']).filter(|word| word.starts_with('-')) {
                    option = format!(" {name}");
                    facts.insert(format!("{command}{option}{takes}"));
                }
            }
            let listed =
                text.split_once("[possible values: ").and_then(|it| it.1.split(']').next());
            let explained = text.strip_prefix("- ").and_then(|it| it.split(':').next());
            let values = listed.or(explained).into_iter().flat_map(|it| it.split(", "));
            facts.extend(values.map(|value| format!("{command}{option} {value}")));
        }
    }
    assert_kept("commands.txt", &facts);
}

/// A key that is null in these runs is pinned without its type.
fn add_keys(facts: &mut Facts, path: &str, value: &Value) {
    facts.insert(path.into());
    match value {
        Value::Object(keys) => {
            keys.iter().for_each(|(key, it)| add_keys(facts, &format!("{path}.{key}"), it))
        }
        Value::Array(items) => {
            items.iter().for_each(|it| add_keys(facts, &format!("{path}[]"), it))
        }
        Value::Bool(_) => _ = facts.insert(format!("{path} is a boolean")),
        Value::Number(_) => _ = facts.insert(format!("{path} is a number")),
        Value::String(_) => _ = facts.insert(format!("{path} is a string")),
        Value::Null => {}
    }
}

#[test]
fn json_keys_boards_and_devices_stay() {
    let (sandbox, mut facts) = (samples::unpack(Sandbox::with_probe("virt")), Facts::new());
    sandbox.compile(
        "out",
        "class Main implements Runnable { Object field = new Object(); public void run() {}
           public static void main(String[] a) { Runnable r = a.length > 0 ? new Main() : () -> {};
             System.out.println(r); r.run(); } }",
    );
    for (name, rest) in [
        ("boards", ""),
        ("crash", " --record virt.crash virt.elf"),
        ("disasm", " Main.main -cp out Main"),
        ("inspect", " virt.elf"),
        ("inspect", " sample.app"),
        ("inspect --class", " Main -cp out Main"),
        ("size", " probe.elf"),
        ("why", " Main.main -cp out Main"),
    ] {
        let found = report(&sandbox, &format!("{name}{rest} --json"));
        add_keys(&mut facts, &format!("{name}: $"), &found);
    }
    sandbox.run("run --stats stats probe.elf echo").succeeded();
    add_keys(&mut facts, "run --stats: $", &sandbox.json("stats"));
    for board in all_boards() {
        let found = report(&sandbox, &format!("boards --json {board}"));
        let names = found["devices"].as_array().unwrap().iter().map(|it| &it["name"]);
        let formats = found["formats"].as_array().unwrap();
        facts.extend(names.chain(formats).map(|name| format!("board {board} has {name}")));
    }
    assert_kept("json.txt", &facts);
}

#[test]
fn the_java_api_stays() {
    let (sandbox, mut facts) = (Sandbox::new(), Facts::new());
    let tool = |name: &str, arguments: &[&str]| {
        let mut command = Command::new(Jdk::locate(None).unwrap().tool(name));
        command.arg("-J-XX:TieredStopAtLevel=1").args(arguments).current_dir(sandbox.path(""));
        Outcome::of(&mut command).succeeded().stdout
    };
    for jar in sandbox.run("api").succeeded().stdout.lines() {
        let files = tool("jar", &["tf", jar]);
        let classes = files.lines().filter_map(|file| file.strip_suffix(".class"));
        let classes = classes.filter(|class| !class.starts_with("ibrik/vm/"));
        let options = ["-protected", "-constants", "-cp", jar];
        let listing = tool("javap", &Vec::from_iter(options.into_iter().chain(classes)));
        let mut class = None;
        for line in listing.lines() {
            // Modifiers that may come or go without breaking a caller are left out.
            let is_free =
                |it: &&str| ["abstract", "default", "final", "native", "synchronized"].contains(it);
            let line = Vec::from_iter(line.split(' ').filter(|it| !is_free(it))).join(" ");
            if let Some(heading) = line.strip_suffix(" {") {
                class = heading.strip_prefix("public ").map(|it| add_supertypes(&mut facts, it));
            } else if let Some((class, member)) = class.as_ref().zip(line.strip_prefix("  ")) {
                facts.insert(format!("{class}: {}", member.trim_end_matches(';')));
            }
        }
    }
    assert_kept("java.txt", &facts);
}

/// Each is a fact of its own, so that a class may gain one. Gives the name of the class.
fn add_supertypes(facts: &mut Facts, heading: &str) -> String {
    let (kind, rest) = heading.split_once(' ').unwrap();
    let mut depth = 0;
    let erased = String::from_iter(rest.chars().filter(|&letter| {
        depth += i32::from(letter == '<') - i32::from(letter == '>');
        depth == 0 && letter != '>'
    }));
    let mut names = erased.split([' ', ',']).filter(|it| it.contains('.'));
    let class = names.next().unwrap();
    facts.extend(names.chain([kind]).map(|name| format!("{class}: is a {name}")));
    class.into()
}
