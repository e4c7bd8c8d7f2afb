//! The kernel of the thermometer: its base board's, and the Rust behind `Sensor.java`.

#![no_std]
#![no_main]

use ibrik_board::embedded_hal::{delay::DelayNs, digital::OutputPin};
use ibrik_board::{Delay, DeviceError, Exception, I2c, Output, State};
use lm75::Lm75;

ibrik_board::firmware! {
    "Sensor.celsius" = celsius(i32) -> f32;
    "Sensor.sample" = sample(i32, &mut [u8], i32);
    "Sensor.setAlarm" = set_alarm(bool);
}

/// The bus is open only during the call, so Java can use it for other devices.
fn celsius(address: i32) -> Result<f32, Exception> {
    let Ok(address @ ..0x80) = u8::try_from(address) else {
        return Err(Exception::illegal_argument(format_args!("{address} is no I2C address")));
    };
    Lm75::new(I2c::open("sensors", 100_000)?, address).read_temperature().map_err(explain)
}

fn sample(address: i32, degrees: &mut [u8], pause_ms: i32) -> Result<(), Exception> {
    for place in degrees {
        *place = celsius(address)? as i8 as u8;
        Delay.delay_ms(pause_ms.max(0) as u32);
    }
    Ok(())
}

fn set_alarm(is_on: bool) -> Result<(), Exception> {
    static ALARM: State<Output> = State::new();
    ALARM.with(|| Ok(Output::open("alarm", false)?), |pin| Ok(pin.set_state(is_on.into())?))
}

fn explain(error: lm75::Error<DeviceError>) -> Exception {
    match error {
        lm75::Error::I2C(cause) => cause.into(),
        lm75::Error::InvalidInputData => Exception::illegal_argument("the LM75 cannot do that"),
    }
}
