package seaway;

/** Written by {@code wire/java.rs} from {@code wire/messages.rs}. Do not edit it. */
final class Wire {
    static final int DONE = 0;
    static final int NONE = -1;

    private Wire() {}

    static Verdict readVerdict(Channel in) {
        return in.getFlag() ? Wire.Verdict.read(in) : null;
    }

    interface Answers {
        Wire.Setting findSetting(int source, String name) throws ReflectiveOperationException;
        int bootClass(String descriptor) throws ReflectiveOperationException;
        long mapFile(int descriptor, int size) throws ReflectiveOperationException;
        void startStress(long seed) throws ReflectiveOperationException;
        Wire.Body fetchBody(int method, boolean wantsOutline, boolean wantsSourceNames, boolean isRoot) throws ReflectiveOperationException;
        Wire.Link[] resolve(int method, Wire.Item[] items) throws ReflectiveOperationException;
        boolean isInitialized(int klass) throws ReflectiveOperationException;
        int selectMethod(int receiver, int callee, int caller) throws ReflectiveOperationException;
        Wire.Conclusion onlyImplementation(int receiver, int callee) throws ReflectiveOperationException;
        Wire.Conclusion onlySubtype(int klass) throws ReflectiveOperationException;
        boolean hasNoFinalizableSubclass(int klass) throws ReflectiveOperationException;
        int vtableOffset(int receiver, int callee) throws ReflectiveOperationException;
        long installStub(Wire.Code code) throws ReflectiveOperationException;
        long installMethod(Wire.Code code, Wire.MethodDetails details) throws ReflectiveOperationException;
        Wire.Literal valueAt(int handle, int offset, int kind) throws ReflectiveOperationException;
        int linkedMethod(int handle) throws ReflectiveOperationException;
        Wire.Field[] instanceFields(int klass) throws ReflectiveOperationException;
        Wire.Literal sharedException(String name) throws ReflectiveOperationException;
        boolean isBlackhole(int method) throws ReflectiveOperationException;
        Wire.Process describeProcess() throws ReflectiveOperationException;
        boolean hasBreakpoint(int method) throws ReflectiveOperationException;
        boolean mustBeCalled(int method) throws ReflectiveOperationException;
        long methodAddress(int method) throws ReflectiveOperationException;
        void print(byte[] text, boolean isWarning) throws ReflectiveOperationException;
    }

