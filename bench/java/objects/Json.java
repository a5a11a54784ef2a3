package objects;

import harness.Program;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** A lexer and a recursive-descent parser that turn JSON into maps and lists. */
public final class Json implements Program {
    enum Kind { OPEN_OBJECT, CLOSE_OBJECT, OPEN_ARRAY, CLOSE_ARRAY, COLON, COMMA, STRING, NUMBER, WORD, END }

    static final class Token {
        final Kind kind;
        final String text;

        Token(Kind kind, String text) {
            this.kind = kind;
            this.text = text;
        }
    }

    static final class Lexer {
        private final String source;
        private int position;

        Lexer(String source) {
            this.source = source;
        }

        private char peek() {
            return position < source.length() ? source.charAt(position) : '\0';
        }

        private Token single(Kind kind) {
            position++;
            return new Token(kind, null);
        }

        Token next() {
            while (Character.isWhitespace(peek())) {
                position++;
            }
            switch (peek()) {
                case '\0': return new Token(Kind.END, null);
                case '{': return single(Kind.OPEN_OBJECT);
                case '}': return single(Kind.CLOSE_OBJECT);
                case '[': return single(Kind.OPEN_ARRAY);
                case ']': return single(Kind.CLOSE_ARRAY);
                case ':': return single(Kind.COLON);
                case ',': return single(Kind.COMMA);
                case '"': return string();
                default: return bare();
            }
        }

        private Token string() {
            StringBuilder text = new StringBuilder();
            for (position++; peek() != '"'; position++) {
                if (peek() == '\\') {
                    position++;
                }
                text.append(source.charAt(position));
            }
            position++;
            return new Token(Kind.STRING, text.toString());
        }

        private Token bare() {
            int start = position;
            Kind kind = Character.isLetter(peek()) ? Kind.WORD : Kind.NUMBER;
            while (Character.isLetterOrDigit(peek()) || peek() == '-') {
                position++;
            }
            return new Token(kind, source.substring(start, position));
        }
    }

    static final class Parser {
        private final Lexer lexer;
        private Token token;

        Parser(String source) {
            lexer = new Lexer(source);
            token = lexer.next();
        }

        private boolean accept(Kind kind) {
            if (token.kind != kind) {
                return false;
            }
            token = lexer.next();
            return true;
        }

        private String expect(Kind kind) {
            String text = token.text;
            if (!accept(kind)) {
                throw new IllegalArgumentException("expected " + kind + " but found " + token.kind);
            }
            return text;
        }

        Object value() {
            switch (token.kind) {
                case OPEN_OBJECT: return object();
                case OPEN_ARRAY: return array();
                case NUMBER: return Long.parseLong(expect(Kind.NUMBER));
                case WORD: return word(expect(Kind.WORD));
                default: return expect(Kind.STRING);
            }
        }

        private static Object word(String word) {
            switch (word) {
                case "true": return true;
                case "false": return false;
                case "null": return null;
                default: throw new IllegalArgumentException("unknown word " + word);
            }
        }

        private Map<String, Object> object() {
            Map<String, Object> members = new LinkedHashMap<>();
            expect(Kind.OPEN_OBJECT);
            while (!accept(Kind.CLOSE_OBJECT)) {
                String name = expect(Kind.STRING);
                expect(Kind.COLON);
                members.put(name, value());
                accept(Kind.COMMA);
            }
            return members;
        }

        private List<Object> array() {
            List<Object> elements = new ArrayList<>();
            expect(Kind.OPEN_ARRAY);
            while (!accept(Kind.CLOSE_ARRAY)) {
                elements.add(value());
                accept(Kind.COMMA);
            }
            return elements;
        }
    }

    private final String document;

    public Json() {
        Random random = new Random(9);
        List<String> users = new ArrayList<>();
        for (int i = 0; i < 8; i++) {
            users.add("{\"id\": " + random.nextInt(100_000) + ", \"name\": \"user \\\"" + i + "\\\"\", \"active\": "
                    + random.nextBoolean() + ",\n \"scores\": [" + random.nextInt(100) + ", -" + random.nextInt(500)
                    + "], \"home\": {\"city\": \"Lisbon\", \"floor\": null}}");
        }
        document = "[" + String.join(",\n", users) + "]";
    }

    @Override
    public long run() {
        return new Parser(document).value().hashCode();
    }
}
