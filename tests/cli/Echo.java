/** Copies its input to its output, and says so if it is asked to shut down before that ends. */
public class Echo {
    public static void main(String[] arguments) throws Exception {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("shutting down")));
        System.out.println(ProcessHandle.current().pid());
        System.in.transferTo(System.out);
    }
}
