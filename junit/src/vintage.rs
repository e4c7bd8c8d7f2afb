//! JUnit 4's rules: those of its default runner, with no rules and no other runners.

use crate::Fate;
use crate::classes::{self, Classes, Member, class_literal, simple_name};
use crate::emit::Value;
use crate::model::{Body, Form, Invocation, Limit, Suite, Test, require, unsupported};
use ibrik_classfile::{Annotation, ClassFile, ClassFlags, MethodFlags, descriptor};

const TEST: &str = "org/junit/Test";
const IGNORE: &str = "org/junit/Ignore";
const RUN_WITH: &str = "org/junit/runner/RunWith";
const CATEGORY: &str = "org/junit/experimental/categories/Category";
const TIME_UNIT: &str = "java/util/concurrent/TimeUnit";
const JUNIT_3: &str = "junit/framework/TestCase";

const DEFAULT_RUNNERS: [&str; 2] =
    ["org/junit/runners/JUnit4", "org/junit/runners/BlockJUnit4ClassRunner"];
const UNSUPPORTED: [&str; 4] = [
    "org/junit/Rule",
    "org/junit/ClassRule",
    "org/junit/runner/OrderWith",
    "org/junit/validator/ValidateWith",
];

pub fn suite<'a>(classes: &'a Classes, class: &'a ClassFile) -> Option<Suite<'a>> {
    let lineage = Lineage { classes, class };
    let tags = categories(lineage.inherited(CATEGORY));
    let ignored = class.annotation(IGNORE).map(disabled);
    let tests = lineage.annotated(TEST);
    let other_runner = lineage.other_runner();
    if tests.is_empty() {
        return other_runner.map(|fate| Suite::of_fate(class, tags, ignored.unwrap_or(fate)));
    }
    let test = |member: Member<'a>| Test {
        name: member.method.name.to_string(),
        display_name: None,
        tags: [tags.clone(), categories(member.method.annotation(CATEGORY))].concat(),
        body: body(member),
    };
    let mut suite = Suite { tests: tests.into_iter().map(test).collect(), ..Suite::new(class) };
    if let Some(fate) = ignored.or(other_runner).or(lineage.add_fixtures(&mut suite).err()) {
        suite.condemn(&fate);
    }
    Some(suite)
}

/// A class with its superclasses. JUnit 4 does not look at interfaces.
struct Lineage<'a> {
    classes: &'a Classes,
    class: &'a ClassFile,
}