    static void answer(int question, Channel in, Output out, Answers answers) throws ReflectiveOperationException {
        switch (question) {
            case 1 -> {
                int source = in.get();
                String name = in.getString();
                Wire.Setting answer = answers.findSetting(source, name);
                out.put(answer != null);
                if (answer != null) {
                    answer.write(out);
                }
            }
            case 2 -> {
                String descriptor = in.getString();
                int answer = answers.bootClass(descriptor);
                out.put(answer);
            }
            case 3 -> {
                int descriptor = in.get();
                int size = in.get();
                long answer = answers.mapFile(descriptor, size);
                out.put(answer);
            }
            case 4 -> {
                long seed = in.getLong();
                answers.startStress(seed);
            }
            case 5 -> {
                int method = in.get();
                boolean wantsOutline = in.getFlag();
                boolean wantsSourceNames = in.getFlag();
                boolean isRoot = in.getFlag();
                Wire.Body answer = answers.fetchBody(method, wantsOutline, wantsSourceNames, isRoot);
                out.put(answer != null);
                if (answer != null) {
                    answer.write(out);
                }
            }
            case 6 -> {
                int method = in.get();
                Wire.Item[] items = new Wire.Item[in.get()];
                for (int i = 0; i < items.length; i++) {
                    items[i] = Wire.Item.read(in);
                }
                Wire.Link[] answer = answers.resolve(method, items);
                out.put(answer.length);
                for (Wire.Link item : answer) {
                    item.write(out);
                }
            }
            case 7 -> {
                int klass = in.get();
                boolean answer = answers.isInitialized(klass);
                out.put(answer);
            }
            case 8 -> {
                int receiver = in.get();
                int callee = in.get();
                int caller = in.get();
                int answer = answers.selectMethod(receiver, callee, caller);
                out.put(answer);
            }
            case 9 -> {
                int receiver = in.get();
                int callee = in.get();
                Wire.Conclusion answer = answers.onlyImplementation(receiver, callee);
                out.put(answer != null);
                if (answer != null) {
                    answer.write(out);
                }
            }
            case 10 -> {
                int klass = in.get();
                Wire.Conclusion answer = answers.onlySubtype(klass);
                out.put(answer != null);
                if (answer != null) {
                    answer.write(out);
                }
            }
            case 11 -> {
                int klass = in.get();
                boolean answer = answers.hasNoFinalizableSubclass(klass);
                out.put(answer);
            }
            case 12 -> {
                int receiver = in.get();
                int callee = in.get();
                int answer = answers.vtableOffset(receiver, callee);
                out.put(answer);
            }
            case 13 -> {
                Wire.Code code = Wire.Code.read(in);
                long answer = answers.installStub(code);
                out.put(answer);
            }
            case 14 -> {
                Wire.Code code = Wire.Code.read(in);
                Wire.MethodDetails details = Wire.MethodDetails.read(in);
                long answer = answers.installMethod(code, details);
                out.put(answer);
            }
            case 15 -> {
                int handle = in.get();
                int offset = in.get();
                int kind = in.get();
                Wire.Literal answer = answers.valueAt(handle, offset, kind);
                answer.write(out);
            }
            case 16 -> {
                int handle = in.get();
                int answer = answers.linkedMethod(handle);
                out.put(answer);
            }
            case 17 -> {
                int klass = in.get();
                Wire.Field[] answer = answers.instanceFields(klass);
                out.put(answer != null);
                if (answer != null) {
                    out.put(answer.length);
                    for (Wire.Field item : answer) {
                        item.write(out);
                    }
                }
            }
            case 18 -> {
                String name = in.getString();
                Wire.Literal answer = answers.sharedException(name);
                answer.write(out);
            }
            case 19 -> {
                int method = in.get();
                boolean answer = answers.isBlackhole(method);
                out.put(answer);
            }
            case 20 -> {
                Wire.Process answer = answers.describeProcess();
                answer.write(out);
            }
            case 21 -> {
                int method = in.get();
                boolean answer = answers.hasBreakpoint(method);
                out.put(answer);
            }
            case 22 -> {
                int method = in.get();
                boolean answer = answers.mustBeCalled(method);
                out.put(answer);
            }
            case 23 -> {
                int method = in.get();
                long answer = answers.methodAddress(method);
                out.put(answer);
            }
            case 24 -> {
                byte[] text = in.getBytes();
                boolean isWarning = in.getFlag();
                answers.print(text, isWarning);
            }
            default -> throw new IllegalArgumentException("unknown question");
        }
    }

    sealed interface Assumed {
        static Assumed read(Channel in) {
            return switch (in.get()) {
                case 0 -> NoSubclass.read(in);
                case 1 -> OnlySubtype.read(in);
                case 2 -> OnlyImplementation.read(in);
                case 3 -> NoFinalizableSubclass.read(in);
                case 4 -> CallSiteTarget.read(in);
                default -> throw new IllegalArgumentException("unknown variant");
            };
        }

        void write(Output out);

        record NoSubclass(int klass) implements Assumed {
            static NoSubclass read(Channel in) {
                int klass = in.get();
                return new NoSubclass(klass);
            }

            public void write(Output out) {
                out.put(0);
                out.put(klass);
            }
        }

        record OnlySubtype(int of, int subtype) implements Assumed {
            static OnlySubtype read(Channel in) {
                int of = in.get();
                int subtype = in.get();
                return new OnlySubtype(of, subtype);
            }

            public void write(Output out) {
                out.put(1);
                out.put(of);
                out.put(subtype);
            }
        }

