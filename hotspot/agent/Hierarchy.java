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

/** Answers questions about dispatch and the class hierarchy, and translates the assumptions that they rest on. */
final class Hierarchy {
    private Hierarchy() {}

    static void selectMethod(Names names) {
        HotSpotResolvedObjectType receiver = names.getType();
        ResolvedJavaMethod selected = receiver.resolveMethod(names.getMethod(), names.getType());
        names.put(selected != null && selected.isConcrete() ? selected : null);
    }

    static void onlyImplementation(Names names, Output out) {
        HotSpotResolvedObjectType receiver = names.getType();
        ResolvedJavaMethod callee = names.getMethod();
        AssumptionResult<ResolvedJavaMethod> only = inherits(receiver, callee) ? receiver.findUniqueConcreteMethod(callee) : null;
        if (only == null || !only.getResult().isConcrete() || !surelyOverrides(only.getResult(), callee)) {
            out.put(Names.NONE);
            return;
        }
        names.put(only.getResult());
        putAssumptions(only, names, out);
    }

    static void onlySubtype(Names names, Output out) {
        AssumptionResult<ResolvedJavaType> only = names.getType().findLeafConcreteSubtype();
        names.put(only == null ? null : only.getResult());
        if (only != null) {
            putAssumptions(only, names, out);
        }
    }

    static void vtableOffset(Names names, Output out) {
        HotSpotResolvedObjectType receiver = names.getType();
        HotSpotResolvedJavaMethod callee = names.getMethod();
        boolean hasEntry = inherits(receiver, callee) && callee.isInVirtualMethodTable(receiver);
        out.put(hasEntry ? callee.vtableEntryOffset(receiver) : Names.NONE);
    }

    static Assumption getAssumption(Channel channel, Names names) {
        return switch (channel.get()) {
            case Assumed.NO_SUBCLASS -> new LeafType(names.getType());
            case Assumed.ONLY_SUBTYPE -> new ConcreteSubtype(names.getType(), names.getType());
            case Assumed.ONLY_IMPLEMENTATION -> new ConcreteMethod(names.getMethod(), names.getType(), names.getMethod());
            case Assumed.NO_FINALIZABLE_SUBCLASS -> new NoFinalizableSubclass(names.getType());
            case Assumed.CALL_SITE_TARGET -> new CallSiteTargetValue(names.getObject(), names.getObject());
            default -> throw new IllegalArgumentException("unknown assumption");
        };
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

    private static void putAssumptions(AssumptionResult<?> result, Names names, Output out) {
        Assumptions assumptions = new Assumptions();
        result.recordTo(assumptions);
        Assumption[] all = assumptions.toArray();
        out.put(all.length);
        for (Assumption assumption : all) {
            if (assumption instanceof LeafType leaf) {
                out.put(Assumed.NO_SUBCLASS);
                names.put(leaf.context);
            } else if (assumption instanceof ConcreteSubtype only) {
                out.put(Assumed.ONLY_SUBTYPE);
                names.put(only.context);
                names.put(only.subtype);
            } else {
                ConcreteMethod only = (ConcreteMethod) assumption;
                out.put(Assumed.ONLY_IMPLEMENTATION);
                names.put(only.method);
                names.put(only.context);
                names.put(only.impl);
            }
        }
    }
}
