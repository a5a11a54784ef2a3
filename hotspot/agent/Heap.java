package seaway;

import static seaway.Jvmci.UNSAFE;

import java.lang.invoke.MethodHandle;
import java.util.HashMap;
import java.util.Map;
import jdk.vm.ci.hotspot.HotSpotObjectConstant;
import jdk.vm.ci.hotspot.HotSpotResolvedJavaField;
import jdk.vm.ci.hotspot.HotSpotResolvedObjectType;
import jdk.vm.ci.meta.JavaConstant;
import jdk.vm.ci.meta.MethodHandleAccessProvider;
import jdk.vm.ci.meta.ResolvedJavaField;
import jdk.vm.ci.meta.ResolvedJavaMethod;
import jdk.vm.ci.meta.ResolvedJavaType;
import seaway.Wire.Kind;

/** Answers questions about what objects hold. */
final class Heap {
    private static final Map<String, Object> SHARED_EXCEPTIONS = new HashMap<>();

    private Heap() {}

    static JavaConstant valueAt(JavaConstant holder, long offset, int kind) {
        Object object = unwrap(holder);
        return switch (kind) {
            case Kind.BOOLEAN, Kind.BYTE -> JavaConstant.forInt(UNSAFE.getByteVolatile(object, offset));
            case Kind.CHAR -> JavaConstant.forInt(UNSAFE.getCharVolatile(object, offset));
            case Kind.SHORT -> JavaConstant.forInt(UNSAFE.getShortVolatile(object, offset));
            case Kind.INT -> JavaConstant.forInt(UNSAFE.getIntVolatile(object, offset));
            case Kind.LONG -> JavaConstant.forLong(UNSAFE.getLongVolatile(object, offset));
            case Kind.FLOAT -> JavaConstant.forFloat(UNSAFE.getFloatVolatile(object, offset));
            case Kind.DOUBLE -> JavaConstant.forDouble(UNSAFE.getDoubleVolatile(object, offset));
            default -> wrap(UNSAFE.getReferenceVolatile(object, offset));
        };
    }

    static ResolvedJavaMethod linkedMethod(JavaConstant object) {
        MethodHandleAccessProvider handles = Jvmci.CONSTANTS.getMethodHandleAccess();
        boolean isHandle = unwrap(object) instanceof MethodHandle;
        return isHandle ? handles.resolveInvokeBasicTarget(object, true) : handles.resolveLinkToTarget(object);
    }

    /** With no constructor run, it has no stack trace, and takes neither one nor a cause later. */
    static synchronized JavaConstant sharedException(String name) throws ReflectiveOperationException {
        Object exception = SHARED_EXCEPTIONS.get(name);
        if (exception == null) {
            exception = UNSAFE.allocateInstance(Class.forName(name));
            SHARED_EXCEPTIONS.put(name, exception);
        }
        return wrap(exception);
    }

    /** Null if the VM has added fields of its own. */
    static Wire.Field[] instanceFields(ResolvedJavaType type, Names names) {
        ResolvedJavaField[] fields = type.getInstanceFields(true);
        Wire.Field[] described = new Wire.Field[fields.length];
        for (int i = 0; i < fields.length; i++) {
            HotSpotResolvedJavaField field = (HotSpotResolvedJavaField) fields[i];
            if (field.isInternal()) {
                return null;
            }
            HotSpotResolvedObjectType holder = (HotSpotResolvedObjectType) field.getDeclaringClass();
            described[i] = describe(field, field.getType().getName(), holder, null, names);
        }
        return described;
    }

    static Wire.Field describe(HotSpotResolvedJavaField field, String descriptor, HotSpotResolvedObjectType accessor,
            JavaConstant constant, Names names) {
        ResolvedJavaType type = field.getType() instanceof HotSpotResolvedObjectType it ? it : Jvmci.loaded(descriptor, accessor);
        Wire.DeclaredType declared = new Wire.DeclaredType(descriptor.charAt(0), names.id(type));
        return new Wire.Field(names.id(field.getDeclaringClass()), field.getName(), declared, field.getOffset(),
                field.getModifiers(), field.isStable(), names.literal(constant));
    }

    private static Object unwrap(JavaConstant constant) {
        return ((HotSpotObjectConstant) constant).asObject(Object.class);
    }

    private static JavaConstant wrap(Object object) {
        return object == null ? JavaConstant.NULL_POINTER : Jvmci.CONSTANTS.forObject(object);
    }
}
