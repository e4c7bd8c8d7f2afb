//! The code between boxed arguments and plain ones. Each piece serves every method of its shape.

use super::super::{Analysis, Fact, Why};
use super::proxies::PARENT;
use ibrik_classfile::Instruction::{
    ArrayLoad, ArrayStore, CheckCast, Dup, Load, NullConst, Pop, Return,
};
use ibrik_classfile::{
    Assembler, ClassFile, ClassFlags, Instruction, InvokeKind, Kind, Method, MethodFlags, Name,
    OBJECT, descriptor,
};
use ibrik_runtime_core::intrinsic::INVOKER_CLASS;
use ibrik_runtime_core::{ClassId, MethodId};

const BOXES: &str = "ibrik/vm/reflect/Boxes";
const SHAPE: &str = "([Ljava/lang/Object;I)Ljava/lang/Object;";
const DISPATCH: &str =
    "(Ljava/lang/Object;Ljava/lang/String;[Ljava/lang/Object;)Ljava/lang/Object;";

fn box_value(code: &mut Assembler, kind: Kind) {
    if let Some(class) = kind.box_class() {
        code.invoke(
            InvokeKind::Static,
            class,
            "valueOf",
            &format!("({})L{class};", kind.descriptor()),
        );
    }
}

impl Analysis<'_> {
    /// The method that takes boxed arguments and an address, and calls what is there as `method`.
    pub(super) fn shape_of(&mut self, method: MethodId) -> Option<MethodId> {
        let method = &self.universe[method];
        let receiver = (!method.is_static()).then_some(Kind::Reference);
        let parameters = descriptor::parameter_kinds(&method.descriptor).map(Kind::on_stack);
        let kinds: Vec<Kind> = receiver.into_iter().chain(parameters).collect();
        let result = descriptor::result_kind(&method.descriptor);
        let passed: String = kinds.iter().map(|kind| kind.descriptor()).collect();
        let call = format!("({passed}I){}", result.map_or("V", Kind::descriptor));
        if let Some(&known) = self.search.shapes.get(&call) {
            return known;
        }
        let shape = self.define_shape(&kinds, result, &call);
        self.search.shapes.insert(call, shape);
        self.call(shape?, &[Fact::NonNull, Fact::Any], Why::Runtime);
        shape
    }

    fn define_shape(
        &mut self,
        kinds: &[Kind],
        result: Option<Kind>,
        call: &str,
    ) -> Option<MethodId> {
        let host = self.universe.load(INVOKER_CLASS).ok()?;
        let name = self.universe.synthetic_name(host, "Shape");
        let mut code = Assembler::for_static(SHAPE);
        for (index, &kind) in (0..).zip(kinds) {
            code.emit(Load(Kind::Reference, 0)).int(index).emit(ArrayLoad(Kind::Reference));
            let unboxer = match kind {
                Kind::Reference => continue,
                Kind::Long => "toLong",
                Kind::Float => "toFloat",
                Kind::Double => "toDouble",
                _ => "toInt",
            };
            code.invoke(
                InvokeKind::Static,
                BOXES,
                unboxer,
                &format!("(L{OBJECT};){}", kind.descriptor()),
            );
        }
        code.emit(Load(Kind::Int, 1)).invoke(InvokeKind::Static, &name, "callCode", call);
        match result {
            Some(kind) => box_value(&mut code, kind),
            None => _ = code.emit(NullConst),
        }
        code.emit(Return(Some(Kind::Reference)));
        let native = MethodFlags::STATIC | MethodFlags::NATIVE;
        let methods = vec![
            Method::new(
                MethodFlags::STATIC,
                "call".into(),
                SHAPE.into(),
                Some(code.finish().ok()?),
            ),
            Method::new(native, "callCode".into(), call.into(), None),
        ];
        self.define_generated(name, methods, host)
    }

    /// A static method that takes a proxy and what `method` takes, and hands them to its handler.
    pub(super) fn define_forwarder(&mut self, method: MethodId, host: ClassId) -> Option<MethodId> {
        let (name, declared) =
            (self.universe[method].name.clone(), self.universe[method].descriptor.clone());
        let own = format!("(L{OBJECT};{}", &declared[1..]);
        let mut code = Assembler::for_static(&own);
        code.emit(Load(Kind::Reference, 0)).string(format!("{name}{declared}"));
        match descriptor::parameters(&declared).count() {
            0 => code.emit(NullConst),
            count => code.int(count as i32).class(OBJECT, Instruction::NewReferenceArray),
        };
        let mut local = 1;
        for (index, kind) in (0..).zip(descriptor::parameter_kinds(&declared)) {
            code.emit(Dup).int(index).emit(Load(kind.on_stack(), local));
            box_value(&mut code, kind);
            code.emit(ArrayStore(Kind::Reference));
            local += kind.slots();
        }
        code.invoke(InvokeKind::Static, PARENT, "dispatch", DISPATCH);
        let result = descriptor::result_kind(&declared);
        match (result, result.and_then(Kind::box_class)) {
            (None, _) => code.emit(Pop),
            (Some(kind), Some(class)) => {
                let (unboxer, unboxed) =
                    (format!("{kind}Value"), format!("(){}", kind.descriptor()));
                code.class(class, CheckCast).invoke(InvokeKind::Virtual, class, &unboxer, &unboxed)
            }
            _ => code.class(descriptor::class_name(descriptor::result(&declared))?, CheckCast),
        };
        code.emit(Return(result.map(Kind::on_stack)));
        let forwarder =
            Method::new(MethodFlags::STATIC, name, own.into(), Some(code.finish().ok()?));
        let class = self.universe.synthetic_name(host, "Forwarder");
        self.define_generated(class, vec![forwarder], host)
    }

    /// Gives the first of the methods.
    fn define_generated(
        &mut self,
        name: Name,
        methods: Vec<Method>,
        host: ClassId,
    ) -> Option<MethodId> {
        let mut file =
            ClassFile::new(ClassFlags::FINAL | ClassFlags::SYNTHETIC, name, Some(OBJECT.into()));
        file.methods = methods;
        let class = self.universe.define_synthetic(file, host).ok()?;
        self.universe[class].methods().next()
    }
}
