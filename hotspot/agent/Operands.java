package seaway;

import static seaway.Jvmci.UNSAFE;

import jdk.vm.ci.hotspot.HotSpotConstantPool;
import jdk.vm.ci.hotspot.HotSpotResolvedJavaField;
import jdk.vm.ci.hotspot.HotSpotResolvedJavaMethod;
import jdk.vm.ci.hotspot.HotSpotResolvedObjectType;
import jdk.vm.ci.meta.JavaConstant;
import jdk.vm.ci.meta.JavaKind;
import jdk.vm.ci.meta.JavaType;
import jdk.vm.ci.meta.ResolvedJavaMethod;

/**
 * Resolves what one method's instructions refer to, with the VM's own link-time checks, but without loading the
 * classes named, initialising any or running a bootstrap method. Each answer opens with whether it is resolved.
 */
final class Operands {
    // Opcodes stand for themselves, LDC for its wide forms too, and CLASS for any class entry.
    private static final int LDC = 18, GETSTATIC = 178, PUTSTATIC = 179, GETFIELD = 180, PUTFIELD = 181,
            INVOKEVIRTUAL = 182, INVOKESPECIAL = 183, INVOKESTATIC = 184, INVOKEINTERFACE = 185,
            INVOKEDYNAMIC = 186, CLASS = 187, NEWARRAY = 188, ANEWARRAY = 189, PARAMETER = 256, PROFILE_ROW = 257;

    /** By the operand of {@code newarray}, from 4. */
    private static final String[] PRIMITIVE_ARRAYS = {"[Z", "[C", "[F", "[D", "[B", "[S", "[I", "[J"};
    private static final long FIELD_FLAGS = Jvmci.privateField("HotSpotResolvedJavaFieldImpl", "modifiers");
    /** Class files before version 53 may set a final field outside its initialiser. */
    private static final int IS_SET_LATE = Jvmci.CONFIG.getConstant("JVM_ACC_FIELD_INITIALIZED_FINAL_UPDATE", Integer.class);
    private static final HotSpotResolvedObjectType SYSTEM = Jvmci.type(System.class);

    private final Channel channel;
    private final Output out;
    private final Names names;
    private final HotSpotResolvedJavaMethod method;
    private final HotSpotResolvedObjectType accessor;
    private final Pool pool;

    Operands(Channel channel, Names names) {
        this.channel = channel;
        this.names = names;
        out = channel.answer;
        method = names.getMethod();
        accessor = method.getDeclaringClass();
        pool = new Pool((HotSpotConstantPool) method.getConstantPool());
    }

    void resolveAll() throws ReflectiveOperationException {
        for (int count = channel.get(); count > 0; count--) {
            int kind = channel.get();
            int index = channel.get();
            switch (kind) {
                case LDC -> putConstant(index);
                case GETSTATIC, PUTSTATIC, GETFIELD, PUTFIELD -> putField(kind, index);
                case INVOKEVIRTUAL, INVOKESPECIAL, INVOKESTATIC, INVOKEINTERFACE, INVOKEDYNAMIC -> putCallee(kind, index);
                case CLASS, ANEWARRAY -> putClass(index, kind == ANEWARRAY);
                case NEWARRAY -> {
                    out.put(true);
                    names.put(Jvmci.loaded(PRIMITIVE_ARRAYS[index - 4], Jvmci.OBJECT));
                }
                case PARAMETER -> names.put(Jvmci.loaded(method.getSignature().getParameterType(index, null).getName(), accessor));
                case PROFILE_ROW -> names.put(Bodies.profiledClass(method, index));
                default -> throw new IllegalArgumentException("unknown kind of operand");
            }
        }
    }

    /** Null unless it is loaded and accessible. An entry that failed once must fail for ever. */
    private HotSpotResolvedObjectType classAt(int index) {
        int tag = pool.tag(index);
        JavaType type = tag == Pool.CLASS || tag == Pool.UNRESOLVED_CLASS ? pool.jvmci.lookupType(index, -1) : null;
        return type instanceof HotSpotResolvedObjectType resolved ? resolved : null;
    }

    private void putClass(int index, boolean wantsArray) {
        HotSpotResolvedObjectType type = classAt(index);
        if (type == null) {
            putUnresolved(index, "", "L");
        } else {
            out.put(true);
            names.put(wantsArray ? type.getArrayClass() : type);
        }
    }

