//! Names, strings, instructions, and what the parser says of bad files.
//!
//! Real class files, and their mutants, are tested in `builder/tests/bytecode`.

use ibrik_classfile::{
    Assembler, ClassFile, Code, Condition, Constant, ConstantPool, DynamicRef, Instruction,
    JavaString, Kind, Line, MemberRef, ParseError, TooLarge, descriptor,
};
use std::sync::Arc;

/// An empty class `C`. Its constants 1 to 4 are taken, and `extra` follow.
fn class_file(major: u16, minor: u16, extra: &[Vec<u8>]) -> Vec<u8> {
    let header = [0xCAFE, 0xBABE, minor, major, 5 + extra.len() as u16].map(u16::to_be_bytes);
    let pool = [utf8(b"C"), vec![7, 0, 1], utf8(b"java/lang/Object"), vec![7, 0, 3]];
    let rest = [0x21, 2, 4, 0, 0, 0, 0].map(u16::to_be_bytes);
    [header.concat(), pool.concat(), extra.concat(), rest.concat()].concat()
}

fn utf8(text: &[u8]) -> Vec<u8> {
    [&[1][..], &(text.len() as u16).to_be_bytes(), text].concat()
}

fn error(file: &[u8]) -> String {
    let error = ClassFile::parse(file).unwrap_err();
    format!("{}: {error}", error.java_class())
}

#[test]
fn versions_from_45_to_61_parse() {
    for (major, minor) in [(45, 3), (55, 9), (61, 0), (69, 0)] {
        assert_eq!(&*ClassFile::parse(&class_file(major, minor, &[])).unwrap().name, "C");
    }
    for (major, minor) in [(44, 0), (56, 1), (61, 0xFFFF), (69, 0xFFFF), (70, 0)] {
        let error = ClassFile::parse(&class_file(major, minor, &[])).unwrap_err();
        assert!(matches!(error, ParseError::UnsupportedVersion(_)));
    }
}

#[test]
fn errors_name_their_cause() {
    assert_eq!(
        error(&class_file(70, 0, &[])),
        "java/lang/UnsupportedClassVersionError: class file version 70.0: compiled for Java 26, \
         and the newest that ibrik runs is Java 25; compile with `javac --release 17`"
    );
    assert_eq!(
        error(b"PK\x03\x04"),
        "java/lang/ClassFormatError: not a class file: it starts with 504B0304, not CAFEBABE"
    );
    assert_eq!(
        error(&class_file(61, 0, &[utf8(b"a.b"), vec![7, 0, 5]])),
        "java/lang/ClassFormatError: constant #6: \"a.b\" is not a class name"
    );
}

#[test]
fn a_class_cannot_make_the_parser_slow() {
    let mut mentions = vec![vec![7, 0, 5]; 60_000];
    mentions[0] = utf8(&[b'x'; 0xFFFF]);
    assert!(error(&class_file(61, 0, &mentions)).ends_with("add up to more than 64 MiB"));
    assert!(error(&vec![0; 17 << 20]).ends_with("the limit is 16 MiB"));
}

#[test]
fn strings_keep_every_char() {
    let parse = |major, bytes: &[u8]| {
        let class = ClassFile::parse(&class_file(major, 0, &[utf8(bytes)])).ok()?;
        class.pool.utf8(5).cloned()
    };
    assert_eq!(parse(61, b"a\xC0\x80\xC3\xA9"), Some("a\0\u{e9}".into()));
    assert_eq!(parse(61, b"\xED\xA0\xBD\xED\xB8\x80"), Some("\u{1F600}".into()));
    let unpaired = parse(61, b"\xED\xA0\xBDx").unwrap();
    assert_eq!((unpaired.to_utf16(), unpaired.as_str()), (vec![0xD83D, 0x78], None));
    assert_ne!(unpaired.to_name(), JavaString::from_utf16(&[0xD83E, 0x78]).to_name());
    for illegal in [&b"\0"[..], b"\xF0\x9F\x98\x80", b"\xC3", b"\x80", b"\xC1\x81"] {
        assert_eq!(parse(61, illegal), None);
    }
    assert_eq!(parse(47, b"\xC1\x81"), Some("A".into()));
    assert!(JavaString::from("\u{1F600}") < JavaString::from("\u{FFFD}"));
    assert_eq!(JavaString::from("hello").hash_code(), 99162322);
}