        record OnlyImplementation(int of, int below, int implementation) implements Assumed {
            static OnlyImplementation read(Channel in) {
                int of = in.get();
                int below = in.get();
                int implementation = in.get();
                return new OnlyImplementation(of, below, implementation);
            }

            public void write(Output out) {
                out.put(2);
                out.put(of);
                out.put(below);
                out.put(implementation);
            }
        }

        record NoFinalizableSubclass(int klass) implements Assumed {
            static NoFinalizableSubclass read(Channel in) {
                int klass = in.get();
                return new NoFinalizableSubclass(klass);
            }

            public void write(Output out) {
                out.put(3);
                out.put(klass);
            }
        }

        record CallSiteTarget(int site, int target) implements Assumed {
            static CallSiteTarget read(Channel in) {
                int site = in.get();
                int target = in.get();
                return new CallSiteTarget(site, target);
            }

            public void write(Output out) {
                out.put(4);
                out.put(site);
                out.put(target);
            }
        }
    }

    record Body(Wire.Outline outline, Wire.Profile profile) {
        public void write(Output out) {
            out.put(outline != null);
            if (outline != null) {
                outline.write(out);
            }
            out.put(profile != null);
            if (profile != null) {
                profile.write(out);
            }
        }
    }

    record ClassDescription(int id, String descriptor, int superclass, int component, int flags, boolean hasFinalizer, boolean isHidden, boolean hasLoader, boolean isInitialized, int layoutHelper, int superCheckOffset, int[] interfaces) {
        public void write(Output out) {
            out.put(id);
            out.put(descriptor);
            out.put(superclass);
            out.put(component);
            out.put(flags);
            out.put(hasFinalizer);
            out.put(isHidden);
            out.put(hasLoader);
            out.put(isInitialized);
            out.put(layoutHelper);
            out.put(superCheckOffset);
            out.put(interfaces.length);
            for (int item : interfaces) {
                out.put(item);
            }
        }
    }

    record Code(String name, byte[] bytes, int frameSize, Wire.Datum[] values, Wire.Frame[] frames, Wire.ReferenceMap[] maps, Wire.State[] states, Wire.Site[] sites) {
        static Code read(Channel in) {
            String name = in.getString();
            byte[] bytes = in.getBytes();
            int frameSize = in.get();
            Wire.Datum[] values = new Wire.Datum[in.get()];
            for (int i = 0; i < values.length; i++) {
                values[i] = Wire.Datum.read(in);
            }
            Wire.Frame[] frames = new Wire.Frame[in.get()];
            for (int i = 0; i < frames.length; i++) {
                frames[i] = Wire.Frame.read(in);
            }
            Wire.ReferenceMap[] maps = new Wire.ReferenceMap[in.get()];
            for (int i = 0; i < maps.length; i++) {
                maps[i] = Wire.ReferenceMap.read(in);
            }
            Wire.State[] states = new Wire.State[in.get()];
            for (int i = 0; i < states.length; i++) {
                states[i] = Wire.State.read(in);
            }
            Wire.Site[] sites = new Wire.Site[in.get()];
            for (int i = 0; i < sites.length; i++) {
                sites[i] = Wire.Site.read(in);
            }
            return new Code(name, bytes, frameSize, values, frames, maps, states, sites);
        }
    }

    record Conclusion(int id, Wire.Assumed[] assumptions) {
        public void write(Output out) {
            out.put(id);
            out.put(assumptions.length);
            for (Wire.Assumed item : assumptions) {
                item.write(out);
            }
        }
    }

    sealed interface Datum {
        static Datum read(Channel in) {
            return switch (in.get()) {
                case 0 -> Stack.read(in);
                case 1 -> Register.read(in);
                case 2 -> Constant.read(in);
                case 3 -> Dead.read(in);
                case 4 -> Lock.read(in);
                case 5 -> Virtual.read(in);
                default -> throw new IllegalArgumentException("unknown variant");
            };
        }

        record Stack(int kind, int offset) implements Datum {
            static Stack read(Channel in) {
                int kind = in.get();
                int offset = in.get();
                return new Stack(kind, offset);
            }
        }

