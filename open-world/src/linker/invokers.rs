//! What reflection calls a loaded method through: a generated static method that takes the
//! arguments in an array, already checked, and gives the result boxed.

use super::{Linker, Outcome, Space};
use alloc::format;
use ibrik_classfile::Instruction::{ArrayLoad, Invoke, Load, NullConst, Return};
use ibrik_classfile::{
    Assembler, ClassFile, ClassFlags, Constant, Instruction, InvokeKind, Kind, MemberRef, Method,
    MethodFlags, OBJECT, descriptor,
};
use ibrik_image::Address;
use ibrik_runtime_core::MethodId;

const BOXES: &str = "ibrik/vm/reflect/Boxes";
const DESCRIPTOR: &str = "([Ljava/lang/Object;)Ljava/lang/Object;";

impl Linker {
    /// The entry of the invoker. With `is_direct` it runs `method` itself, whatever overrides it.
    pub(super) fn invoker(
        &mut self,
        space: &mut dyn Space,
        method: MethodId,
        is_direct: bool,
    ) -> Outcome<Address> {
        let host = self.universe[method].class;
        let invoker = match self.classes[&host].invokers.get(&(method, is_direct)) {
            Some(&known) => known,
            None => {
                let name = self.universe.synthetic_name(host, "Invoker");
                let flags = ClassFlags::FINAL | ClassFlags::SUPER | ClassFlags::SYNTHETIC;
                let mut file = ClassFile::new(flags, name, Some(OBJECT.into()));
                let code = self.forward(method, is_direct).finish().expect("255 arguments fit");
                file.methods.push(Method::new(
                    MethodFlags::STATIC,
                    "invoke".into(),
                    DESCRIPTOR.into(),
                    Some(code),
                ));
                let class = self.universe.define_synthetic(file, host)?;
                let invoker = self.universe[class].methods().next().expect("it has been given one");
                let known = &mut self.classes.get_mut(&host).expect("it was there above").invokers;
                *known.entry((method, is_direct)).or_insert(invoker)
            }
        };
        self.record_of(space, self.universe[invoker].class)?;
        Ok(self.code_of(invoker).expect("its class has its record"))
    }

    fn forward(&self, id: MethodId, is_direct: bool) -> Assembler {
        let (method, class) = (&self.universe[id], &self.universe[self.universe[id].class]);
        let mut code = Assembler::for_static(DESCRIPTOR);
        let receiver = (!method.is_static()).then(|| descriptor::of_class(&class.name));
        let parameters =
            receiver.as_deref().into_iter().chain(descriptor::parameters(&method.descriptor));
        for (index, parameter) in (0..).zip(parameters) {
            code.emit(Load(Kind::Reference, 0)).int(index).emit(ArrayLoad(Kind::Reference));
            let kind = Kind::of_descriptor(parameter).on_stack();
            let unbox = match kind {
                Kind::Int => "toInt",
                Kind::Long => "toLong",
                Kind::Float => "toFloat",
                Kind::Double => "toDouble",
                _ => {
                    code.class(
                        descriptor::class_name(parameter).unwrap_or(OBJECT),
                        Instruction::CheckCast,
                    );
                    continue;
                }
            };
            code.invoke(
                InvokeKind::Static,
                BOXES,
                unbox,
                &format!("(L{OBJECT};){}", kind.descriptor()),
            );
        }

        let kind = match class.is_interface() {
            _ if method.is_static() => InvokeKind::Static,
            _ if is_direct || !method.is_virtual() => InvokeKind::Special,
            true => InvokeKind::Interface,
            false => InvokeKind::Virtual,
        };
        let constant =
            if class.is_interface() { Constant::InterfaceMethod } else { Constant::Method };
        let member =
            MemberRef::new(class.name.clone(), method.name.clone(), method.descriptor.clone());
        code.with(constant(member), |index| Invoke(kind, index));
        match descriptor::result_kind(&method.descriptor).map(|kind| (kind, kind.box_class())) {
            None => _ = code.emit(NullConst),
            Some((kind, Some(class))) => {
                code.invoke(
                    InvokeKind::Static,
                    class,
                    "valueOf",
                    &format!("({})L{class};", kind.descriptor()),
                );
            }
            Some((_, None)) => {}
        }
        code.emit(Return(Some(Kind::Reference)));
        code
    }
}
