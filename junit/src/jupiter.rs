//! JUnit 5's rules: those of the Jupiter engine, with no extensions.
//!
//! An annotation of JUnit's that is not listed here refuses the tests that it is on. So one from a
//! later version is never ignored.

use crate::classes::{self, Classes, MAX_DEPTH, Member, class_literal, simple_name};
use crate::emit::Value;
use crate::model::{Body, Form, Invocation, Limit, Suite, Test, require, unsupported};
use crate::{Fate, parameterized};
use ibrik_classfile::{Annotation, ClassFile, ClassFlags, Element, MethodFlags, descriptor};

pub const TEST_INFO: &str = "Lorg/junit/jupiter/api/TestInfo;";
pub const REPETITION_INFO: &str = "Lorg/junit/jupiter/api/RepetitionInfo;";

const PACKAGES: [&str; 2] = ["org/junit/jupiter/", "org/junit/platform/"];

const KINDS_OF_TEST: [&str; 5] =
    ["Test", "RepeatedTest", "ParameterizedTest", "TestFactory", "TestTemplate"];

/// The last four concern parallel runs, of which one test at a time is a valid case.
const SUPPORTED: &str = "Test RepeatedTest ParameterizedTest BeforeAll BeforeEach AfterEach \
    AfterAll Disabled DisplayName Nested TestInstance Tag Tags Timeout TestMethodOrder Order \
    ValueSource NullSource EmptySource NullAndEmptySource EnumSource CsvSource MethodSource \
    Testable Execution Isolated ResourceLock ResourceLocks";

/// Keys of `junit-platform.properties` that cannot change a result.
const HARMLESS_KEYS: [&str; 2] = ["junit.jupiter.execution.parallel.", "junit.platform."];

const TIME_UNITS: [(&str, i64); 7] = [
    ("NANOSECONDS", 1),
    ("MICROSECONDS", 1_000),
    ("MILLISECONDS", 1_000_000),
    ("SECONDS", 1_000_000_000),
    ("MINUTES", 60_000_000_000),
    ("HOURS", 3_600_000_000_000),
    ("DAYS", 86_400_000_000_000),
];

/// JUnit's annotations on a class or member, those behind the user's own included. Nearest first.
#[derive(Clone, Default)]
pub struct Marks<'a>(Vec<&'a Annotation>);

impl<'a> Marks<'a> {
    fn of(classes: &'a Classes, annotations: impl IntoIterator<Item = &'a Annotation>) -> Self {
        let (mut all, mut next): (Vec<_>, _) = (annotations.into_iter().collect(), 0);
        while let Some(name) = all.get(next).map(|it: &&Annotation| &it.type_name) {
            if !classes::is_junit(name) && !all[..next].iter().any(|it| it.type_name == *name) {
                all.extend(classes.get(name).into_iter().flat_map(|it| &it.annotations));
            }
            next += 1;
        }
        all.retain(|it| PACKAGES.iter().any(|package| it.type_name.starts_with(package)));
        Marks(all)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&'a str, &'a Annotation)> {
        self.0.iter().map(|&it| (simple_name(&it.type_name), it))
    }

    fn get(&self, name: &str) -> Option<&'a Annotation> {
        self.iter().find(|(own, _)| *own == name).map(|(_, annotation)| annotation)
    }

    fn text(&self, name: &str) -> Option<String> {
        self.get(name)?.string("value").map(|it| it.trim().into())
    }

    fn check_enabled(&self) -> Result<(), Fate> {
        let disabled = |_| Err(Fate::Disabled(self.text("Disabled").unwrap_or_default()));
        self.get("Disabled").map_or(Ok(()), disabled)
    }

    fn check_supported(&self) -> Result<(), Fate> {
        let unknown = self.iter().find(|(name, _)| !SUPPORTED.split(' ').any(|it| it == *name));
        unknown.map_or(Ok(()), |(name, _)| Err(unsupported(format!("@{name}"))))
    }

    fn tags_after(&self, outer: &[String]) -> Vec<String> {
        let listed = self.iter().filter(|(name, _)| *name == "Tags");
        let listed = listed
            .flat_map(|(_, it)| classes::array(it, "value"))
            .filter_map(|it| if let Element::Annotation(tag) = it { Some(tag) } else { None });
        let single = self.iter().filter(|(name, _)| *name == "Tag").map(|(_, tag)| tag);
        let own = single.chain(listed).filter_map(|tag| Some(tag.string("value")?.trim().into()));
        outer.iter().cloned().chain(own).collect()
    }
}

