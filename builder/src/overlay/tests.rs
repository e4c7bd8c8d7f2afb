use std::{fs, path::Path, process::Command, sync::LazyLock};

use ibrik_classfile::{Constant, FieldFlags, Instruction, MethodFlags};

use super::*;
use crate::jdk::{Jdk, Modules};

/// Patched classes that 17.0.15 does not have yet.
const OF_LATER_UPDATES: [&str; 1] = ["sun/security/util/CryptoAlgorithmConstraints"];

#[test]
fn every_rule_fits_the_installed_jdk() {
    let modules = Modules::open(&Jdk::locate(None).unwrap()).unwrap();
    let overlay = Overlay::embedded().unwrap_or_else(|error| panic!("{error}"));
    let apply = |name: &Name| match modules.read_class(name).unwrap() {
        Some(bytes) => {
            overlay.apply(&mut ClassFile::parse(&bytes).unwrap()).err().map(|it| it.to_string())
        }
        None if OF_LATER_UPDATES.contains(&&**name) => None,
        None => Some(format!("the JDK has no class {name}")),
    };
    let errors: Vec<String> = overlay.targets().filter_map(apply).collect();
    assert!(errors.is_empty(), "{}", errors.join("\n"));
}

/// A target, and sound and unsound patches of it, as `javac` compiles them.
static SAMPLES: LazyLock<BTreeMap<Name, ClassFile>> = LazyLock::new(|| {
    let (root, out) = (Path::new(env!("CARGO_MANIFEST_DIR")), tempfile::tempdir().unwrap());
    let mut javac = Command::new(Jdk::locate(None).unwrap().javac());
    javac.args(["-J-XX:TieredStopAtLevel=1", "-implicit:none", "-d"]).arg(out.path());
    javac.arg("-sourcepath").arg(root.join("../library/src"));
    assert!(javac.arg(root.join("src/overlay/Samples.java")).status().unwrap().success());
    let parse = |file: fs::DirEntry| ClassFile::parse(&fs::read(file.path()).unwrap()).unwrap();
    let classes = fs::read_dir(out.path()).unwrap().flatten().map(parse);
    classes.map(|class| (class.name.clone(), class)).collect()
});

fn overlay(classes: &[&str], fence: &str) -> Result<Overlay> {
    Overlay::new(classes.iter().map(|&name| SAMPLES[name].clone()).collect(), fence)
}

fn patched(patches: &[&str], fence: &str) -> Result<ClassFile> {
    let mut class = SAMPLES["Clock"].clone();
    overlay(patches, fence)?.apply(&mut class).map(|()| class)
}

/// The members and strings that a method's code names, in order.
fn operands(class: &ClassFile, method: &str) -> Vec<String> {
    let method = class.methods.iter().find(|it| &*it.name == method).unwrap();
    let code = method.code.as_ref().unwrap();
    let operand = |(_, instruction)| {
        let (what, member) = match instruction {
            Instruction::Field(op, index) => (format!("{op:?}"), code.pool.field(index)?),
            Instruction::Invoke(kind, index) => (format!("{kind:?}"), code.pool.method(index)?),
            Instruction::Ldc(index) => return code.pool.string(index).map(ToString::to_string),
            _ => return None,
        };
        Some(format!("{what} {}.{} {}", member.class, member.name, member.descriptor))
    };
    code.instructions().flatten().filter_map(operand).collect()
}

#[test]
fn a_replacement_keeps_the_access_and_can_call_the_original() {
    let clock = patched(&["ClockPatch"], "").unwrap();
    let tick = clock.method("tick", "(LClock;)I").unwrap();
    assert_eq!(tick.flags, MethodFlags::PUBLIC);
    assert_eq!(
        tick.annotations
            .iter()
            .filter(|it| it.visible)
            .map(|it| &*it.type_name)
            .collect::<Vec<_>>(),
        ["ibrik/patch/Inline"]
    );
    assert_eq!(
        operands(&clock, "tick"),
        ["Virtual Clock.tick$original (LClock;)I", "GetField Clock.rate I"]
    );
    assert_eq!(operands(&clock, "tick$original"), operands(&SAMPLES["Clock"], "tick"));
    assert_eq!(operands(&clock, "now"), ["GetStatic Clock.offset J"]);
    assert!(!clock.method("now", "()J").unwrap().flags.contains(MethodFlags::NATIVE));
}

#[test]
fn a_fixed_field_loses_its_store() {
    let clock = patched(&["ClockPatch"], "").unwrap();
    assert_eq!(clock.field("START", "J").unwrap().constant_value, Some(Constant::Long(7)));
    assert_eq!(operands(&clock, "<clinit>"), ["Static Clock.now ()J"]);
}

#[test]
fn a_final_field_stays_final_unless_the_overlay_writes_it() {
    let is_final = |overlay: &[&str]| {
        let clock = patched(overlay, "").unwrap();
        clock.field("rate", "I").unwrap().flags.contains(FieldFlags::FINAL)
    };
    assert!(is_final(&["ClockPatch"]));
    assert!(!is_final(&["ClockPatch", "Tuner"]));
}

#[test]
fn own_classes_use_the_names_of_the_target() {
    let overlay = overlay(&["ClockPatch", "Tuner"], "").unwrap();
    assert!(overlay.own_class("ClockPatch").is_none() && overlay.own_class("Clock").is_none());
    let tuner = overlay.own_class("Tuner").unwrap();
    assert!(tuner.method("tune", "([LClock;)V").is_some());
    assert_eq!(operands(&tuner, "tune"), ["Special Clock.<init> (I)V", "PutField Clock.rate I"]);
}

#[test]
fn lambda_bodies_do_not_collide() {
    let clock = patched(&["ClockPatch"], "").unwrap();
    assert_eq!(operands(&clock, "lambda$alarm$0"), ["old"]);
    assert_eq!(operands(&clock, "lambda$alarm$0$ClockPatch"), ["new"]);
    let pool = &clock
        .method("alarm", "()Ljava/util/function/Supplier;")
        .unwrap()
        .code
        .as_ref()
        .unwrap()
        .pool;
    let body = &pool.method_handle(pool.bootstrap_methods[0].arguments[1]).unwrap().member;
    assert!(body.class == clock.name && &*body.name == "lambda$alarm$0$ClockPatch");
}

#[test]
fn the_fence_closes_what_no_patch_provides() {
    let fence = "# comment\nC\n!Cl\nClock  # the longest prefix decides\n";
    let clock = patched(&["ClockPatch"], fence).unwrap();
    assert!(clock.initializer().is_none());
    let throw =
        "Static ibrik/vm/Hooks.unsupported (Ljava/lang/String;)Ljava/lang/RuntimeException;";
    assert_eq!(operands(&clock, "stop"), ["Clock.stop(long)", throw]);
    assert_eq!(operands(&clock, "<init>"), operands(&SAMPLES["Clock"], "<init>"));
    assert_eq!(operands(&clock, "now"), ["GetStatic Clock.offset J"]);
    assert!(!overlay(&[], fence).unwrap().is_fenced("Cloud"));
}

#[test]
fn a_broken_rule_is_named() {
    for (patch, message) in [
        ("Stale", "`void Stale.rewind(int)` matches nothing in Clock"),
        ("Twice", "`int Twice.rate` is already in Clock"),
        ("Unmarked", "`void Unmarked.helper()` needs exactly one of"),
        ("Initialized", "`void Initialized.<clinit>()` would never run"),
        ("NotStatic", "`long NotStatic.now()` is static on one side only"),
        ("NotAClass", "NotAClass has methods, so it must be an interface exactly if"),
    ] {
        let error = patched(&[patch], "").unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}
