//! What Java asks of a device.

/// `ibrik.hal.provider.Operation`, by ordinal. Its Javadoc gives the arguments and the results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Contiguous)]
#[repr(u8)]
pub enum Operation {
    PinInput,
    PinOutput,
    PinRead,
    PinWrite,
    PinWatch,
    PinAwaitEdge,
    UartConfigure,
    UartRead,
    UartWrite,
    UartDrain,
    UartAvailable,
    I2cConfigure,
    I2cTransfer,
    SpiTransfer,
    AdcRead,
    AdcRange,
    PwmSet,
    WatchdogStart,
    WatchdogFeed,
    WatchdogStop,
    WatchdogCausedReset,
    ClockGet,
    ClockSet,
    RegistersSize,
    RegistersRead,
    RegistersWrite,
    RegistersAwaitInterrupt,
    MemoryAllocate,
    MemoryRead,
    MemoryWrite,
    MemoryToDevice,
    MemoryFromDevice,
}
