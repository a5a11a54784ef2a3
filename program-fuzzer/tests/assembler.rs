//! Listings become classes that a JVM verifies and runs, and mistakes are reported with their line.

use std::process::Command;

use seaway_fuzzer::assemble;

const DEMO: &str = r#"
.class demo/Main implements java/lang/Cloneable
.field private static total J

.method static main([Ljava/lang/String;)V
.locals arguments gap:300 index back
    iconst_0
    istore index
Loop:
    iload index
    tableswitch 0 Zero One default Other
Zero:
    jsr Add
One:
    jsr_w Add // Case 0 falls through, so it adds twice.
    goto Next
Other:
    iload index
    lookupswitch 1000=Next 2=Divide default Next
Divide:
    iconst_1
    iconst_0
    idiv
    pop
    return
Caught:
    pop
    ldc "caught // it"
    invokestatic demo/Main.print(Ljava/lang/Object;)V
Next:
    iinc index 1
    iload index
    iconst_4
    if_icmplt Loop
    getstatic demo/Main.total J
    l2d
    ldc -0.5d
    dmul
    invokestatic java/lang/String.valueOf(D)Ljava/lang/String;
    invokestatic demo/Main.print(Ljava/lang/Object;)V
    return
Add:
    astore back
    getstatic demo/Main.total J
    ldc 7L
    ladd
    putstatic demo/Main.total J
    ret back
.catch java/lang/ArithmeticException Divide Caught Caught
.end

.method private static print(Ljava/lang/Object;)V
    getstatic java/lang/System.out Ljava/io/PrintStream;
    aload_0
    invokevirtual java/io/PrintStream.println(Ljava/lang/Object;)V
    return
.end
"#;

#[test]
fn a_jvm_runs_the_class() {
    let classes = tempfile::tempdir().unwrap();
    assemble(DEMO).unwrap().write(classes.path()).unwrap();
    let java = seaway_hotspot::find_jdk_home(None).unwrap().join("bin/java");
    let output = Command::new(java).arg("-cp").arg(classes.path()).arg("demo.Main").output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "caught // it\n-10.5\n", "{output:?}");
}

#[test]
fn mistakes_name_their_line() {
    for (statement, problem) in [
        ("goto Nowhere", "no label `Nowhere`"),
        ("iload count", "no local `count`"),
        ("iadd 1", "wrong operands"),
        ("iload", "an operand is missing"),
        ("launch", "unknown instruction"),
        ("bipush 128", "too large"),
        ("ldc \"open", "the string has no end"),
        ("invokestatic A.b", "expected a descriptor"),
    ] {
        let listing = format!(".class A\n.method static m()V\n{statement}\nreturn\n.end");
        let error = format!("{:#}", assemble(&listing).unwrap_err());
        assert!(error.starts_with("line 3") && error.contains(problem), "{error}");
    }
}
