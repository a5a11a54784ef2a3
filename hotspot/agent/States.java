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
import jdk.vm.ci.meta.ResolvedJavaMethod;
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

    private final Channel in;
    private final Names names;
    private final int frameSize;
    private final JavaValue[] values;
    private final JavaKind[] kinds;
    private final Location[] locations;
    private final int[] sizes;
    private final BytecodeFrame[] frames;
    private final HotSpotReferenceMap[] maps;
    private final DebugInfo[] states;

    States(Channel in, Names names, int frameSize) {
        this.in = in;
        this.names = names;
        this.frameSize = frameSize;
        values = new JavaValue[in.get()];
        kinds = new JavaKind[values.length];
        locations = new Location[values.length];
        sizes = new int[values.length];
        for (int i = 0; i < values.length; i++) {
            readValue(i);
        }
        frames = new BytecodeFrame[in.get()];
        for (int i = 0; i < frames.length; i++) {
            frames[i] = readFrame();
        }
        maps = new HotSpotReferenceMap[in.get()];
        for (int i = 0; i < maps.length; i++) {
            maps[i] = readMap();
        }
        states = new DebugInfo[in.get()];
        for (int i = 0; i < states.length; i++) {
            states[i] = readState();
        }
    }

    /** Reads the index of a state, which may be none. */
    DebugInfo get() {
        int index = in.get();
        return index == Names.NONE ? null : states[index];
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

    private void readValue(int index) {
        int tag = in.get();
        switch (tag) {
            case Datum.DEAD -> {
                values[index] = Value.ILLEGAL;
                kinds[index] = JavaKind.Illegal;
            }
            case Datum.REGISTER, Datum.STACK -> {
                int kind = in.get();
                int place = in.get();
                Register register = tag == Datum.REGISTER ? AArch64.allRegisters.get(place) : null;
                values[index] = register != null ? register.asValue(WIDTHS[kind]) : slot(WIDTHS[kind], place);
                locations[index] = register != null ? Location.register(register) : Location.stack(place);
                kinds[index] = KINDS[kind];
                sizes[index] = WIDTHS[kind] == WIDE ? WORD : WORD / 2;
            }
            case Datum.LOCK -> values[index] = new StackLockValue(values[in.get()], word(in.get()), in.getFlag());
            case Datum.VIRTUAL -> {
                values[index] = readObject();
                kinds[index] = JavaKind.Object;
            }
            default -> {
                JavaConstant constant = readConstant(tag);
                values[index] = constant;
                kinds[index] = constant.getJavaKind();
            }
        }
    }

    /** The VM wants a value for every field or element, in order. The compiler sends those that are not zero. */
    private VirtualObject readObject() {
        ResolvedJavaType type = names.getType();
        VirtualObject object = VirtualObject.get(type, in.get(), in.getFlag());
        int length = in.get();
        ResolvedJavaField[] fields = type.isArray() ? null : type.getInstanceFields(true);
        JavaValue[] contents = new JavaValue[fields == null ? length : fields.length];
        JavaKind[] contentKinds = new JavaKind[contents.length];
        for (int i = 0; i < contents.length; i++) {
            contentKinds[i] = (fields == null ? type.getComponentType() : fields[i].getType()).getJavaKind().getStackKind();
            contents[i] = JavaConstant.defaultForKind(contentKinds[i]);
        }
        for (int count = in.get(); count > 0; count--) {
            int key = in.get();
            int at = fields == null ? key : 0;
            while (fields != null && fields[at].getOffset() != key) {
                at++;
            }
            contents[at] = values[in.get()];
        }
        object.setValues(contents, contentKinds);
        return object;
    }

    private JavaConstant readConstant(int tag) {
        return switch (tag) {
            case Datum.INT -> JavaConstant.forInt(in.get());
            case Datum.LONG -> JavaConstant.forLong(in.getLong());
            case Datum.FLOAT -> JavaConstant.forFloat(Float.intBitsToFloat(in.get()));
            case Datum.DOUBLE -> JavaConstant.forDouble(Double.longBitsToDouble(in.getLong()));
            case Datum.NULL -> JavaConstant.NULL_POINTER;
            default -> names.getObject();
        };
    }

    private BytecodeFrame readFrame() {
        BytecodeFrame caller = readFrameIndex();
        ResolvedJavaMethod method = names.getMethod();
        int bci = in.get();
        int resume = in.get();
        int locals = in.get();
        int stack = in.get();
        int locks = in.get();
        JavaValue[] slots = new JavaValue[locals + stack + locks];
        JavaKind[] slotKinds = new JavaKind[locals + stack];
        for (int i = 0; i < slots.length; i++) {
            int value = in.get();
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
        return new BytecodeFrame(caller, method, bci, resume == Resume.RETHROW, resume == Resume.AFTER_CALL, slots, slotKinds, locals, stack, locks);
    }

    private BytecodeFrame readFrameIndex() {
        int index = in.get();
        return index == Names.NONE ? null : frames[index];
    }

    private HotSpotReferenceMap readMap() {
        Location[] references = new Location[in.get()];
        int[] referenceSizes = new int[references.length];
        for (int i = 0; i < references.length; i++) {
            int value = in.get();
            references[i] = locations[value];
            referenceSizes[i] = sizes[value];
        }
        return new HotSpotReferenceMap(references, new Location[references.length], referenceSizes, WORD);
    }

    private DebugInfo readState() {
        BytecodeFrame frame = readFrameIndex();
        VirtualObject[] objects = new VirtualObject[in.get()];
        for (int i = 0; i < objects.length; i++) {
            objects[i] = (VirtualObject) values[in.get()];
        }
        DebugInfo state = new DebugInfo(frame, objects.length == 0 ? null : objects);
        state.setReferenceMap(maps[in.get()]);
        int savedCount = in.get();
        if (savedCount > 0) {
            Register[] registers = new Register[savedCount];
            int[] slots = new int[savedCount];
            for (int i = 0; i < savedCount; i++) {
                registers[i] = AArch64.allRegisters.get(in.get());
                slots[i] = in.get() / WORD;
            }
            state.setCalleeSaveInfo(new RegisterSaveLayout(registers, slots));
        }
        return state;
    }
}
