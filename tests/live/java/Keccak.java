package live;

import java.security.MessageDigest;

/** SHA-3, with each size of block. */
final class Keccak {
    static final class Digests {
        static Object once() throws Throwable {
            return Sweep.run(Digests.class, sweep -> {
                for (String name : new String[] {"SHA3-224", "SHA3-256", "SHA3-384", "SHA3-512"}) {
                    MessageDigest digest = MessageDigest.getInstance(name);
                    for (int length : new int[] {0, 72, 104, 136, 144, 600}) {
                        digest.update(Sweep.noise(length + 3), 3, length);
                        sweep.under(name).add(digest.digest());
                    }
                }
            }, "sun.security.provider.SHA3::implCompress/2", "sun.security.provider.DigestBase::implCompressMultiBlock/3");
        }
    }

    /** The lattice schemes draw from two states at once. */
    static final class Pairs {
        static Object once() throws Throwable {
            return Runtime.version().feature() < 25 ? null : Sweep.run(Pairs.class,
                    sweep -> sweep.under("lattices").add(Cryptography.lattices()),
                    "sun.security.provider.SHA3Parallel::squeezeBlock/0");
        }
    }
}
