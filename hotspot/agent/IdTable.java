package seaway;

import java.lang.ref.WeakReference;

/**
 * Numbers classes or methods, without keeping them loaded.
 *
 * <p>It finds them by their metadata's address. Once a class is unloaded its address may be reused, and the newcomer
 * gets a new id. An entry that is still alive is therefore the very thing at that address. An id is never given
 * twice, so a stale one names nothing.
 */
final class IdTable {
    static final class Entry extends WeakReference<Object> {
        final int id;
        private final long address;
        /** A bit for each channel on which it has been described. Only that channel's thread changes the bit. */
        private int channels;
        private Entry nextById, nextByAddress;

        private Entry(Object described, long address, int id) {
            super(described);
            this.address = address;
            this.id = id;
        }

        boolean isKnownOn(int channel) {
            return (channels >> channel & 1) != 0;
        }
    }

    private static final int FIRST_SIZE = 256;
    private static final int[] NO_IDS = {};

    /** In the order of their ids, so that each chain has its newest entry first. */
    private Entry[] entries = new Entry[FIRST_SIZE];
    private Entry[] byId = new Entry[FIRST_SIZE], byAddress = new Entry[FIRST_SIZE];
    private int count, nextId, sweeps;
    /** How many entries there must be before a look for dead ones has paid for itself. */
    private int sweepAt = FIRST_SIZE;

    /** Null if its class has been unloaded. */
    synchronized Object get(int id) {
        Entry entry = byId[id & byId.length - 1];
        while (entry != null && entry.id != id) {
            entry = entry.nextById;
        }
        return entry == null ? null : entry.get();
    }

    /** Null if nothing at this address has an id. */
    synchronized Object at(long address) {
        Entry entry = find(address);
        return entry == null ? null : entry.get();
    }

    synchronized Entry number(Object described, long address) {
        Entry entry = find(address);
        if (entry != null && entry.get() == described) {
            return entry;
        }
        if (count == entries.length) {
            grow();
        }
        entry = new Entry(described, address, nextId++);
        entries[count++] = entry;
        link(entry);
        return entry;
    }

    synchronized void markKnown(Entry entry, int channel) {
        entry.channels |= 1 << channel;
    }

    synchronized void markAllUnknown(int channel) {
        for (int i = 0; i < count; i++) {
            entries[i].channels &= ~(1 << channel);
        }
    }

    /** How often {@link #sweep} has dropped any. */
    synchronized int sweeps() {
        return sweeps;
    }

    /** Drops the entries of unloaded classes once they are many, and gives their ids. */
    synchronized int[] sweep() {
        if (count < sweepAt) {
            return NO_IDS;
        }
        int dead = 0;
        for (int i = 0; i < count; i++) {
            dead += entries[i].refersTo(null) ? 1 : 0;
        }
        int[] dropped = dead < count / 4 ? NO_IDS : drop(dead);
        sweepAt = Math.max(FIRST_SIZE, 2 * count);
        return dropped;
    }

    /** More may die meanwhile, and those wait for the next sweep. */
    private int[] drop(int dead) {
        int[] ids = new int[dead];
        int dropped = 0;
        for (int i = 0; i < count; i++) {
            Entry entry = entries[i];
            entries[i] = null;
            if (dropped < dead && entry.refersTo(null)) {
                ids[dropped++] = entry.id;
            } else {
                entries[i - dropped] = entry;
            }
        }
        count -= dropped;
        sweeps++;
        relink();
        return ids;
    }

    private void grow() {
        Entry[] larger = new Entry[2 * count], ids = new Entry[2 * count], addresses = new Entry[2 * count];
        System.arraycopy(entries, 0, larger, 0, count);
        entries = larger;
        byId = ids;
        byAddress = addresses;
        relink();
    }

    private void relink() {
        for (int i = 0; i < byId.length; i++) {
            byId[i] = byAddress[i] = null;
        }
        for (int i = 0; i < count; i++) {
            link(entries[i]);
        }
    }

    private void link(Entry entry) {
        int idBucket = entry.id & byId.length - 1, addressBucket = bucket(entry.address);
        entry.nextById = byId[idBucket];
        entry.nextByAddress = byAddress[addressBucket];
        byId[idBucket] = byAddress[addressBucket] = entry;
    }

    private Entry find(long address) {
        Entry entry = byAddress[bucket(address)];
        while (entry != null && entry.address != address) {
            entry = entry.nextByAddress;
        }
        return entry;
    }

    private int bucket(long address) {
        return (int) (address * 0x9e3779b97f4a7c15L >>> 32) & byAddress.length - 1;
    }
}
