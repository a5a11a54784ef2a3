package seaway;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;

/**
 * What the launcher left for this JVM: its descriptors, and the home that the program is to see.
 *
 * <p>A child of the JVM may be given the same options and environment, and then has files of its own under those
 * numbers. So one descriptor is a ticket: a file that repeats the numbers, and that the first agent closes.
 *
 * @param lifeline -1 unless the compiler runs apart from the JVM's parent
 * @param home empty if there is none
 */
record Inheritance(int[] channels, int lifeline, String home) {
    /** Null if the launcher did not start this JVM. The variable reads {@code TICKET,LIFELINE,CHANNEL,..:HOME}. */
    static Inheritance claim() {
        String variable = System.getenv("SEAWAY_AGENT");
        int colon = variable == null ? -1 : variable.indexOf(':');
        if (colon < 0) {
            return null;
        }
        String list = variable.substring(0, colon);
        String[] numbers = list.split(",");
        if (!takeTicket(numbers[0], list)) {
            return null;
        }
        int[] channels = new int[numbers.length - 2];
        for (int i = 0; i < channels.length; i++) {
            channels[i] = Integer.parseInt(numbers[i + 2]);
        }
        return new Inheritance(channels, Integer.parseInt(numbers[1]), variable.substring(colon + 1));
    }

    /** It opens the file anew, and only a regular one, so that a stranger's is not disturbed. */
    private static boolean takeTicket(String number, String expected) {
        File ticket = new File("/proc/self/fd", number);
        if (!ticket.isFile() || ticket.length() != expected.length()) {
            return false;
        }
        try (FileInputStream input = new FileInputStream(ticket)) {
            if (!new String(input.readAllBytes()).equals(expected)) {
                return false;
            }
            new FileInputStream(Channel.descriptor(Integer.parseInt(number))).close();
            return true;
        } catch (IOException e) {
            return false;
        }
    }
}
