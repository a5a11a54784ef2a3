package seaway;

import static seaway.Jvmci.UNSAFE;

import java.lang.reflect.Array;
import jdk.vm.ci.hotspot.HotSpotObjectConstant;
import jdk.vm.ci.hotspot.HotSpotResolvedJavaMethod;
import jdk.vm.ci.hotspot.HotSpotResolvedObjectType;
import jdk.vm.ci.meta.JavaConstant;
import jdk.vm.ci.meta.ResolvedJavaMethod;
import jdk.vm.ci.meta.ResolvedJavaType;
import seaway.Wire.Datum;
import seaway.Wire.Definition;

/**
 * Translates between the VM's things and the ids on one channel, and describes each id the first time it is sent.
 *
 * <p>Class and method ids are shared by all channels. An object's handle lasts for one compilation: it is an index
 * into {@link #objects} or, for a mirror, the complement of its class's id.
 */
final class Names {
    static final int NONE = -1;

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
        Output out = begin(Definition.FORGET);
        out.put(unloadedMethods.length);
        for (int id : unloadedMethods) {
            out.put(id);
        }
        channel.defined = out.size;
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

    HotSpotResolvedObjectType getType() {
        return (HotSpotResolvedObjectType) alive(CLASSES.get(channel.get()));
    }

    HotSpotResolvedJavaMethod getMethod() {
        return (HotSpotResolvedJavaMethod) alive(METHODS.get(channel.get()));
    }

    JavaConstant getObject() {
        int handle = channel.get();
        return handle < 0
                ? Jvmci.CONSTANTS.asJavaClass((ResolvedJavaType) alive(CLASSES.get(~handle)))
                : Jvmci.CONSTANTS.forObject(objects[handle]);
    }

    void put(ResolvedJavaType type) {
        channel.answer.put(id(type));
    }

    void put(ResolvedJavaMethod method) {
        channel.answer.put(method == null ? NONE : id((HotSpotResolvedJavaMethod) method));
    }

    /** A tag, and then 64 bits unless it is {@link #NONE}. */
    void put(JavaConstant constant) {
        if (constant == null) {
            channel.answer.put(NONE);
            return;
        }
        switch (constant.getJavaKind().getTypeChar()) {
            case 'J' -> put(Datum.LONG, constant.asLong());
            case 'F' -> put(Datum.FLOAT, Float.floatToRawIntBits(constant.asFloat()));
            case 'D' -> put(Datum.DOUBLE, Double.doubleToRawLongBits(constant.asDouble()));
            case 'A' -> {
                if (constant.isNull()) {
                    put(Datum.NULL, 0);
                } else {
                    put(Datum.OBJECT, handle(((HotSpotObjectConstant) constant).asObject(Object.class)));
                }
            }
            default -> put(Datum.INT, constant.asInt());
        }
    }

    private void put(int tag, long bits) {
        channel.answer.put(tag);
        channel.answer.putLong(bits);
    }

    private int id(ResolvedJavaType any) {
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
        Output out = begin(Definition.CLASS);
        out.put(id);
        out.put(type.getName());
        Failures.at(Failures.DEFINITION);
        out.put(superclass);
        out.put(component);
        out.put(type.getModifiers());
        out.put(type.hasFinalizer());
        out.put(Jvmci.RUNTIME.getMirror(type).isHidden());
        out.put(Jvmci.RUNTIME.getMirror(type).getClassLoader() != null);
        out.put(type.isInitialized());
        out.put(type.layoutHelper());
        out.put(type.superCheckOffset());
        out.put(interfaceIds.length);
        for (int interfaceId : interfaceIds) {
            out.put(interfaceId);
        }
        channel.defined = out.size;
    }

    private int id(HotSpotResolvedJavaMethod method) {
        int holder = id(method.getDeclaringClass());
        long address = Jvmci.address(method);
        IdTable.Entry entry = METHODS.number(method, address);
        if (!entry.isKnownOn(channelIndex)) {
            Output out = begin(Definition.METHOD);
            out.put(entry.id);
            out.put(holder);
            out.put(method.getName());
            out.put(method.getSignature().toMethodDescriptor());
            out.put(method.getModifiers());
            // JVMCI withholds the size until the holder is linked.
            long constMethod = UNSAFE.getLong(address + CONST_METHOD);
            out.put(UNSAFE.getChar(constMethod + CODE_SIZE));
            out.put(method.isForceInline());
            out.put(method.hasNeverInlineDirective() || Release.changesCurrentThread(constMethod));
            out.put(method.hasReservedStackAccess());
            channel.defined = out.size;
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
        Output out = begin(Definition.OBJECT);
        out.put(type);
        out.put(object.getClass().isArray() ? Array.getLength(object) : NONE);
        out.put(object instanceof String);
        if (object instanceof String text) {
            out.put(text.length() > LABEL_LENGTH ? text.substring(0, LABEL_LENGTH).concat("...") : text);
        }
        channel.defined = out.size;
        objects[objectCount] = object;
        return objectCount++;
    }

    private Output begin(int tag) {
        channel.definitions.size = channel.defined;
        channel.definitions.put(tag);
        return channel.definitions;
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
