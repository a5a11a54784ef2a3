//! Bytecode that no verifier has seen is refused with its place and the cause, and costs only its own method.

use seaway::{Input, World, WorldReport};
use seaway_fuzzer::assemble;
use tempfile::TempDir;

/// Compiles a class that has one method, whose statements are separated by commas, and a good method beside it.
fn compile(descriptor: &str, statements: &str, patch: impl Fn(&mut Vec<u8>)) -> WorldReport {
    let body = statements.replace(", ", "\n");
    let listing = format!(
        ".class Bad\n.field count I\n.method static m{descriptor}\n{body}\n.end\n.method static good()V\nreturn\n.end"
    );
    let (mut class, directory) = (assemble(&listing).unwrap(), TempDir::new().unwrap());
    patch(&mut class.bytes);
    class.write(directory.path()).unwrap();
    let classes = Input::new(directory.path()).open().unwrap();
    World::default().compile(&classes, |_| {}).unwrap()
}

#[track_caller]
fn assert_refused(descriptor: &str, statements: &str, reason: &str, cause: &str) {
    let report = compile(descriptor, statements, |_| {});
    let first = report.failures.iter().chain(&report.refusals).next();
    let first = first.unwrap_or_else(|| panic!("no `{cause}` in {report:?}"));
    assert!(first.method.starts_with("Bad::m") && first.failure.reason == reason, "{first}");
    assert!(first.failure.message.contains(cause), "no `{cause}` in {first}");
    assert_eq!(report.compiled, 1);
}

#[track_caller]
fn assert_invalid(descriptor: &str, statements: &str, cause: &str) {
    assert_refused(descriptor, statements, "invalid-bytecode", cause);
}

#[track_caller]
fn assert_too_large(statements: &str, cause: &str) {
    assert_refused("(ILjava/lang/Object;)V", statements, "too-large", cause);
}

#[track_caller]
fn assert_compiles(descriptor: &str, statements: &str) {
    let report = compile(descriptor, statements, |_| {});
    assert!(report.is_complete() && report.compiled == 2, "{report:?}");
}

/// Repeats some statements, with a number in place of each `#`.
fn repeat(count: usize, statements: &str) -> String {
    (0..count).map(|number| statements.replace('#', &number.to_string())).collect::<Vec<_>>().join(", ")
}

#[test]
fn operands_must_be_there_and_of_their_kinds() {
    assert_invalid("()I", "ireturn", "at bci 0, the operand stack does not hold a value of kind int");
    assert_invalid("()I", "iconst_0, fconst_0, iadd, ireturn", "at bci 2, the operand stack does not hold");
    assert_invalid("()V", "lconst_0, pop, return", "at bci 1, the operand stack is too shallow, or a long");
    assert_invalid("()V", ".stack 1, lconst_0, return", "at bci 0, the operand stack grows beyond max_stack");
    assert_invalid("()I", "return", "the return instruction does not suit the method's result");
    assert_invalid("()V", "aconst_null, invokestatic Bad.m()V, ineg, return", "at bci 4, the operand stack");
}

#[test]
fn locals_must_hold_what_is_read() {
    assert_invalid("(F)I", "iload_0, ireturn", "at bci 0, local 0 does not hold a value of kind int");
    assert_invalid("(J)J", "iconst_0, istore_1, lload_0, lreturn", "at bci 2, local 0 does not hold");
    assert_invalid("(I)V", "ret 0", "local 0 does not hold a return address");
    assert_invalid("()V", ".locals back, jsr Sub, Sub:, astore back, aload back, athrow", "local 0 does not");
}

#[test]
fn control_must_stay_within_the_code_and_meet_with_one_stack() {
    assert_invalid("()V", "nop", "at bci 0, execution runs off the end of the code");
    assert_invalid(
        "(I)V",
        "iload_0, ifeq End, iconst_0, End:, return",
        "paths meet with different operand stacks",
    );
    assert_invalid("()V", "Loop:, iconst_0, goto Loop", "paths meet with different operand stacks");
}

#[test]
fn references_must_be_of_classes_that_could_do() {
    assert_invalid(
        "([J)I",
        "aload_0, iconst_0, iaload, ireturn",
        "holds long[], where an array of kind int belongs",
    );
    assert_invalid(
        "([I)V",
        "aload_0, iconst_0, aconst_null, aastore, return",
        "an array of kind ref belongs",
    );
    assert_invalid(
        "()I",
        "ldc \"text\", arraylength, ireturn",
        "holds java.lang.String, where an array belongs",
    );
    assert_invalid("([I)I", "aload_0, getfield Bad.count I, ireturn", "holds int[], where Bad belongs");
    assert_invalid("(LBad;)V", "aload_0, athrow", "holds Bad, where java.lang.Throwable belongs");
    assert_invalid(
        "(LBad;)I",
        "aload_0, invokevirtual java/lang/String.length()I, ireturn",
        "holds Bad, where",
    );
    assert_compiles("([LAbsent;)I", "aload_0, arraylength, ireturn");
}

