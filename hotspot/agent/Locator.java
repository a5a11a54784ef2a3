package seaway;

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import jdk.vm.ci.hotspot.HotSpotVMEventListener;
import jdk.vm.ci.runtime.JVMCICompilerFactory;
import jdk.vm.ci.services.JVMCIServiceLocator;

/** How JVMCI finds the agent. The superclass's constructor opens the packages that {@link Agent} needs to load. */
public final class Locator extends JVMCIServiceLocator {
    public Locator() {}

    @Override
    protected <S> S getProvider(Class<S> service) {
        if (service == JVMCICompilerFactory.class) {
            gainUnsafe();
            return service.cast(new Agent());
        }
        return service == HotSpotVMEventListener.class ? service.cast(Lifeline.INSTANCE) : null;
    }

    private static void gainUnsafe() {
        Module jvmci = JVMCIServiceLocator.class.getModule(), agent = Locator.class.getModule();
        if (Object.class.getModule().isExported("jdk.internal.misc", agent)) {
            return;
        }
        try (InputStream exporter = agent.getResourceAsStream("jdk/vm/ci/common/Exporter.class")) {
            Class<?> neighbour = Class.forName(jvmci, "jdk.vm.ci.common.JVMCIError");
            MethodHandles.Lookup lookup = MethodHandles.privateLookupIn(neighbour, MethodHandles.lookup());
            Class.forName(lookup.defineClass(exporter.readAllBytes()).getName(), true, null);
        } catch (IOException | ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }
}