pub fn suite<'a>(classes: &'a Classes, class: &'a ClassFile) -> Option<Suite<'a>> {
    let reader = Reader::new(classes, class, None);
    if classes::is_inner(class) && reader.own.get("Nested").is_some() {
        return None;
    }
    if reader.own.get("Suite").is_some() {
        return Some(Suite::of_fate(class, reader.tags, unsupported("@Suite")));
    }
    let mut suite = reader.suite();
    if classes::is_inner(class) {
        suite.condemn(&Fate::Refused("an inner test class must be @Nested, or static".into()));
    }
    (!suite.is_empty()).then_some(suite)
}

/// Reads one test class.
struct Reader<'a> {
    classes: &'a Classes,
    class: &'a ClassFile,
    depth: usize,
    own: Marks<'a>,
    /// Those of its supertypes too.
    inherited: Marks<'a>,
    tags: Vec<String>,
    /// That of its tests, unless they have their own.
    timeout: Option<&'a Annotation>,
    shares_instance: bool,
}

impl<'a> Reader<'a> {
    fn new(classes: &'a Classes, class: &'a ClassFile, outer: Option<&Reader<'a>>) -> Self {
        let supertypes = classes.supertypes(class).into_iter();
        let inherited = Marks::of(classes, supertypes.flat_map(|it| &it.annotations));
        let lifecycle =
            inherited.get("TestInstance").and_then(|it| classes::enum_constant(it, "value"));
        Reader {
            classes,
            class,
            depth: outer.map_or(0, |it| it.depth + 1),
            own: Marks::of(classes, &class.annotations),
            tags: inherited.tags_after(outer.map_or(&[], |it| &it.tags)),
            timeout: inherited.get("Timeout").or(outer.and_then(|it| it.timeout)),
            shares_instance: lifecycle == Some("PER_CLASS"),
            inherited,
        }
    }

