//! Each test compiles a few classes, initializes them and looks at the verdicts and the statics.

use super::*;
use crate::classpath::ClassPath;
use crate::jdk::Jdk;
use crate::source::Sources;
use ibrik_classfile::Constant;
use ibrik_runtime_core::link::{ClassSource, Definition, LinkError, Loader};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use tempfile::TempDir;

fn compile(source: &str, others: &[PathBuf]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("Cases.java");
    std::fs::write(&file, source).unwrap();
    let mut javac = Command::new(Jdk::locate(None).unwrap().tool("javac"));
    javac.args(["-J-XX:TieredStopAtLevel=1", "-encoding", "UTF-8", "-d"]).arg(folder.path());
    assert!(javac.arg(file).args(others).output().unwrap().status.success());
    folder
}

struct Program {
    universe: Universe,
    snapshot: Snapshot,
    _folder: TempDir,
}

impl Program {
    fn compile(source: &str) -> Program {
        let packages = ["io", "math", "util", "util.concurrent.atomic", "util.stream"];
        let imports = packages.map(|package| format!("import java.{package}.*;")).concat();
        Program::load(compile(&(imports + source), &[]), |sources| Box::new(sources))
    }

    fn load(folder: TempDir, source: fn(Sources) -> Box<dyn ClassSource>) -> Program {
        let class_path = Arc::new(ClassPath::open([folder.path().to_owned()]).unwrap());
        let jdk = Jdk::locate(None).unwrap();
        let sources = Sources::new(&jdk, class_path.clone(), "Main").unwrap();
        let (isa, modules, includes) =
            (ibrik_image::Isa::Aarch64, sources.modules(), Includes::default());
        let mut universe = Universe::new(source(sources)).unwrap();
        let mut snapshot = Snapshot::new(&mut universe).unwrap_or_else(|error| panic!("{error}"));
        snapshot.set_inputs(&mut universe, Inputs { isa, jdk, modules, class_path, includes });
        Program { universe, snapshot, _folder: folder }
    }

    /// Why the class waits for the board, or "done".
    fn verdict(&mut self, class: &str) -> String {
        let class = self.universe.load(class).unwrap();
        match self.snapshot.initialize(&mut self.universe, class) {
            Initialization::Done => "done".into(),
            Initialization::OnBoard(reason) => reason.to_string(),
        }
    }

    fn bits(&self, class: &str, field: &str) -> u64 {
        let class = self.universe.loaded(class).unwrap();
        self.snapshot.static_bits(self.universe.declared_field(class, field).unwrap())
    }

    fn object(&self, class: &str, field: &str) -> ObjectRef {
        Value::from_bits(Kind::Reference, self.bits(class, field)).object().unwrap()
    }
}

