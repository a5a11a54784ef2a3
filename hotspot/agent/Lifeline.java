package seaway;

import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import jdk.vm.ci.hotspot.HotSpotVMEventListener;

/** Holds an exiting JVM until the compiler has written its report, which the JVM's parent may read at once. */
final class Lifeline implements HotSpotVMEventListener {
    /** Null if the compiler is the JVM's parent. */
    static volatile Lifeline instance;

    private final FileInputStream input;
    private final FileOutputStream output;
    private volatile boolean isExiting;

    Lifeline(int number) {
        FileDescriptor descriptor = Channel.descriptor(number);
        input = new FileInputStream(descriptor);
        output = new FileOutputStream(descriptor);
    }

    /** No launcher is there to say this. */
    void noteLoss() {
        if (!isExiting) {
            System.err.println("seaway: the compiler is gone, so the JVM goes on with C1");
        }
    }

    @Override
    public void notifyShutdown() {
        isExiting = true;
        try {
            output.write(0);
            input.read();
        } catch (IOException e) {
            // The compiler is gone already.
        }
    }
}
