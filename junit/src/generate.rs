//! Turns the model into the runner's `Group`s and `Case`s, and numbers both for the [`Plan`].

use crate::classes::{self, Classes, Member};
use crate::emit::{CALL, Output, Value};
use crate::jupiter::{self, REPETITION_INFO};
use crate::model::{Body, Form, Invocation, Limit, Source, Suite, Test};
use crate::{Case, Error, Fate, Group, Plan, patches};
use ibrik_classfile::{CONSTRUCTOR, ClassFile, Kind, descriptor};

pub const MAIN_CLASS: &str = "ibrik/test/Main";

const CASE: &str = "ibrik/test/Case";
const FIXTURE: &str = "ibrik/test/Fixture";

/// The class files of `runner/`.
const RUNNER: &[&[u8]] = include!(concat!(env!("OUT_DIR"), "/runner.rs"));

pub fn program(classes: &Classes, suites: &[Suite]) -> Result<(Plan, Vec<ClassFile>), Error> {
    let mut generator =
        Generator { classes, output: Output::new(classes), plan: Plan::default(), end: 0 };
    let groups = generator.groups(suites, &Around::default())?;
    let Generator { mut output, plan, .. } = generator;
    output.main(MAIN_CLASS, Value::call("ibrik/test/Runner", "run", "V", [groups]))?;
    for bytes in RUNNER {
        output.add(ClassFile::parse(bytes).expect("javac has written it"));
    }
    patches::apply(classes, &mut output)?;
    Ok((plan, output.finish()))
}

struct Generator<'a> {
    classes: &'a Classes,
    output: Output<'a>,
    plan: Plan,
    /// The index after the last case so far that runs.
    end: usize,
}

/// What the enclosing classes put around each test.
#[derive(Default)]
struct Around {
    depth: usize,
    before: Vec<Value>,
    after: Vec<Value>,
}

