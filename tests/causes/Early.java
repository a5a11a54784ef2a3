import java.util.Arrays;
import java.util.List;

/** The inner loop is compiled on the outer one's first trip, whose call came before there was a profile. */
public class Early {
    public static void main(String[] arguments) {
        int letters = 0;
        for (int round = 0; round < 3; round++) {
            List<String> words = Arrays.asList("a", "bb");
            for (int i = 0; i < 300_000; i++) {
                letters += words.get(i & 1).length();
            }
        }
        System.out.println(letters);
    }
}
