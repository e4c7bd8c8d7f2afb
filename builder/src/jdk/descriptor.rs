//! What a `module-info.class` of the JDK declares (JVMS 4.7.25 and 4.7.26).

/// Each declaration is a line of names: its subject, then any targets or providers.
#[derive(Debug, Default)]
pub struct Descriptor {
    /// A subject is followed by `transitive` if it is.
    pub requires: Vec<String>,
    pub exports: Vec<String>,
    pub opens: Vec<String>,
    pub uses: Vec<String>,
    pub provides: Vec<String>,
    pub packages: Vec<String>,
}

const TRANSITIVE: usize = 0x20;

#[derive(Clone, Copy)]
enum Constant<'a> {
    Text(&'a [u8]),
    /// A class, a module or a package, with the index of its name.
    Named(usize),
    Other,
}

struct Parser<'a> {
    rest: &'a [u8],
    pool: Vec<Constant<'a>>,
}

impl Descriptor {
    /// `None` if the file is damaged.
    pub fn parse(bytes: &[u8]) -> Option<Descriptor> {
        let mut parser = Parser { rest: bytes.get(8..)?, pool: vec![Constant::Other] };
        parser.read_pool()?;
        // Flags, two classes, and three lists that a module leaves empty.
        parser.take(12)?;
        let mut descriptor = Descriptor::default();
        for _ in 0..parser.number(2)? {
            let (name, bytes) = (parser.name()?, parser.number(4)?);
            let after = parser.rest.get(bytes..)?;
            match &*name {
                "Module" => descriptor.read_module(&mut parser)?,
                "ModulePackages" => descriptor.packages = parser.list(Parser::name)?,
                _ => {}
            }
            parser.rest = after;
        }
        Some(descriptor)
    }

    fn read_module(&mut self, parser: &mut Parser) -> Option<()> {
        // Its name, flags and version.
        parser.take(6)?;
        self.requires = parser.list(|parser| {
            let (name, flags, _version) = (parser.name()?, parser.number(2)?, parser.take(2)?);
            Some(if flags & TRANSITIVE == 0 { name } else { name + " transitive" })
        })?;
        self.exports = parser.list(|parser| parser.line(2))?;
        self.opens = parser.list(|parser| parser.line(2))?;
        self.uses = parser.list(Parser::name)?;
        self.provides = parser.list(|parser| parser.line(0))?;
        Some(())
    }
}

impl<'a> Parser<'a> {
    fn take(&mut self, bytes: usize) -> Option<&'a [u8]> {
        self.rest.split_off(..bytes)
    }

    fn number(&mut self, bytes: usize) -> Option<usize> {
        Some(self.take(bytes)?.iter().fold(0, |high, &low| high << 8 | usize::from(low)))
    }

    fn read_pool(&mut self) -> Option<()> {
        let count = self.number(2)?;
        while self.pool.len() < count {
            let constant = match self.number(1)? {
                1 => Constant::Text(self.number(2).and_then(|bytes| self.take(bytes))?),
                7 | 19 | 20 => Constant::Named(self.number(2)?),
                // An annotation may hold an `int` or a `float`.
                3 | 4 => self.take(4).map(|_| Constant::Other)?,
                _ => return None,
            };
            self.pool.push(constant);
        }
        Some(())
    }

    /// As Java source spells it.
    fn name(&mut self) -> Option<String> {
        let mut index = self.number(2)?;
        if let Constant::Named(text) = *self.pool.get(index)? {
            index = text;
        }
        let Constant::Text(text) = *self.pool.get(index)? else { return None };
        Some(String::from_utf8_lossy(text).replace('/', "."))
    }

    fn list(&mut self, mut item: impl FnMut(&mut Self) -> Option<String>) -> Option<Vec<String>> {
        (0..self.number(2)?).map(|_| item(self)).collect()
    }

    fn line(&mut self, flag_bytes: usize) -> Option<String> {
        let subject = self.name()?;
        self.take(flag_bytes)?;
        Some([vec![subject], self.list(Parser::name)?].concat().join(" "))
    }
}

#[cfg(test)]
mod tests {
    use crate::jdk::{Jdk, Modules};

    #[test]
    fn every_module_of_the_jdk_is_described() {
        let modules = Modules::open(&Jdk::locate(None).unwrap()).unwrap();
        for name in modules.names() {
            let requires = modules.descriptor(name).unwrap().requires;
            assert_eq!(requires.iter().any(|it| it == "java.base"), name != "java.base", "{name}");
        }
        let sql = modules.descriptor("java.sql").unwrap();
        assert!(sql.requires.contains(&"java.logging transitive".into()));
        assert!(sql.exports.contains(&"javax.sql".into()) && sql.opens.is_empty());
        assert_eq!(sql.uses, ["java.sql.Driver"]);
    }
}
