package seaway;

import static seaway.Jvmci.UNSAFE;
import static seaway.Wire.NONE;

import java.lang.reflect.Array;
import jdk.vm.ci.hotspot.HotSpotObjectConstant;
import jdk.vm.ci.hotspot.HotSpotResolvedJavaMethod;
import jdk.vm.ci.hotspot.HotSpotResolvedObjectType;
import jdk.vm.ci.meta.JavaConstant;
import jdk.vm.ci.meta.ResolvedJavaMethod;
import jdk.vm.ci.meta.ResolvedJavaType;
import seaway.Wire.Definition;
import seaway.Wire.Literal;

/**
 * Translates between the VM's things and the ids on one channel, and describes each id the first time it is sent.
 *
 * <p>Class and method ids are shared by all channels. An object's handle lasts for one compilation: it is an index
 * into {@link #objects} or, for a mirror, the complement of its class's id.
 */
final class Names {
    /** The compiler named a class that has since been unloaded. */
    static final class Unloaded extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private static final int LABEL_LENGTH = 60;
    private static final int CONST_METHOD = Jvmci.offset("Method::_constMethod");
    private static final int CODE_SIZE = Jvmci.offset("ConstMethod::_code_size");

    static final IdTable CLASSES = new IdTable();
    private static final IdTable METHODS = new IdTable();

    /** JVMCI holds its types weakly, and they hold their methods. This makes each last as long as its class. */
    private static final ClassValue<Object[]> ANCHORS = new ClassValue<>() {
        @Override
        protected Object[] computeValue(Class<?> mirror) {
            return new Object[1];
        }
    };

    private final Channel channel;
    private final int channelIndex;
    private int sweepsSeen;
    private Object[] objects = new Object[64];
    private int objectCount;
    /** The classes that this compilation has been told of, which must stay loaded until it ends. */
    private Object[] pinned = new Object[256];
    private int pinnedCount;

    Names(Channel channel, int channelIndex) {
        this.channel = channel;
        this.channelIndex = channelIndex;
    }

    /** Once many classes have been unloaded, each channel starts afresh, so that neither side's tables grow for ever. */
    void beginCompilation() {
        CLASSES.sweep();
        int[] unloadedMethods = METHODS.sweep();
        int sweeps = CLASSES.sweeps() + METHODS.sweeps();
        if (sweeps == sweepsSeen) {
            return;
        }
        send(new Definition.Forget(unloadedMethods));
        CLASSES.markAllUnknown(channelIndex);
        METHODS.markAllUnknown(channelIndex);
        sweepsSeen = sweeps;
    }

    void endCompilation() {
        while (objectCount > 0) {
            objects[--objectCount] = null;
        }
        while (pinnedCount > 0) {
            pinned[--pinnedCount] = null;
        }
    }

    HotSpotResolvedObjectType type(int id) {
        return (HotSpotResolvedObjectType) alive(CLASSES.get(id));
    }

    HotSpotResolvedJavaMethod method(int id) {
        return (HotSpotResolvedJavaMethod) alive(METHODS.get(id));
    }

    JavaConstant object(int handle) {
        return handle < 0 ? Jvmci.CONSTANTS.asJavaClass(type(~handle)) : Jvmci.CONSTANTS.forObject(objects[handle]);
    }

    JavaConstant constant(Literal literal) {
        if (literal instanceof Literal.Int it) {
            return JavaConstant.forInt(it.value());
        } else if (literal instanceof Literal.Object it) {
            return object(it.handle());
        } else if (literal instanceof Literal.Long it) {
            return JavaConstant.forLong(it.value());
        } else if (literal instanceof Literal.Float it) {
            return JavaConstant.forFloat(Float.intBitsToFloat(it.bits()));
        } else if (literal instanceof Literal.Double it) {
            return JavaConstant.forDouble(Double.longBitsToDouble(it.bits()));
        }
        return JavaConstant.NULL_POINTER;
    }

    /** Null for no constant. */
    Literal literal(JavaConstant constant) {
        if (constant == null) {
            return null;
        }
        return switch (constant.getJavaKind().getTypeChar()) {
            case 'J' -> new Literal.Long(constant.asLong());
            case 'F' -> new Literal.Float(Float.floatToRawIntBits(constant.asFloat()));
            case 'D' -> new Literal.Double(Double.doubleToRawLongBits(constant.asDouble()));
            case 'A' -> constant.isNull()
                    ? new Literal.Null()
                    : new Literal.Object(handle(((HotSpotObjectConstant) constant).asObject(Object.class)));
            default -> new Literal.Int(constant.asInt());
        };
    }

