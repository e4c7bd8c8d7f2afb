//! Class files and launches that javac 17 and a plain command line do not give.

use crate::sandbox::{Outcome, Sandbox, repository};
use ibrik_builder::jdk::Jdk;
use std::env;
use std::path::Path;
use std::process::{Command, Stdio};

const ASM: &str = "--add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED \
                   --add-exports=java.base/jdk.internal.org.objectweb.asm.commons=ALL-UNNAMED";

/// Gives what a tool of some JDK prints.
fn run_tool(sandbox: &Sandbox, tool: &Path, line: &str) -> String {
    let mut command = Command::new(tool);
    command.args(line.split(' ')).current_dir(sandbox.path(".")).stdin(Stdio::null());
    Outcome::of(&mut command).succeeded().stdout
}

#[test]
fn call_sites_and_constants_of_any_bootstrap_method_behave_as_on_java() {
    let (sandbox, java) = (Sandbox::new(), Jdk::locate(None).unwrap().tool("java"));
    sandbox.write("Assemble.java", include_str!("Assemble.java"));
    sandbox.write("Dynamic.java", include_str!("Dynamic.java"));
    sandbox.jdk_tool("javac", &format!("{ASM} -d out Assemble.java Dynamic.java"));
    run_tool(&sandbox, &java, &format!("{ASM} -cp out Assemble out"));
    let expected = run_tool(&sandbox, &java, "-cp out Sites");
    assert_eq!(sandbox.run("run -cp out Sites").succeeded().stdout, expected);
}

#[test]
fn an_argument_file_can_start_an_instance_main_with_chosen_assertions() {
    let sandbox = Sandbox::new();
    sandbox.compile(
        "out",
        r#"package p;
        class Base {
            void main(String[] args) {
                System.out.println(String.join("|", args) + System.getProperty("a")
                    + getClass().desiredAssertionStatus() + Base.class.desiredAssertionStatus());
            }
        }
        class Main extends Base { static void main() {} }"#,
    );
    sandbox
        .write("options", "# all of it\r\n-ea:p... -da:p.Base\r\n'-Da= b '\r\n-cp out p.Main @x");
    sandbox.run("run @options @y").printed("@x|@y b truefalse\n");
    sandbox.run("run @absent").refused(&["argument file absent"]);
}

#[test]
fn a_class_of_java_25_runs_and_is_warned_of_a_newer_api() {
    let sandbox = Sandbox::new();
    let source = "class Main { static void main(String[] args) { args[0].isEmpty(); } }";
    sandbox.compile("out", source);
    let mut class = sandbox.read("out/Main.class");
    let name = class.windows(7).position(|it| it == b"isEmpty").unwrap();
    class[name..name + 7].copy_from_slice(b"isNewer");
    class[7] = 69;
    sandbox.write("out/Main.class", &class);
    let Outcome { status, stderr, .. } = sandbox.run("run -cp out Main x");
    assert_eq!(status, Some(1));
    let note =
        "compiled for Java 25, and the class library of Java 17 has no java.lang.String.isNewer";
    assert!(stderr.contains(note) && stderr.contains("java.lang.NoSuchMethodError"), "{stderr}");

    class[4..6].fill(0xff);
    sandbox.write("out/Main.class", &class);
    sandbox.run("run -cp out Main").refused(&["preview features of Java 25"]);
}

#[test]
#[ignore = "`./dev newer-java` runs it, with a JDK 25"]
fn what_a_newer_javac_writes_runs_as_on_its_java() {
    let tools = Path::new(&env::var_os("NEWER_JDK").unwrap()).join("bin");
    let sandbox = Sandbox::new();
    for name in ["Compact", "Inherited", "Patterns"] {
        let file = format!("{name}.java");
        sandbox.write(&file, repository(&format!("tests/newer-java/{file}")));
        run_tool(&sandbox, &tools.join("javac"), &format!("-d out {file}"));
        let expected = run_tool(&sandbox, &tools.join("java"), &format!("-cp out {name}"));
        sandbox.run(&format!("run -cp out {name}")).printed(&expected);
    }
}
