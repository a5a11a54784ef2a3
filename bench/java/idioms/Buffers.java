package idioms;

import harness.Program;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Numbers in and out of bytes. */
public final class Buffers {
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private Buffers() {}

    public static Program viewSum() {
        byte[] bytes = Data.bytes(8000);
        return () -> {
            int sum = 0;
            for (int at = 0; at < bytes.length - 3; at += 4) {
                sum += (int) INTS.get(bytes, at);
            }
            return sum;
        };
    }

    public static Program viewMask() {
        byte[] from = Data.bytes(8000);
        byte[] to = new byte[8000];
        return () -> {
            for (int i = 0; i < from.length / 8; i++) {
                LONGS.set(to, 8 * i, (long) LONGS.get(from, 8 * i) ^ 0x5a5a_1234_5a5a_1234L);
            }
            return to[7] + to[7999];
        };
    }

    public static Program directSum() {
        ByteBuffer buffer = ByteBuffer.allocateDirect(4000).order(ByteOrder.nativeOrder()).put(Data.bytes(4000));
        return () -> {
            long sum = 0;
            for (int at = 0; at < buffer.limit(); at += 4) {
                sum += buffer.getInt(at);
            }
            return sum;
        };
    }

    public static Program directScale() {
        ByteBuffer buffer = ByteBuffer.allocateDirect(2000);
        return () -> {
            for (int i = 0; i < buffer.capacity(); i++) {
                buffer.put(i, (byte) (3 * i));
            }
            return buffer.get(77);
        };
    }

    public static Program relativeMessages() {
        ByteBuffer buffer = ByteBuffer.allocate(4000);
        long[] ids = Data.longs(100);
        return () -> {
            buffer.clear();
            for (long id : ids) {
                buffer.put((byte) 1).putShort((short) id).putInt((int) (id >> 9)).putLong(id);
            }
            buffer.flip();
            long sum = 0;
            while (buffer.hasRemaining()) {
                sum += buffer.get() + buffer.getShort() + buffer.getInt() + buffer.getLong();
            }
            return sum;
        };
    }

    public static Program bulkTransfers() {
        ByteBuffer buffer = ByteBuffer.allocateDirect(4000);
        byte[] packet = Data.bytes(100);
        byte[] copy = new byte[100];
        return () -> {
            buffer.clear();
            for (int i = 0; i < 20; i++) {
                buffer.put(packet);
            }
            buffer.flip();
            long sum = 0;
            while (buffer.hasRemaining()) {
                buffer.get(copy);
                sum += copy[9];
            }
            return sum;
        };
    }

    public static Program packInts() {
        int[] values = Data.ints(500, Integer.MAX_VALUE);
        byte[] bytes = new byte[2000];
        return () -> {
            for (int i = 0, at = 0; i < values.length; i++, at += 4) {
                bytes[at] = (byte) values[i];
                bytes[at + 1] = (byte) (values[i] >> 8);
                bytes[at + 2] = (byte) (values[i] >> 16);
                bytes[at + 3] = (byte) (values[i] >> 24);
            }
            return bytes[3] + bytes[1998];
        };
    }

    private static int bigEndian(byte[] bytes, int at) {
        return bytes[at] << 24 | (bytes[at + 1] & 0xff) << 16 | (bytes[at + 2] & 0xff) << 8 | bytes[at + 3] & 0xff;
    }

    public static Program unpackInts() {
        byte[] bytes = Data.bytes(2000);
        int[] offsets = Data.ints(400, 1990);
        return () -> {
            long sum = 0;
            for (int offset : offsets) {
                sum += bigEndian(bytes, offset);
            }
            return sum;
        };
    }

    public static Program dataStreams() {
        long[] values = Data.longs(20);
        return () -> {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            DataOutputStream out = new DataOutputStream(bytes);
            for (long value : values) {
                out.writeInt((int) value);
                out.writeLong(value);
            }
            DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes.toByteArray()));
            long sum = 0;
            for (int i = 0; i < values.length; i++) {
                sum += in.readInt() ^ in.readLong();
            }
            return sum;
        };
    }
}
