package seaway;

import static seaway.Jvmci.UNSAFE;

import jdk.internal.misc.Unsafe;
import jdk.vm.ci.code.InvalidInstalledCodeException;
import jdk.vm.ci.code.site.DataPatch;
import jdk.vm.ci.code.site.Mark;
import jdk.vm.ci.code.site.Site;
import jdk.vm.ci.hotspot.HotSpotCompiledNmethod;
import jdk.vm.ci.hotspot.HotSpotResolvedJavaMethod;

/**
 * Maps the inherited file in which compiled code logs its traps and counts its entries.
 *
 * <p>It makes the system call itself. {@code FileChannel} would initialise classes that the program needs too, and
 * spoil them if the heap were full. Nor can those be initialised early: they fix the program's network settings.
 */
final class SharedFile {
    private static final int[] MMAP = {
        0xd503201f, // nop           the VM overwrites this to invalidate the code
        0x18000008, // ldr w8, .     later VMs demand the load of an entry barrier
        0x2a0103e4, // mov w4, w1    the descriptor
        0x2a0203e1, // mov w1, w2    the size
        0xd2800000, // mov x0, #0    at any address
        0xd2800062, // mov x2, #3    PROT_READ | PROT_WRITE
        0xd2800023, // mov x3, #1    MAP_SHARED
        0xd2800005, // mov x5, #0    from the start
        0xd2801bc8, // mov x8, #222  mmap
        0xd4000001, // svc #0
        0xd65f03c0, // ret
    };
    private static final int DATA_ALIGNMENT = 8, LEAST_FRAME_SIZE = 16, NORMAL_ENTRY = -1, NO_ID = -1;

    private static long address;

    private SharedFile() {}

    static synchronized long map(int descriptor, int size) throws ReflectiveOperationException {
        if (address == 0) {
            long result = callMmap(descriptor, size);
            if (result < 0) {
                throw new IllegalStateException("mmap failed with error " + -result);
            }
            address = result;
        }
        return address;
    }

    private static long callMmap(int descriptor, int size) throws ReflectiveOperationException {
        byte[] code = new byte[4 * MMAP.length];
        UNSAFE.copyMemory(MMAP, Unsafe.ARRAY_INT_BASE_OFFSET, code, Unsafe.ARRAY_BYTE_BASE_OFFSET, code.length);
        HotSpotResolvedJavaMethod method = (HotSpotResolvedJavaMethod)
                Jvmci.META.lookupJavaMethod(SharedFile.class.getDeclaredMethod("mmap", int.class, int.class));
        Mark entry = new Mark(0, Jvmci.CONFIG.getConstant("CodeInstaller::VERIFIED_ENTRY", Integer.class));
        int barrier = Jvmci.CONFIG.getConstant("CodeInstaller::ENTRY_BARRIER_PATCH", Integer.class, NO_ID);
        Site[] sites = barrier == NO_ID ? new Site[] {entry} : new Site[] {entry, new Mark(4, barrier), Installer.guardPatch(4)};
        HotSpotCompiledNmethod compiled = new HotSpotCompiledNmethod("seaway mmap", code, code.length, sites, null, null,
                null, new byte[DATA_ALIGNMENT], DATA_ALIGNMENT, new DataPatch[0], false, LEAST_FRAME_SIZE, null, method, NORMAL_ENTRY,
                NO_ID, 0, false);
        try {
            return (Long) Jvmci.CODE_CACHE.installCode(method, compiled, null, null, false).executeVarargs(descriptor, size);
        } catch (InvalidInstalledCodeException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Lends its signature to the machine code. */
    private static long mmap(int descriptor, int size) {
        throw new UnsupportedOperationException();
    }
}
