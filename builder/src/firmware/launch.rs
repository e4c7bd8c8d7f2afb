//! The launch section, as the host sees it.

use ibrik_image::launch::{Launch, LaunchFlags};
use ibrik_image::{Address, Span};
use ibrik_signature::PublicKey;

/// What can change in a finished firmware. No text may hold a zero byte.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LaunchOptions {
    pub flags: LaunchFlags,
    /// Zero takes most of the memory that is left.
    pub heap_bytes: u32,
    /// Zero takes the board's default.
    pub stack_bytes: u32,
    /// Zero is one.
    pub cores: u32,
    pub arguments: Vec<String>,
    /// Each is `name=value`. The last of a name counts.
    pub properties: Vec<String>,
    /// The table of devices, and the console's place in it, as [`Launch`] has them.
    pub devices: Vec<u8>,
    pub console: u32,
    /// The app of `ibrik run --app`, as items: its image and each argument. It is all that lies
    /// between the devices and the arguments.
    pub app: Vec<u8>,
    /// The board file, if there is one. It follows the properties, and only the host reads it.
    pub board: String,
    /// What uploads and app images have to be signed with. It ends the section.
    pub key: Option<PublicKey>,
}

impl LaunchOptions {
    /// The section's record and all its bytes, for the address `start`.
    pub(super) fn encode(&self, start: Address) -> (Launch, Vec<u8>) {
        let mut bytes = vec![0; size_of::<Launch>()];
        let devices = Span::new(start + bytes.len() as u32, self.devices.len() as u32);
        bytes.extend(&self.devices);
        bytes.extend(&self.app);
        let mut append = |texts: &[String]| {
            let first = bytes.len();
            texts.iter().for_each(|text| bytes.extend(text.bytes().chain([0])));
            Span::new(start + first as u32, (bytes.len() - first) as u32)
        };
        let LaunchOptions { flags, heap_bytes, stack_bytes, cores, console, .. } = *self;
        let (arguments, properties) = (append(&self.arguments), append(&self.properties));
        let launch = Launch {
            flags,
            heap_bytes,
            stack_bytes,
            arguments,
            properties,
            cores,
            devices,
            console,
        };
        bytes.extend(self.board.bytes());
        self.key.inspect(|key| key.append_to(&mut bytes));
        bytes[..size_of::<Launch>()].copy_from_slice(bytemuck::bytes_of(&launch));
        (launch, bytes)
    }

    /// Reads the section that lies at `start`.
    pub(super) fn decode(section: &[u8], start: Address) -> Option<LaunchOptions> {
        let (section, key) = PublicKey::split(section);
        let launch: Launch = bytemuck::pod_read_unaligned(section.get(..size_of::<Launch>())?);
        let bytes = |span: Span| {
            section.get(span.start.0.saturating_sub(start.0) as usize..)?.get(..span.bytes as usize)
        };
        let texts = |span: Span| {
            Some(
                str::from_utf8(bytes(span)?)
                    .ok()?
                    .split_terminator('\0')
                    .map(String::from)
                    .collect(),
            )
        };
        let rest = launch.properties.start.0.checked_sub(start.0).and_then(|offset| {
            section.get(offset as usize..)?.get(launch.properties.bytes as usize..)
        });
        let app = launch.devices.start.0.checked_add(launch.devices.bytes)?;
        let app = Span::new(Address(app), launch.arguments.start.0.saturating_sub(app));
        Some(LaunchOptions {
            flags: launch.flags,
            heap_bytes: launch.heap_bytes,
            stack_bytes: launch.stack_bytes,
            cores: launch.cores,
            arguments: texts(launch.arguments)?,
            properties: texts(launch.properties)?,
            devices: bytes(launch.devices)?.into(),
            console: launch.console,
            app: bytes(app)?.into(),
            board: str::from_utf8(rest.unwrap_or_default()).ok()?.into(),
            key,
        })
    }
}