        record Register(int kind, int number) implements Datum {
            static Register read(Channel in) {
                int kind = in.get();
                int number = in.get();
                return new Register(kind, number);
            }
        }

        record Constant(Wire.Literal value) implements Datum {
            static Constant read(Channel in) {
                Wire.Literal value = Wire.Literal.read(in);
                return new Constant(value);
            }
        }

        record Dead() implements Datum {
            static Dead read(Channel in) {
                return new Dead();
            }
        }

        record Lock(int owner, int slot, boolean isEliminated) implements Datum {
            static Lock read(Channel in) {
                int owner = in.get();
                int slot = in.get();
                boolean isEliminated = in.getFlag();
                return new Lock(owner, slot, isEliminated);
            }
        }

        record Virtual(int klass, int id, boolean isBox, int arrayLength, Wire.Member[] members) implements Datum {
            static Virtual read(Channel in) {
                int klass = in.get();
                int id = in.get();
                boolean isBox = in.getFlag();
                int arrayLength = in.get();
                Wire.Member[] members = new Wire.Member[in.get()];
                for (int i = 0; i < members.length; i++) {
                    members[i] = Wire.Member.read(in);
                }
                return new Virtual(klass, id, isBox, arrayLength, members);
            }
        }
    }

    record DeclaredType(int letter, int klass) {
        public void write(Output out) {
            out.put(letter);
            out.put(klass);
        }
    }

    sealed interface Definition {
        void write(Output out);

        record Class(Wire.ClassDescription description) implements Definition {
            public void write(Output out) {
                out.put(0);
                description.write(out);
            }
        }

        record Method(Wire.MethodDescription description) implements Definition {
            public void write(Output out) {
                out.put(1);
                description.write(out);
            }
        }

        record Object(int klass, int arrayLength, String label) implements Definition {
            public void write(Output out) {
                out.put(2);
                out.put(klass);
                out.put(arrayLength);
                out.put(label != null);
                if (label != null) {
                    out.put(label);
                }
            }
        }

        record Forget(int[] unloaded) implements Definition {
            public void write(Output out) {
                out.put(3);
                out.put(unloaded.length);
                for (int item : unloaded) {
                    out.put(item);
                }
            }
        }
    }

    record Field(int holder, String name, Wire.DeclaredType declared, int offset, int flags, boolean isStable, Wire.Literal constant) {
        public void write(Output out) {
            out.put(holder);
            out.put(name);
            declared.write(out);
            out.put(offset);
            out.put(flags);
            out.put(isStable);
            out.put(constant != null);
            if (constant != null) {
                constant.write(out);
            }
        }
    }

    record Frame(int caller, int method, int bci, int resume, int locals, int stack, int[] values) {
        static Frame read(Channel in) {
            int caller = in.get();
            int method = in.get();
            int bci = in.get();
            int resume = in.get();
            int locals = in.get();
            int stack = in.get();
            int[] values = new int[in.get()];
            for (int i = 0; i < values.length; i++) {
                values[i] = in.get();
            }
            return new Frame(caller, method, bci, resume, locals, stack, values);
        }
    }

    record Handler(int start, int end, int target, int classIndex) {
        public void write(Output out) {
            out.put(start);
            out.put(end);
            out.put(target);
            out.put(classIndex);
        }
    }

    record Item(int kind, int index) {
        static Item read(Channel in) {
            int kind = in.get();
            int index = in.get();
            return new Item(kind, index);
        }
    }

    interface ItemKind {
        int LDC = 18;
        int GET_STATIC = 178;
        int PUT_STATIC = 179;
        int GET_FIELD = 180;
        int PUT_FIELD = 181;
        int INVOKE_VIRTUAL = 182;
        int INVOKE_SPECIAL = 183;
        int INVOKE_STATIC = 184;
        int INVOKE_INTERFACE = 185;
        int INVOKE_DYNAMIC = 186;
        int CLASS = 187;
        int NEW_ARRAY = 188;
        int NEW_REFERENCE_ARRAY = 189;
        int PARAMETER = 256;
        int PROFILE_ROW = 257;
    }