#[test]
fn descriptors_come_apart() {
    let method = "(I[[JLodd)name;D)[Ljava/lang/String;";
    assert!(descriptor::is_method_descriptor(method));
    assert!(descriptor::parameters(method).eq(["I", "[[J", "Lodd)name;", "D"]));
    assert_eq!(descriptor::result(method), "[Ljava/lang/String;");
    assert_eq!(descriptor::parameter_slots(method), 5);
    assert_eq!(
        descriptor::display_method("p/C", "m", method),
        "p.C.m(int, long[][], odd)name, double)"
    );
    for bad in ["", "(", "()", "(V)V", "(L;)V", "(La//b;)V", "([)V", "()[V", "()II", "(La)V", "é)V"]
    {
        assert!(!descriptor::is_method_descriptor(bad), "{bad}");
    }
    assert!(!descriptor::is_field_descriptor(&("[".repeat(256) + "I")));
}

#[test]
fn every_opcode_survives_decoding_and_encoding() {
    let method = MemberRef::new("C", "m", "()V");
    let site = DynamicRef { bootstrap: 0, name: "m".into(), descriptor: "()V".into() };
    let plain = (0..=0xC7).filter(|opcode| ![0xAA, 0xAB, 0xC4].contains(opcode)).map(|it| vec![it]);
    let wide = (0x15..=0x19).chain(0x36..=0x3A).chain([0x84, 0xA9]).map(|it| vec![0xC4, it]);
    for opcode in plain.chain(wide) {
        let (constant, rest) = match opcode[0] {
            0x14 => (Constant::Long(7), [0, 0]),
            0xB9 => (Constant::InterfaceMethod(method.clone()), [1, 0]),
            0xBA => (Constant::InvokeDynamic(site.clone()), [0, 0]),
            _ => (Constant::Integer(7), [1, 1]),
        };
        let pool = ConstantPool { constants: vec![constant; 0x700], ..Default::default() };
        let bytes = [&opcode[..], &[6, 0], &rest].concat();
        let mut code = Code { bytes: bytes.clone(), pool: Arc::new(pool), ..Code::default() };
        let (instruction, _) = code.decode(0).unwrap();
        code.overwrite(0, instruction);
        assert_eq!(code.bytes, bytes, "{instruction:?}");
    }
}

#[test]
fn switches_find_their_targets() {
    let switch_at_1 = |opcode: u8, words: &[i32]| {
        let words = words.iter().flat_map(|word| word.to_be_bytes());
        Code { bytes: [0, opcode, 0, 0].into_iter().chain(words).collect(), ..Code::default() }
    };
    let targets = |code: Code, keys: [i32; 4]| match code.decode(1) {
        Ok((Instruction::Switch(switch), _)) => Some(keys.map(|key| switch.target(&code, key))),
        _ => None,
    };
    let (min, max) = (i32::MIN, i32::MAX);
    let table = switch_at_1(0xAA, &[9, max - 1, max, 19, -1]);
    assert_eq!(targets(table, [0, max - 1, max, min]), Some([10, 20, 0, 10]));
    let lookup = switch_at_1(0xAB, &[9, 2, min, 19, 5, 29]);
    assert_eq!(targets(lookup, [min, 4, 5, max]), Some([20, 10, 30, 10]));
    assert_eq!(targets(switch_at_1(0xAA, &[9, min, max]), [0; 4]), None);
}

#[test]
fn a_line_lasts_until_the_next() {
    let lines = [(2, 10), (5, 11), (5, 12)].map(|(pc, line)| Line { pc, line }).into();
    let code = Code { lines, ..Code::default() };
    assert_eq!(
        [0, 2, 4, 5, 9].map(|pc| code.line_at(pc)),
        [None, Some(10), Some(10), Some(11), Some(12)]
    );
}

#[test]
fn the_assembler_sizes_the_frame_and_resolves_labels() {
    let mut body = Assembler::for_static("(I)J");
    let zero = body.label();
    body.emit(Instruction::Load(Kind::Int, 0))
        .branch(zero, |to| Instruction::If(Condition::Eq, to));
    body.emit(Instruction::LongConst(1)).emit(Instruction::Store(Kind::Long, 3));
    body.bind(zero).emit(Instruction::LongConst(0)).emit(Instruction::Return(Some(Kind::Long)));
    let code = body.finish().unwrap();
    assert_eq!((code.max_stack, code.max_locals), (2, 5));
    assert_eq!(code.bytes, [0x1A, 0x99, 0, 5, 0x0A, 0x42, 0x09, 0xAD]);

    let mut endless = Assembler::for_static("()V");
    for value in 0..70_000 {
        endless.int(value).emit(Instruction::Pop);
    }
    assert_eq!(endless.finish().err(), Some(TooLarge));
}
