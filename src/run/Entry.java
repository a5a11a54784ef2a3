package seaway.run;

import java.lang.invoke.MethodType;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import jdk.test.whitebox.WhiteBox;

/** Finds the method that is to be run, and has the VM ask its top tier for one entry of it. */
final class Entry {
    private static final int C1_TIER = 1;
    private static final int TOP_TIER = 4;
    private static final int NORMAL_ENTRY = -1;
    private static final String[] INTERVALS = {"Tier0InvokeNotifyFreqLog", "Tier0BackedgeNotifyFreqLog"};
    private static final int[] USUAL_INTERVALS = {7, 10};

    private Entry() {}

    static Executable find(Class<?> holder, String name, String descriptor) throws NoSuchMethodException {
        boolean isConstructor = name.equals("<init>");
        for (Executable method : isConstructor ? holder.getDeclaredConstructors() : holder.getDeclaredMethods()) {
            Class<?> result = method instanceof Method it ? it.getReturnType() : void.class;
            String its = MethodType.methodType(result, method.getParameterTypes()).toMethodDescriptorString();
            if ((isConstructor || method.getName().equals(name)) && its.equals(descriptor)) {
                return method;
            }
        }
        throw new NoSuchMethodException(name.concat(descriptor));
    }

    /** If it may be compiled again, the VM goes on counting the method's calls and branches. */
    static void compile(Executable method, int bci, boolean mayRecompile) throws InterruptedException {
        WhiteBox vm = new WhiteBox();
        if (bci != NORMAL_ENTRY || mayRecompile) {
            // The interpreter looks for OSR code only at every so many backward branches. A method takes that
            // interval from the flag when it gets a profile, so this one gets an empty profile with an interval of 1.
            for (String flag : INTERVALS) {
                vm.setIntxVMFlag(flag, 0);
            }
            vm.markMethodProfiled(method);
            vm.clearMethodState0(method);
            for (int i = 0; i < INTERVALS.length; i++) {
                vm.setIntxVMFlag(INTERVALS[i], USUAL_INTERVALS[i]);
            }
            // C1 would take the entries that are turned down, and its code would run past the one that is wanted.
            vm.makeMethodNotCompilable0(method, C1_TIER, false);
        }
        vm.enqueueMethodForCompilation0(method, TOP_TIER, bci);
        while (vm.isMethodQueuedForCompilation0(method)) {
            Thread.sleep(5);
        }
    }
}
