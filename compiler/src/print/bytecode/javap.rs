//! Instructions as javap spells them. A local's name follows in parentheses.

use std::sync::LazyLock;

use seaway_vm::Bci;
use seaway_vm::bytecode::Instruction;

use crate::print::{constant, joined};
use crate::typeflow::Bytecode;

const BY_OPCODE: &str = "\
    nop aconst_null iconst_m1 iconst_0 iconst_1 iconst_2 iconst_3 iconst_4 iconst_5 lconst_0 lconst_1 \
    fconst_0 fconst_1 fconst_2 dconst_0 dconst_1 bipush sipush ldc ldc_w ldc2_w iload lload fload dload \
    aload iload_0 iload_1 iload_2 iload_3 lload_0 lload_1 lload_2 lload_3 fload_0 fload_1 fload_2 fload_3 \
    dload_0 dload_1 dload_2 dload_3 aload_0 aload_1 aload_2 aload_3 iaload laload faload daload aaload \
    baload caload saload istore lstore fstore dstore astore istore_0 istore_1 istore_2 istore_3 lstore_0 \
    lstore_1 lstore_2 lstore_3 fstore_0 fstore_1 fstore_2 fstore_3 dstore_0 dstore_1 dstore_2 dstore_3 \
    astore_0 astore_1 astore_2 astore_3 iastore lastore fastore dastore aastore bastore castore sastore pop \
    pop2 dup dup_x1 dup_x2 dup2 dup2_x1 dup2_x2 swap iadd ladd fadd dadd isub lsub fsub dsub imul lmul fmul \
    dmul idiv ldiv fdiv ddiv irem lrem frem drem ineg lneg fneg dneg ishl lshl ishr lshr iushr lushr iand \
    land ior lor ixor lxor iinc i2l i2f i2d l2i l2f l2d f2i f2l f2d d2i d2l d2f i2b i2c i2s lcmp fcmpl fcmpg \
    dcmpl dcmpg ifeq ifne iflt ifge ifgt ifle if_icmpeq if_icmpne if_icmplt if_icmpge if_icmpgt if_icmple \
    if_acmpeq if_acmpne goto jsr ret tableswitch lookupswitch ireturn lreturn freturn dreturn areturn return \
    getstatic putstatic getfield putfield invokevirtual invokespecial invokestatic invokeinterface \
    invokedynamic new newarray anewarray arraylength athrow checkcast instanceof monitorenter monitorexit \
    wide multianewarray ifnull ifnonnull goto_w jsr_w";

static MNEMONICS: LazyLock<Vec<&str>> = LazyLock::new(|| BY_OPCODE.split(' ').collect());

pub(super) fn describe(code: &Bytecode, instruction: &Instruction, bci: Bci, next: Bci) -> String {
    use Instruction::*;
    let mnemonic_at = |bci: Bci| MNEMONICS[usize::from(code.body.code[bci as usize])];
    let mnemonic = match mnemonic_at(bci) {
        "wide" => format!("{}_w", mnemonic_at(bci + 1)),
        mnemonic => mnemonic.to_owned(),
    };
    let is_one_byte = next == bci + 1;
    let name = |local: u16, bci| {
        code.body.local_name(local.into(), bci).map(|name| format!(" ({name})")).unwrap_or_default()
    };
    let local =
        |local, bci| if is_one_byte { name(local, bci) } else { format!(" {local}{}", name(local, bci)) };
    let operands = match *instruction {
        Push(value) if !is_one_byte => format!(" {}", constant(code.vm, value)),
        Load(_, slot) | Ret(slot) => local(slot, bci),
        // A variable's scope begins after the store that initialises it.
        Store(_, slot) => local(slot, next),
        Increment(slot, amount) => format!(" {slot}, {amount}{}", name(slot, bci)),
        IfCompare(_, _, target) | IfZero(_, _, target) | Goto(target) | Jsr(target) => format!(" {target}"),
        Switch(ref switch) => {
            let cases = switch.cases.iter().map(|(key, target)| format!("{key}: {target}"));
            format!(" {}", joined(cases.chain([format!("default: {}", switch.default)]), ", "))
        }
        NewArray { dimensions } if mnemonic == "multianewarray" => format!(" {dimensions}"),
        _ => String::new(),
    };
    mnemonic + &operands
}
