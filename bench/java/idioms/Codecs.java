package idioms;

import harness.Program;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import java.util.zip.CRC32;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Encodings, digests and ciphers. */
public final class Codecs {
    private static final SecretKeySpec KEY = new SecretKeySpec(Data.bytes(16), "AES");

    private Codecs() {}

    public static Program base64Encode() {
        byte[] plain = Data.bytes(3000);
        byte[] coded = new byte[4000];
        return () -> Base64.getEncoder().encode(plain, coded) + coded[17] + coded[3999];
    }

    public static Program base64Decode() {
        byte[] coded = Base64.getEncoder().encode(Data.bytes(3000));
        byte[] plain = new byte[3000];
        return () -> Base64.getDecoder().decode(coded, plain) + plain[17] + plain[2999];
    }

    private static Program cipher(String mode) throws Exception {
        Cipher cipher = Cipher.getInstance("AES/" + mode + "/NoPadding");
        cipher.init(Cipher.ENCRYPT_MODE, KEY, new IvParameterSpec(Data.bytes(16)));
        byte[] plain = Data.bytes(1024);
        byte[] coded = new byte[1024];
        return () -> cipher.doFinal(plain, 0, plain.length, coded) + coded[5] + coded[1023];
    }

    public static Program aesCounter() throws Exception {
        return cipher("CTR");
    }

    public static Program aesChained() throws Exception {
        return cipher("CBC");
    }

    public static Program aesGalois() throws Exception {
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        GCMParameterSpec nonce = new GCMParameterSpec(128, Data.bytes(12));
        cipher.init(Cipher.ENCRYPT_MODE, KEY, nonce);
        byte[] coded = cipher.doFinal(Data.bytes(512));
        byte[] plain = new byte[512];
        return () -> {
            cipher.init(Cipher.DECRYPT_MODE, KEY, nonce);
            return cipher.doFinal(coded, 0, coded.length, plain) + plain[5] + plain[511];
        };
    }

    private static Program digest(String algorithm) throws Exception {
        MessageDigest digest = MessageDigest.getInstance(algorithm);
        byte[] message = Data.bytes(1024);
        return () -> Arrays.hashCode(digest.digest(message));
    }

    public static Program sha256() throws Exception {
        return digest("SHA-256");
    }

    public static Program md5() throws Exception {
        return digest("MD5");
    }

    public static Program utf8RoundTrip() {
        String text = Data.text(60) + " na\u00efve \u20ac5";
        return () -> new String(text.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8).length();
    }

    public static Program checksumFrames() {
        byte[] frames = Data.bytes(2000);
        return () -> {
            long sum = 0;
            for (int at = 0; at < frames.length; at += 100) {
                CRC32 crc = new CRC32();
                crc.update(frames, at, 100);
                sum += crc.getValue();
            }
            return sum;
        };
    }

    public static Program hexDump() {
        byte[] bytes = Data.bytes(400);
        char[] digits = "0123456789abcdef".toCharArray();
        return () -> {
            char[] out = new char[2 * bytes.length];
            for (int i = 0, j = 0; i < bytes.length; i++) {
                out[j++] = digits[(bytes[i] & 0xf0) >>> 4];
                out[j++] = digits[bytes[i] & 0x0f];
            }
            return new String(out).charAt(77);
        };
    }

    public static Program varints() {
        long[] values = Data.longs(100);
        byte[] buffer = new byte[1000];
        return () -> {
            int end = 0;
            for (int i = 0; i < values.length; i++) {
                long value = values[i] >>> (i % 60);
                while ((value & ~0x7fL) != 0) {
                    buffer[end++] = (byte) (value & 0x7f | 0x80);
                    value >>>= 7;
                }
                buffer[end++] = (byte) value;
            }
            long sum = 0;
            for (int at = 0; at < end; ) {
                long value = 0;
                for (int shift = 0; shift < 64; shift += 7) {
                    byte next = buffer[at++];
                    value |= (long) (next & 0x7f) << shift;
                    if (next >= 0) {
                        break;
                    }
                }
                sum += value;
            }
            return sum;
        };
    }
}
