package shop;

/** Works and prints its pid, then waits for the end of its input and does other work. */
public class Server {
    static int later(int value) {
        return value + 3;
    }

    public static void main(String[] arguments) throws Exception {
        Work.run();
        System.out.println(ProcessHandle.current().pid());
        System.in.readAllBytes();
        int value = 0;
        for (int i = 0; i < 200_000; i++) {
            value = later(value);
        }
        System.out.println(value + " " + Work.run());
    }
}
