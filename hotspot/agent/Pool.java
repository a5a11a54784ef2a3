package seaway;

import static seaway.Jvmci.UNSAFE;

import jdk.internal.misc.Unsafe;
import jdk.vm.ci.hotspot.HotSpotConstantPool;

/** Reads what JVMCI does not tell of a constant pool: its tags, its raw entries and what is already resolved. */
final class Pool {
    static final int INTEGER = 3, FLOAT = 4, LONG = 5, DOUBLE = 6, CLASS = 7, STRING = 8, METHOD_HANDLE = 15,
            METHOD_TYPE = 16, DYNAMIC = 17;
    static final int UNRESOLVED_CLASS = Jvmci.CONFIG.getConstant("JVM_CONSTANT_UnresolvedClass", Integer.class);
    static final int FAILED_DYNAMIC = Jvmci.CONFIG.getConstant("JVM_CONSTANT_DynamicInError", Integer.class);

    private static final int TAGS = Jvmci.offset("ConstantPool::_tags");
    private static final int BYTES = Jvmci.offset("Array<u1>::_data");
    private static final int CHARS = Jvmci.offset("Array<u2>::_data");
    private static final int ENTRIES = Jvmci.CONFIG.getFieldValue("CompilerToVM::Data::sizeof_ConstantPool", Integer.class);

    // The layout in JDK 17 and 21, which is not exported. The cache's pointer back to its pool confirms it on each use.
    private static final int CACHE = TAGS + 8, CACHE_POOL = 8, CACHE_REFERENCES = 16, CACHE_REFERENCE_MAP = 24;

    final HotSpotConstantPool jvmci;
    private final long address;

    Pool(HotSpotConstantPool pool) {
        jvmci = pool;
        address = UNSAFE.getLong(pool.getMetadataHandle());
    }

    int tag(int index) {
        return UNSAFE.getByteVolatile(null, UNSAFE.getLong(address + TAGS) + BYTES + index);
    }

    /** The index of the class in the entry of a field or method reference. */
    static int classOf(int member) {
        return member & 0xffff;
    }

    /** The name in the entry of a member reference, a call site or a dynamic constant. */
    String nameOf(int member) {
        return jvmci.lookupUtf8(entry(member >>> 16) & 0xffff);
    }

    String descriptorOf(int member) {
        return jvmci.lookupUtf8(entry(member >>> 16) >>> 16);
    }

    /** Whether a method handle, method type or dynamic constant has its value, so that asking runs no Java code. */
    boolean hasValue(int index) {
        long cache = UNSAFE.getLong(address + CACHE);
        if (UNSAFE.getLong(cache + CACHE_POOL) != address) {
            throw new IllegalStateException("the constant pool cache has an unknown layout");
        }
        long map = UNSAFE.getLong(cache + CACHE_REFERENCE_MAP);
        long handle = UNSAFE.getLong(cache + CACHE_REFERENCES);
        // Only the first form has ZGC's barrier, but it would take a handle for a compressed reference.
        Object[] values = (Object[]) (Unsafe.ARRAY_OBJECT_INDEX_SCALE == 8
                ? UNSAFE.getReference(null, handle)
                : UNSAFE.getUncompressedObject(handle));
        int length = UNSAFE.getInt(map);
        for (int slot = 0; slot < length; slot++) {
            if (UNSAFE.getChar(map + CHARS + 2L * slot) == index) {
                return values[slot] != null;
            }
        }
        return false;
    }

    /** Two indices, in the halves of an int. */
    int entry(int index) {
        return UNSAFE.getInt(address + ENTRIES + 8L * index);
    }
}