    fn suite(&self) -> Suite<'a> {
        let is_test = |it: &Member| KINDS_OF_TEST.iter().any(|kind| self.has(it, kind));
        let mut tests: Vec<Member> = self.methods(false).into_iter().filter(is_test).collect();
        let ordered = self.order(&mut tests);
        let mut suite = Suite {
            display_name: self.own.text("DisplayName"),
            tags: self.tags.clone(),
            shares_instance: self.shares_instance,
            tests: tests.into_iter().map(|member| self.test(member)).collect(),
            nested: self.nested(),
            ..Suite::new(self.class)
        };
        if !suite.is_empty()
            && let Err(fate) = (self.own.check_enabled().and(ordered))
                .and_then(|()| self.check_class())
                .and_then(|()| self.add_fixtures(&mut suite))
        {
            suite.condemn(&fate);
        }
        suite
    }

    fn marks(&self, member: &Member<'a>) -> Marks<'a> {
        Marks::of(self.classes, &member.method.annotations)
    }

    fn has(&self, member: &Member<'a>, annotation: &str) -> bool {
        self.marks(member).get(annotation).is_some()
    }

    /// Those that no subtype hides: of supertypes first, or else of subtypes first. For the many
    /// classes that have nothing to do with JUnit, none.
    fn methods(&self, subtypes_first: bool) -> Vec<Member<'a>> {
        let mut types = self.classes.supertypes(self.class);
        let mut visible: Vec<Member> = Vec::new();
        let annotations = types.iter().flat_map(|it| &it.methods).flat_map(|it| &it.annotations);
        if Marks::of(self.classes, annotations).0.is_empty() {
            return visible;
        }
        let (interfaces, lineage): (Vec<_>, Vec<_>) =
            types.iter().partition(|it| it.is_interface());
        // A class's method hides an interface's, wherever the two are in the hierarchy.
        for member in lineage.into_iter().chain(interfaces).flat_map(classes::declared_methods) {
            if !visible.iter().any(|it| it.has_signature_of(&member)) {
                visible.push(member);
            }
        }
        if !subtypes_first {
            types.clear();
            self.list_top_down(self.class, 0, &mut types);
        }
        visible.sort_by_key(|member| types.iter().position(|it| it.name == member.class.name));
        visible
    }

    fn list_top_down(&self, class: &'a ClassFile, depth: usize, types: &mut Vec<&'a ClassFile>) {
        if depth < MAX_DEPTH && !types.iter().any(|it| it.name == class.name) {
            for parent in class.super_name.iter().chain(&class.interfaces) {
                if let Some(parent) = self.classes.get(parent) {
                    self.list_top_down(parent, depth + 1, types);
                }
            }
            types.push(class);
        }
    }

    fn nested(&self) -> Vec<Suite<'a>> {
        let members = self.classes.supertypes(self.class).into_iter().flat_map(|outer| {
            outer.inner_classes.iter().filter(|it| it.outer.as_ref() == Some(&outer.name))
        });
        let readers = (members.filter_map(|it| self.classes.get(&it.inner)))
            .filter(|it| classes::is_inner(it) && !it.flags.contains(ClassFlags::ABSTRACT))
            .map(|inner| Reader::new(self.classes, inner, Some(self)))
            .filter(|reader| reader.own.get("Nested").is_some());
        let read = |reader: Reader<'a>| {
            // One that extends its outer class is nested in itself.
            let supertypes = self.classes.supertypes(reader.class);
            let outer = classes::nesting(reader.class).and_then(|it| it.outer.as_ref());
            if reader.depth > MAX_DEPTH || supertypes.iter().any(|it| Some(&it.name) == outer) {
                let fate = Fate::Refused("a @Nested class must not extend its outer class".into());
                return Suite::of_fate(reader.class, reader.tags, fate);
            }
            reader.suite()
        };
        readers.map(read).filter(|suite| !suite.is_empty()).collect()
    }

    fn order(&self, tests: &mut [Member<'a>]) -> Result<(), Fate> {
        let orderer = self.inherited.get("TestMethodOrder").and_then(|it| it.element("value"));
        let Some(orderer) = orderer.and_then(class_literal) else { return Ok(()) };
        match orderer.strip_prefix("org/junit/jupiter/api/MethodOrderer$") {
            Some("OrderAnnotation") => tests.sort_by_key(|it| {
                self.marks(it).get("Order").and_then(|it| it.int("value")).unwrap_or(i32::MAX / 2)
            }),
            Some("MethodName" | "Alphanumeric") => tests.sort_by_key(|it| &it.method.name),
            Some("DisplayName") => {
                tests
                    .sort_by_key(|it| self.marks(it).text("DisplayName").unwrap_or(it.signature()));
            }
            _ => return Err(unsupported(format!("@TestMethodOrder({})", simple_name(orderer)))),
        }
        Ok(())
    }

    fn check_class(&self) -> Result<(), Fate> {
        self.inherited.check_supported()?;
        let fields = self.classes.supertypes(self.class).into_iter().flat_map(|it| &it.fields);
        Marks::of(self.classes, fields.flat_map(|it| &it.annotations)).check_supported()?;
        if let Some(name) = self.classes.missing_superclass(self.class) {
            let name = descriptor::binary_name(name);
            return Err(Fate::Refused(format!("its superclass {name} is not on the class path")));
        }
        let settings = self.classes.configuration.lines().map(str::trim);
        let mut settings = settings.filter(|it| it.starts_with("junit."));
        match settings.find(|line| !HARMLESS_KEYS.iter().any(|it| line.starts_with(it))) {
            Some(line) => Err(unsupported(format!("`{line}` in junit-platform.properties"))),
            None => Ok(()),
        }
    }

    fn add_fixtures(&self, suite: &mut Suite<'a>) -> Result<(), Fate> {
        let [constructor] = classes::constructors(self.class)[..] else {
            return Err(Fate::Refused("a test class must have a single constructor".into()));
        };
        check_injected(constructor.parameters().skip(self.depth.min(1)))?;
        suite.constructor = Some(constructor);
        suite.before_all = self.fixtures("BeforeAll")?;
        suite.before_each = self.fixtures("BeforeEach")?;
        suite.after_each = self.fixtures("AfterEach")?;
        suite.after_all = self.fixtures("AfterAll")?;
        Ok(())
    }

    fn fixtures(&self, kind: &str) -> Result<Vec<Invocation<'a>>, Fate> {
        let fixture = |member: Member<'a>| {
            let (name, marks) = (member.signature(), self.marks(&member));
            marks.check_supported()?;
            require(member.returns_void(), || format!("@{kind} {name} must return void"))?;
            if kind.ends_with("Each") {
                require(!member.method.is_static(), || {
                    format!("@{kind} {name} must not be static")
                })?;
            } else {
                require(member.method.is_static() || self.shares_instance, || {
                    format!("@{kind} {name} must be static, or its class @TestInstance(PER_CLASS)")
                })?;
            }
            check_injected(member.parameters())?;
            invocation(member, marks.get("Timeout"))
        };
        let methods = self.methods(kind.starts_with("After")).into_iter();
        methods.filter(|it| self.has(it, kind)).map(fixture).collect()
    }

    fn test(&self, member: Member<'a>) -> Test<'a> {
        let marks = self.marks(&member);
        Test {
            name: member.method.name.to_string(),
            display_name: marks.text("DisplayName"),
            tags: marks.tags_after(&self.tags),
            body: self.body(member, &marks),
        }
    }

    fn body(&self, member: Member<'a>, marks: &Marks<'a>) -> Result<Body<'a>, Fate> {
        marks.check_enabled()?;
        marks.check_supported()?;
        let is_hidden = member.method.is_static() || member.is(MethodFlags::PRIVATE);
        require(!is_hidden && member.returns_void(), || {
            "a test must return void, and be neither private nor static".into()
        })?;
        let kinds = KINDS_OF_TEST.iter().filter(|kind| marks.get(kind).is_some());
        require(kinds.count() == 1, || "a method must be only one kind of test".into())?;
        let form = if let Some(test) = marks.get("ParameterizedTest") {
            let context = parameterized::Context {
                classes: self.classes,
                class: self.class,
                shares_instance: self.shares_instance,
            };
            context.form(member, test, marks)?
        } else {
            check_injected(member.parameters())?;
            marks.get("RepeatedTest").map_or(Ok(Form::Once), repeated)?
        };
        let invocation = invocation(member, marks.get("Timeout").or(self.timeout))?;
        Ok(Body { invocation, expected: None, form })
    }
}