impl Generator<'_> {
    fn groups(&mut self, suites: &[Suite], around: &Around) -> Result<Value, Error> {
        let groups = suites.iter().filter_map(|suite| self.group(suite, around).transpose());
        Ok(Value::array(CALL, groups.collect::<Result<Vec<_>, _>>()?))
    }

    /// A call that makes the `Group`, unless none of its tests runs.
    fn group(&mut self, suite: &Suite, outer: &Around) -> Result<Option<Value>, Error> {
        let (id, first, class) = (self.plan.groups.len(), self.plan.cases.len(), suite.class);
        self.plan.groups.push(Group {
            class: descriptor::binary_name(&class.name),
            display_name: suite.display_name.clone(),
            cases: first..first,
        });
        let around = Around {
            depth: outer.depth + 1,
            before: [outer.before.clone(), self.fixtures(&suite.before_each, outer.depth)?]
                .concat(),
            after: [self.fixtures(&suite.after_each, outer.depth)?, outer.after.clone()].concat(),
        };
        let cases = suite.tests.iter().filter_map(|test| self.case(id, test).transpose());
        let cases = Value::array(CASE, cases.collect::<Result<Vec<_>, _>>()?);
        let nested = self.groups(&suite.nested, &around)?;
        self.plan.groups[id].cases.end = self.plan.cases.len();
        let Some(constructor) = suite.constructor.filter(|_| self.end > first) else {
            return Ok(None);
        };
        let group = [
            Value::int(id),
            Value::int(self.end),
            Value::text(suite.display_name.as_deref().unwrap_or(classes::simple_name(&class.name))),
            Value::texts(&suite.tags),
            Value::Class(class.name.clone()),
            self.call(constructor)?,
            Value::flag(suite.shares_instance),
            Value::array(FIXTURE, self.fixtures(&suite.before_all, outer.depth)?),
            Value::array(FIXTURE, self.fixtures(&suite.after_all, outer.depth)?),
            Value::array(FIXTURE, around.before),
            Value::array(FIXTURE, around.after),
            cases,
            nested,
        ];
        self.output.call(class, Value::new("ibrik/test/Group", group)).map(Some)
    }

    fn fixtures(&mut self, fixtures: &[Invocation], depth: usize) -> Result<Vec<Value>, Error> {
        let fixture = |Invocation { member, limit }: &Invocation| {
            let call = self.call(*member)?;
            Ok(Value::new(FIXTURE, [self.timed(member.class, call, limit)?, Value::int(depth)]))
        };
        fixtures.iter().map(fixture).collect()
    }

    fn case(&mut self, group: usize, test: &Test) -> Result<Option<Value>, Error> {
        let id = self.plan.cases.len();
        self.plan.cases.push(Case {
            group,
            method: test.name.clone(),
            display_name: test.display_name.clone(),
            fate: test.body.as_ref().err().cloned().unwrap_or(Fate::Runs),
        });
        let Ok(Body { invocation: Invocation { member, limit }, expected, form }) = &test.body
        else {
            return Ok(None);
        };
        self.end = id + 1;
        self.check_junit_is_there(*member)?;

        let mut call = self.call(*member)?;
        if let Some(expected) = *expected {
            let expected = self.output.call(member.class, Value::Class(expected.into()))?;
            call = Value::new("ibrik/test/Expecting", [call, expected]).seen_as(CALL);
        }
        let mut arguments = vec![
            Value::int(id),
            Value::text(&test.display_name.clone().unwrap_or_else(|| member.signature())),
            Value::texts(&test.tags),
            self.timed(member.class, call, limit)?,
        ];
        let class = match form {
            Form::Once => CASE,
            Form::Repeated { pattern, total } => {
                arguments.extend([Value::text(pattern), Value::Small(Kind::Int, *total)]);
                "ibrik/test/Repeated"
            }
            Form::Parameterized { pattern, sources } => {
                let source = |source: &Source| match source {
                    Source::Rows(rows) => self.output.call(member.class, rows.clone()),
                    Source::Factory(factory) => self.call(*factory),
                };
                let sources =
                    Value::array(CALL, sources.iter().map(source).collect::<Result<Vec<_>, _>>()?);
                let width = member.parameters().take_while(|it| !jupiter::is_injected(it)).count();
                arguments.extend([Value::text(pattern), Value::int(width), sources]);
                "ibrik/test/Parameterized"
            }
        };
        Ok(Some(Value::new(class, arguments)))
    }

    /// Without its jars, every assertion would be a `NoClassDefFoundError`.
    fn check_junit_is_there(&self, test: Member) -> Result<(), Error> {
        let mut names = test.method.annotations.iter().map(|it| &it.type_name);
        let missing = names.find(|it| classes::is_junit(it) && self.classes.get(it).is_none());
        missing.map_or(Ok(()), |name| Err(Error::NoJUnit(descriptor::binary_name(name))))
    }

    fn timed(
        &mut self,
        beside: &ClassFile,
        call: Value,
        limit: &Option<Limit>,
    ) -> Result<Value, Error> {
        let Some(Limit { nanos, has_own_thread, error }) = limit else { return Ok(call) };
        let error = self.output.call(beside, error.clone())?;
        let arguments = [call, Value::Long(*nanos), Value::flag(*has_own_thread), error];
        Ok(Value::new("ibrik/test/Timed", arguments).seen_as(CALL))
    }

    fn call(&mut self, member: Member) -> Result<Value, Error> {
        let mut parameters = member.parameters();
        let target = if &*member.method.name != CONSTRUCTOR {
            (!member.method.is_static()).then_some(&*member.class.name)
        } else if classes::is_inner(member.class) {
            parameters.next().and_then(descriptor::class_name)
        } else {
            None
        };
        let target = target.map(|class| Output::TARGET.cast(class));
        let operands = target.into_iter().chain(parameters.enumerate().map(argument)).collect();
        self.output.call(member.class, Value::of_member(member, operands))
    }
}

/// The value of a parameter: injected, or else from the row.
fn argument((index, parameter): (usize, &str)) -> Value {
    if jupiter::is_injected(parameter) {
        return Value::new("ibrik/test/Info", [Value::flag(parameter == REPETITION_INFO)]);
    }
    let kind = Kind::of_descriptor(parameter);
    let class =
        kind.box_class().or(descriptor::class_name(parameter)).expect("it is one or the other");
    let is_primitive = kind != Kind::Reference;
    let request = [
        Output::ARGUMENTS,
        Value::int(index),
        Value::Class(class.into()),
        Value::flag(is_primitive),
    ];
    let value = Value::call("ibrik/test/Parameters", "get", "Ljava/lang/Object;", request);
    if is_primitive { value.unboxed(kind) } else { value.cast(class) }
}
