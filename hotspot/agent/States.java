package seaway;

import jdk.vm.ci.aarch64.AArch64;
import jdk.vm.ci.aarch64.AArch64Kind;
import jdk.vm.ci.code.BytecodeFrame;
import jdk.vm.ci.code.DebugInfo;
import jdk.vm.ci.code.Location;
import jdk.vm.ci.code.Register;
import jdk.vm.ci.code.RegisterSaveLayout;
import jdk.vm.ci.code.StackLockValue;
import jdk.vm.ci.code.StackSlot;
import jdk.vm.ci.code.VirtualObject;
import jdk.vm.ci.hotspot.HotSpotReferenceMap;
import jdk.vm.ci.meta.JavaConstant;
import jdk.vm.ci.meta.JavaKind;
import jdk.vm.ci.meta.JavaValue;
import jdk.vm.ci.meta.PlatformKind;
import jdk.vm.ci.meta.RawConstant;
import jdk.vm.ci.meta.ResolvedJavaField;
import jdk.vm.ci.meta.ResolvedJavaType;
import jdk.vm.ci.meta.Value;
import jdk.vm.ci.meta.ValueKind;
import seaway.Wire.Datum;
import seaway.Wire.Resume;

/**
 * Builds JVMCI's debug information from four tables: values, frames, reference maps and states. Each table is free
 * of duplicates and refers to the earlier ones by index, so nothing is built twice.
 */
final class States {
    private static final int WORD = 8;

    private static final class Width extends ValueKind<Width> {
        Width(PlatformKind kind) {
            super(kind);
        }

        @Override
        public Width changeType(PlatformKind kind) {
            return new Width(kind);
        }
    }

    private static final Width NARROW = new Width(AArch64Kind.DWORD), WIDE = new Width(AArch64Kind.QWORD);
    private static final int VALUE_KINDS = 6;
    private static final Width[] WIDTHS = new Width[VALUE_KINDS];
    private static final JavaKind[] KINDS = new JavaKind[VALUE_KINDS];

    static {
        define(Wire.ValueKind.INT, NARROW, JavaKind.Int);
        define(Wire.ValueKind.LONG, WIDE, JavaKind.Long);
        define(Wire.ValueKind.FLOAT, new Width(AArch64Kind.SINGLE), JavaKind.Float);
        define(Wire.ValueKind.DOUBLE, new Width(AArch64Kind.DOUBLE), JavaKind.Double);
        define(Wire.ValueKind.OOP, WIDE, JavaKind.Object);
        define(Wire.ValueKind.NARROW_OOP, NARROW, JavaKind.Object);
    }

    private final Names names;
    private final int frameSize;
    private final JavaValue[] values;
    private final JavaKind[] kinds;
    private final Location[] locations;
    private final int[] sizes;
    private final BytecodeFrame[] frames;
    private final HotSpotReferenceMap[] maps;
    private final DebugInfo[] states;

    States(Wire.Code code, Names names) {
        this.names = names;
        frameSize = code.frameSize();
        values = new JavaValue[code.values().length];
        kinds = new JavaKind[values.length];
        locations = new Location[values.length];
        sizes = new int[values.length];
        for (int i = 0; i < values.length; i++) {
            addValue(i, code.values()[i]);
        }
        frames = new BytecodeFrame[code.frames().length];
        for (int i = 0; i < frames.length; i++) {
            frames[i] = frame(code.frames()[i]);
        }
        maps = new HotSpotReferenceMap[code.maps().length];
        for (int i = 0; i < maps.length; i++) {
            maps[i] = map(code.maps()[i].references());
        }
        states = new DebugInfo[code.states().length];
        for (int i = 0; i < states.length; i++) {
            states[i] = state(code.states()[i]);
        }
    }

    DebugInfo get(int index) {
        return index == Wire.NONE ? null : states[index];
    }

    StackSlot word(int offset) {
        return slot(WIDE, offset);
    }

    /** JDK 21 takes an offset of 16 bits, so a far slot is given from the other end of the frame. */
    private StackSlot slot(Width width, int offset) {
        boolean isFar = offset > Short.MAX_VALUE;
        return StackSlot.get(width, isFar ? offset - frameSize : offset, isFar);
    }

    private static void define(int valueKind, Width width, JavaKind kind) {
        WIDTHS[valueKind] = width;
        KINDS[valueKind] = kind;
    }

