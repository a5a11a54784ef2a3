package loops;

import harness.Program;
import java.util.Arrays;
import java.util.Random;

/** Maps over bytes, shorts and chars: pixels, sound and text, with widening, narrowing and clamping. */
public final class Media implements Program {
    private final byte[] front = new byte[2051];
    private final byte[] back = new byte[front.length];
    private final byte[] picture = new byte[front.length];
    private final short[] voice = new short[1500];
    private final short[] music = new short[voice.length];
    private final short[] sound = new short[voice.length];
    private final char[] text = new char[1203];
    private final char[] capitals = new char[text.length];

    public Media() {
        Random random = new Random(21);
        random.nextBytes(front);
        random.nextBytes(back);
        for (int i = 0; i < voice.length; i++) {
            voice[i] = (short) random.nextInt();
            music[i] = (short) random.nextInt();
        }
        for (int i = 0; i < text.length; i++) {
            text[i] = (char) (' ' + random.nextInt(95));
        }
    }

    private static void blend(byte[] a, byte[] b, int alpha, byte[] out) {
        for (int i = 0; i < out.length; i++) {
            out[i] = (byte) (((a[i] & 0xff) * alpha + (b[i] & 0xff) * (256 - alpha)) >> 8);
        }
    }

    private static void mask(byte[] data, byte[] key) {
        for (int i = 0; i < data.length; i++) {
            data[i] ^= key[i];
        }
    }

    private static void mix(short[] a, short[] b, short[] out) {
        for (int i = 0; i < out.length; i++) {
            out[i] = (short) Math.max(Short.MIN_VALUE, Math.min(Short.MAX_VALUE, a[i] + b[i]));
        }
    }

    private static void halve(short[] samples) {
        for (int i = 0; i < samples.length; i++) {
            samples[i] >>= 1;
        }
    }

    private static void capitalise(char[] in, char[] out) {
        for (int i = 0; i < in.length; i++) {
            char c = in[i];
            out[i] = c >= 'a' && c <= 'z' ? (char) (c - 32) : c;
        }
    }

    @Override
    public long run() {
        blend(front, back, 77, picture);
        mask(picture, back);
        mix(voice, music, sound);
        halve(sound);
        capitalise(text, capitals);
        return Arrays.hashCode(picture) + 31L * Arrays.hashCode(sound) + 961L * Arrays.hashCode(capitals);
    }
}
