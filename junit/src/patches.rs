//! The two places where assertions lean on what a board lacks. Both get new bodies.

use crate::Error;
use crate::classes::{self, Classes};
use crate::emit::{self, CALL, Output, Value};
use ibrik_classfile::{ClassFile, MemberRef, OBJECT, descriptor};

const TYPE_FINDER: &str = "org/hamcrest/internal/ReflectiveTypeFinder";
const LOGGERS: &str = "org/junit/platform/commons/logging/LoggerFactory";

/// The methods whose first parameter is the type that a matcher takes.
const TYPED_METHODS: [&str; 2] = ["matchesSafely", "featureValueOf"];

pub fn apply(classes: &Classes, output: &mut Output) -> Result<(), Error> {
    if let Some(finder) = classes.get(TYPE_FINDER) {
        let body = expected_type(classes, output)?;
        replace(output, finder, "findExpectedType", body)?;
    }
    // `assertArrayEquals` initializes a class that has a logger, which only the engine writes to.
    if let Some(loggers) = classes.get(LOGGERS) {
        replace(output, loggers, "getLogger", Value::Null(OBJECT))?;
    }
    Ok(())
}

/// Hamcrest would search a matcher's declared methods. This looks in a table of them.
fn expected_type(classes: &Classes, output: &mut Output) -> Result<Value, Error> {
    let (mut keys, mut types) = (Vec::new(), Vec::new());
    let has_typed_method =
        |it: &&ClassFile| it.methods.iter().any(|method| TYPED_METHODS.contains(&&*method.name));
    for member in classes.all().filter(has_typed_method).flat_map(classes::declared_methods) {
        let (name, count) = (&*member.method.name, member.parameters().count());
        if let Some(first) = member.parameters().next().filter(|_| TYPED_METHODS.contains(&name)) {
            keys.push(format!("{} {name} {count}", descriptor::binary_name(&member.class.name)));
            types.push(output.call(member.class, Value::class_of(first))?);
        }
    }
    let this = || vec![Value::Local(0, "Ljava/lang/Object;")];
    let field = |name, type_: &str| Value::Get(MemberRef::new(TYPE_FINDER, name, type_), this());
    let arguments = [
        Value::Local(1, "Ljava/lang/Class;"),
        field("methodName", "Ljava/lang/String;"),
        field("expectedNumberOfParameters", "I"),
        Value::texts(&keys),
        Value::array(CALL, types),
    ];
    Ok(Value::call("ibrik/test/Matchers", "expectedType", "Ljava/lang/Class;", arguments))
}

fn replace(output: &mut Output, class: &ClassFile, name: &str, body: Value) -> Result<(), Error> {
    if let Some(method) = output.edit(class).methods.iter_mut().find(|it| &*it.name == name) {
        let replaced = body.into_method(method.flags, name, &method.descriptor);
        *method = replaced.ok_or_else(|| emit::too_large(&class.name))?;
    }
    Ok(())
}