/// Each expression is the initializer of a class of its own, which must commit.
#[test]
fn ordinary_initializers_commit_with_the_values_of_the_jvm() {
    let cases = [
        ("1 + one() * 7 % 4 + \"\" + (-7L >> one()) + (byte) (200 * one())", "4-4-56"),
        (
            "(float) one() / 3 + \" \" + Math.sqrt(2 * one()) + ' ' + 2.5 % one()",
            "0.33333334 1.4142135623730951 0.5",
        ),
        ("Arrays.deepToString(new long[2][one()][2])", "[[[0, 0]], [[0, 0]]]"),
        ("switch (\"b\" + one()) { case \"a1\" -> 1; case \"b1\" -> 2; default -> 3; }", "2"),
        ("switch (Op.valueOf(\"TIMES\")) { case PLUS -> 1; case TIMES -> 2; }", "2"),
        ("EnumSet.allOf(Op.class) + \"\" + Op.TIMES.apply(6, 7)", "[PLUS, TIMES]42"),
        ("new EnumMap<>(Map.of(Op.TIMES, 1))", "{TIMES=1}"),
        ("Shape.UNIT.area() + \" \" + new Point(1, \"é€\")", "1 Point[x=1, name=é€]"),
        ("new TreeMap<>(Map.of(2, 'b', 1, 'a')) + \"\" + Tables.LIST.get(1)", "{1=a, 2=b}y"),
        ("Stream.of(3, 1, 2).sorted().map(n -> n * n).toList()", "[1, 4, 9]"),
        ("new Random(17).nextInt(1000) + \" \" + Double.parseDouble(\"2.5e-3\")", "976 0.0025"),
        ("BigInteger.valueOf(1000).multiply(BigInteger.valueOf(77)).longValue()", "77000"),
        (
            "Point[].class.getSimpleName() + Map.Entry.class.getCanonicalName()",
            "Point[]java.util.Map.Entry",
        ),
        ("new AtomicReference<>(Op.PLUS).updateAndGet(op -> Op.TIMES)", "TIMES"),
        ("new AtomicBoolean().compareAndSet(false, true)", "true"),
        ("new AtomicLongArray(new long[] {1, 1L << 40}).addAndGet(1, -1)", "1099511627775"),
        ("\"Straße\".toUpperCase(Locale.ROOT) + Double.toHexString(0.75)", "STRASSE0x1.8p-1"),
    ];
    let mut source = String::from(
        "enum Op {
            PLUS { int apply(int a, int b) { return a + b; } },
            TIMES { int apply(int a, int b) { return a * b; } };
            abstract int apply(int a, int b);
        }
        interface Shape { Shape UNIT = () -> 1; int area(); default int twice() { return 2; } }
        record Point(int x, String name) {}
        class Tables { static final List<String> LIST = List.of(\"x\", \"y\", \"z\"); }
        class Base { static int one() { return 1; } }",
    );
    for (index, (expression, _)) in cases.iter().enumerate() {
        source += &format!(
            "class Case{index} extends Base {{ static String text = String.valueOf({expression}); }}"
        );
    }
    let mut program = Program::compile(&source);
    let results = (0..cases.len()).map(|index| match &*program.verdict(&format!("Case{index}")) {
        "done" => {
            let text = program.object(&format!("Case{index}"), "text");
            program.snapshot.string_value(text).to_string()
        }
        reason => reason.into(),
    });
    assert_eq!(results.collect::<Vec<_>>(), cases.map(|(_, expected)| expected));
    assert!(program.snapshot.is_read_only(program.object("Op", "$VALUES")));
    assert!(!program.snapshot.is_read_only(program.object("Op", "PLUS")));
}

/// Passes every class off as the JDK's, whose initializers may do nearly anything.
struct AllTrusted(Sources);

impl ClassSource for AllTrusted {
    fn find(&mut self, name: &str) -> Result<Option<Definition>, LinkError> {
        Ok(self.0.find(name)?.map(|found| Definition { loader: Loader::Platform, ..found }))
    }
}

/// A whole program runs as an initializer, so the JVM is the oracle for every bytecode.
#[test]
fn the_interpreter_prints_what_the_jvm_does() {
    const DRIVER: &str = "class Driver { static String text; static {
        var bytes = new java.io.ByteArrayOutputStream();
        System.setOut(new java.io.PrintStream(bytes));
        try { Main.main(new String[0]); } catch (Throwable uncaught) {}
        text = bytes.toString();
    } }";
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/conformance");
    for name in ["core/integers", "core/floats", "core/language", "linking/old-bytecode"] {
        let case = cases.join(name);
        let folder = compile(DRIVER, &[case.join("Main.java")]);
        if case.join("then").exists() {
            let mut jasmin = Command::new("jasmin");
            jasmin.arg("-d").arg(folder.path()).arg(case.join("then/Odd.j"));
            assert!(jasmin.output().unwrap().status.success());
        }
        let mut program = Program::load(folder, |sources| Box::new(AllTrusted(sources)));
        assert_eq!(program.verdict("Driver"), "done", "{name}");
        let printed = program.snapshot.string_value(program.object("Driver", "text"));
        assert_eq!(printed.to_string(), std::fs::read_to_string(case.join("expected")).unwrap());
    }
}

#[test]
fn what_a_program_could_notice_waits_for_the_board() {
    let cases = [
        ("int n = Open.level;", "reads Open.level"),
        ("int n = Open.LIMITS[0];", "reads the contents of an object of the class int[]"),
        ("Open.level = 2;", "changes Open.level"),
        ("Open.LIMITS[0] = 2;", "changes the contents"),
        ("Open.NAMES.add(\"x\");", "java.util.AbstractList.modCount"),
        ("System.out.println();", "reads java.lang.System.out"),
        ("System.nanoTime();", "nanoTime"),
        ("new Random();", "its initializer"),
        ("System.getProperty(\"user.name\");", "SystemProperties"),
        ("Locale.getDefault();", "defaultLocale"),
        ("Thread.currentThread();", "threadRecord"),
        ("new Exception();", "stack trace"),
        ("(\"new\" + Open.LIMITS.length).intern();", "interns"),
        ("int n = 1 / (Open.LIMITS.length - 1);", "ArithmeticException"),
        ("int n = Hen.egg;", "needs Hen"),
        ("while (Open.LIMITS != null);", "more than"),
        ("kept = new int[100_000];", "leaves more than 256 KiB"),
        ("kept = new long[Integer.MAX_VALUE];", "allocates more than"),
        ("Open.recurse();", "too deeply"),
    ];
    let mut source = String::from(
        "class Open {
            static int level = 1;
            static final int[] LIMITS = {1};
            static final List<String> NAMES = new ArrayList<>();
            static void recurse() { recurse(); }
        }
        class Hen { static int egg = Egg.hen + 1; }
        class Egg { static int hen = Hen.egg + 1; }",
    );
    for (index, (statement, _)) in cases.iter().enumerate() {
        source += &format!(
            "class Case{index} {{ static final int FIXED = 7; static int mark = 1;
                static Object kept; static {{ {statement} }} }}"
        );
    }
    let mut program = Program::compile(&source);
    for (index, (statement, expected)) in cases.into_iter().enumerate() {
        let class = format!("Case{index}");
        let verdict = program.verdict(&class);
        assert!(verdict.contains(expected), "{statement} {verdict}");
        assert_eq!([program.bits(&class, "mark"), program.bits(&class, "FIXED")], [0, 7]);
    }
    assert_eq!(program.verdict("Open"), "done");
    assert_eq!(program.bits("Open", "level"), 1);
    assert!(program.verdict("Egg").contains("in a cycle with Hen"));
}

