package applications;

import harness.Program;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a server's log with java.util.regex: groups, searches, alternatives and replacement. */
public final class Regex implements Program {
    private static final Pattern REQUEST =
            Pattern.compile("(\\d{1,3}(?:\\.\\d{1,3}){3}) \\[([^]]+)] \"(GET|POST|PUT) (\\S+)\" (\\d{3}) (.*)");
    private static final Pattern ADDRESS = Pattern.compile("\\b[\\w.]+@\\w+\\.(?:com|org|example)\\b");
    private static final Pattern TROUBLE = Pattern.compile("time(?:d )?out|refused", Pattern.CASE_INSENSITIVE);
    private static final Pattern NUMBER = Pattern.compile("/\\d+");

    private final List<String> log = new ArrayList<>();

    public Regex() {
        Random random = new Random(41);
        String[] verbs = {"GET", "POST", "PUT"};
        String[] notes = {"sent to ann.lee@mail.example", "upstream Timed out", "served from cache"};
        for (int i = 0; i < 6; i++) {
            log.add("192.0.2." + random.nextInt(256) + " [12/Mar 10:" + (10 + random.nextInt(50)) + "] \""
                    + verbs[random.nextInt(3)] + " /users/" + random.nextInt(9999) + "/orders\" "
                    + (200 + 100 * random.nextInt(4)) + " " + notes[i % 3]);
        }
        log.add("192.0.2.7 restarted");
    }

    @Override
    public long run() {
        long checksum = 0;
        for (String line : log) {
            Matcher request = REQUEST.matcher(line);
            if (!request.matches()) {
                checksum++;
                continue;
            }
            String route = NUMBER.matcher(request.group(4)).replaceAll("/:id");
            checksum = checksum * 31 + route.hashCode() + Integer.parseInt(request.group(5));
            String note = request.group(6);
            for (Matcher address = ADDRESS.matcher(note); address.find();) {
                checksum += address.end() - address.start();
            }
            if (TROUBLE.matcher(note).find()) {
                checksum += request.group(1).length();
            }
        }
        return checksum;
    }
}
