package seaway;

import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import jdk.vm.ci.hotspot.HotSpotVMEventListener;

/** Holds an exiting JVM until the compiler has written its report, which the JVM's parent may read at once. */
final class Lifeline implements HotSpotVMEventListener {
    /** JDK 25 collects its listeners before it creates the compiler, so this exists before it has a socket. */
    static final Lifeline INSTANCE = new Lifeline();

    private record Socket(FileInputStream input, FileOutputStream output) {}

    /** Null if the compiler is the JVM's parent. */
    private volatile Socket socket;
    private volatile boolean isExiting;

    private Lifeline() {}

    void connect(int number) {
        FileDescriptor descriptor = Channel.descriptor(number);
        socket = new Socket(new FileInputStream(descriptor), new FileOutputStream(descriptor));
    }

    /** No launcher is there to say this. */
    void noteLoss() {
        if (socket != null && !isExiting) {
            System.err.println("seaway: the compiler is gone, so the JVM goes on with C1");
        }
    }

    @Override
    public void notifyShutdown() {
        isExiting = true;
        if (socket == null) {
            return;
        }
        try {
            socket.output().write(0);
            socket.input().read();
        } catch (IOException e) {
            // The compiler is gone already.
        }
    }
}