#[test]
fn the_everyday_classes_of_the_jdk_need_nothing_of_the_board() {
    let mut program = Program::compile("");
    let classes = "io/BufferedReader io/FileDescriptor io/PrintWriter io/FileOutputStream \
        lang/Character lang/Character$UnicodeScript lang/ThreadLocal lang/StrictMath \
        lang/ref/WeakReference lang/ref/ReferenceQueue math/BigDecimal math/BigInteger \
        nio/ByteBuffer nio/charset/StandardCharsets text/DecimalFormat time/Duration \
        time/LocalDate time/Instant util/Base64$Encoder util/Formatter util/Locale \
        util/Properties util/Random util/Scanner util/Spliterators util/Tripwire util/UUID \
        util/concurrent/ConcurrentHashMap util/concurrent/ThreadLocalRandom \
        util/concurrent/TimeUnit util/concurrent/atomic/AtomicInteger \
        util/concurrent/locks/LockSupport util/concurrent/locks/AbstractQueuedSynchronizer \
        util/regex/Pattern util/stream/Collectors util/stream/StreamOpFlag";
    let verdicts = classes.split(' ').map(|name| (name, program.verdict(&format!("java/{name}"))));
    let late: Vec<_> = verdicts.filter(|(_, verdict)| verdict != "done").collect();
    assert!(late.is_empty(), "{late:#?}");
}

#[test]
fn the_overlay_knows_the_layout_of_the_image() {
    use core::mem::offset_of;
    use ibrik_image::class::{self, ClassRecord, ClassTraits, InitRecord};
    use ibrik_image::object::{self, status};
    use ibrik_image::positions::MethodTraits;
    use ibrik_image::{Span, launch::Launch, thread::ThreadRecord};

    macro_rules! offsets {
        ($prefix:literal, $record:ty: $($field:ident)*) => {
            [$((format!("{}_{}", $prefix, stringify!($field).to_uppercase()),
                offset_of!($record, $field) as u32)),*]
        };
    }
    let constants = [
        ("OBJECT_STATUS", object::STATUS_OFFSET),
        ("OBJECT_FIELDS", object::HEADER_BYTES),
        ("ARRAY_LENGTH", object::LENGTH_OFFSET),
        ("ARRAY_ELEMENTS", object::elements_offset(0)),
        ("ARRAY_WIDE_ELEMENTS", object::elements_offset(3)),
        ("REFERENCE_SHIFT", object::REFERENCE_BYTES.ilog2()),
        ("STATUS_TAG_MASK", status::TAG_MASK),
        ("STATUS_TAG_HASH", status::TAG_HASH),
        ("STATUS_HASH_SHIFT", status::HASH_SHIFT),
        ("STATUS_THIN_STEP", status::THIN_STEP),
        ("STATUS_THIN_COUNT_MASK", status::THIN_COUNT_MASK),
        ("CLASS_VTABLE", class::vtable_offset(0)),
        ("DISPLAY_MINIMUM", class::DISPLAY_MINIMUM),
        ("INITIALIZED", class::init_state::INITIALIZED),
    ];
    let mut expected: std::collections::BTreeMap<String, u32> =
        constants.map(|(name, value)| (name.into(), value)).into();
    let traits = ClassTraits::all().iter_names();
    expected.extend(traits.map(|(name, flag)| (format!("TRAIT_{name}"), flag.bits())));
    let traits = MethodTraits::all().iter_names();
    expected.extend(traits.map(|(name, flag)| (format!("METHOD_{name}"), flag.bits())));
    expected.extend(offsets!("CLASS", ClassRecord: size traits depth component mirror init name));
    expected.extend(offsets!("CLASS", ClassRecord: interface_mask interfaces interface_id));
    expected.extend(offsets!("INIT", InitRecord: state));
    expected.extend(offsets!("THREAD", ThreadRecord: lock_word java_thread profile_site));
    expected.extend(offsets!("SPAN", Span: start bytes));
    expected.extend(offsets!("LAUNCH", Launch: stack_bytes arguments properties));

    let layout = crate::overlay::Overlay::embedded().unwrap().own_class("ibrik/vm/Layout").unwrap();
    for field in &layout.fields {
        let value = expected.get(&*field.name).map(|&value| Constant::Integer(value as i32));
        assert_eq!(field.constant_value, value, "Layout.{}", field.name);
    }
}
