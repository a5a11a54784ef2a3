package live;

import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.Key;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.security.Signature;
import java.security.spec.NamedParameterSpec;
import java.util.Arrays;
import java.util.Base64;
import java.util.Random;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Reaches the VM's routines for whole messages through the public interfaces, and prints a checksum of each kind. */
public final class Cryptography {
    private static final int[] LENGTHS = {0, 1, 15, 16, 17, 47, 48, 64, 65, 127, 128, 200, 333, 1024, 8209};

    private Cryptography() {}

    /** Gives the same numbers in every run. */
    private static final class Repeatable extends SecureRandom {
        private static final long serialVersionUID = 1;
        private final Random random = new Random(5);

        @Override
        public void nextBytes(byte[] bytes) {
            random.nextBytes(bytes);
        }
    }

    public static void main(String[] arguments) throws Exception {
        // Only the longest message reaches this method, which is too seldom for the VM to compile it.
        Method[] galois = Arrays.stream(Class.forName("com.sun.crypto.provider.GaloisCounterMode").getDeclaredMethods())
                .filter(method -> method.getName().equals("implGCMCrypt")).toArray(Method[]::new);
        Arrays.stream(galois).forEach(method -> Vm.BOX.testSetDontInlineMethod0(method, true));
        for (int round = 0; round < 3; round++) {
            long[] sums = new long[7];
            for (int length : LENGTHS) {
                byte[] message = Sweep.noise(length + round);
                sums[0] = 31 * sums[0] + base64(message);
                sums[1] = 31 * sums[1] + digests(message);
                sums[2] = 31 * sums[2] + cipher("AES/CBC/PKCS5Padding", 16 + 8 * round, message);
                sums[3] = 31 * sums[3] + cipher("AES/CTR/NoPadding", 16 + 8 * round, message);
                sums[4] = 31 * sums[4] + cipher("AES/GCM/NoPadding", 16 + 8 * round, message);
                sums[5] = 31 * sums[5] + throughNativeMemory(message);
            }
            sums[6] = Runtime.version().feature() >= 24 ? lattices() : 0;
            System.out.println(Arrays.toString(sums));
            Arrays.stream(galois).forEach(Vm::compile);
        }
    }

    private static long base64(byte[] message) {
        byte[] plain = Base64.getEncoder().encode(message);
        byte[] url = Base64.getUrlEncoder().encode(message);
        byte[] lines = Base64.getMimeEncoder().encode(message);
        long sum = hash(plain, url, lines, Base64.getDecoder().decode(plain), Base64.getUrlDecoder().decode(url),
                Base64.getMimeDecoder().decode(lines));
        try {
            Arrays.fill(plain, plain.length / 2, plain.length * 2 / 3, (byte) '*');
            return sum + hash(Base64.getDecoder().decode(plain));
        } catch (IllegalArgumentException refusal) {
            return sum + refusal.getMessage().hashCode();
        }
    }

    private static long digests(byte[] message) throws GeneralSecurityException {
        long sum = 0;
        for (String name : new String[] {"MD5", "SHA-1", "SHA-256", "SHA-512"}) {
            MessageDigest digest = MessageDigest.getInstance(name);
            int first = message.length / 5;
            digest.update(message, 0, first);
            digest.update(message, first, message.length - first);
            sum = 31 * sum + hash(digest.digest());
        }
        return sum;
    }

    /** Encrypts in two parts, and decrypts both into a new array and in place. */
    private static long cipher(String name, int keySize, byte[] message) throws GeneralSecurityException {
        Key key = new SecretKeySpec(Sweep.noise(keySize), "AES");
        var start = name.contains("GCM")
                ? new GCMParameterSpec(128, Sweep.noise(12))
                : new IvParameterSpec(Sweep.noise(16));
        Cipher cipher = Cipher.getInstance(name);
        cipher.init(Cipher.ENCRYPT_MODE, key, start);
        byte[] secret = new byte[cipher.getOutputSize(message.length)];
        int first = message.length / 7;
        int written = cipher.update(message, 0, first, secret);
        cipher.doFinal(message, first, message.length - first, secret, written);
        cipher.init(Cipher.DECRYPT_MODE, key, start);
        long sum = hash(secret, cipher.doFinal(secret));
        return sum + hash(Arrays.copyOf(secret, cipher.doFinal(secret, 0, secret.length, secret)));
    }

    private static long throughNativeMemory(byte[] message) {
        ByteBuffer buffer = ByteBuffer.allocateDirect(message.length + 3);
        buffer.put(1, message);
        buffer.put(3, buffer, 0, message.length);
        byte[] back = new byte[buffer.capacity()];
        buffer.get(back);
        return hash(back);
    }

    static long lattices() throws ReflectiveOperationException, GeneralSecurityException {
        KeyPair signing = keys("ML-DSA-44");
        Signature signature = Signature.getInstance("ML-DSA");
        signature.initSign(signing.getPrivate(), new Repeatable());
        signature.update(Sweep.noise(40));
        byte[] signed = signature.sign();
        signature.initVerify(signing.getPublic());
        signature.update(Sweep.noise(40));
        long sum = hash(signed) + (signature.verify(signed) ? 1 : 0);
        KeyPair sharing = keys("ML-KEM-512");
        // Some steps come only once in each, and must be called often enough to be compiled.
        for (int i = 0; i < 8; i++) {
            sum = 31 * sum + hash(encapsulate(sharing));
        }
        return sum;
    }

    /** By reflection, since 17 has no such class. */
    private static byte[] encapsulate(KeyPair keys) throws ReflectiveOperationException {
        Class<?> kem = Class.forName("javax.crypto.KEM");
        Object instance = kem.getMethod("getInstance", String.class).invoke(null, "ML-KEM");
        Object sender = kem.getMethod("newEncapsulator", java.security.PublicKey.class, SecureRandom.class)
                .invoke(instance, keys.getPublic(), new Repeatable());
        Object sent = sender.getClass().getMethod("encapsulate").invoke(sender);
        return (byte[]) sent.getClass().getMethod("encapsulation").invoke(sent);
    }

    private static KeyPair keys(String name) throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance(name);
        generator.initialize(new NamedParameterSpec(name), new Repeatable());
        return generator.generateKeyPair();
    }

    private static long hash(byte[]... arrays) {
        return Arrays.deepHashCode(arrays);
    }
}