    interface Kind {
        int BOOLEAN = 0;
        int BYTE = 1;
        int CHAR = 2;
        int SHORT = 3;
        int INT = 4;
        int LONG = 5;
        int FLOAT = 6;
        int DOUBLE = 7;
        int REFERENCE = 8;
    }

    record Line(int bci, int number) {
        public void write(Output out) {
            out.put(bci);
            out.put(number);
        }
    }

    sealed interface Link {
        void write(Output out);

        record Constant(Wire.Literal value) implements Link {
            public void write(Output out) {
                out.put(0);
                value.write(out);
            }
        }

        record Class(int id) implements Link {
            public void write(Output out) {
                out.put(1);
                out.put(id);
            }
        }

        record Field(Wire.Field field) implements Link {
            public void write(Output out) {
                out.put(2);
                field.write(out);
            }
        }

        record Callee(int method, int namedClass, Wire.DeclaredType result, Wire.Literal appendix) implements Link {
            public void write(Output out) {
                out.put(3);
                out.put(method);
                out.put(namedClass);
                result.write(out);
                out.put(appendix != null);
                if (appendix != null) {
                    appendix.write(out);
                }
            }
        }

        record Unresolved(String className, String member, String descriptor) implements Link {
            public void write(Output out) {
                out.put(4);
                out.put(className);
                out.put(member);
                out.put(descriptor);
            }
        }

        record Absent() implements Link {
            public void write(Output out) {
                out.put(5);
            }
        }
    }

    sealed interface Literal {
        static Literal read(Channel in) {
            return switch (in.get()) {
                case 0 -> Int.read(in);
                case 1 -> Long.read(in);
                case 2 -> Float.read(in);
                case 3 -> Double.read(in);
                case 4 -> Null.read(in);
                case 5 -> Object.read(in);
                default -> throw new IllegalArgumentException("unknown variant");
            };
        }

        void write(Output out);

        record Int(int value) implements Literal {
            static Int read(Channel in) {
                int value = in.get();
                return new Int(value);
            }

            public void write(Output out) {
                out.put(0);
                out.put(value);
            }
        }

        record Long(long value) implements Literal {
            static Long read(Channel in) {
                long value = in.getLong();
                return new Long(value);
            }

            public void write(Output out) {
                out.put(1);
                out.put(value);
            }
        }

        record Float(int bits) implements Literal {
            static Float read(Channel in) {
                int bits = in.get();
                return new Float(bits);
            }

            public void write(Output out) {
                out.put(2);
                out.put(bits);
            }
        }

        record Double(long bits) implements Literal {
            static Double read(Channel in) {
                long bits = in.getLong();
                return new Double(bits);
            }

            public void write(Output out) {
                out.put(3);
                out.put(bits);
            }
        }

        record Null() implements Literal {
            static Null read(Channel in) {
                return new Null();
            }

            public void write(Output out) {
                out.put(4);
            }
        }

        record Object(int handle) implements Literal {
            static Object read(Channel in) {
                int handle = in.get();
                return new Object(handle);
            }

            public void write(Output out) {
                out.put(5);
                out.put(handle);
            }
        }
    }

    record LocalName(int slot, int start, int end, String name) {
        public void write(Output out) {
            out.put(slot);
            out.put(start);
            out.put(end);
            out.put(name);
        }
    }

    record Member(int key, int value) {
        static Member read(Channel in) {
            int key = in.get();
            int value = in.get();
            return new Member(key, value);
        }
    }

    record MethodDescription(int id, int holder, String name, String descriptor, int flags, int codeSize, boolean forceInline, boolean neverInline, boolean usesReservedStack) {
        public void write(Output out) {
            out.put(id);
            out.put(holder);
            out.put(name);
            out.put(descriptor);
            out.put(flags);
            out.put(codeSize);
            out.put(forceInline);
            out.put(neverInline);
            out.put(usesReservedStack);
        }
    }

