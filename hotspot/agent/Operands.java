package seaway;

import jdk.vm.ci.hotspot.HotSpotConstantPool;
import jdk.vm.ci.hotspot.HotSpotResolvedJavaField;
import jdk.vm.ci.hotspot.HotSpotResolvedJavaMethod;
import jdk.vm.ci.hotspot.HotSpotResolvedObjectType;
import jdk.vm.ci.meta.JavaConstant;
import jdk.vm.ci.meta.JavaKind;
import jdk.vm.ci.meta.JavaType;
import jdk.vm.ci.meta.ResolvedJavaMethod;
import jdk.vm.ci.meta.ResolvedJavaType;
import seaway.Wire.ItemKind;
import seaway.Wire.Link;

/**
 * Resolves what one method's instructions refer to, with the VM's own link-time checks, but without loading the
 * classes named, initialising any or running a bootstrap method.
 */
final class Operands {
    /** By the operand of {@code newarray}, from 4. */
    private static final String[] PRIMITIVE_ARRAYS = {"[Z", "[C", "[F", "[D", "[B", "[S", "[I", "[J"};
    private static final HotSpotResolvedObjectType SYSTEM = Jvmci.type(System.class);

    private final Names names;
    private final HotSpotResolvedJavaMethod method;
    private final HotSpotResolvedObjectType accessor;
    private final Pool pool;

    Operands(Names names, HotSpotResolvedJavaMethod method) {
        this.names = names;
        this.method = method;
        accessor = method.getDeclaringClass();
        pool = new Pool((HotSpotConstantPool) method.getConstantPool());
    }

    Link[] resolve(Wire.Item[] items) throws ReflectiveOperationException {
        Link[] links = new Link[items.length];
        for (int i = 0; i < links.length; i++) {
            links[i] = resolve(items[i].kind(), items[i].index());
        }
        return links;
    }

    private Link resolve(int kind, int index) throws ReflectiveOperationException {
        return switch (kind) {
            case ItemKind.LDC -> constantLink(index);
            case ItemKind.GET_STATIC, ItemKind.PUT_STATIC, ItemKind.GET_FIELD, ItemKind.PUT_FIELD -> fieldLink(kind, index);
            case ItemKind.INVOKE_VIRTUAL, ItemKind.INVOKE_SPECIAL, ItemKind.INVOKE_STATIC, ItemKind.INVOKE_INTERFACE,
                    ItemKind.INVOKE_DYNAMIC -> calleeLink(kind, index);
            case ItemKind.CLASS, ItemKind.NEW_REFERENCE_ARRAY -> classLink(index, kind == ItemKind.NEW_REFERENCE_ARRAY);
            case ItemKind.NEW_ARRAY -> link(Jvmci.loaded(PRIMITIVE_ARRAYS[index - 4], Jvmci.OBJECT));
            case ItemKind.PARAMETER -> link(Jvmci.loaded(method.getSignature().getParameterType(index, null).getName(), accessor));
            case ItemKind.PROFILE_ROW -> link(Bodies.profiledClass(method, index));
            default -> throw new IllegalArgumentException("unknown kind of operand");
        };
    }

    private Link link(ResolvedJavaType type) {
        int id = names.id(type);
        return id == Wire.NONE ? new Link.Absent() : new Link.Class(id);
    }

    /** Null unless it is loaded and accessible. An entry that failed once must fail for ever. */
    private HotSpotResolvedObjectType classAt(int index) {
        int tag = pool.tag(index);
        JavaType type = tag == Pool.CLASS || tag == Pool.UNRESOLVED_CLASS ? pool.jvmci.lookupType(index, -1) : null;
        return type instanceof HotSpotResolvedObjectType resolved ? resolved : null;
    }

    private Link classLink(int index, boolean wantsArray) {
        HotSpotResolvedObjectType type = classAt(index);
        return type == null ? unresolved(index, "", "L") : link(wantsArray ? type.getArrayClass() : type);
    }

