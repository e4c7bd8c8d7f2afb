//! Calls. They find their target in the same tables as compiled code does.

use super::{Frame, Host, activate, for_each_argument};
use crate::catalog::Helper;
use crate::code::{Call, Cell, Link, MANY_RECEIVERS, Op, REGISTER_BYTES, Site, state, transfer};
use core::mem::offset_of;
use ibrik_image::Address;
use ibrik_image::class::{ClassRecord, vtable_offset};
use ibrik_image::dispatch::Selector;
use ibrik_runtime_core::machine::Thrown;

impl<H: Host> Frame<H> {
    /// `result` is where a [`transfer`] has the result.
    #[inline(always)]
    pub(super) fn invoke(mut self, op: Address, result: u32) -> Result<u64, Thrown> {
        let (mut host, link) = (self.host, self.link(op)?);
        let call = self.site(op) + Site::BYTES + Link::BYTES;
        let target = match link.state {
            state::LINKED => self.initialize(op, link.init).map(|_| link.target)?,
            _ => self.select(op, link, host.read(call))?,
        };
        self.stop_at(call);

        let (context, arguments) = (host.context(), host.read::<Call>(call).arguments);
        if context.entries.contains(target) {
            let cell: Cell = host.read(context.cell_of(target));
            if cell.code == context.adapter && !cell.body.is_null() {
                return activate(host, cell.body, arguments, move |it| self.base + it.source);
            }
        }
        let on_stack = host.read::<Call>(call).stack_arguments;
        let bytes = (transfer::STACK + on_stack * REGISTER_BYTES).next_multiple_of(16);
        host.with_stack(bytes, move |at| {
            for_each_argument(host, arguments, |argument| {
                host.write(at + u32::from(argument.transfer), self.get::<u64>(argument.source));
            });
            host.call(target, at, on_stack)?;
            Ok(host.read(at + result))
        })
    }

    #[inline(always)]
    fn select(mut self, op: Address, link: Link, call: Call) -> Result<Address, Thrown> {
        let host = self.host;
        let receiver = self.object(op, host.read::<Op>(op).b)?;
        let (class, Call { interface, key, .. }) = (host.read(receiver), call);
        let has_interface = || {
            let id = host.read::<ClassRecord>(interface).interface_id;
            host.read::<ClassRecord>(class).has_interface(&host, id)
        };
        if class != call.receivers[0] {
            let met = match call.receivers {
                [Address::NULL, _] => [class, Address::NULL],
                [first, second] if second.is_null() || second == class => [first, class],
                [first, _] => [first, MANY_RECEIVERS],
            };
            let call = self.site(op) + Site::BYTES + Link::BYTES;
            self.host.write(call.field(offset_of!(Call, receivers)), met);
        }
        let slot = link.target.0;
        let target = match link.state {
            state::IMT => {
                Selector { interface, slot, key, ..Selector::default() }.target(&host, class)
            }
            _ if !interface.is_null() && !has_interface() => None,
            state::VTABLE => Some(host.read(class + vtable_offset(slot))),
            _ => Some(link.target),
        };
        let culprits = [receiver.0, interface.0];
        target.ok_or_else(|| self.raise(op, Helper::ThrowIncompatibleReceiver, culprits))
    }
}
