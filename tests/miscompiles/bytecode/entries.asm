// The slot holds a reference unless the division throws. Then it holds an int that would be a wild pointer.
.class cases/OsrIgnoresASlotOfConflictingTypesCode
.method static loop(IZ)I
.locals divisor collect slot trips
    ldc "text"
    astore slot
Try:
    iconst_3
    iload divisor
    idiv
    istore trips
Tried:
    goto Loop
Caught:
    pop
    ldc 305419897
    istore slot
    iconst_4
    istore trips
Loop:
    iload collect
    ifeq Next
    invokestatic cases/Case.churn()V
Next:
    iinc divisor 5
    iinc trips -1
    iload trips
    ifgt Loop
    iload divisor
    ireturn
.catch java/lang/ArithmeticException Try Tried Caught
.end

.class cases/OsrDeclinesANonEmptyStackCode
.method static sum(I)I
.locals n
    iconst_0
Loop:
    iload n
    iadd
    iinc n -1
    iload n
    ifgt Loop
    ireturn
.end

.class cases/OsrDoesNotRepeatAnEffectBeforeTheBranchCode
.field static trips I
.method static count(J)I
.locals limit:2 i:2
    lconst_0
    lstore i
Loop:
    lload i
    lconst_1
    ladd
    dup2
    lstore i
    lload limit
    lcmp
    getstatic cases/OsrDoesNotRepeatAnEffectBeforeTheBranchCode.trips I
    iconst_1
    iadd
    putstatic cases/OsrDoesNotRepeatAnEffectBeforeTheBranchCode.trips I
    iflt Loop
    getstatic cases/OsrDoesNotRepeatAnEffectBeforeTheBranchCode.trips I
    ireturn
.end

.class cases/IrreducibleCoroutineResumesMidLoopCode
.field static steps I
.method static resume(II)I
.locals state n sum
    iconst_1
    istore sum
    iload state
    tableswitch 0 Top Second Third default Done
Top:
    iinc sum 7
Second:
    iload sum
    iload n
    imul
    istore sum
    getstatic cases/IrreducibleCoroutineResumesMidLoopCode.steps I
    iconst_1
    iadd
    putstatic cases/IrreducibleCoroutineResumesMidLoopCode.steps I
Third:
    iinc n -1
    iload n
    ifgt Top
Done:
    iload sum
    getstatic cases/IrreducibleCoroutineResumesMidLoopCode.steps I
    ixor
    ireturn
.end

.class cases/ReturnAddressSurvivesDeoptimizationCode
.method static twice()I
.locals back sum
    iconst_0
    istore sum
    jsr Add
    iinc sum 100
    jsr Add
    iload sum
    ireturn
Add:
    astore back
    invokestatic cases/Case.deoptimize()V
    iinc sum 1
    ret back
.end

// If any ret may return to any jsr, `reused` is live at the handler: first as a return address, then as an int.
.class cases/HandlerSeesAStaleReturnAddressOverwrittenCode
.method static divide(I)I
.locals divisor reused back
    jsr First
Try:
    bipush 100
    iload divisor
    idiv
    istore reused
    iconst_1
    iload divisor
    iconst_1
    isub
    idiv
    pop
Tried:
    jsr Second
    iload reused
    ireturn
Caught:
    pop
    jsr Third
    iconst_m1
    ireturn
First:
    astore reused
    ret reused
Second:
    astore back
    ret back
Third:
    astore back
    ret back
.catch java/lang/ArithmeticException Try Tried Caught
.end
