package seaway;

import jdk.vm.ci.hotspot.HotSpotResolvedJavaMethod;
import jdk.vm.ci.hotspot.HotSpotResolvedObjectType;
import jdk.vm.ci.meta.Assumptions;
import jdk.vm.ci.meta.Assumptions.Assumption;
import jdk.vm.ci.meta.Assumptions.AssumptionResult;
import jdk.vm.ci.meta.Assumptions.CallSiteTargetValue;
import jdk.vm.ci.meta.Assumptions.ConcreteMethod;
import jdk.vm.ci.meta.Assumptions.ConcreteSubtype;
import jdk.vm.ci.meta.Assumptions.LeafType;
import jdk.vm.ci.meta.Assumptions.NoFinalizableSubclass;
import jdk.vm.ci.meta.ResolvedJavaMethod;
import jdk.vm.ci.meta.ResolvedJavaType;
import seaway.Wire.Assumed;
import seaway.Wire.Conclusion;

/** Answers questions about dispatch and the class hierarchy, and translates the assumptions that they rest on. */
final class Hierarchy {
    private Hierarchy() {}

    static ResolvedJavaMethod selectMethod(ResolvedJavaType receiver, ResolvedJavaMethod callee, ResolvedJavaType caller) {
        ResolvedJavaMethod selected = receiver.resolveMethod(callee, caller);
        return selected != null && selected.isConcrete() ? selected : null;
    }

    static Conclusion onlyImplementation(ResolvedJavaType receiver, ResolvedJavaMethod callee, Names names) {
        AssumptionResult<ResolvedJavaMethod> only = inherits(receiver, callee) ? receiver.findUniqueConcreteMethod(callee) : null;
        if (only == null || !only.getResult().isConcrete() || !surelyOverrides(only.getResult(), callee)) {
            return null;
        }
        return new Conclusion(names.id(only.getResult()), assumptionsOf(only, names));
    }

    static Conclusion onlySubtype(ResolvedJavaType type, Names names) {
        AssumptionResult<ResolvedJavaType> only = type.findLeafConcreteSubtype();
        boolean isKnown = only != null && only.getResult() instanceof HotSpotResolvedObjectType;
        return isKnown ? new Conclusion(names.id(only.getResult()), assumptionsOf(only, names)) : null;
    }

    static int vtableOffset(ResolvedJavaType receiver, HotSpotResolvedJavaMethod callee) {
        boolean hasEntry = inherits(receiver, callee) && callee.isInVirtualMethodTable(receiver);
        return hasEntry ? callee.vtableEntryOffset(receiver) : Wire.NONE;
    }

    static Assumption assumption(Assumed assumed, Names names) {
        if (assumed instanceof Assumed.NoSubclass it) {
            return new LeafType(names.type(it.klass()));
        } else if (assumed instanceof Assumed.OnlySubtype it) {
            return new ConcreteSubtype(names.type(it.of()), names.type(it.subtype()));
        } else if (assumed instanceof Assumed.OnlyImplementation it) {
            return new ConcreteMethod(names.method(it.of()), names.type(it.below()), names.method(it.implementation()));
        } else if (assumed instanceof Assumed.NoFinalizableSubclass it) {
            return new NoFinalizableSubclass(names.type(it.klass()));
        }
        Assumed.CallSiteTarget it = (Assumed.CallSiteTarget) assumed;
        return new CallSiteTargetValue(names.object(it.site()), names.object(it.target()));
    }

    private static boolean inherits(ResolvedJavaType receiver, ResolvedJavaMethod callee) {
        return receiver.isLinked() && callee.getDeclaringClass().isAssignableFrom(receiver);
    }

    /** The VM's search goes by name and descriptor, which is not enough to override a package-private method. */
    private static boolean surelyOverrides(ResolvedJavaMethod found, ResolvedJavaMethod callee) {
        if (found == callee || callee.isPublic() || callee.isProtected()) {
            return true;
        }
        Class<?> sub = Jvmci.RUNTIME.getMirror(found.getDeclaringClass());
        Class<?> sup = Jvmci.RUNTIME.getMirror(callee.getDeclaringClass());
        return !callee.isPrivate() && sub.getModule() == sup.getModule() && sub.getPackageName().equals(sup.getPackageName());
    }

    private static Assumed[] assumptionsOf(AssumptionResult<?> result, Names names) {
        Assumptions assumptions = new Assumptions();
        result.recordTo(assumptions);
        Assumption[] all = assumptions.toArray();
        Assumed[] assumed = new Assumed[all.length];
        for (int i = 0; i < all.length; i++) {
            if (all[i] instanceof LeafType leaf) {
                assumed[i] = new Assumed.NoSubclass(names.id(leaf.context));
            } else if (all[i] instanceof ConcreteSubtype only) {
                assumed[i] = new Assumed.OnlySubtype(names.id(only.context), names.id(only.subtype));
            } else {
                ConcreteMethod only = (ConcreteMethod) all[i];
                assumed[i] = new Assumed.OnlyImplementation(names.id(only.method), names.id(only.context), names.id(only.impl));
            }
        }
        return assumed;
    }
}