    private void addValue(int index, Datum datum) {
        if (datum instanceof Datum.Stack it) {
            addLocated(index, it.kind(), slot(WIDTHS[it.kind()], it.offset()), Location.stack(it.offset()));
        } else if (datum instanceof Datum.Register it) {
            Register register = AArch64.allRegisters.get(it.number());
            addLocated(index, it.kind(), register.asValue(WIDTHS[it.kind()]), Location.register(register));
        } else if (datum instanceof Datum.Constant it) {
            JavaConstant constant = names.constant(it.value());
            values[index] = constant;
            kinds[index] = constant.getJavaKind();
        } else if (datum instanceof Datum.Lock it) {
            values[index] = new StackLockValue(values[it.owner()], word(it.slot()), it.isEliminated());
        } else if (datum instanceof Datum.Virtual it) {
            values[index] = virtualObject(it);
            kinds[index] = JavaKind.Object;
        } else {
            values[index] = Value.ILLEGAL;
            kinds[index] = JavaKind.Illegal;
        }
    }

    private void addLocated(int index, int kind, JavaValue value, Location location) {
        values[index] = value;
        locations[index] = location;
        kinds[index] = KINDS[kind];
        sizes[index] = WIDTHS[kind] == WIDE ? WORD : WORD / 2;
    }

    /** The VM wants a value for every field or element, in order. The compiler sends those that are not zero. */
    private VirtualObject virtualObject(Datum.Virtual sent) {
        ResolvedJavaType type = names.type(sent.klass());
        VirtualObject object = VirtualObject.get(type, sent.id(), sent.isBox());
        ResolvedJavaField[] fields = type.isArray() ? null : type.getInstanceFields(true);
        JavaValue[] contents = new JavaValue[fields == null ? sent.arrayLength() : fields.length];
        JavaKind[] contentKinds = new JavaKind[contents.length];
        for (int i = 0; i < contents.length; i++) {
            contentKinds[i] = (fields == null ? type.getComponentType() : fields[i].getType()).getJavaKind().getStackKind();
            contents[i] = JavaConstant.defaultForKind(contentKinds[i]);
        }
        for (Wire.Member member : sent.members()) {
            int at = fields == null ? member.key() : 0;
            while (fields != null && fields[at].getOffset() != member.key()) {
                at++;
            }
            contents[at] = values[member.value()];
        }
        object.setValues(contents, contentKinds);
        return object;
    }

    private BytecodeFrame frame(Wire.Frame sent) {
        int[] indices = sent.values();
        JavaValue[] slots = new JavaValue[indices.length];
        JavaKind[] slotKinds = new JavaKind[sent.locals() + sent.stack()];
        for (int i = 0; i < slots.length; i++) {
            int value = indices[i];
            slots[i] = values[value];
            if (i < slotKinds.length) {
                slotKinds[i] = kinds[value];
                // It may be the return address of a jsr, which the interpreter reads as a whole word. The VM would
                // fill the upper half of an int with garbage.
                if (kinds[value] == JavaKind.Int && slots[i] instanceof JavaConstant constant) {
                    slots[i] = new RawConstant(constant.asInt());
                }
            }
        }
        return new BytecodeFrame(frameAt(sent.caller()), names.method(sent.method()), sent.bci(), sent.resume() == Resume.RETHROW,
                sent.resume() == Resume.AFTER_CALL, slots, slotKinds, sent.locals(), sent.stack(), slots.length - slotKinds.length);
    }

    private BytecodeFrame frameAt(int index) {
        return index == Wire.NONE ? null : frames[index];
    }

    private HotSpotReferenceMap map(int[] indices) {
        Location[] references = new Location[indices.length];
        int[] referenceSizes = new int[references.length];
        for (int i = 0; i < references.length; i++) {
            references[i] = locations[indices[i]];
            referenceSizes[i] = sizes[indices[i]];
        }
        return new HotSpotReferenceMap(references, new Location[references.length], referenceSizes, WORD);
    }

    private DebugInfo state(Wire.State sent) {
        VirtualObject[] objects = new VirtualObject[sent.objects().length];
        for (int i = 0; i < objects.length; i++) {
            objects[i] = (VirtualObject) values[sent.objects()[i]];
        }
        DebugInfo state = new DebugInfo(frameAt(sent.frame()), objects.length == 0 ? null : objects);
        state.setReferenceMap(maps[sent.map()]);
        Wire.SavedRegister[] saved = sent.savedRegisters();
        if (saved.length > 0) {
            Register[] registers = new Register[saved.length];
            int[] slots = new int[saved.length];
            for (int i = 0; i < saved.length; i++) {
                registers[i] = AArch64.allRegisters.get(saved[i].number());
                slots[i] = saved[i].offset() / WORD;
            }
            state.setCalleeSaveInfo(new RegisterSaveLayout(registers, slots));
        }
        return state;
    }
}
