package live;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetEncoder;
import java.util.Arrays;

/** The intrinsics behind {@code String}, reached through the JDK's methods that call them. */
final class IntrinsicStrings {
    /** The first letters of alphabets that need seven, eight and sixteen bits. */
    private static final char ASCII = 'a', LATIN1 = '\u00e0', WIDE = '\u8061';

    private static char[] letters(char first, int length) {
        char[] letters = new char[length];
        for (int i = 0; i < length; i++) {
            letters[i] = (char) (first + i * 7 % 23);
        }
        return letters;
    }

    private static char[] with(char[] letters, int place, int letter) {
        char[] changed = letters.clone();
        changed[place] = (char) letter;
        return changed;
    }

    static final class Comparisons {
        static Object once() throws Throwable {
            return Sweep.run(Comparisons.class, Comparisons::sweep, "java.lang.String::equals/1",
                    "java.lang.String::compareTo/1", "java.lang.String::hashCode/0");
        }

        static void sweep(Sweep sweep) {
            for (char first : new char[] {LATIN1, WIDE}) {
                String longest = new String(letters(first, 201));
                for (int length : Sweep.LENGTHS) {
                    char[] letters = letters(first, length);
                    String text = new String(letters);
                    sweep.under("hashCode").add(text.hashCode());
                    compare(sweep, text, new String(letters));
                    compare(sweep, text, longest);
                    compare(sweep, text, text.concat("\u0100"));
                    for (int place : Sweep.places(length)) {
                        compare(sweep, text, new String(with(letters, place, letters[place] ^ 0x80)));
                        compare(sweep, text, new String(with(letters, place, letters[place] ^ 0x100)));
                    }
                }
            }
        }

        static void compare(Sweep sweep, String a, String b) {
            sweep.under("equals").add(a.equals(b));
            sweep.under("compareTo").add(a.compareTo(b)).add(b.compareTo(a));
        }
    }

    static final class Searches {
        static Object once() throws Throwable {
            // Later releases also say where the search for a character ends.
            String ofChar = Runtime.version().feature() < 21 ? "::indexOf/3" : "::indexOf/4";
            return Sweep.run(Searches.class, Searches::sweep, "java.lang.StringLatin1" + ofChar,
                    "java.lang.StringUTF16" + ofChar, "java.lang.String::indexOf/5");
        }

        /** The one wide letter has the low byte of a narrow one. */
        static void sweepMixed(Sweep sweep) {
            for (int length : Sweep.LENGTHS) {
                char[] letters = letters(LATIN1, length);
                for (int place : Sweep.places(length)) {
                    String narrow = new String(with(letters, place, '\u00fe'));
                    for (int wide : new int[] {0, length / 2, length - 1}) {
                        String text = new String(with(narrow.toCharArray(), wide, (char) (narrow.charAt(wide) + 0x100)));
                        for (int reach : new int[] {0, 2, 9}) {
                            int start = Math.max(0, place - reach);
                            String pattern = narrow.substring(start, Math.min(length, place + reach + 1));
                            sweep.under("mixed").add(text.indexOf(pattern, 0)).add(text.indexOf(pattern, start + 1));
                        }
                        sweep.add(text.indexOf("\0", 0)).add(text.indexOf(narrow.substring(0, length / 4), place));
                    }
                }
            }
        }

