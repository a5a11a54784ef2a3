import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import jdk.internal.org.objectweb.asm.ClassReader;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.tree.ClassNode;
import jdk.internal.org.objectweb.asm.tree.MethodInsnNode;
import jdk.internal.org.objectweb.asm.tree.MethodNode;

/** Writes a small class for each method of some classes, so that one run of a fuzz target compiles little. */
public class Split {
    private static final int MAX_SIZE = 1500;

    /** Takes the directory to write to, and then class files. */
    public static void main(String[] arguments) throws IOException {
        int count = 0;
        for (String file : List.of(arguments).subList(1, arguments.length)) {
            ClassNode node = new ClassNode();
            new ClassReader(Files.readAllBytes(Path.of(file)))
                    .accept(node, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
            node.innerClasses.clear();
            List<MethodNode> methods = node.methods;
            for (MethodNode method : methods) {
                node.methods = new ArrayList<>(methods);
                node.methods.removeIf(other -> other != method && !calls(method, other));
                ClassWriter writer = new ClassWriter(0);
                node.accept(writer);
                byte[] bytes = writer.toByteArray();
                if (bytes.length <= MAX_SIZE) {
                    Files.write(Path.of(arguments[0], count++ + ".class"), bytes);
                }
            }
        }
    }

    private static boolean calls(MethodNode caller, MethodNode callee) {
        for (var instruction : caller.instructions) {
            if (instruction instanceof MethodInsnNode call
                    && call.name.equals(callee.name)
                    && call.desc.equals(callee.desc)) {
                return true;
            }
        }
        return false;
    }
}