    private Link constantLink(int index) {
        int tag = pool.tag(index);
        JavaConstant constant = null;
        switch (tag) {
            case Pool.INTEGER, Pool.FLOAT, Pool.LONG, Pool.DOUBLE, Pool.STRING -> constant = lookupConstant(index);
            case Pool.METHOD_HANDLE, Pool.METHOD_TYPE, Pool.DYNAMIC -> constant = Release.hasValue(pool, index) ? lookupConstant(index) : null;
            default -> {
                HotSpotResolvedObjectType type = classAt(index);
                constant = type == null ? null : Jvmci.CONSTANTS.asJavaClass(type);
            }
        }
        boolean isDynamic = tag == Pool.DYNAMIC || tag == Pool.FAILED_DYNAMIC;
        if (constant != null) {
            // Early updates of JDK 17 leave a primitive dynamic constant in its box.
            boolean isBoxed = isDynamic && constant.getJavaKind() == JavaKind.Object && pool.descriptorOf(pool.entry(index)).length() == 1;
            JavaConstant value = isBoxed ? Jvmci.CONSTANTS.unboxPrimitive(constant) : constant;
            return value == null ? new Link.Absent() : new Link.Constant(names.literal(value));
        }
        if (isDynamic) {
            return unresolved(0, pool.nameOf(pool.entry(index)), pool.descriptorOf(pool.entry(index)));
        }
        return tag == Pool.UNRESOLVED_CLASS ? unresolved(index, "", "L") : unresolved(0, "constant", "L");
    }

    private JavaConstant lookupConstant(int index) {
        // A dynamic constant whose value is null may come back as no constant at all.
        return pool.jvmci.lookupConstant(index) instanceof JavaConstant constant ? constant : JavaConstant.NULL_POINTER;
    }

    private Link fieldLink(int opcode, int operand) throws ReflectiveOperationException {
        int member = Release.member(pool, operand, opcode);
        String descriptor = pool.descriptorOf(member);
        Object found = classAt(Pool.classOf(member)) == null ? null : pool.jvmci.lookupField(operand, method, opcode);
        if (!(found instanceof HotSpotResolvedJavaField field)) {
            return unresolved(Pool.classOf(member), pool.nameOf(member), descriptor);
        }
        JavaConstant constant = isConstant(field, pool.nameOf(member)) ? Jvmci.CONSTANTS.readFieldValue(field, null) : null;
        return new Link.Field(Heap.describe(field, descriptor, accessor, constant, names));
    }

    private static boolean isConstant(HotSpotResolvedJavaField field, String name) {
        if (!field.isStatic() || !field.isFinal() || Release.maybeSetLate(field)) {
            return false;
        }
        return field.getDeclaringClass() != SYSTEM || !(name.equals("in") || name.equals("out") || name.equals("err"));
    }

    private Link calleeLink(int opcode, int operand) throws ReflectiveOperationException {
        int member = Release.member(pool, operand, opcode);
        boolean isDynamic = opcode == ItemKind.INVOKE_DYNAMIC;
        HotSpotResolvedObjectType named = isDynamic ? null : classAt(Pool.classOf(member));
        String descriptor = pool.descriptorOf(member);
        Object found = isDynamic || named != null ? pool.jvmci.lookupMethod(operand, opcode) : null;
        if (!(found instanceof ResolvedJavaMethod callee)) {
            return unresolved(isDynamic ? 0 : Pool.classOf(member), pool.nameOf(member), descriptor);
        }
        // An adapter's own result is erased, so the site's is the one to give.
        String result = descriptor.substring(resultStart(descriptor));
        boolean isAdapter = opcode != ItemKind.INVOKE_STATIC && callee.isStatic();
        return new Link.Callee(names.id(callee), names.id(isDynamic ? callee.getDeclaringClass() : named),
                new Wire.DeclaredType(result.charAt(0), names.id(Jvmci.loaded(result, accessor))),
                names.literal(isAdapter ? pool.jvmci.lookupAppendix(operand, opcode) : null));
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
    private Link unresolved(int classIndex, String member, String descriptor) {
        return new Link.Unresolved(classIndex == 0 ? "" : pool.jvmci.lookupType(classIndex, -1).getName(), member, descriptor);
    }
}
