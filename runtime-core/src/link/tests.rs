//! Each test declares a few classes in a line each, and links references to them.

use super::*;
use alloc::{string::ToString, vec};
use ibrik_classfile::{
    Assembler, ClassFile, ClassFlags, FieldFlags, FieldOp, Instruction, InvokeKind, MemberRef,
    MethodFlags, OBJECT,
};

struct Declared(Vec<ClassFile>);

impl ClassSource for Declared {
    fn find(&mut self, name: &str) -> Result<Option<Definition>, LinkError> {
        let loader = if name.starts_with("java/") { Loader::Platform } else { Loader::Application };
        let file = self.0.iter().find(|file| &*file.name == name).cloned();
        Ok(file.map(|file| Definition { file, loader, exported: true }))
    }
}

/// `[modifiers] Name [< Super] [: Interface...] [{ [modifiers] method() | [modifiers] field; ...]`.
/// Classes and members are public unless they say otherwise.
pub(super) fn declare(line: &str) -> ClassFile {
    let (head, members) = line.split_once('{').unwrap_or((line, ""));
    let (head, interfaces) = head.split_once(':').unwrap_or((head, ""));
    let (head, parent) = head.split_once('<').unwrap_or((head, OBJECT));
    let (flags, name) = modifiers(head);
    let parent = (name != OBJECT).then(|| parent.trim().into());
    let mut file = ClassFile::new(ClassFlags::from_bits_retain(flags), name.into(), parent);
    file.interfaces = interfaces.split_whitespace().map(Into::into).collect();
    for (flags, name) in members.split(';').filter(|it| !it.trim().is_empty()).map(modifiers) {
        let Some(name) = name.strip_suffix("()") else {
            let flags = FieldFlags::from_bits_retain(flags);
            file.fields.push(ibrik_classfile::Field::new(flags, name.into(), "I".into()));
            continue;
        };
        let (flags, mut body) =
            (MethodFlags::from_bits_retain(flags), Assembler::for_instance("()V"));
        body.emit(Instruction::Return(None));
        let code = body.finish().ok().filter(|_| !flags.contains(MethodFlags::ABSTRACT));
        file.methods.push(ibrik_classfile::Method::new(flags, name.into(), "()V".into(), code));
    }
    file
}

fn modifiers(text: &str) -> (u16, &str) {
    let mut words = text.split_whitespace();
    let name = words.next_back().unwrap();
    let flags = words.fold(0x1, |flags, word| match word {
        "package" => flags & !0x1,
        "private" => flags & !0x1 | 0x2,
        "protected" => flags & !0x1 | 0x4,
        "static" => flags | 0x8,
        "final" => flags | 0x10,
        "abstract" => flags | 0x400,
        "interface" => flags | 0x600,
        other => panic!("unknown modifier {other}"),
    });
    (flags, name)
}

fn universe_of(mut files: Vec<ClassFile>) -> Universe {
    let platform = ["interface java/lang/Cloneable", "interface java/io/Serializable", OBJECT];
    files.extend(platform.map(declare));
    Universe::new(Box::new(Declared(files))).unwrap()
}

pub(super) fn universe(lines: &[&str]) -> Universe {
    universe_of(lines.iter().map(|line| declare(line)).collect())
}

/// The class whose `m` runs when `from` calls `named.m` on a `receiver`, or the error.
fn call(universe: &mut Universe, kind: InvokeKind, [from, named, receiver]: [&str; 3]) -> String {
    let [from, class, receiver] = [from, named, receiver].map(|name| universe.load(name).unwrap());
    let reference = MemberRef::new(named, "m", "()V");
    let link = universe.link_call(from, kind, &reference, universe[class].is_interface());
    match link.and_then(|link| universe.select(link, receiver)) {
        Ok(method) => universe[universe[method].class].name.to_string(),
        Err(error) => error.class.name().into(),
    }
}

/// The class whose field `x` a method of `p/User` reaches through `named`, or the error.
fn access(lines: &[&str], op: FieldOp, named: &str) -> String {
    let mut files: Vec<ClassFile> = lines.iter().map(|line| declare(line)).collect();
    let (mut user, mut body) = (declare("p/User { static use()"), Assembler::for_static("()V"));
    body.emit(Instruction::NullConst).emit(Instruction::IntConst(0));
    body.field(op, MemberRef::new(named, "x", "I")).emit(Instruction::Return(None));
    user.methods[0].code = body.finish().ok();
    files.push(user);
    let mut universe = universe_of(files);
    let user = universe.load("p/User").unwrap();
    match universe.link(universe[user].methods().next().unwrap(), 2) {
        Ok(Link::Field(field)) => universe[universe[field].class].name.to_string(),
        Ok(other) => panic!("{other:?} is no field"),
        Err(error) => error.class.name().into(),
    }
}

#[test]
fn a_package_private_method_is_overridden_only_from_its_package_or_through_a_wider_one() {
    let universe = &mut universe(&[
        "p/Root { package m()",
        "q/Outsider < p/Root { m()",
        "p/Returner < q/Outsider { package m()",
        "p/Opener < p/Root { protected m()",
        "q/Follower < p/Opener { m()",
    ]);
    for (receiver, selected) in
        [("q/Outsider", "p/Root"), ("p/Returner", "p/Returner"), ("q/Follower", "q/Follower")]
    {
        assert_eq!(call(universe, InvokeKind::Virtual, ["p/Root", "p/Root", receiver]), selected);
    }
}

