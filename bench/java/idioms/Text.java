package idioms;

import harness.Program;
import java.util.Locale;
import java.util.StringJoiner;

/** Building, taking apart and comparing strings. */
public final class Text {
    private static String kept;

    private Text() {}

    public static Program appendChain() {
        String[] words = Data.words(20);
        return () -> {
            long sum = 0;
            for (int i = 1; i < words.length; i++) {
                kept = new StringBuilder().append("Person{first=").append(words[i - 1]).append(", last=")
                        .append(words[i]).append(", age=").append(i).append(", city=").append(words[0])
                        .append(", initial=").append(words[i].charAt(0)).append('}').toString();
                sum += kept.length();
            }
            return sum;
        };
    }

    public static Program shortAppends() {
        String[] words = Data.words(60);
        return () -> {
            long sum = 0;
            for (String word : words) {
                kept = new StringBuilder().append("key.").append(word).toString();
                sum += kept.length();
            }
            return sum;
        };
    }

    public static Program concatenation() {
        String[] words = Data.words(30);
        return () -> {
            long sum = 0;
            for (int i = 0; i < words.length; i++) {
                kept = "user " + words[i] + " has " + i * 37 + " points";
                sum += kept.length();
            }
            return sum;
        };
    }

    public static Program synchronizedBuffer() {
        String[] words = Data.words(40);
        return () -> {
            StringBuffer buffer = new StringBuffer();
            for (String word : words) {
                buffer.append(word).append(',');
            }
            return buffer.toString().length();
        };
    }

    public static Program joinWords() {
        String[] words = Data.words(50);
        return () -> {
            StringJoiner joiner = new StringJoiner(", ", "[", "]");
            for (String word : words) {
                joiner.add(word);
            }
            return joiner.toString().length();
        };
    }

    public static Program parseNumbers() {
        int[] numbers = Data.ints(40, 10000000);
        return () -> {
            long sum = 0;
            for (int number : numbers) {
                sum += Integer.parseInt(Integer.toString(number));
            }
            return sum;
        };
    }

    public static Program escapeHtml() {
        String text = Data.text(40) + " <b>" + Data.text(20) + "</b> & more";
        return () -> {
            StringBuilder out = new StringBuilder(text.length() + 32);
            for (int i = 0; i < text.length(); i++) {
                char c = text.charAt(i);
                switch (c) {
                    case '<' -> out.append("&lt;");
                    case '>' -> out.append("&gt;");
                    case '&' -> out.append("&amp;");
                    default -> out.append(c);
                }
            }
            return out.toString().length();
        };
    }

    public static Program headerNames() {
        String[] headers = {"Content-Type", "ACCEPT", " host ", "X-Request-Id", "content-length", "Cookie"};
        return () -> {
            long sum = 0;
            for (int i = 0; i < 24; i++) {
                String name = headers[i % 6].trim();
                sum += name.equalsIgnoreCase("content-type") ? 1 : 0;
                sum += switch (name.toLowerCase(Locale.ROOT)) {
                    case "accept" -> 2;
                    case "host" -> 3;
                    case "cookie" -> 5;
                    default -> name.startsWith("X-") ? 7 : 0;
                };
            }
            return sum;
        };
    }

    public static Program splitPaths() {
        String path = "/" + String.join("/", Data.words(12)) + ".tar.gz";
        return () -> {
            long sum = 0;
            for (String part : path.split("/")) {
                sum += part.length() + part.lastIndexOf('.');
            }
            return sum + path.replace('/', '.').indexOf(".tar") + path.substring(path.lastIndexOf('/')).length();
        };
    }

    public static Program countLetters() {
        String text = Data.text(150);
        return () -> {
            long vowels = 0;
            for (char c : text.toCharArray()) {
                if (Character.isLetter(c) && "aeiou".indexOf(c) >= 0) {
                    vowels++;
                }
            }
            return vowels;
        };
    }

    public static Program formatLine() {
        return () -> String.format(Locale.ROOT, "%-8s %5d %s", "total", 1234, true).length();
    }
}
