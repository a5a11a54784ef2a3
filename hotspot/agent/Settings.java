package seaway;

import jdk.vm.ci.hotspot.HotSpotVMConfigStore;
import jdk.vm.ci.hotspot.VMField;

/** Looks up the offsets, constants, addresses and flags that the VM exports. */
final class Settings {
    private static final int OFFSET = 0, VALUE = 1, CONSTANT = 2, ADDRESS = 3, SWITCH = 4, TEXT_FLAG = 6;

    private Settings() {}

    static void look(Channel channel) {
        int kind = channel.get();
        String name = channel.getString();
        if (kind == TEXT_FLAG) {
            channel.answer.put(Jvmci.CONFIG.getFlag(name, String.class, ""));
            return;
        }
        HotSpotVMConfigStore store = Jvmci.RUNTIME.getConfigStore();
        VMField field = store.getFields().get(name);
        Object value = switch (kind) {
            case OFFSET -> field == null ? null : (Object) field.offset;
            case VALUE -> field == null ? null : field.value;
            case CONSTANT -> store.getConstants().get(name);
            case ADDRESS -> store.getAddresses().get(name);
            case SWITCH -> Jvmci.CONFIG.getFlag(name, Boolean.class) ? 1L : 0L;
            default -> Jvmci.CONFIG.getFlag(name, Long.class);
        };
        if (!(value instanceof Long number)) {
            throw new IllegalArgumentException("the VM does not export ".concat(name));
        }
        channel.answer.putLong(number);
    }
}