    private void putConstant(int index) {
        int tag = pool.tag(index);
        JavaConstant constant = null;
        switch (tag) {
            case Pool.INTEGER, Pool.FLOAT, Pool.LONG, Pool.DOUBLE, Pool.STRING -> constant = lookupConstant(index);
            case Pool.METHOD_HANDLE, Pool.METHOD_TYPE, Pool.DYNAMIC -> constant = pool.hasValue(index) ? lookupConstant(index) : null;
            default -> {
                HotSpotResolvedObjectType type = classAt(index);
                constant = type == null ? null : Jvmci.CONSTANTS.asJavaClass(type);
            }
        }
        boolean isDynamic = tag == Pool.DYNAMIC || tag == Pool.FAILED_DYNAMIC;
        if (constant != null) {
            // Early updates of JDK 17 leave a primitive dynamic constant in its box.
            boolean isBoxed = isDynamic && constant.getJavaKind() == JavaKind.Object && pool.descriptorOf(index).length() == 1;
            out.put(true);
            names.put(isBoxed ? Jvmci.CONSTANTS.unboxPrimitive(constant) : constant);
        } else if (isDynamic) {
            putUnresolved(0, pool.nameOf(index), pool.descriptorOf(index));
        } else if (tag == Pool.UNRESOLVED_CLASS) {
            putUnresolved(index, "", "L");
        } else {
            putUnresolved(0, "constant", "L");
        }
    }

    private JavaConstant lookupConstant(int index) {
        // A dynamic constant whose value is null may come back as no constant at all.
        return pool.jvmci.lookupConstant(index) instanceof JavaConstant constant ? constant : JavaConstant.NULL_POINTER;
    }

    private void putField(int opcode, int operand) {
        int index = pool.jvmci.rawIndexToConstantPoolIndex(operand, opcode);
        String descriptor = pool.descriptorOf(index);
        Object found = classAt(pool.classOf(index)) == null ? null : pool.jvmci.lookupField(operand, method, opcode);
        if (!(found instanceof HotSpotResolvedJavaField field)) {
            putUnresolved(pool.classOf(index), pool.nameOf(index), descriptor);
            return;
        }
        String name = pool.nameOf(index);
        out.put(true);
        Heap.putField(field, descriptor, accessor, names, out);
        names.put(isConstant(field, name) ? Jvmci.CONSTANTS.readFieldValue(field, null) : null);
    }

    private static boolean isConstant(HotSpotResolvedJavaField field, String name) {
        if (!field.isStatic() || !field.isFinal() || (UNSAFE.getInt(field, FIELD_FLAGS) & IS_SET_LATE) != 0) {
            return false;
        }
        return field.getDeclaringClass() != SYSTEM || !(name.equals("in") || name.equals("out") || name.equals("err"));
    }

    private void putCallee(int opcode, int operand) {
        int index = pool.jvmci.rawIndexToConstantPoolIndex(operand, opcode);
        boolean isDynamic = opcode == INVOKEDYNAMIC;
        HotSpotResolvedObjectType named = isDynamic ? null : classAt(pool.classOf(index));
        String descriptor = pool.descriptorOf(index);
        Object found = isDynamic || named != null ? pool.jvmci.lookupMethod(operand, opcode) : null;
        if (!(found instanceof ResolvedJavaMethod callee)) {
            putUnresolved(isDynamic ? 0 : pool.classOf(index), pool.nameOf(index), descriptor);
            return;
        }
        // An adapter's own result is erased, so the site's is the one to give.
        String result = descriptor.substring(resultStart(descriptor));
        boolean isAdapter = opcode != INVOKESTATIC && callee.isStatic();
        out.put(true);
        names.put(callee);
        names.put(isDynamic ? callee.getDeclaringClass() : named);
        out.put(result.charAt(0));
        names.put(Jvmci.loaded(result, accessor));
        names.put(isAdapter ? pool.jvmci.lookupAppendix(operand, opcode) : null);
    }

    /** A class's name may hold a parenthesis. */
    private static int resultStart(String descriptor) {
        int at = 1;
        while (descriptor.charAt(at) != ')') {
            at = descriptor.charAt(at) == 'L' ? descriptor.indexOf(';', at) + 1 : at + 1;
        }
        return at + 1;
    }

    /** The class's index is zero if there is none. */
    private void putUnresolved(int classIndex, String member, String descriptor) {
        out.put(false);
        out.put(classIndex == 0 ? "" : pool.jvmci.lookupType(classIndex, -1).getName());
        out.put(member);
        out.put(descriptor);
    }
}
