package seaway;

import static seaway.Jvmci.UNSAFE;

import jdk.vm.ci.hotspot.HotSpotResolvedJavaField;
import jdk.vm.ci.hotspot.HotSpotResolvedObjectType;

/**
 * Reads the byte that later VMs keep for each field, and do not export. The array of them follows the stream that
 * describes the fields, or else a search table that follows that, and is known by its length.
 */
final class FieldStatus {
    private static final int STREAM = Jvmci.offset("InstanceKlass::_fieldinfo_stream");
    private static final int BYTES = Jvmci.offset("Array<u1>::_data");
    private static final long INDEX = Jvmci.privateField("HotSpotResolvedJavaFieldImpl", "index");
    private static final int SET_OUTSIDE_INITIALIZER = 1 << 2;
    /** In the stream, a byte from here up is not the last of its number. */
    private static final int CONTINUES = 192;

    private FieldStatus() {}

    static boolean maybeSetLate(HotSpotResolvedJavaField field) {
        long stream = Jvmci.address((HotSpotResolvedObjectType) field.getDeclaringClass()) + STREAM;
        int count = countFields(UNSAFE.getLong(stream) + BYTES);
        for (int word = 1; word <= 2; word++) {
            long array = UNSAFE.getLong(stream + 8 * word);
            if (array != 0 && UNSAFE.getInt(array) == count) {
                return (UNSAFE.getByte(array + BYTES + UNSAFE.getInt(field, INDEX)) & SET_OUTSIDE_INITIALIZER) != 0;
            }
        }
        return true;
    }

    /** The stream opens with the number of declared fields and that of injected ones. */
    private static int countFields(long stream) {
        int sum = 0;
        for (int numbers = 0, shift = 0, at = 0; numbers < 2; at++) {
            int digit = UNSAFE.getByte(stream + at) & 0xff;
            sum += digit - 1 << shift;
            shift = digit < CONTINUES ? 0 : shift + 6;
            numbers += digit < CONTINUES ? 1 : 0;
        }
        return sum;
    }
}
