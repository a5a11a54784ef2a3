package loops;

import harness.Program;
import java.util.Arrays;
import java.util.Random;

/** Checksums of bytes, a hash of words, and a table with open addressing. */
public final class Hashing implements Program {
    private static final int[] CRC_TABLE = new int[256];

    static {
        for (int i = 0; i < CRC_TABLE.length; i++) {
            int remainder = i;
            for (int bit = 0; bit < 8; bit++) {
                remainder = remainder >>> 1 ^ ((remainder & 1) == 0 ? 0 : 0xedb88320);
            }
            CRC_TABLE[i] = remainder;
        }
    }

    private final byte[] message = new byte[2000];
    private final long[] keys = new Random(27).longs(700, 1, 900).toArray();
    private final long[] table = new long[1024];

    public Hashing() {
        new Random(28).nextBytes(message);
    }

    private static int crc(byte[] data) {
        int crc = -1;
        for (byte b : data) {
            crc = crc >>> 8 ^ CRC_TABLE[(crc ^ b) & 0xff];
        }
        return ~crc;
    }

    private static long fnv(byte[] data) {
        long hash = 0xcbf29ce484222325L;
        for (byte b : data) {
            hash = (hash ^ (b & 0xff)) * 0x100000001b3L;
        }
        return hash;
    }

    private static int adler(byte[] data) {
        int low = 1;
        int high = 0;
        for (byte b : data) {
            low = (low + (b & 0xff)) % 65521;
            high = (high + low) % 65521;
        }
        return high << 16 | low;
    }

    private static int hashWords(byte[] data) {
        int hash = data.length;
        for (int i = 0; i + 3 < data.length; i += 4) {
            int word = data[i] & 0xff | (data[i + 1] & 0xff) << 8 | (data[i + 2] & 0xff) << 16 | data[i + 3] << 24;
            hash = Integer.rotateLeft(hash ^ word * 0x9e3779b1, 13) * 5 + 0x7f4a7c15;
        }
        return hash;
    }

    private boolean add(long key) {
        int mask = table.length - 1;
        int slot = (int) (key * 0x9e3779b97f4a7c15L >>> 40) & mask;
        while (table[slot] != 0) {
            if (table[slot] == key) {
                return false;
            }
            slot = (slot + 1) & mask;
        }
        table[slot] = key;
        return true;
    }

    @Override
    public long run() {
        Arrays.fill(table, 0);
        int distinct = 0;
        for (long key : keys) {
            if (add(key)) {
                distinct++;
            }
        }
        return fnv(message) + crc(message) + adler(message) + hashWords(message) + distinct;
    }
}
