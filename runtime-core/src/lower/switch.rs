//! `SwitchBootstraps`: a `switch` with patterns.
//!
//! The site takes the selector and the first label to try, and gives the first label that matches:
//! -1 for null, and the number of labels if none does.

use alloc::{format, string::ToString};

use ibrik_classfile::Instruction::{If, IfCompare, IfNull, InstanceOf, Load, Return};
use ibrik_classfile::{
    Assembler, Condition, Constant, ConstantPool, Instruction, InvokeKind, JavaString, Kind, Name,
    descriptor,
};

use super::{Result, STRING, Site, malformed};

const SWITCHES: &str = "ibrik/vm/invoke/Switches";
const SELECTOR: Instruction = Load(Kind::Reference, 0);
const RETURN_INT: Instruction = Return(Some(Kind::Int));

enum Label<'a> {
    Type(&'a Name),
    Text(&'a JavaString),
    /// Matches a `Number` or a `Character`.
    Integer(i32),
    /// An enum, and the name of a constant. One that has since been removed just never matches.
    Constant(Name, &'a JavaString),
}

/// `typeSwitch`
pub(super) fn on_type(site: &mut Site) -> Result<Assembler> {
    let pool = site.arguments.pool;
    lower(site, |constant| match constant {
        Constant::Class(class) => Some(Label::Type(class)),
        Constant::String(text) => Some(Label::Text(text)),
        Constant::Integer(value) => Some(Label::Integer(*value)),
        _ => enum_description(pool, constant),
    })
}

/// `enumSwitch`
pub(super) fn on_enum(site: &mut Site) -> Result<Assembler> {
    let selector = descriptor::parameters(site.descriptor).next().and_then(descriptor::class_name);
    lower(site, |constant| match constant {
        Constant::Class(class) => Some(Label::Type(class)),
        Constant::String(name) => Some(Label::Constant(selector?.into(), name)),
        _ => None,
    })
}

fn lower<'a>(
    site: &mut Site<'a>,
    label_of: impl Fn(&'a Constant) -> Option<Label<'a>>,
) -> Result<Assembler> {
    if !descriptor::parameter_kinds(site.descriptor).eq([Kind::Reference, Kind::Int])
        || descriptor::result(site.descriptor) != "I"
    {
        return malformed(format!("a switch cannot have the type {}", site.descriptor));
    }
    let mut code = Assembler::for_static(site.descriptor);
    let present = code.label();
    code.emit(SELECTOR).branch(present, |to| IfNull(Condition::Ne, to));
    code.int(-1).emit(RETURN_INT).bind(present);

    let mut index = 0;
    while !site.arguments.is_empty() {
        let next = code.label();
        let require = |code: &mut Assembler| {
            code.branch(next, |to| If(Condition::Eq, to));
        };
        code.emit(Load(Kind::Int, 1)).int(index);
        code.branch(next, |to| IfCompare(Condition::Gt, Kind::Int, to));
        require(match site.arguments.next("a label that a switch can have", &label_of)? {
            Label::Type(class) => code.emit(SELECTOR).class(class.clone(), InstanceOf),
            Label::Text(text) => {
                code.string(text.clone()).emit(SELECTOR);
                code.invoke(InvokeKind::Virtual, STRING, "equals", "(Ljava/lang/Object;)Z")
            }
            Label::Integer(value) => {
                code.emit(SELECTOR).int(value);
                code.invoke(InvokeKind::Static, SWITCHES, "isInteger", "(Ljava/lang/Object;I)Z")
            }
            Label::Constant(class, name) => {
                require(code.emit(SELECTOR).class(class, InstanceOf));
                code.emit(SELECTOR).string(name.clone());
                let descriptor = "(Ljava/lang/Object;Ljava/lang/String;)Z";
                code.invoke(InvokeKind::Static, SWITCHES, "isConstant", descriptor)
            }
        });
        code.int(index).emit(RETURN_INT).bind(next);
        index += 1;
    }
    code.int(index).emit(RETURN_INT);
    Ok(code)
}

/// javac spells a qualified enum constant as `EnumDesc.of(ClassDesc.of("p.E"), "NAME")`.
fn enum_description<'a>(pool: &'a ConstantPool, constant: &Constant) -> Option<Label<'a>> {
    let &[class, name] = arguments_of(pool, constant, "java/lang/Enum$EnumDesc")? else {
        return None;
    };
    let &[class] = arguments_of(pool, pool.get(class)?, "java/lang/constant/ClassDesc")? else {
        return None;
    };
    let class = pool.string(class)?.to_string().replace('.', "/");
    descriptor::is_class_name(&class).then_some(Label::Constant(class.into(), pool.string(name)?))
}

/// The arguments, if the constant is the result of the method `of` of this class.
fn arguments_of<'a>(pool: &'a ConstantPool, constant: &Constant, class: &str) -> Option<&'a [u16]> {
    let Constant::Dynamic(dynamic) = constant else { return None };
    let bootstrap = pool.bootstrap_method(dynamic)?;
    let (&factory, arguments) = bootstrap.arguments.split_first()?;
    let called = [&bootstrap.method.member, &pool.method_handle(factory)?.member];
    let expected = [("java/lang/invoke/ConstantBootstraps", "invoke"), (class, "of")];
    (called.map(|it| (&*it.class, &*it.name)) == expected).then_some(arguments)
}
