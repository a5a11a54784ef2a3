package seaway;

import static seaway.Jvmci.UNSAFE;

import java.lang.invoke.MethodHandle;
import jdk.vm.ci.hotspot.HotSpotObjectConstant;
import jdk.vm.ci.hotspot.HotSpotResolvedJavaField;
import jdk.vm.ci.hotspot.HotSpotResolvedObjectType;
import jdk.vm.ci.meta.JavaConstant;
import jdk.vm.ci.meta.MethodHandleAccessProvider;
import jdk.vm.ci.meta.ResolvedJavaField;
import seaway.Wire.Kind;

/** Answers questions about what objects hold. */
final class Heap {
    private Heap() {}

    static void valueAt(Channel in, Names names) {
        Object object = unwrap(names.getObject());
        long offset = in.get();
        names.put(switch (in.get()) {
            case Kind.BOOLEAN, Kind.BYTE -> JavaConstant.forInt(UNSAFE.getByteVolatile(object, offset));
            case Kind.CHAR -> JavaConstant.forInt(UNSAFE.getCharVolatile(object, offset));
            case Kind.SHORT -> JavaConstant.forInt(UNSAFE.getShortVolatile(object, offset));
            case Kind.INT -> JavaConstant.forInt(UNSAFE.getIntVolatile(object, offset));
            case Kind.LONG -> JavaConstant.forLong(UNSAFE.getLongVolatile(object, offset));
            case Kind.FLOAT -> JavaConstant.forFloat(UNSAFE.getFloatVolatile(object, offset));
            case Kind.DOUBLE -> JavaConstant.forDouble(UNSAFE.getDoubleVolatile(object, offset));
            default -> wrap(UNSAFE.getReferenceVolatile(object, offset));
        });
    }

    static void linkedMethod(Names names) {
        JavaConstant object = names.getObject();
        MethodHandleAccessProvider handles = Jvmci.CONSTANTS.getMethodHandleAccess();
        boolean isHandle = unwrap(object) instanceof MethodHandle;
        names.put(isHandle ? handles.resolveInvokeBasicTarget(object, true) : handles.resolveLinkToTarget(object));
    }

    static void instanceFields(Names names, Output out) {
        ResolvedJavaField[] fields = names.getType().getInstanceFields(true);
        boolean isPlain = true;
        for (ResolvedJavaField field : fields) {
            isPlain &= !field.isInternal();
        }
        out.put(isPlain);
        out.put(fields.length);
        for (ResolvedJavaField field : fields) {
            HotSpotResolvedObjectType holder = (HotSpotResolvedObjectType) field.getDeclaringClass();
            putField((HotSpotResolvedJavaField) field, field.getType().getName(), holder, names, out);
            names.put((JavaConstant) null);
        }
    }

    /** All of a field but its constant value. */
    static void putField(HotSpotResolvedJavaField field, String descriptor, HotSpotResolvedObjectType accessor,
            Names names, Output out) {
        names.put(field.getDeclaringClass());
        out.put(field.getName());
        out.put(descriptor.charAt(0));
        names.put(field.getType() instanceof HotSpotResolvedObjectType type ? type : Jvmci.loaded(descriptor, accessor));
        out.put(field.getOffset());
        out.put(field.getModifiers());
        out.put(field.isStable());
    }

    private static Object unwrap(JavaConstant constant) {
        return ((HotSpotObjectConstant) constant).asObject(Object.class);
    }

    private static JavaConstant wrap(Object object) {
        return object == null ? JavaConstant.NULL_POINTER : Jvmci.CONSTANTS.forObject(object);
    }
}