        static void sweep(Sweep sweep) {
            sweepMixed(sweep);
            for (char first : new char[] {LATIN1, WIDE}) {
                char rare = (char) (first + 30);
                for (int length : Sweep.LENGTHS) {
                    char[] letters = letters(first, length);
                    String plain = new String(letters);
                    // Zero and the length are in the array's header, and the last is a letter but for its top bits.
                    for (int absent : new int[] {0, length, 2 * length, rare, first - 0x10000}) {
                        sweep.under("absent").add(plain.indexOf(absent));
                    }
                    // A negative start becomes zero, which in an empty string is already past the end.
                    for (int start : new int[] {Integer.MIN_VALUE, -1, length, length + 1, Integer.MAX_VALUE}) {
                        sweep.under("start").add(plain.indexOf(0, start)).add(plain.indexOf(1, start));
                        sweep.add(plain.indexOf(first, start)).add(plain.indexOf("\0", start));
                        sweep.add(plain.indexOf("", start)).add(plain.indexOf(plain, start));
                    }
                    sweep.add(plain.indexOf(plain, 0)).add(plain.indexOf("\0\0", 0));
                    for (int place : Sweep.places(length)) {
                        String text = new String(with(letters, place, rare));
                        sweep.under("char").add(text.indexOf(rare)).add(text.indexOf(rare, place));
                        sweep.add(text.indexOf(rare, place + 1)).add(text.indexOf(first, place));
                        // The letters repeat, so the ends of a pattern also match where its middle does not.
                        for (int reach : new int[] {0, 1, 6, 12}) {
                            int start = Math.max(0, place - reach);
                            String pattern = text.substring(start, Math.min(length, place + reach + 1));
                            sweep.under("string").add(text.indexOf(pattern, 0));
                            sweep.add(text.indexOf(pattern, start + 1));
                        }
                    }
                }
                String run = String.valueOf(first).repeat(40), odd = String.valueOf(rare);
                for (int side = 1; side < 12; side++) {
                    String pattern = run.substring(0, side).concat(odd).concat(run.substring(0, 12 - side));
                    sweep.under("crowded").add(run.concat(odd).concat(run).indexOf(pattern, side));
                    sweep.add(run.indexOf(pattern, 0));
                }
            }
        }
    }

    static final class Conversions {
        static Object once() throws Throwable {
            return Sweep.run(Conversions.class, Conversions::sweep, "java.lang.StringUTF16::compress/3",
                    "java.lang.StringLatin1::getChars/5", "java.lang.String::getChars/4",
                    "java.lang.String::getBytes/3", "java.lang.String::encodeUTF8/3",
                    "java.lang.String::decodeASCII/5", "java.lang.String::encode8859_1/3",
                    "java.lang.StringUTF16::charAt/2", "java.lang.AbstractStringBuilder::setCharAt/2",
                    "java.lang.String::<init>/4", "sun.nio.cs.ISO_8859_1$Encoder::encodeISOArray/5",
                    "sun.nio.cs.US_ASCII$Encoder::encodeArrayLoop/2");
        }

        static void sweep(Sweep sweep) {
            CharsetEncoder[] encoders = {US_ASCII.newEncoder(), ISO_8859_1.newEncoder()};
            for (int length : Sweep.LENGTHS) {
                int offset = length % 5;
                for (char first : new char[] {LATIN1, WIDE}) {
                    String text = new String(letters(first, length + 6), offset, length);
                    char[] chars = new char[length + 8];
                    text.getChars(0, length, chars, offset);
                    sweep.under("getChars").add(chars);
                    StringBuilder builder = new StringBuilder("\u20acs").append(text).append('.');
                    builder.setCharAt(length / 2 + 1, '\uffee');
                    sweep.under("builder").add(builder.toString()).add(builder.substring(2));
                    sweep.add(builder.toString().charAt(length));
                }
                char[] letters = letters(ASCII, length);
                convert(sweep, letters, encoders);
                for (int place : Sweep.places(length)) {
                    convert(sweep, with(letters, place, place % 2 == 0 ? 0x80 : 0x100), encoders);
                }
            }
        }

        static void convert(Sweep sweep, char[] letters, CharsetEncoder[] encoders) {
            String text = new String(letters);
            byte[] utf8 = text.getBytes(UTF_8);
            sweep.under("utf8").add(utf8).under("latin1").add(text.getBytes(ISO_8859_1));
            byte[] padded = new byte[utf8.length + 4];
            Arrays.fill(padded, (byte) -1);
            System.arraycopy(utf8, 0, padded, 3, utf8.length);
            CharBuffer decoded = CharBuffer.allocate(utf8.length);
            US_ASCII.newDecoder().decode(ByteBuffer.wrap(padded, 3, utf8.length), decoded, true);
            sweep.under("decoded").add(decoded.position());
            for (CharsetEncoder encoder : encoders) {
                ByteBuffer encoded = ByteBuffer.allocate(letters.length + 3).position(1);
                encoder.reset().encode(CharBuffer.wrap(letters), encoded, true);
                sweep.under("encoded").add(encoded.position()).add(encoded.array());
            }
        }
    }
}
