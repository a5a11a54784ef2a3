package idioms;

import harness.Program;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringTokenizer;

/** Reading and writing small formats without a library. */
public final class Formats {
    private Formats() {}

    public static Program quotedFields() {
        String line = "1042,\"Smith, Ann\",\"said \"\"yes\"\"\",,42.50,London,2024-03-01,true,".repeat(4);
        return () -> {
            List<String> fields = new ArrayList<>();
            StringBuilder field = new StringBuilder();
            boolean quoted = false;
            for (int i = 0; i < line.length(); i++) {
                char letter = line.charAt(i);
                if (letter == '"') {
                    quoted = !quoted;
                } else if (letter == ',' && !quoted) {
                    fields.add(field.toString());
                    field.setLength(0);
                } else {
                    field.append(letter);
                }
            }
            return fields.size() + fields.get(1).length();
        };
    }

    public static Program readLines() {
        String file = "# settings\nname = seaway\n\nthreads=4\n  path = /usr/lib \r\n".repeat(6);
        return () -> {
            long letters = 0;
            try (BufferedReader reader = new BufferedReader(new StringReader(file), 256)) {
                for (String line = reader.readLine(); line != null; line = reader.readLine()) {
                    if (!line.isBlank() && !line.startsWith("#")) {
                        letters += line.substring(line.indexOf('=') + 1).strip().length();
                    }
                }
            } catch (IOException problem) {
                throw new UncheckedIOException(problem);
            }
            return letters;
        };
    }

    public static Program fillTemplate() {
        String template = "Dear ${name}, your order ${id} of ${count} items ships on ${day}. Thank you, ${name}!";
        Map<String, Object> values = Map.of("name", "Ann", "id", 77_421L, "count", 3, "day", "Friday");
        return () -> {
            String text = template;
            for (String key : List.of("name", "id", "count", "day")) {
                text = text.replace("${" + key + "}", String.valueOf(values.get(key)));
            }
            return text.length();
        };
    }

    public static Program snakeCase() {
        String[] names = {"firstName", "lastModifiedDate", "id", "homeAddressLineTwo", "isEnabled", "maxRetryCount"};
        return () -> {
            long sum = 0;
            for (String name : names) {
                StringBuilder snake = new StringBuilder();
                for (char letter : name.toCharArray()) {
                    if (Character.isUpperCase(letter)) {
                        snake.append('_');
                    }
                    snake.append(Character.toLowerCase(letter));
                }
                sum += snake.toString().toUpperCase(Locale.ROOT).hashCode();
            }
            return sum;
        };
    }

    public static Program queryString() {
        String[] values = {"sea of nodes", "50% & more", "caf\u00e9", "plain", "a/b?c=d"};
        return () -> {
            long length = 0;
            for (String value : values) {
                length += URLEncoder.encode(value, StandardCharsets.UTF_8).length();
            }
            return length;
        };
    }

    public static Program reversePolish() {
        String formula = "3 4 + 12 * 7 - 100 25 / + 9 9 * - 1000 + 17 3 * +";
        return () -> {
            Deque<Long> stack = new ArrayDeque<>();
            for (StringTokenizer tokens = new StringTokenizer(formula); tokens.hasMoreTokens(); ) {
                String token = tokens.nextToken();
                stack.push(switch (token) {
                    case "+" -> stack.pop() + stack.pop();
                    case "*" -> stack.pop() * stack.pop();
                    case "-" -> -stack.pop() + stack.pop();
                    case "/" -> {
                        long divisor = stack.pop();
                        yield stack.pop() / divisor;
                    }
                    default -> Long.parseLong(token);
                });
            }
            return stack.pop();
        };
    }

    public static Program dottedAddresses() {
        int[] addresses = Data.ints(12, Integer.MAX_VALUE);
        return () -> {
            long sum = 0;
            for (int address : addresses) {
                String text = (address >>> 24) + "." + (address >> 16 & 255) + "." + (address >> 8 & 255) + "."
                        + (address & 255);
                for (String part : text.split("\\.")) {
                    sum = sum * 3 + Integer.parseInt(part);
                }
            }
            return sum;
        };
    }

    public static Program palindromes() {
        String[] words = Data.words(40);
        return () -> {
            int found = 0;
            for (String word : words) {
                String reversed = new StringBuilder(word).reverse().toString();
                found += word.equalsIgnoreCase(reversed) ? 100 : word.compareTo(reversed) < 0 ? 1 : 0;
            }
            return found;
        };
    }

    private static final class BitWriter {
        final byte[] bytes = new byte[1024];
        int length;
        long pending;
        int pendingBits;

        void write(int value, int bits) {
            pending = pending << bits | value & (1L << bits) - 1;
            pendingBits += bits;
            while (pendingBits >= 8) {
                pendingBits -= 8;
                bytes[length++] = (byte) (pending >>> pendingBits);
            }
        }
    }

    public static Program packBits() {
        int[] codes = Data.ints(500, 4096);
        return () -> {
            BitWriter writer = new BitWriter();
            for (int code : codes) {
                writer.write(code, 32 - Integer.numberOfLeadingZeros(code | 1));
            }
            return writer.length + writer.bytes[99];
        };
    }

    public static Program internetChecksum() {
        byte[] packet = Data.bytes(1500);
        return () -> {
            long sum = 0;
            for (int i = 0; i + 1 < packet.length; i += 2) {
                sum += (packet[i] & 0xff) << 8 | packet[i + 1] & 0xff;
            }
            while (sum >> 16 != 0) {
                sum = (sum & 0xffff) + (sum >> 16);
            }
            return ~sum & 0xffff;
        };
    }
}