impl<'a> Lineage<'a> {
    fn inherited(&self, annotation: &str) -> Option<&'a Annotation> {
        self.classes.ancestry(self.class).find_map(|it| it.annotation(annotation))
    }

    fn other_runner(&self) -> Option<Fate> {
        let named = self.inherited(RUN_WITH).and_then(|it| class_literal(it.element("value")?));
        let is_junit_3 =
            self.classes.ancestry(self.class).any(|it| it.super_name.as_deref() == Some(JUNIT_3))
                || self.class.method("suite", "()Ljunit/framework/Test;").is_some()
                    && self.annotated(TEST).is_empty();
        match named {
            Some(runner) if DEFAULT_RUNNERS.contains(&runner) => None,
            Some(runner) => Some(unsupported(format!("@RunWith({})", simple_name(runner)))),
            None => is_junit_3.then(|| unsupported("JUnit 3")),
        }
    }

    /// A subclass's come first, and hide those of the same signature.
    fn annotated(&self, annotation: &str) -> Vec<Member<'a>> {
        let mut found: Vec<Member> = Vec::new();
        let has_any =
            |it: &&ClassFile| it.methods.iter().any(|it| it.annotation(annotation).is_some());
        for class in self.classes.ancestry(self.class).filter(has_any) {
            let mut members = classes::declared_methods(class);
            let above = Lineage { class, ..*self };
            let order = above.inherited("org/junit/FixMethodOrder");
            if order.and_then(|it| classes::enum_constant(it, "value")) == Some("NAME_ASCENDING") {
                members.sort_by_key(|it| &it.method.name);
            }
            for member in members {
                if member.method.annotation(annotation).is_some()
                    && !found.iter().any(|it| it.has_signature_of(&member))
                {
                    found.push(member);
                }
            }
        }
        found
    }

    fn add_fixtures(&self, suite: &mut Suite<'a>) -> Result<(), Fate> {
        self.check_class()?;
        let fixtures = |annotation: &str, is_static| {
            let members = self.annotated(&format!("org/junit/{annotation}")).into_iter();
            let checked = |member| check(member, annotation, is_static).map(|()| member);
            let invocation = |member| Invocation { member, limit: None };
            members.map(|it| checked(it).map(invocation)).collect::<Result<Vec<_>, _>>()
        };
        suite.constructor = classes::constructors(self.class).into_iter().find(is_public);
        suite.before_all = fixtures("BeforeClass", true)?;
        suite.before_each = fixtures("Before", false)?;
        suite.after_each = fixtures("After", false)?;
        suite.after_all = fixtures("AfterClass", true)?;
        suite.before_all.reverse();
        suite.before_each.reverse();
        Ok(())
    }

    fn check_class(&self) -> Result<(), Fate> {
        for class in self.classes.ancestry(self.class) {
            let on_fields = class.fields.iter().flat_map(|it| &it.annotations);
            let on_methods = class.methods.iter().flat_map(|it| &it.annotations);
            let mut all = class.annotations.iter().chain(on_fields).chain(on_methods);
            if let Some(found) = all.find(|it| UNSUPPORTED.contains(&&*it.type_name)) {
                return Err(unsupported(format!("@{}", simple_name(&found.type_name))));
            }
        }
        if let Some(name) = self.classes.missing_superclass(self.class) {
            let name = descriptor::binary_name(name);
            return Err(Fate::Refused(format!("its superclass {name} is not on the class path")));
        }
        require(
            self.class.flags.contains(ClassFlags::PUBLIC) && !classes::is_inner(self.class),
            || "a JUnit 4 test class must be public, and static if it is nested".into(),
        )?;
        let public: Vec<_> =
            classes::constructors(self.class).into_iter().filter(is_public).collect();
        require(matches!(public[..], [only] if only.parameters().next().is_none()), || {
            "a JUnit 4 test class must have one public constructor, without parameters".into()
        })
    }
}

fn body(member: Member<'_>) -> Result<Body<'_>, Fate> {
    member.method.annotation(IGNORE).map(disabled).map_or(Ok(()), Err)?;
    check(member, "Test", false)?;
    let test = member.method.annotation(TEST).expect("that is how it was found");
    let expected = test.element("expected").and_then(class_literal);
    let limit = classes::long(test, "timeout").filter(|&millis| millis > 0).map(|millis| Limit {
        nanos: millis.saturating_mul(1_000_000),
        has_own_thread: true,
        error: Value::new(
            "org/junit/runners/model/TestTimedOutException",
            [Value::Long(millis), Value::EnumConstant(TIME_UNIT, "MILLISECONDS")],
        ),
    });
    Ok(Body {
        invocation: Invocation { member, limit },
        expected: expected.filter(|&it| it != "org/junit/Test$None"),
        form: Form::Once,
    })
}

fn check(member: Member, annotation: &str, is_static: bool) -> Result<(), Fate> {
    let is_valid = is_public(&member)
        && member.method.is_static() == is_static
        && &*member.method.descriptor == "()V";
    require(is_valid, || {
        let (name, modifier) = (&member.method.name, if is_static { " static" } else { "" });
        format!("JUnit 4 needs this to be declared `@{annotation} public{modifier} void {name}()`")
    })
}

fn is_public(member: &Member) -> bool {
    member.is(MethodFlags::PUBLIC)
}

fn disabled(ignore: &Annotation) -> Fate {
    Fate::Disabled(ignore.string("value").unwrap_or_default().into())
}

/// Categories serve as tags, by their full names.
fn categories(category: Option<&Annotation>) -> Vec<String> {
    let literals = category.map_or(&[][..], |it| classes::array(it, "value"));
    literals.iter().filter_map(class_literal).map(descriptor::binary_name).collect()
}
