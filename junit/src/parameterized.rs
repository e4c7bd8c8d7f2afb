//! The sources of a `@ParameterizedTest`. What annotations spell out becomes an array of rows.

use crate::classes::{self, Classes, Member, class_literal};
use crate::emit::{STRING, Value};
use crate::jupiter::{self, Marks};
use crate::model::{Form, Source, require, unsupported};
use crate::{Fate, csv};
use ibrik_classfile::{Annotation, ClassFile, Constant, Element, Kind, OBJECT, descriptor};

const DEFAULT_NAME: &str = "[{index}] {argumentsWithNames}";

/// Annotations on parameters are not parsed, but their names are in the class's constant pool.
const PARAMETER_ANNOTATIONS: [&str; 4] = [
    "Lorg/junit/jupiter/params/converter/ConvertWith;",
    "Lorg/junit/jupiter/params/converter/JavaTimeConversionPattern;",
    "Lorg/junit/jupiter/params/aggregator/AggregateWith;",
    "Lorg/junit/jupiter/api/io/TempDir;",
];

pub struct Context<'a> {
    pub classes: &'a Classes,
    pub class: &'a ClassFile,
    pub shares_instance: bool,
}

impl<'a> Context<'a> {
    pub fn form(
        &self,
        member: Member<'a>,
        test: &Annotation,
        marks: &Marks<'a>,
    ) -> Result<Form<'a>, Fate> {
        check_parameters(member)?;
        if test.int("autoCloseArguments") == Some(0) {
            return Err(unsupported("autoCloseArguments = false"));
        }
        let first = member.parameters().next().unwrap_or("V");
        let mut sources = Vec::new();
        for (name, source) in marks.iter() {
            let rows = match name {
                "ValueSource" => values(source)?,
                "NullSource" => vec![Value::Null(OBJECT)],
                "EmptySource" => vec![empty(first)?],
                "NullAndEmptySource" => vec![Value::Null(OBJECT), empty(first)?],
                "CsvSource" => table(source)?,
                "EnumSource" => {
                    sources.push(Source::Rows(constants(source, first)?));
                    continue;
                }
                "MethodSource" => {
                    let mut names = classes::strings(source, "value");
                    names.resize(names.len().max(1), String::new());
                    for name in names {
                        let name =
                            if name.trim().is_empty() { &*member.method.name } else { &name };
                        sources.push(Source::Factory(self.factory(name)?));
                    }
                    continue;
                }
                _ => continue,
            };
            sources.push(Source::Rows(Value::array(OBJECT, rows)));
        }
        require(!sources.is_empty(), || "a @ParameterizedTest needs a source".into())?;
        let pattern = test.string("name").unwrap_or(DEFAULT_NAME).trim();
        let pattern = pattern.replace("{default_display_name}", DEFAULT_NAME);
        Ok(Form::Parameterized { pattern, sources })
    }

    /// `name` is `rows`, or `org.example.Data#rows`.
    fn factory(&self, name: &str) -> Result<Member<'a>, Fate> {
        let (class, method) = match name.trim_end_matches("()").split_once('#') {
            Some((class, method)) => (self.classes.get(&class.replace('.', "/")), method),
            None => (Some(self.class), name.trim_end_matches("()")),
        };
        let supertypes = class.into_iter().flat_map(|it| self.classes.supertypes(it));
        let found = supertypes.flat_map(classes::declared_methods).find(|it| {
            &*it.method.name == method && it.parameters().next().is_none() && !it.returns_void()
        });
        let missing = || Fate::Refused(format!("there is no factory `{name}` without parameters"));
        let found = found.ok_or_else(missing)?;
        require(found.method.is_static() || self.shares_instance && !name.contains('#'), || {
            format!("the factory `{name}` must be static, or its class @TestInstance(PER_CLASS)")
        })?;
        Ok(found)
    }
}

