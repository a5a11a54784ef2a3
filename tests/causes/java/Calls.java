import java.util.List;

class Calls {
    static int sink;

    static native void opaque();

    static int trivial(int x) {
        return x;
    }

    static int small(int x) {
        return x * 1001 + sink;
    }

    static int medium(int x) {
        return (x * 1001 + sink) * (x * 1003 + sink) * (x * 1005 + sink) * (x * 1007 + sink) * (x * 1009 + sink);
    }

    static int rarelyLarge(int x) {
        // given: taken 1
        if (x < 0) {
            x = (x * 1001 + sink) * (x * 1003 + sink) * (x * 1005 + sink) * (x * 1007 + sink) * (x * 1009 + sink);
            x = (x * 1001 + sink) * (x * 1003 + sink) * (x * 1005 + sink) * (x * 1007 + sink) * (x * 1009 + sink);
        }
        return x;
    }

    static int plain(int x, Object any, List<?> list) {
        // remark: call Calls::trivial inlined: it is trivial
        // remark: call Calls::small inlined: it is small
        // remark: call Calls::medium called: nothing says that the call is hot
        x = medium(small(trivial(x)));
        // remark: call java.util.Objects::requireNonNull inlined: it asks to be inlined
        // remark: call java.lang.NullPointerException::<init> called: it constructs an exception
        java.util.Objects.requireNonNull(any);
        // remark: call Calls::opaque called: it has no bytecode
        opaque();
        // remark: call java.lang.Math::abs expanded: it is an intrinsic
        // remark: call java.util.List::size dispatched: its target is not known
        return Math.abs(x) + list.size();
    }

    static int onlyParsed(int x) {
        // given: without inline
        // remark: call Calls::medium called: it is not small
        // remark: call Calls::onlyParsed called: it is recursive
        return medium(x) + onlyParsed(x);
    }

    static int recursive(int x) {
        // remark: call Calls::recursive called: it is recursive
        return x == 0 ? 1 : x * recursive(x - 1);
    }

    static int profiled(int x) {
        // given: ran 10000
        // remark: call Calls::medium inlined: the call is hot
        x = medium(x);
        // given: ran 0
        // remark: call Calls::small called: the profile never saw the call run
        x = small(x);
        // given: taken 0.98
        if (x == 7) {
            // given: ran 200
            // remark: call Calls::medium called: it is too large for how often it is called
            // remark: call Calls::rarelyLarge inlined: little of it has ever run
            sink = medium(x) + rarelyLarge(sink);
        }
        // given: taken 0.999
        if (x == 8) {
            // given: ran 10
            // remark: call Calls::small called: the call is cold
            sink = small(sink);
        }
        return x;
    }

    static int unreachable(int x) {
        // remark: call Calls::opaque removed: it cannot be reached
        if (Math.abs((byte) x) > 1000 || large(0) > 0) opaque();
        return x;
    }

    static int large(int x) {
        int zero = 0;
        for (int i = 0; i < 3; i++) zero *= x;
        return zero;
    }

    static void unlinked() {
        // given: no body
        sink++;
    }

    static void invalid() {
        // given: invalid
        sink++;
    }

    static void unresolved() {
        // given: unresolved
        opaque();
    }

    static void trapping() {
        // given: failed interpret
        sink++;
    }

    static void unwilling() {
        // given: dontinline
        sink++;
    }

    static class Unmirrored {
        static synchronized void locked() {}
    }

    static class Uninitialized {
        static void run() {}
    }

    static void refused() {
        // remark: call Calls::unlinked called: its class is not linked
        unlinked();
        // remark: call Calls::invalid called: it cannot be compiled
        invalid();
        // remark: call Calls::unresolved called: it has not run far enough to be linked
        unresolved();
        // remark: call Calls::trapping called: it keeps trapping
        trapping();
        // remark: call Calls::unwilling called: it asks not to be inlined
        unwilling();
        // remark: call Calls$Unmirrored::locked called: the object that it locks is unknown
        Unmirrored.locked();
        // remark: call Calls$Uninitialized::run called: its class is not initialised
        Uninitialized.run();
    }

    static void wanted() {
        // given: always inline
        sink++;
    }

    static void forbidden() {
        // given: never inline
        sink++;
    }

    static void watched() {
        // given: breakpoint
        sink++;
    }

    static int controlled(int x) {
        // remark: call Calls::wanted inlined: a compile command or directive asks for it
        wanted();
        // remark: call Calls::forbidden called: a directive forbids it
        forbidden();
        // remark: call Calls::watched called: it has a breakpoint
        watched();
        // given: size flags
        // remark: call Calls::small inlined: it is as small as the VM's flags ask
        // remark: call Calls::medium called: it is larger than the VM's flags allow
        return small(x) + medium(x);
    }

    static class VectorSupport {
        static int operate(Class<?> species, int lanes) {
            return lanes;
        }
    }

    static int vectors(Class<?> species) {
        // remark: call jdk.internal.vm.vector.VectorSupport::operate inlined: it is an operation on vectors
        int known = VectorSupport.operate(String.class, 4);
        // remark: call jdk.internal.vm.vector.VectorSupport::operate called: it is an intrinsic only for a constant operation and species
        return known + VectorSupport.operate(species, 4);
    }

    static long mix(long x) {
        return (x * x + 1 ^ x) * x - x >>> 3 | x << 1;
    }

    static long mix8(long x) {
        return mix(mix(mix(mix(mix(mix(mix(mix(x))))))));
    }

    static long mix64(long x) {
        return mix8(mix8(mix8(mix8(mix8(mix8(mix8(mix8(x))))))));
    }

    static long mix512(long x) {
        return mix64(mix64(mix64(mix64(mix64(mix64(mix64(mix64(x))))))));
    }

    static long huge(long x) {
        // remark: call Calls::mix512 called: the graph is too large
        return mix512(mix512(mix512(mix512(mix512(mix512(mix512(mix512(x))))))));
    }
}