    record MethodDetails(int compilation, int rescueSlot, boolean hasRawAccess, int[] methods, Wire.Assumed[] assumptions) {
        static MethodDetails read(Channel in) {
            int compilation = in.get();
            int rescueSlot = in.get();
            boolean hasRawAccess = in.getFlag();
            int[] methods = new int[in.get()];
            for (int i = 0; i < methods.length; i++) {
                methods[i] = in.get();
            }
            Wire.Assumed[] assumptions = new Wire.Assumed[in.get()];
            for (int i = 0; i < assumptions.length; i++) {
                assumptions[i] = Wire.Assumed.read(in);
            }
            return new MethodDetails(compilation, rescueSlot, hasRawAccess, methods, assumptions);
        }
    }

    record Outline(byte[] code, int maxLocals, int maxStack, Wire.Handler[] handlers, Wire.LocalName[] localNames, Wire.Line[] lines) {
        public void write(Output out) {
            out.put(code);
            out.put(maxLocals);
            out.put(maxStack);
            out.put(handlers.length);
            for (Wire.Handler item : handlers) {
                item.write(out);
            }
            out.put(localNames.length);
            for (Wire.LocalName item : localNames) {
                item.write(out);
            }
            out.put(lines.length);
            for (Wire.Line item : lines) {
                item.write(out);
            }
        }
    }

    record Process(int id, String[] arguments) {
        public void write(Output out) {
            out.put(id);
            out.put(arguments.length);
            for (String item : arguments) {
                out.put(item);
            }
        }
    }

    record Profile(byte[] records, int orderedSize) {
        public void write(Output out) {
            out.put(records);
            out.put(orderedSize);
        }
    }

    record ReferenceMap(int[] references) {
        static ReferenceMap read(Channel in) {
            int[] references = new int[in.get()];
            for (int i = 0; i < references.length; i++) {
                references[i] = in.get();
            }
            return new ReferenceMap(references);
        }
    }

    record Request(int method, int osrBci, int compileId, boolean mayRedefineClasses, boolean needsAllLocals, boolean needsExceptionEvents, int[] stressed, boolean isSampled) {
        public void write(Output out) {
            out.put(method);
            out.put(osrBci);
            out.put(compileId);
            out.put(mayRedefineClasses);
            out.put(needsAllLocals);
            out.put(needsExceptionEvents);
            out.put(stressed.length);
            for (int item : stressed) {
                out.put(item);
            }
            out.put(isSampled);
        }
    }

    interface Resume {
        int REEXECUTE = 0;
        int AFTER_CALL = 1;
        int RETHROW = 2;
    }

    record SavedRegister(int number, int offset) {
        static SavedRegister read(Channel in) {
            int number = in.get();
            int offset = in.get();
            return new SavedRegister(number, offset);
        }
    }

    interface Sent {
        int GREETING = 0;
        int REQUEST = 1;
        int ANSWER = 2;
        int PASSING_ERROR = 3;
        int REFUSAL = 4;
        int ERROR = 5;
    }

    sealed interface Setting {
        void write(Output out);

        record Number(long value) implements Setting {
            public void write(Output out) {
                out.put(0);
                out.put(value);
            }
        }

        record Text(String value) implements Setting {
            public void write(Output out) {
                out.put(1);
                out.put(value);
            }
        }
    }

    sealed interface Site {
        static Site read(Channel in) {
            return switch (in.get()) {
                case 0 -> ForeignCall.read(in);
                case 1 -> Mark.read(in);
                case 2 -> Object.read(in);
                case 3 -> Class.read(in);
                case 4 -> JavaCall.read(in);
                case 5 -> Handler.read(in);
                case 6 -> Poll.read(in);
                case 7 -> NullCheck.read(in);
                case 8 -> EntryGuard.read(in);
                case 9 -> Origin.read(in);
                default -> throw new IllegalArgumentException("unknown variant");
            };
        }

