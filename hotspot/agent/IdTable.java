package seaway;

import java.lang.ref.WeakReference;

/**
 * Numbers classes or methods for the life of the VM, without keeping them loaded.
 *
 * <p>It finds them by their metadata's address. Once a class is unloaded its address may be reused, and the newcomer
 * gets a new id. An entry that is still alive is therefore the very thing at that address.
 */
final class IdTable {
    private static final class Entry extends WeakReference<Object> {
        final long address;
        final int id;
        Entry next;

        Entry(Object described, long address, int id) {
            super(described);
            this.address = address;
            this.id = id;
        }
    }

    private Entry[] byId = new Entry[1 << 12];
    /** Chains, with the newest entry first. */
    private Entry[] byAddress = new Entry[byId.length];
    private int count;

    /** Null if its class has been unloaded. */
    synchronized Object get(int id) {
        return byId[id].get();
    }

    /** Null if nothing at this address has an id. */
    synchronized Object at(long address) {
        Entry entry = find(address);
        return entry == null ? null : entry.get();
    }

    /** The id, or its complement if it was given just now. */
    synchronized int number(Object described, long address) {
        Entry entry = find(address);
        if (entry != null && entry.get() == described) {
            return entry.id;
        }
        if (count == byId.length) {
            grow();
        }
        byId[count] = new Entry(described, address, count);
        link(byId[count]);
        return ~count++;
    }

    private Entry find(long address) {
        Entry entry = byAddress[bucket(address)];
        while (entry != null && entry.address != address) {
            entry = entry.next;
        }
        return entry;
    }

    private void link(Entry entry) {
        int bucket = bucket(entry.address);
        entry.next = byAddress[bucket];
        byAddress[bucket] = entry;
    }

    private int bucket(long address) {
        return (int) (address * 0x9e3779b97f4a7c15L >>> 32) & byAddress.length - 1;
    }

    private void grow() {
        Entry[] larger = new Entry[2 * count];
        System.arraycopy(byId, 0, larger, 0, count);
        byAddress = new Entry[larger.length];
        byId = larger;
        for (int id = 0; id < count; id++) {
            link(byId[id]);
        }
    }
}
