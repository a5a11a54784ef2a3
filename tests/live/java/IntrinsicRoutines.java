package live;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;

/** What the VM's own routines compute: long products, checksums, digests and ciphers. */
final class IntrinsicRoutines {
    static final class BigNumbers {
        static Object once() throws Throwable {
            return Sweep.run(BigNumbers.class, BigNumbers::sweep, "java.math.BigInteger::multiplyToLen/5",
                    "java.math.BigInteger::squareToLen/3", "java.math.BigInteger::mulAdd/5",
                    "java.math.BigInteger::montgomeryMultiply/6", "java.math.BigInteger::montgomerySquare/5",
                    "java.math.BigInteger::shiftLeft/2", "java.math.BigInteger::shiftRightImpl/1");
        }

        static void sweep(Sweep sweep) throws ReflectiveOperationException {
            for (int words : new int[] {1, 2, 3, 4, 5, 8, 9, 21, 24}) {
                BigInteger mixed = new BigInteger(1, Sweep.noise(4 * words)).setBit(0);
                BigInteger full = BigInteger.ONE.shiftLeft(32 * words).subtract(BigInteger.ONE);
                sweep.under("multiply").add(mixed.multiply(full).toByteArray());
                sweep.add(full.multiply(BigInteger.valueOf(-1L >>> 3)).toByteArray());
                sweep.under("square").add(full.pow(2).toByteArray()).add(mixed.pow(3).toByteArray());
                BigInteger power = full.shiftRight(3).modPow(BigInteger.valueOf(0b1011011), mixed);
                sweep.under("modPow").add(power.toByteArray());
                for (int shift : new int[] {1, 31, 33}) {
                    sweep.under("shift").add(mixed.shiftLeft(shift).toByteArray());
                    sweep.add(mixed.shiftRight(shift).toByteArray());
                }
            }
            // Once squares and modular products have routines, nothing else calls these in this way.
            Method mulAdd = member(BigInteger.class, "mulAdd", 5);
            Method multiply = member(BigInteger.class, "multiplyToLen", 5);
            int[] sum = {1, -1, -1, -2, 5}, term = {-1, 0x80000000, 3};
            sweep.under("mulAdd").add((int) mulAdd.invoke(null, sum, term, 1, 3, -7)).add(sum);
            for (int room = 4; room < 8; room++) {
                sweep.under("room").add((int[]) multiply.invoke(null, term, 3, term, 3, new int[room]));
            }
        }
    }

    static final class Checksums {
        static Object once() throws Throwable {
            return Sweep.run(Checksums.class, Checksums::sweep, "java.util.zip.CRC32::updateBytes/4",
                    "java.util.zip.CRC32::updateByteBuffer/4", "java.util.zip.CRC32::update/1",
                    "java.util.zip.CRC32C::update/3", "java.util.zip.CRC32C::update/1",
                    "java.util.zip.Adler32::update/3", "java.util.zip.Adler32::update/1");
        }

        static void sweep(Sweep sweep) {
            byte[] bytes = Sweep.noise(210);
            ByteBuffer direct = ByteBuffer.allocateDirect(bytes.length).put(bytes);
            for (Checksum checksum : new Checksum[] {new CRC32(), new CRC32C(), new Adler32()}) {
                sweep.under(checksum.getClass().getSimpleName());
                for (int length : Sweep.LENGTHS) {
                    checksum.update(bytes, length % 9, length);
                    checksum.update(direct.clear().position(length % 7).limit(length % 7 + length));
                    checksum.update(-37 * length);
                    sweep.add(checksum.getValue());
                }
            }
        }
    }

    static final class Digests {
        static Object once() throws Throwable {
            return Sweep.run(Digests.class, Digests::sweep, "sun.security.provider.MD5::implCompress/2",
                    "sun.security.provider.SHA::implCompress/2", "sun.security.provider.SHA2::implCompress/2",
                    "sun.security.provider.SHA5::implCompress/2");
        }

        static void sweep(Sweep sweep) throws Exception {
            for (String name : new String[] {"MD5", "SHA-1", "SHA-256", "SHA-512"}) {
                MessageDigest digest = MessageDigest.getInstance(name);
                for (int length : new int[] {0, 64, 300}) {
                    digest.update(Sweep.noise(length + 3), 3, length);
                    sweep.under(name).add(digest.digest());
                }
            }
        }
    }

    /** It goes round {@code Cipher}, whose providers take long to start. */
    static final class Ciphers {
        private static final String AES = "com.sun.crypto.provider.AESCrypt", GHASH = "com.sun.crypto.provider.GHASH";

        static Object once() throws Throwable {
            return Sweep.run(Ciphers.class, Ciphers::sweep, AES + "::encryptBlock/4", AES + "::decryptBlock/4",
                    GHASH + "::update/3");
        }

        static void sweep(Sweep sweep) throws ReflectiveOperationException {
            Class<?> aes = Class.forName(AES), ghash = Class.forName(GHASH);
            byte[] input = Sweep.noise(200), output = new byte[20];
            for (int keySize : new int[] {16, 24, 32}) {
                for (String direction : new String[] {"encryptBlock", "decryptBlock"}) {
                    Object cipher = open(aes.getDeclaredConstructor()).newInstance();
                    member(aes, "init", 3).invoke(cipher, direction.startsWith("d"), "AES", Sweep.noise(keySize));
                    member(aes, direction, 4).invoke(cipher, input, 5, output, 3);
                    sweep.under(direction).add(output);
                }
            }
            Object hash = open(ghash.getDeclaredConstructor(byte[].class)).newInstance(Sweep.noise(16));
            for (int length : new int[] {16, 48, 192}) {
                member(ghash, "update", 3).invoke(hash, input, 1, length);
                sweep.under("ghash").add((byte[]) member(ghash, "digest", 0).invoke(hash));
            }
        }

        static Constructor<?> open(Constructor<?> constructor) {
            constructor.setAccessible(true);
            return constructor;
        }
    }

    private static Method member(Class<?> holder, String name, int parameters) {
        for (Method method : holder.getDeclaredMethods()) {
            if (method.getName().equals(name) && method.getParameterCount() == parameters) {
                method.setAccessible(true);
                return method;
            }
        }
        throw new AssertionError(name);
    }
}