#[test]
fn the_most_specific_default_wins_unless_it_is_abstract_or_has_a_rival() {
    let universe = &mut universe(&[
        "interface A { m()",
        "interface B : A { m()",
        "interface Again : A { abstract m()",
        "interface Rival { m()",
        "Specific : A B",
        "Abstracted : A Again",
        "Torn : A Rival",
        "Hiding : A { package m()",
        "Stranger { m()",
    ]);
    for (receiver, outcome) in [
        ("Specific", "B"),
        ("Abstracted", "AbstractMethodError"),
        ("Torn", "AbstractMethodError"),
        ("Hiding", "IllegalAccessError"),
        ("Stranger", "IncompatibleClassChangeError"),
    ] {
        assert_eq!(call(universe, InvokeKind::Interface, ["A", "A", receiver]), outcome);
    }
    assert_eq!(call(universe, InvokeKind::Virtual, ["Torn"; 3]), "IncompatibleClassChangeError");
}

#[test]
fn invokespecial_starts_at_the_direct_superclass_whatever_it_names() {
    let universe = &mut universe(&["Top { m()", "Middle < Top { m()", "Bottom < Middle { m()"]);
    assert_eq!(call(universe, InvokeKind::Special, ["Bottom", "Top", "Bottom"]), "Middle");
    assert_eq!(call(universe, InvokeKind::Special, ["Bottom", "Bottom", "Bottom"]), "Bottom");
}

#[test]
fn a_protected_method_is_reached_only_through_the_callers_own_line() {
    let universe =
        &mut universe(&["p/Base { protected m()", "q/Heir < p/Base", "q/Other < p/Base"]);
    let mut through = |named| call(universe, InvokeKind::Virtual, ["q/Heir", named, named]);
    assert_eq!(through("q/Heir"), "p/Base");
    assert_eq!(through("q/Other"), "IllegalAccessError");
}

#[test]
fn private_access_needs_the_consent_of_the_nest_host() {
    let mut files = vec![declare("Host { private m()"), declare("Member"), declare("Pretender")];
    files[0].nest_members = vec!["Member".into()];
    files[1..].iter_mut().for_each(|file| file.nest_host = Some("Host".into()));
    let universe = &mut universe_of(files);
    assert_eq!(call(universe, InvokeKind::Virtual, ["Member", "Host", "Host"]), "Host");
    assert_eq!(
        call(universe, InvokeKind::Virtual, ["Pretender", "Host", "Host"]),
        "IllegalAccessError"
    );
}

#[test]
fn a_field_is_sought_in_interfaces_before_the_superclass() {
    let classes =
        ["interface I { static final x", "interface J : I", "S { static x", "C < S : J", "D < S"];
    assert_eq!(access(&classes, FieldOp::GetStatic, "C"), "I");
    assert_eq!(access(&classes, FieldOp::PutStatic, "D"), "S");
    assert_eq!(access(&classes, FieldOp::PutStatic, "C"), "IllegalAccessError");
    assert_eq!(access(&classes, FieldOp::GetField, "D"), "IncompatibleClassChangeError");
    assert_eq!(access(&["E"], FieldOp::GetField, "E"), "NoSuchFieldError");
    assert_eq!(access(&["package q/F { x"], FieldOp::GetField, "q/F"), "IllegalAccessError");
}

#[test]
fn a_bad_hierarchy_fails_the_same_way_each_time() {
    let mut files =
        ["Egg < Hen", "Hen < Egg", "final Last { final m()", "AfterLast < Last", "Orphan < Gone"]
            .into_iter()
            .chain(["Fixed { final m()", "Mover < Fixed { m()", "Uninvited < Sealed", "Sealed"])
            .map(declare)
            .collect::<Vec<_>>();
    files.last_mut().unwrap().permitted_subclasses = Some(vec!["Invited".into()]);
    let mut universe = universe_of(files);
    for (name, error) in [
        ("Egg", ErrorClass::ClassCircularity),
        ("AfterLast", ErrorClass::IncompatibleClassChange),
        ("Mover", ErrorClass::IncompatibleClassChange),
        ("Uninvited", ErrorClass::IncompatibleClassChange),
        ("[[LOrphan;", ErrorClass::NoClassDefFound),
    ] {
        let first = universe.load(name).unwrap_err();
        assert_eq!(first.class, error, "{name}");
        assert_eq!(universe.load(name), Err(first));
    }
}

#[test]
fn arrays_are_subtypes_as_their_elements_are() {
    let mut universe = universe(&["interface I", "A : I", "B < A"]);
    let mut is_subtype = |class, of| {
        let [class, of] = [class, of].map(|name| universe.load(name).unwrap());
        universe.is_subtype(class, of)
    };
    assert!(is_subtype("[LB;", "[LA;") && is_subtype("[LB;", "[LI;") && is_subtype("[I", OBJECT));
    assert!(
        is_subtype("[[I", "[Ljava/lang/Cloneable;") && is_subtype("[LI;", "[Ljava/lang/Object;")
    );
    assert!(!is_subtype("[LA;", "[LB;") && !is_subtype("[I", "[J"));
    assert!(!is_subtype("[I", "[Ljava/lang/Object;") && !is_subtype("A", "[LA;"));
}

#[test]
fn only_interfaces_with_bodies_are_initialized_before_a_class_and_parents_first() {
    let mut universe = universe(&[
        "interface Top { m()",
        "interface Bare : Top",
        "interface Low : Bare { m()",
        "C : Low",
    ]);
    let class = universe.load("C").unwrap();
    let before = universe.initialization_prerequisites(class);
    assert_eq!(
        before.iter().map(|&it| &*universe[it].name).collect::<Vec<_>>(),
        [OBJECT, "Top", "Low"]
    );
}
