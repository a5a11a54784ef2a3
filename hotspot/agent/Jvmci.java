package seaway;

import java.lang.reflect.Method;
import jdk.internal.misc.Unsafe;
import jdk.vm.ci.code.CodeCacheProvider;
import jdk.vm.ci.hotspot.HotSpotConstantReflectionProvider;
import jdk.vm.ci.hotspot.HotSpotJVMCIRuntime;
import jdk.vm.ci.hotspot.HotSpotResolvedObjectType;
import jdk.vm.ci.hotspot.HotSpotVMConfigAccess;
import jdk.vm.ci.meta.JavaType;
import jdk.vm.ci.meta.MetaAccessProvider;
import jdk.vm.ci.meta.ResolvedJavaMethod;

/** JVMCI's services, and the addresses that it keeps to itself. */
final class Jvmci {
    static final Unsafe UNSAFE = Unsafe.getUnsafe();
    static final HotSpotJVMCIRuntime RUNTIME = HotSpotJVMCIRuntime.runtime();
    static final HotSpotVMConfigAccess CONFIG = new HotSpotVMConfigAccess(RUNTIME.getConfigStore());
    static final MetaAccessProvider META = RUNTIME.getHostJVMCIBackend().getMetaAccess();
    static final CodeCacheProvider CODE_CACHE = RUNTIME.getHostJVMCIBackend().getCodeCache();
    static final HotSpotConstantReflectionProvider CONSTANTS =
            (HotSpotConstantReflectionProvider) RUNTIME.getHostJVMCIBackend().getConstantReflection();
    static final HotSpotResolvedObjectType OBJECT = type(Object.class);

    private static final long KLASS = privateField("HotSpotResolvedObjectTypeImpl", Release.KLASS_FIELD);
    private static final long METHOD_HANDLE = privateField("HotSpotResolvedJavaMethodImpl", Release.METHOD_FIELD);

    private Jvmci() {}

    static HotSpotResolvedObjectType type(Class<?> mirror) {
        return (HotSpotResolvedObjectType) META.lookupJavaType(mirror);
    }

    /** The class that a descriptor means to {@code accessor}, or null if it is primitive or not loaded. */
    static HotSpotResolvedObjectType loaded(String descriptor, HotSpotResolvedObjectType accessor) {
        if (descriptor.length() == 1) {
            return null;
        }
        JavaType type = RUNTIME.lookupType(descriptor, accessor, false);
        if (type instanceof HotSpotResolvedObjectType found) {
            return found;
        }
        // No loader can have its own version of a java.* class that the boot loader has defined.
        boolean isShared = descriptor.startsWith("Ljava/", descriptor.lastIndexOf('[') + 1);
        return isShared && accessor != OBJECT ? loaded(descriptor, OBJECT) : null;
    }

    static long address(HotSpotResolvedObjectType type) {
        return UNSAFE.getLong(type, KLASS);
    }

    static long address(ResolvedJavaMethod method) {
        return UNSAFE.getLong(UNSAFE.getLong(method, METHOD_HANDLE));
    }

    /** The offset of a field in one of the VM's C++ classes. */
    static int offset(String field) {
        return CONFIG.getFieldOffset(field, Integer.class);
    }

    static long privateField(String className, String field) {
        return UNSAFE.objectFieldOffset(privateClass(className), field);
    }

    /** One of the methods through which JVMCI calls the VM. */
    static Method vmMethod(String name, Class<?>... parameters) {
        try {
            Method method = privateClass("CompilerToVM").getDeclaredMethod(name, parameters);
            method.setAccessible(true);
            avoidMethodHandles(method);
            return method;
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    /**
     * Later JDKs would call it through a method handle. Making the first one takes long, and initialises many classes
     * that a full heap could spoil for the program.
     */
    private static void avoidMethodHandles(Method method) throws InstantiationException {
        Class<?> type = Class.forName(Object.class.getModule(), "jdk.internal.reflect.DirectMethodHandleAccessor$NativeAccessor");
        if (type != null) {
            Object accessor = UNSAFE.allocateInstance(type);
            UNSAFE.putReference(accessor, UNSAFE.objectFieldOffset(type, "method"), method);
            UNSAFE.putReference(method, UNSAFE.objectFieldOffset(Method.class, "methodAccessor"), accessor);
        }
    }

    static Class<?> privateClass(String name) {
        return Class.forName(HotSpotJVMCIRuntime.class.getModule(), "jdk.vm.ci.hotspot.".concat(name));
    }
}