fn check_parameters(member: Member) -> Result<(), Fate> {
    let texts = member.class.pool.constants.iter().filter_map(|constant| {
        if let Constant::Utf8(text) = constant { text.as_str() } else { None }
    });
    let is_extension = |it: &&str| it.starts_with("Lorg/junit/") && !jupiter::is_injected(it);
    let annotation = texts.into_iter().find(|it| PARAMETER_ANNOTATIONS.contains(it));
    match (annotation, member.parameters().find(is_extension)) {
        (Some(name), _) => {
            Err(unsupported(format!("@{}", classes::simple_name(name).trim_end_matches(';'))))
        }
        (_, Some(name)) => {
            Err(unsupported(format!("injecting {}", descriptor::display_type(name))))
        }
        _ => Ok(()),
    }
}

fn values(source: &Annotation) -> Result<Vec<Value>, Fate> {
    let [(kind, _)] = &source.elements[..] else {
        return Err(Fate::Refused("a @ValueSource must have values of one type".into()));
    };
    let value = |element: &Element| match element {
        Element::Int(kind, value) => Value::Small(*kind, *value).boxed(),
        Element::Long(value) => Value::Long(*value).boxed(),
        Element::Float(value) => Value::Float(*value).boxed(),
        Element::Double(value) => Value::Double(*value).boxed(),
        Element::String(text) => Value::String(text.clone()),
        Element::Class(literal) => Value::class_of(literal),
        _ => Value::Null(OBJECT),
    };
    Ok(classes::array(source, kind).iter().map(value).collect())
}

/// The row that holds an empty value of the type `parameter`.
fn empty(parameter: &str) -> Result<Value, Fate> {
    let of = |factory| Value::call("java/util/Collections", factory, parameter, []);
    let value = match parameter {
        "Ljava/lang/String;" => Value::text(""),
        "Ljava/util/List;" => of("emptyList"),
        "Ljava/util/Set;" => of("emptySet"),
        "Ljava/util/Map;" => of("emptyMap"),
        _ if parameter.starts_with('[') => Value::Array(parameter[1..].into(), Vec::new()),
        _ => return Err(unsupported(format!("an empty {}", descriptor::display_type(parameter)))),
    };
    Ok(Value::array(OBJECT, [value]))
}

fn constants(source: &Annotation, first: &str) -> Result<Value, Fate> {
    let mut names = source.elements.iter().map(|(name, _)| &**name);
    if let Some(name) = names.find(|it| !["value", "names", "mode"].contains(it)) {
        return Err(unsupported(format!("@EnumSource({name})")));
    }
    let class = source.element("value").and_then(class_literal).or(descriptor::class_name(first));
    let class = class.ok_or_else(|| Fate::Refused("@EnumSource needs an enum".into()))?;
    let arguments = [
        Value::Class(class.into()),
        Value::text(classes::enum_constant(source, "mode").unwrap_or("INCLUDE")),
        Value::texts(&classes::strings(source, "names")),
    ];
    Ok(Value::call("ibrik/test/Parameterized", "constants", "Ljava/lang/Object;", arguments))
}

fn table(source: &Annotation) -> Result<Vec<Value>, Fate> {
    if source.int("useHeadersInDisplayName") == Some(1) {
        return Err(unsupported("useHeadersInDisplayName"));
    }
    let character = |name| match source.element(name)? {
        Element::Int(Kind::Char, unit) => char::from_u32(*unit as u32),
        _ => None,
    };
    let delimiter = character("delimiter").map(String::from);
    let delimiter = source.string("delimiterString").or(delimiter.as_deref());
    let dialect = csv::Dialect {
        delimiter: delimiter.filter(|it| !it.is_empty()).unwrap_or(","),
        quote: character("quoteCharacter").unwrap_or('\''),
        empty_value: source.string("emptyValue").unwrap_or(""),
        null_values: &classes::strings(source, "nullValues"),
        trims: source.int("ignoreLeadingAndTrailingWhitespace") != Some(0),
    };
    let block = source.string("textBlock").unwrap_or_default().lines();
    let block = block.filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
    let lines = classes::strings(source, "value").into_iter().chain(block.map(String::from));
    let cell = |cell: Option<String>| cell.map_or(Value::Null(STRING), |it| Value::text(&it));
    let row = |line: String| match dialect.parse(&line) {
        Some(cells) => Ok(Value::array(OBJECT, cells.into_iter().map(cell))),
        None => Err(unsupported(format!("the quoting in the @CsvSource row `{line}`"))),
    };
    lines.map(row).collect()
}
