//! Gives patches, and their members, the names that they will have in the JDK.
//!
//! Only constant pools and declarations change. No index moves, so the bytecode stays as it is,
//! except that a call of a method renamed to `<init>` becomes an `invokespecial`.

use std::collections::HashMap;
use std::sync::Arc;

use ibrik_classfile::{
    Annotation, CONSTRUCTOR, ClassFile, Code, Constant, ConstantPool, Instruction, InvokeKind,
    MemberRef, MethodFlags, Name, descriptor,
};

use super::patch::{NAME, ORIGINAL, PATCH};
use super::{OverlayError, Result};

pub(super) fn rename(classes: &mut [ClassFile]) -> Result<()> {
    let mut names = Names::default();
    for class in classes.iter() {
        names.learn(class)?;
    }
    classes.iter_mut().for_each(|class| names.rename_class(class));
    Ok(())
}

/// What changes its name, keyed by the names that `javac` gave.
#[derive(Default)]
struct Names {
    classes: HashMap<Name, Name>,
    /// Every member of every patch.
    members: HashMap<MemberRef, Name>,
    superclasses: HashMap<Name, Name>,
}

impl Names {
    fn learn(&mut self, class: &ClassFile) -> Result<()> {
        self.superclasses.extend(class.super_name.clone().map(|it| (class.name.clone(), it)));
        let Some(patch) = class.annotation(PATCH) else {
            let name = class.annotation(NAME).and_then(|it| it.string("value"));
            self.classes.extend(name.map(|it| (class.name.clone(), it.replace('.', "/").into())));
            return Ok(());
        };
        let target = patch.string("value").unwrap_or_default().replace('.', "/");
        if !descriptor::is_class_name(&target) || target == *class.name {
            return Err(OverlayError::Invalid {
                subject: descriptor::display_class(&class.name),
                cause: "names no other class in @Patch".into(),
            });
        }
        self.classes.insert(class.name.clone(), target.into());

        let mut learn = |name: &Name, descriptor: &Name, new_name: Option<Name>| {
            let member = MemberRef::new(class.name.clone(), name.clone(), descriptor.clone());
            self.members.insert(member, new_name.unwrap_or_else(|| name.clone()));
        };
        let value = |annotations: &[Annotation], of: &str| {
            Annotation::find(annotations, of).and_then(|it| it.string("value")).map(Name::from)
        };
        for field in &class.fields {
            learn(&field.name, &field.descriptor, value(&field.annotations, NAME));
        }
        let patch_name = class.name.rsplit('/').next().unwrap_or_default();
        for method in &class.methods {
            let kind = method.flags & (MethodFlags::SYNTHETIC | MethodFlags::BRIDGE);
            let new_name = if let Some(original) = value(&method.annotations, ORIGINAL) {
                Some(format!("{}$original", original.trim_matches(['<', '>'])).into())
            } else if kind == MethodFlags::SYNTHETIC {
                // The target's own lambda bodies are numbered from zero too.
                Some(format!("{}${patch_name}", method.name).into())
            } else {
                value(&method.annotations, NAME)
            };
            learn(&method.name, &method.descriptor, new_name);
        }
        Ok(())
    }

    fn rename_class(&self, class: &mut ClassFile) {
        let source = class.name.clone();
        let source_file = class.source_file.clone().filter(|_| class.annotation(PATCH).is_some());
        self.pool(Arc::make_mut(&mut class.pool));
        for field in &mut class.fields {
            self.member(&source, &mut field.name, &mut field.descriptor);
        }
        for method in &mut class.methods {
            self.member(&source, &mut method.name, &mut method.descriptor);
            method.exceptions.iter_mut().for_each(|name| self.class(name));
            if let Some(code) = method.code.as_mut().map(Arc::make_mut) {
                code.pool = class.pool.clone();
                code.source_file = source_file.clone();
                code.handlers
                    .iter_mut()
                    .flat_map(|it| &mut it.catch_type)
                    .for_each(|name| self.class(name));
                call_constructors_directly(code);
            }
        }

        let nested = class.inner_classes.iter_mut();
        [&mut class.name]
            .into_iter()
            .chain(&mut class.super_name)
            .chain(&mut class.interfaces)
            .chain(&mut class.nest_host)
            .chain(&mut class.nest_members)
            .chain(class.permitted_subclasses.iter_mut().flatten())
            .chain(class.enclosing_method.as_mut().map(|it| &mut it.class))
            .chain(nested.flat_map(|it| it.outer.iter_mut().chain([&mut it.inner])))
            .for_each(|name| self.class(name));
    }

    fn pool(&self, pool: &mut ConstantPool) {
        for constant in &mut pool.constants {
            match constant {
                Constant::Class(name) => self.class(name),
                Constant::MethodType(descriptor) => self.descriptor(descriptor),
                Constant::Dynamic(site) | Constant::InvokeDynamic(site) => {
                    self.descriptor(&mut site.descriptor);
                }
                Constant::Field(member)
                | Constant::Method(member)
                | Constant::InterfaceMethod(member) => self.reference(member),
                Constant::MethodHandle(handle) => self.reference(&mut handle.member),
                _ => {}
            }
        }
    }

    fn reference(&self, member: &mut MemberRef) {
        self.member(&member.class, &mut member.name, &mut member.descriptor);
        self.class(&mut member.class);
    }

    /// A member that `class` declares or inherits.
    fn member(&self, class: &Name, name: &mut Name, descriptor: &mut Name) {
        let mut ancestry = std::iter::successors(Some(class), |it| self.superclasses.get(*it));
        let declared_by = |class: &Name| {
            self.members.get(&MemberRef::new(class.clone(), name.clone(), descriptor.clone()))
        };
        if let Some(new_name) = ancestry.find_map(declared_by) {
            *name = new_name.clone();
        }
        self.descriptor(descriptor);
    }

    fn class(&self, name: &mut Name) {
        if name.starts_with('[') {
            self.descriptor(name);
        } else if let Some(target) = self.classes.get(name) {
            *name = target.clone();
        }
    }

    /// Of a field or a method.
    fn descriptor(&self, descriptor: &mut Name) {
        let mut renamed = String::new();
        let mut rest = &**descriptor;
        while let Some((before, after)) = rest.split_once('L')
            && let Some((class, after)) = after.split_once(';')
        {
            renamed.extend([before, "L", self.classes.get(class).map_or(class, |it| it), ";"]);
            rest = after;
        }
        *descriptor = (renamed + rest).into();
    }
}

fn call_constructors_directly(code: &mut Code) {
    let is_constructor = |index| code.pool.method(index).is_some_and(|it| &*it.name == CONSTRUCTOR);
    let calls = code.instructions().flatten().filter_map(|(pc, instruction)| match instruction {
        Instruction::Invoke(InvokeKind::Virtual, index) if is_constructor(index) => {
            Some((pc, index))
        }
        _ => None,
    });
    for (pc, index) in calls.collect::<Vec<_>>() {
        code.overwrite(pc, Instruction::Invoke(InvokeKind::Special, index));
    }
}
