/** Names and constants that a careless writer of HTML, XML, DOT or a terminal would obey. */
public class Hostile {
    static String text() {
        return "</script><img src=x>]]> &amp; \\N \" \u001b[2J \0 \uffff /* script */";
    }
}
