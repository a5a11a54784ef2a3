// No store or return here narrows its value first.
.class cases/NarrowStoresTruncateCode
.method static fields(Lcases/Narrow;I)I
.locals it x
    iconst_0
    bipush 31
    imul
    aload it
    dup
    iload x
    putfield cases/Narrow.truth Z
    getfield cases/Narrow.truth Z
    iadd
    bipush 31
    imul
    aload it
    dup
    iload x
    putfield cases/Narrow.small B
    getfield cases/Narrow.small B
    iadd
    bipush 31
    imul
    aload it
    dup
    iload x
    putfield cases/Narrow.letter C
    getfield cases/Narrow.letter C
    iadd
    bipush 31
    imul
    aload it
    dup
    iload x
    putfield cases/Narrow.medium S
    getfield cases/Narrow.medium S
    iadd
    ireturn
.end

.method static elements(Lcases/Narrow;I)I
.locals it x
    iconst_0
    bipush 31
    imul
    iconst_1
    newarray boolean
    iconst_0
    dup2
    iload x
    bastore
    baload
    iadd
    bipush 31
    imul
    iconst_1
    newarray byte
    iconst_0
    dup2
    iload x
    bastore
    baload
    iadd
    bipush 31
    imul
    iconst_1
    newarray char
    iconst_0
    dup2
    iload x
    castore
    caload
    iadd
    bipush 31
    imul
    iconst_1
    newarray short
    iconst_0
    dup2
    iload x
    sastore
    saload
    iadd
    ireturn
.end

.method static results(Lcases/Narrow;I)I
.locals it x
    iconst_0
    bipush 31
    imul
    iload x
    invokestatic cases/NarrowStoresTruncateCode.truth(I)Z
    iadd
    bipush 31
    imul
    iload x
    invokestatic cases/NarrowStoresTruncateCode.small(I)B
    iadd
    bipush 31
    imul
    iload x
    invokestatic cases/NarrowStoresTruncateCode.letter(I)C
    iadd
    bipush 31
    imul
    iload x
    invokestatic cases/NarrowStoresTruncateCode.medium(I)S
    iadd
    ireturn
.end

.method static truth(I)Z
    iload_0
    ireturn
.end

.method static small(I)B
    iload_0
    ireturn
.end

.method static letter(I)C
    iload_0
    ireturn
.end

.method static medium(I)S
    iload_0
    ireturn
.end

.class cases/RebuiltNarrowFieldIsTruncatedCode
.method static merge(IIZ)I
.locals way x leave it
    new cases/Narrow
    dup
    invokespecial cases/Narrow.<init>()V
    astore it
    iload way
    ifeq Other
    aload it
    iload x
    putfield cases/Narrow.small B
    goto Merged
Other:
    aload it
    sipush 1000
    putfield cases/Narrow.small B
Merged:
    iload leave
    ifeq Read
    invokestatic cases/Case.deoptimize()V
Read:
    aload it
    getfield cases/Narrow.small B
    ireturn
.end
