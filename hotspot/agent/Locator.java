package seaway;

import jdk.vm.ci.runtime.JVMCICompilerFactory;
import jdk.vm.ci.services.JVMCIServiceLocator;

/** How JVMCI finds the agent. The superclass's constructor opens the packages that {@link Agent} needs to load. */
public final class Locator extends JVMCIServiceLocator {
    public Locator() {}

    @Override
    protected <S> S getProvider(Class<S> service) {
        return service == JVMCICompilerFactory.class ? service.cast(new Agent()) : null;
    }
}
