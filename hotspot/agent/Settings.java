package seaway;

import static seaway.Jvmci.CONFIG;
import static seaway.Jvmci.UNSAFE;

import java.io.File;
import java.io.IOException;
import jdk.internal.misc.VM;
import jdk.vm.ci.hotspot.HotSpotVMConfigStore;
import jdk.vm.ci.hotspot.VMField;
import seaway.Wire.Setting;
import seaway.Wire.Source;

/** Looks up the offsets, constants, addresses and flags that the VM exports, and how it was started. */
final class Settings {
    private Settings() {}

    /** Null if the VM has no such name. */
    static Setting find(int source, String name) {
        if (source == Source.TEXT_FLAG) {
            return new Setting.Text(CONFIG.getFlag(name, String.class, ""));
        }
        Object value = exported(source, name);
        if (value instanceof Boolean isOn) {
            return new Setting.Number(isOn ? 1 : 0);
        }
        return value == null ? null : new Setting.Number((Long) value);
    }

    static Wire.Process process() {
        try {
            // ProcessHandle would set up the handling of child processes.
            int id = Integer.parseInt(new File("/proc/self").getCanonicalFile().getName());
            String[] arguments = VM.getRuntimeArguments();
            return new Wire.Process(id, arguments == null ? new String[0] : arguments);
        } catch (IOException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Either may begin at any time. The VM sets the recorder's flag when that starts. */
    static boolean isSampled() {
        return Jvmci.CODE_CACHE.shouldDebugNonSafepoints() || CONFIG.getFlag("FlightRecorder", Boolean.class, false);
    }

    private static Object exported(int source, String name) {
        HotSpotVMConfigStore store = Jvmci.RUNTIME.getConfigStore();
        VMField field = store.getFields().get(name);
        return switch (source) {
            case Source.OFFSET -> field == null ? null : (Object) field.offset;
            case Source.VALUE -> field == null ? null : field.value;
            case Source.LOCATION -> field == null ? null : (Object) field.address;
            case Source.CONSTANT -> store.getConstants().get(name);
            case Source.ADDRESS -> store.getAddresses().get(name);
            case Source.SWITCH -> flag(name, Boolean.class, false, true);
            case Source.NUMERIC_FLAG -> flag(name, Long.class, 0L, 1L);
            case Source.FIRST_ELEMENT -> firstElement(name);
            default -> throw new IllegalArgumentException("unknown source");
        };
    }

    /** JVMCI gives a default for a flag that the VM lacks, so it is asked with two. */
    private static <T> T flag(String name, Class<T> type, T oneDefault, T another) {
        T value = CONFIG.getFlag(name, type, oneDefault);
        return value.equals(oneDefault) && !value.equals(CONFIG.getFlag(name, type, another)) ? null : value;
    }

    private static long firstElement(String descriptor) {
        return UNSAFE.arrayBaseOffset(Jvmci.RUNTIME.getMirror(Jvmci.loaded(descriptor, Jvmci.OBJECT)));
    }
}