        record ForeignCall(int offset, long address, int state) implements Site {
            static ForeignCall read(Channel in) {
                int offset = in.get();
                long address = in.getLong();
                int state = in.get();
                return new ForeignCall(offset, address, state);
            }
        }

        record Mark(int offset, int id) implements Site {
            static Mark read(Channel in) {
                int offset = in.get();
                int id = in.get();
                return new Mark(offset, id);
            }
        }

        record Object(int offset, int handle, boolean isNarrow) implements Site {
            static Object read(Channel in) {
                int offset = in.get();
                int handle = in.get();
                boolean isNarrow = in.getFlag();
                return new Object(offset, handle, isNarrow);
            }
        }

        record Class(int offset, int klass, boolean isNarrow) implements Site {
            static Class read(Channel in) {
                int offset = in.get();
                int klass = in.get();
                boolean isNarrow = in.getFlag();
                return new Class(offset, klass, isNarrow);
            }
        }

        record JavaCall(int offset, int callee, boolean isDirect, int state) implements Site {
            static JavaCall read(Channel in) {
                int offset = in.get();
                int callee = in.get();
                boolean isDirect = in.getFlag();
                int state = in.get();
                return new JavaCall(offset, callee, isDirect, state);
            }
        }

        record Handler(int offset, int target) implements Site {
            static Handler read(Channel in) {
                int offset = in.get();
                int target = in.get();
                return new Handler(offset, target);
            }
        }

        record Poll(int offset, int state) implements Site {
            static Poll read(Channel in) {
                int offset = in.get();
                int state = in.get();
                return new Poll(offset, state);
            }
        }

        record NullCheck(int offset, int resume, int state) implements Site {
            static NullCheck read(Channel in) {
                int offset = in.get();
                int resume = in.get();
                int state = in.get();
                return new NullCheck(offset, resume, state);
            }
        }

        record EntryGuard(int offset) implements Site {
            static EntryGuard read(Channel in) {
                int offset = in.get();
                return new EntryGuard(offset);
            }
        }

        record Origin(int offset, int state) implements Site {
            static Origin read(Channel in) {
                int offset = in.get();
                int state = in.get();
                return new Origin(offset, state);
            }
        }
    }

    interface Source {
        int OFFSET = 0;
        int VALUE = 1;
        int CONSTANT = 2;
        int ADDRESS = 3;
        int SWITCH = 4;
        int NUMERIC_FLAG = 5;
        int TEXT_FLAG = 6;
        int FIRST_ELEMENT = 7;
        int LOCATION = 8;
    }

    record State(int frame, int[] objects, int map, Wire.SavedRegister[] savedRegisters) {
        static State read(Channel in) {
            int frame = in.get();
            int[] objects = new int[in.get()];
            for (int i = 0; i < objects.length; i++) {
                objects[i] = in.get();
            }
            int map = in.get();
            Wire.SavedRegister[] savedRegisters = new Wire.SavedRegister[in.get()];
            for (int i = 0; i < savedRegisters.length; i++) {
                savedRegisters[i] = Wire.SavedRegister.read(in);
            }
            return new State(frame, objects, map, savedRegisters);
        }
    }

    interface ValueKind {
        int INT = 0;
        int LONG = 1;
        int FLOAT = 2;
        int DOUBLE = 3;
        int OOP = 4;
        int NARROW_OOP = 5;
    }

    sealed interface Verdict {
        static Verdict read(Channel in) {
            return switch (in.get()) {
                case 0 -> Installed.read(in);
                case 1 -> Failed.read(in);
                default -> throw new IllegalArgumentException("unknown variant");
            };
        }

        record Installed(int bytecodes) implements Verdict {
            static Installed read(Channel in) {
                int bytecodes = in.get();
                return new Installed(bytecodes);
            }
        }

        record Failed(String reason, boolean mayRetry) implements Verdict {
            static Failed read(Channel in) {
                String reason = in.getString();
                boolean mayRetry = in.getFlag();
                return new Failed(reason, mayRetry);
            }
        }
    }
}
