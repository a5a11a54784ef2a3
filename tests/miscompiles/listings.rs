//! The bytecode of the cases: the files in `bytecode/`, and the classes that are too repetitive to write out.

/// One listing for each class.
pub(crate) fn all() -> Vec<String> {
    let files = [include_str!("bytecode/entries.asm"), include_str!("bytecode/narrow.asm")];
    let written = files.iter().flat_map(|file| file.split("\n.class ").skip(1));
    let generated = [
        class("OsrLoadsFarSlotsOfTheBuffer", [70, 600, 5000].map(far_slots)),
        class("IrreducibleLoopLivesWhileAnEntryDoes", two_entry_loops()),
        class("LargeImmediatesAreNotTruncated", [600, 4200].map(live_longs)),
        class("BitTestReachesFarCode", [long_skip()]),
        class("TrapsGiveWayToSlowPaths", [many_traps()]),
    ];
    written.map(|rest| format!(".class {rest}")).chain(generated).collect()
}

/// The methods have commas between their lines.
fn class<const N: usize>(case: &str, methods: [String; N]) -> String {
    format!(".class cases/{case}Code, {}", methods.join(",")).replace(',', "\n")
}

/// A loop under a lock, with live locals on both sides of a gap.
fn far_slots(gap: u32) -> String {
    format!(
        ".method static past{gap}(Ljava/lang/Object;I)J, .locals lock n gap:{gap} sum:2 held,
         lconst_1, lstore sum, aload lock, dup, astore held, monitorenter,
         Loop:, lload sum, iload n, i2l, lmul, lstore sum, iinc n -1, iload n, ifgt Loop,
         aload held, monitorexit, lload sum, lreturn, .end"
    )
}

/// An entry that tests `zero` is dead, which only an optimistic analysis of the loop before it can tell.
fn two_entry_loops() -> [String; 4] {
    let entries = [
        ("both", "way", "way"),
        ("first", "way", "zero"),
        ("second", "zero", "way"),
        ("neither", "zero", "zero"),
    ];
    entries.map(|(name, first, second)| {
        format!(
            ".method static {name}(II)I, .locals way n zero sum, iconst_0, istore zero, iload n, istore sum,
             Double:, iload zero, iconst_2, imul, istore zero, iinc sum -1, iload sum, ifgt Double,
             iload {first}, iconst_1, iand, ifne First, iload {second}, iconst_2, iand, ifne Second, goto Done,
             First:, iinc sum 12345,
             Second:, iload sum, iload n, ixor, istore sum, iinc n -1, iload n, ifgt First,
             Done:, iload sum, ireturn, .end"
        )
    })
}

/// Keeps this many longs live across a call.
fn live_longs(count: u32) -> String {
    let slots = || (1..=count).map(|index| 2 * index);
    let stores: String = slots().map(|slot| format!("lload_0, lmul, dup2, lstore {slot},")).collect();
    let loads: String = slots().map(|slot| format!("lload {slot}, lxor,")).collect();
    format!(
        ".method static spill{count}(J)J, lload_0, {stores} invokestatic cases/Case.opaque()V, {loads} lreturn, .end"
    )
}

fn long_skip() -> String {
    let body = "dup, imul, iload_1, ixor,".repeat(5000);
    format!(
        ".method static skip(II)I, iload_0, iload_0, iconst_4, iand, ifeq Done, {body} Done:, ireturn, .end"
    )
}

/// Has an untaken branch for each argument below 50, and behind it a division by zero.
fn many_traps() -> String {
    let site = |key| {
        format!(
            "iload_0, bipush {key}, if_icmpne N{key}, iload_0, iload_0, bipush {key}, isub, idiv, ireturn, N{key}:,"
        )
    };
    format!(".method static many(I)I, {} iconst_0, ireturn, .end", (0..50).map(site).collect::<String>())
}
