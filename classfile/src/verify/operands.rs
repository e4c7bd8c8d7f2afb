//! The static constraints on an instruction (JVMS 4.9.1): what is wrong whatever the types are.
//!
//! The other rules lean on these checks, and take an instruction's operands as they find them.

use super::{Result, Verifier, VerifyError};
use crate::descriptor::{self, MAX_DIMENSIONS};
use crate::{CONSTRUCTOR, Constant, Instruction, InvokeKind, Kind, MemberRef, Name, Switch};

const LDC2_W: u8 = 0x14;

impl<'a> Verifier<'a, '_> {
    pub(super) fn check_operands(&mut self, pc: u32, instruction: Instruction) -> Result<()> {
        use Instruction::*;
        for target in instruction.branch_targets(self.code) {
            require!(self.is_start(target), "no instruction starts at {}", target.cast_signed());
        }
        match instruction {
            Load(kind, local) | Store(kind, local) => self.check_local(local, kind)?,
            Increment(local, _) | Ret(local) => self.check_local(local, Kind::Int)?,
            Ldc(index) | Invoke(InvokeKind::Constant, index) => self.check_ldc(pc, index)?,
            Switch(switch) => self.check_switch(pc, switch)?,
            Field(_, index) => {
                require!(
                    !self.field_operand(index)?.class.starts_with('['),
                    "arrays have no fields"
                );
            }
            Invoke(kind, index) => self.check_invoke(pc, kind, index)?,
            New(index) => {
                require!(!self.class_operand(index)?.starts_with('['), "new cannot make an array");
            }
            NewReferenceArray(index) => {
                let dimensions = descriptor::dimensions(self.class_operand(index)?) + 1;
                require!(dimensions <= MAX_DIMENSIONS, "the array has {dimensions} dimensions");
            }
            NewMultiArray(index, lengths) => {
                let dimensions = descriptor::dimensions(self.class_operand(index)?);
                let fits = (1..=dimensions).contains(&lengths.into());
                require!(fits, "{lengths} lengths are given for {dimensions} dimensions");
            }
            CheckCast(index) | InstanceOf(index) => drop(self.class_operand(index)?),
            _ => {}
        }
        Ok(())
    }

    pub(super) fn class_operand(&self, index: u16) -> Result<&'a Name> {
        self.code.pool.class(index).ok_or_else(|| not_a(index, "class"))
    }

    pub(super) fn field_operand(&self, index: u16) -> Result<&'a MemberRef> {
        self.code.pool.field(index).ok_or_else(|| not_a(index, "field"))
    }

    fn check_local(&self, local: u16, kind: Kind) -> Result<()> {
        let end = u32::from(local) + u32::from(kind.slots());
        require!(end <= self.code.max_locals.into(), "local {local} lies beyond max_locals");
        Ok(())
    }

    fn check_ldc(&self, pc: u32, index: u16) -> Result<()> {
        let slots = if self.code.bytes[pc as usize] == LDC2_W { 2 } else { 1 };
        let is_loadable = match self.code.pool.get(index) {
            Some(Constant::Class(_)) if self.class.version.major < 49 => false,
            constant => constant.and_then(Constant::loaded_kind).map(Kind::slots) == Some(slots),
        };
        if is_loadable { Ok(()) } else { Err(not_a(index, "value that this form of ldc can push")) }
    }

    fn check_switch(&self, pc: u32, switch: Switch) -> Result<()> {
        let keys = switch.cases(self.code).map(|(key, _)| key);
        require!(keys.is_sorted_by(|a, b| a < b), "the keys of the switch do not ascend");
        let padding = &self.code.bytes[pc as usize + 1..(pc as usize + 1).next_multiple_of(4)];
        let may_be_anything = self.class.version.major >= 51;
        require!(
            may_be_anything || padding.iter().all(|&byte| byte == 0),
            "the switch's padding is not zero"
        );
        Ok(())
    }

    fn check_invoke(&mut self, pc: u32, kind: InvokeKind, index: u16) -> Result<()> {
        use InvokeKind::{Dynamic, Interface, Special, Static, Virtual};
        let (name, method) = match (kind, self.code.pool.get(index)) {
            (Dynamic, Some(Constant::InvokeDynamic(site))) => (&site.name, None),
            (Virtual | Special | Static, Some(Constant::Method(method)))
            | (Interface, Some(Constant::InterfaceMethod(method))) => (&method.name, Some(method)),
            (Special | Static, Some(Constant::InterfaceMethod(method)))
                if self.class.version.major >= 52 =>
            {
                (&method.name, Some(method))
            }
            _ => return Err(not_a(index, "method that this instruction can call")),
        };
        if matches!(kind, Interface | Dynamic) {
            let count = method.map_or(0, |it| descriptor::parameter_slots(&it.descriptor) + 1);
            let [given, zero] = [3, 4].map(|at| usize::from(self.code.bytes[pc as usize + at]));
            require!((given, zero) == (count, 0), "its last two bytes must be {count} and 0");
        }
        match method {
            Some(_) if kind == Special && &**name == CONSTRUCTOR => Ok(()),
            _ if name.starts_with('<') => Err(rejected!("this instruction cannot call {name}")),
            Some(method) if kind == Special => {
                self.check_special_class(&method.class, self.code.pool.is_interface_method(index))
            }
            _ => Ok(()),
        }
    }

    /// `invokespecial` reaches only this class, its superclasses and its direct superinterfaces.
    fn check_special_class(&mut self, named: &Name, is_interface: bool) -> Result<()> {
        let class = self.class;
        let mut nearest = class.interfaces.iter().chain(&class.super_name).chain([&class.name]);
        self.types.spend(class.interfaces.len())?;
        if nearest.any(|name| name == named) {
            return Ok(());
        }
        let named = self.types.reference(named);
        let is_reachable = self.types.is_assignable(self.this, named)? && !is_interface;
        require!(
            is_reachable,
            "invokespecial names {}, which is neither a superclass nor a direct superinterface",
            self.types.display(named)
        );
        Ok(())
    }
}

fn not_a(index: u16, what: &str) -> VerifyError {
    rejected!("constant #{index} is not a {what}")
}