/// Whether the runner supplies a parameter of this type.
pub fn is_injected(parameter: &str) -> bool {
    [TEST_INFO, REPETITION_INFO].contains(&parameter)
}

fn check_injected<'a>(mut parameters: impl Iterator<Item = &'a str>) -> Result<(), Fate> {
    let refusal = |it| unsupported(format!("injecting {}", descriptor::display_type(it)));
    parameters.find(|it| !is_injected(it)).map(refusal).map_or(Ok(()), Err)
}

fn repeated<'a>(test: &Annotation) -> Result<Form<'a>, Fate> {
    let total = test.int("value").unwrap_or(0);
    require(total > 0, || "@RepeatedTest needs a count above zero".into())?;
    if test.element("failureThreshold").is_some() {
        return Err(unsupported("failureThreshold"));
    }
    let pattern =
        test.string("name").unwrap_or("repetition {currentRepetition} of {totalRepetitions}");
    Ok(Form::Repeated { pattern: pattern.trim().into(), total })
}

fn invocation<'a>(
    member: Member<'a>,
    timeout: Option<&Annotation>,
) -> Result<Invocation<'a>, Fate> {
    let Some(timeout) = timeout else { return Ok(Invocation { member, limit: None }) };
    let count = classes::long(timeout, "value").unwrap_or(0);
    let unit = classes::enum_constant(timeout, "unit").unwrap_or("SECONDS");
    let scale = TIME_UNITS.iter().find(|(name, _)| *name == unit).map_or(0, |(_, nanos)| *nanos);
    let nanos = count.saturating_mul(scale);
    require(nanos > 0, || "@Timeout needs a time above zero".into())?;
    let unit = unit.to_lowercase();
    let unit = if count == 1 { unit.trim_end_matches('s') } else { &unit };
    let message = format!("{} timed out after {count} {unit}", member.signature());
    let limit = Limit {
        nanos,
        has_own_thread: classes::enum_constant(timeout, "threadMode") == Some("SEPARATE_THREAD"),
        error: Value::new("java/util/concurrent/TimeoutException", [Value::text(&message)]),
    };
    Ok(Invocation { member, limit: Some(limit) })
}