#[test]
fn monitors_must_be_balanced() {
    let descriptor = "(Ljava/lang/Object;)V";
    assert_refused(descriptor, "aload_0, monitorenter, return", "unbalanced-monitors", "with a lock held");
    assert_refused(descriptor, "aload_0, monitorexit, return", "unbalanced-monitors", "did not take");
}

#[test]
fn damaged_code_is_named() {
    let statements =
        "From:, sipush 4660, pop, goto To, To:, return, Caught:, athrow, .catch any From To Caught";
    // The bytes from `sipush` on: eight more of code, the count of handlers, and then the start, end and target.
    for (offset, byte, cause) in [
        (0, 0xfe, "at bci 0, the opcode is unknown"),
        (0, 0xb2, "at bci 0, constant #4660 does not suit the instruction"),
        (0, 0x15, "at bci 0, local 18 is beyond max_locals"),
        (6, 0x70, "at bci 4, a branch leaves the code"),
        (6, 0x01, "at bci 4, a branch lands inside an instruction"),
        (8, 0x11, "at bci 8, the code ends too soon"),
        (12, 0x01, "at bci 1, a handler's bounds are not at instructions"),
        (14, 0x00, "the handler at bci 8 for 0..0 does not fit the code"),
        (16, 0x09, "the handler at bci 9 for 0..7 does not fit the code"),
    ] {
        let report = compile("()V", statements, |bytes| {
            let code = bytes.windows(3).position(|window| window == [0x11, 0x12, 0x34]).unwrap();
            bytes[code + offset] = byte;
        });
        let message = report.failures.iter().map(ToString::to_string).chain(report.bad_input).next().unwrap();
        assert!(
            message.contains("Bad.class") && message.contains(cause) && message.contains("again"),
            "{message}"
        );
    }
}

#[test]
fn locals_times_blocks_have_a_limit() {
    let branches = repeat(5000, "iload_0, ifeq L#, L#:");
    assert_too_large(
        &format!(".locals gap:60000 last, iconst_0, istore last, {branches}, return"),
        "too many locals",
    );
}

#[test]
fn handlers_times_blocks_have_a_limit() {
    let (branches, catches) =
        (repeat(2000, "iload_0, ifeq L#, L#:"), repeat(2000, ".catch Absent From To To"));
    assert_too_large(&format!("From:, {branches}, return, To:, athrow, {catches}"), "too many edges");
}

#[test]
fn rows_of_the_exception_table_times_blocks_have_a_limit() {
    let (branches, catches) =
        (repeat(7000, "iload_0, ifeq L#, L#:"), repeat(20_000, ".catch any From To To"));
    assert_too_large(&format!("From:, {branches}, return, To:, athrow, {catches}"), "too many handlers");
}

#[test]
fn the_way_to_a_fixed_point_has_a_limit() {
    // Each branch leads back to a read of its own, and each read travels alone through all the branches before it.
    let each = |line: fn(usize) -> String| (1..3000).map(line).collect::<Vec<_>>().join(", ");
    let reads = each(|at| format!("L{at}:, iload {at}, pop, return"));
    let branches = each(|at| format!("iconst_0, ifeq L{at}"));
    let statements = format!(".locals gap:3000, goto Start, {reads}, Start:, {branches}, return");
    assert_too_large(&statements, "take too long to analyse");
}

#[test]
fn throwing_instructions_times_slots_or_handlers_have_a_limit() {
    let calls = repeat(3000, "invokestatic Bad.good()V");
    let catches = repeat(3000, ".catch java/lang/Error From To To");
    for statements in [
        format!(".locals gap:60000 last, iconst_0, istore last, {calls}, return"),
        format!(".stack 10000, {}, {calls}, return", repeat(10_000, "iload_0")),
        format!("From:, {calls}, return, To:, athrow, {catches}"),
    ] {
        assert_too_large(&statements, "too many instructions can throw");
    }
}

#[test]
fn subroutines_that_call_subroutines_have_a_limit() {
    let nest = (0..24)
        .map(|at| format!("S{at}:, astore {}, jsr S{next}, jsr S{next}, ret {0}", at + 2, next = at + 1));
    let nest = nest.collect::<Vec<_>>().join(", ");
    assert_too_large(
        &format!("jsr S0, return, {nest}, S24:, astore 26, ret 26"),
        "subroutines nest too deeply",
    );
}

#[test]
fn locks_held_at_once_have_a_limit() {
    let locked = |count| {
        format!(
            "{}, {}, return",
            repeat(count, "aload_1, monitorenter"),
            repeat(count, "aload_1, monitorexit")
        )
    };
    assert_compiles("(ILjava/lang/Object;)V", &locked(255));
    assert_too_large(&locked(256), "over 255 locks");
}