    /** None for null or a primitive type. */
    int id(ResolvedJavaType any) {
        if (!(any instanceof HotSpotResolvedObjectType type)) {
            return NONE;
        }
        pinned = withRoom(pinned, pinnedCount);
        pinned[pinnedCount++] = type;
        IdTable.Entry entry = CLASSES.number(type, Jvmci.address(type));
        if (!entry.isKnownOn(channelIndex)) {
            ANCHORS.get(Jvmci.RUNTIME.getMirror(type))[0] = type;
            define(type, entry.id);
            CLASSES.markKnown(entry, channelIndex);
        }
        return entry.id;
    }

    private void define(HotSpotResolvedObjectType type, int id) {
        int superclass = id(type.isInterface() ? Jvmci.OBJECT : type.getSuperclass());
        int component = id(type.getComponentType());
        ResolvedJavaType[] interfaces = type.getInterfaces();
        int[] interfaceIds = new int[interfaces.length];
        for (int i = 0; i < interfaces.length; i++) {
            interfaceIds[i] = id(interfaces[i]);
        }
        Class<?> mirror = Jvmci.RUNTIME.getMirror(type);
        send(new Definition.Class(new Wire.ClassDescription(id, type.getName(), superclass, component,
                type.getModifiers(), type.hasFinalizer(), mirror.isHidden(), mirror.getClassLoader() != null,
                type.isInitialized(), type.layoutHelper(), type.superCheckOffset(), interfaceIds)));
    }

    /** None for null. */
    int id(ResolvedJavaMethod any) {
        if (!(any instanceof HotSpotResolvedJavaMethod method)) {
            return NONE;
        }
        int holder = id(method.getDeclaringClass());
        long address = Jvmci.address(method);
        IdTable.Entry entry = METHODS.number(method, address);
        if (!entry.isKnownOn(channelIndex)) {
            // JVMCI withholds the size until the holder is linked.
            long constMethod = UNSAFE.getLong(address + CONST_METHOD);
            int codeSize = UNSAFE.getChar(constMethod + CODE_SIZE);
            boolean neverInline = method.hasNeverInlineDirective() || Release.changesCurrentThread(constMethod);
            send(new Definition.Method(new Wire.MethodDescription(entry.id, holder, method.getName(),
                    method.getSignature().toMethodDescriptor(), method.getModifiers(), codeSize,
                    method.isForceInline(), neverInline, method.hasReservedStackAccess())));
            METHODS.markKnown(entry, channelIndex);
        }
        return entry.id;
    }

    private int handle(Object object) {
        if (object instanceof Class<?> mirror && !mirror.isPrimitive()) {
            return ~id(Jvmci.type(mirror));
        }
        // A hash table would give the program's objects identity hashes.
        for (int i = 0; i < objectCount; i++) {
            if (objects[i] == object) {
                return i;
            }
        }
        int type = id(Jvmci.type(object.getClass()));
        objects = withRoom(objects, objectCount);
        int length = object.getClass().isArray() ? Array.getLength(object) : NONE;
        send(new Definition.Object(type, length, object instanceof String text ? label(text) : null));
        objects[objectCount] = object;
        return objectCount++;
    }

    private static String label(String text) {
        return text.length() > LABEL_LENGTH ? text.substring(0, LABEL_LENGTH).concat("...") : text;
    }

    /** It goes ahead of the next message, whole or not at all. */
    private void send(Definition definition) {
        channel.definitions.size = channel.defined;
        definition.write(channel.definitions);
        Failures.at(Failures.DEFINITION);
        channel.defined = channel.definitions.size;
    }

    private static Object alive(Object described) {
        if (described == null) {
            throw new Unloaded();
        }
        return described;
    }

    private static Object[] withRoom(Object[] array, int index) {
        if (index < array.length) {
            return array;
        }
        Object[] larger = new Object[2 * index];
        System.arraycopy(array, 0, larger, 0, array.length);
        return larger;
    }
}
