//! Everything that a remark can say: each outcome, with the causes that lead to it.
//!
//! The words are part of `--print remarks` and of the JSON, so they change only where they are wrong.
//! `tests/causes` wants a case for each cause.

macro_rules! causes {
    ($($outcome:ident $word:literal { $($cause:ident: $text:literal,)+ })+) => {
        /// What became of something.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Outcome {
            $($outcome,)+
        }

        /// Why something had its outcome.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Cause {
            $($($cause,)+)+
        }

        impl Outcome {
            pub fn word(self) -> &'static str {
                match self {
                    $(Outcome::$outcome => $word,)+
                }
            }
        }

        impl Cause {
            pub const ALL: &[Cause] = &[$($(Cause::$cause,)+)+];

            pub fn outcome(self) -> Outcome {
                match self {
                    $($(Cause::$cause)|+ => Outcome::$outcome,)+
                }
            }

            /// Each `{}` stands for something of the program, which only a finished graph can name.
            pub fn text(self) -> &'static str {
                match self {
                    $($(Cause::$cause => $text,)+)+
                }
            }
        }
    };
}

causes! {
    // Calls
    Inlined "inlined" {
        Trivial: "it is trivial",
        Small: "it is small",
        HotCall: "the call is hot",
        MostlyUnreached: "little of it has ever run",
        ForcedInline: "it asks to be inlined",
        OrderedInline: "a compile command or directive asks for it",
        WithinFlags: "it is as small as the VM's flags ask",
        VectorOperation: "it is an operation on vectors",
    }
    Expanded "expanded" {
        Intrinsic: "it is an intrinsic",
    }
    Called "called" {
        NoBytecode: "it has no bytecode",
        CalleeUninitialized: "its class is not initialised",
        CalleeUnlinked: "its class is not linked",
        CalleeUncompilable: "it cannot be compiled",
        CalleeUnresolved: "it has not run far enough to be linked",
        UnknownMonitor: "the object that it locks is unknown",
        KeepsTrapping: "it keeps trapping",
        RoutineFallback: "a routine of the VM does its usual work",
        UnknownSpecies: "it is an intrinsic only for a constant operation and species",
        NeverInline: "it asks not to be inlined",
        ForbiddenInline: "a directive forbids it",
        BeyondFlags: "it is larger than the VM's flags allow",
        Breakpoint: "it has a breakpoint",
        GraphTooLarge: "the graph is too large",
        TooDeep: "it is too deep",
        Recursive: "it is recursive",
        ExceptionConstructor: "it constructs an exception",
        UnseenCall: "the profile never saw the call run",
        ColdCall: "the call is cold",
        NotSmall: "it is not small",
        UnprofiledCall: "nothing says that the call is hot",
        CalleeTooLarge: "it is too large for how often it is called",
    }
    Dispatched "dispatched" {
        UnknownTarget: "its target is not known",
    }

    // Checks, loads, stores, allocations, locks and polls
    Removed "removed" {
        ProvedByTypes: "the types of its operands prove it",
        Dominated: "the tests above it decide it",
        UnsignedTest: "one unsigned test does for two",
        SignedTest: "a signed test and a range check do for it",
        StricterTest: "a later, stricter test is made in its place",
        ProvedByTrips: "the loop's first and last trips decide it",
        FasterLoop: "a faster loop leaves the trips on which it may fail to the original",
        CheckGone: "it was proved, or cannot be reached",
        ConstantValue: "its value is constant",
        JustStored: "its value has just been stored",
        FoldedLoad: "its value is constant, or has just been stored",
        AlreadyLoaded: "it has been loaded already",
        KnownOnUsualPaths: "its value is known on the usual paths to it",
        LoadGone: "its value is known, or not needed",
        AlreadyStored: "the value is there already",
        Overwritten: "it is overwritten at once",
        NeverEscapes: "it never escapes",
        Unused: "nothing uses it, or it cannot be reached",
        LocalLock: "its object never escapes",
        HeldByCaller: "a caller holds it",
        ShortLoop: "the loop is short",
        AlwaysCalls: "every trip makes a call",
        ClosedForm: "what it does has a closed form",
        LoopGone: "it never repeats, or cannot be reached",
        Unreachable: "it cannot be reached",
    }
    Hoisted "hoisted" {
        Invariant: "it is invariant in its loop",
        DecidedByTrips: "the loop's first and last trips decide it",
        UnchangedInLoop: "nothing in its loop changes it",
        ImmutableVector: "a vector never changes",
    }
    Merged "merged" {
        CoversNeighbours: "one check covers its neighbours too",
        CoversRoom: "one test sees that all the values have room",
        PartOfWider: "it is one part of a wider number",
        ShortCopy: "a copy of so few bytes needs no call",
        JustReleased: "it had only just been released",
    }
    Moved "moved" {
        GuardThreaded: "some of the paths to it decide it",
        RarelyNeeded: "only rare paths need its value",
        RarelyEscapes: "it escapes only on rarer paths",
        PollOnBackEdge: "only the trips that come round again need it",
    }
    Sunk "sunk" {
        LastStoreSeen: "only the last trip's can be seen",
    }
    Packed "packed" {
        LikeStatements: "like statements store to its neighbours",
    }
    Branches "branches" {
        FailedBefore: "it has failed before, so compiled code throws",
        SharedException: "it has failed before, so compiled code throws a shared exception",
    }
    Pruned "pruned" {
        UntakenBranch: "the profile never saw it go the other way",
    }
    Assumed "assumed" {
        OneClassSeen: "the profile saw no other class",
        DeclaredArrayClass: "most arrays are of just the class that they are declared with",
        LoopLimit: "if the loop runs further than its code allows, it is compiled again",
    }
    Traps "traps" {
        OnlyUntakenBranch: "the profile never saw it go the other way",
        Unresolved: "what it refers to is not loaded or linked yet",
        Uninitialized: "its class is not initialised yet",
        LeftToInterpreter: "this case is left to the interpreter",
        AlwaysFails: "it fails whenever it is reached",
    }
    Kept "kept" {
        UnboundedIndex: "the index {} and {}",
        MayBeNull: "{} may be null",
        MayBeZero: "{} may be zero",
        UnknownClass: "the class of {} is not known",
        UnknownArrayClass: "the array's exact class is not known",
        UntypedLocals: "the interpreter's locals have no types",
        Unproved: "nothing before it proves it",
        VariesInLoop: "it stays in the loop, where {}",
        SeldomReached: "it stays in the loop, as most trips do not reach it",
        FailedWhenHoisted: "it has failed outside its loop before",
        UnrelatedIndex: "its index does not follow the loop's counter",
        ArrayVaries: "the array changes in the loop",
        LengthBelowCheck: "the array's length is read only after a check that stays in the loop",
        BeforeLoopTest: "it does not follow the loop's test of its counter",
        IndexMayOverflow: "its index may overflow",
        SeldomChecked: "it runs too seldom in the loop",
        FailsOnLastTrip: "it would fail on the last trip",
        UnknownValue: "its value is not known",
        BelowTest: "it must follow a test that stays in the loop, or most trips do not need it",
        Volatile: "it is volatile",
        Escapes: "it escapes",
        EscapesFilled: "it escapes, and is allocated with its fields in place",
        PassedToCall: "it is passed to {}, which is not inlined",
        Returned: "it is returned",
        Thrown: "it is thrown",
        StoredInKeptObject: "it is stored in another object that is kept",
        Stored: "it is stored in {}",
        UnknownLength: "its length is not constant",
        ArrayTooLong: "it is too long, or its indices are not all constant",
        NeedsObject: "it is used in a way that needs a real object",
        SharedLock: "another thread may see its object",
        LoopContents: "it has {}",
    }

    // Branches, addresses and states
    Grouped "grouped" {
        SparseMerge: "many paths meet, and each sets few variables",
    }
    Duplicated "duplicated" {
        BranchThreaded: "some of the paths to it decide it",
    }
    Joined "joined" {
        SharedWayOut: "the next test shares its way out",
    }
    Selected "selected" {
        CheapChoice: "it only chooses between cheap values",
    }
    NotSelected "not selected" {
        DelaysLoop: "each trip would wait for its condition",
    }
    Simplified "simplified" {
        ConstantBelow: "what it tests is a constant below it",
        CountersMeet: "its two counters meet in the middle",
        OffsetCannotWrap: "an offset that stays within its array cannot wrap",
        StepsApart: "each path steps its variable for itself, which saves a move",
        FoldedIndex: "it takes in the constant of its index",
        KnownInState: "it is read only where its condition has failed",
    }

    // Loops
    Counted "counted" {
        SteppedCounter: "its counter steps to an invariant limit",
    }
    NotCounted "not counted" {
        NoCounter: "no exit compares a stepped counter with an invariant limit",
        CounterMayWrap: "its counter may wrap",
    }
    Bounded "bounded" {
        OnlyRises: "a variable of it only rises",
    }
    Shortened "shortened" {
        LastTripMatters: "only its last trip matters",
    }
    Straightened "straightened" {
        FewConstantTrips: "it makes a few trips, and always as many",
    }
    Unswitched "unswitched" {
        InvariantBranch: "it branches on something invariant",
    }
    Peeled "peeled" {
        MostlyFirstTrip: "it seldom makes a second trip, and the first starts from constants",
        SpecialFirstTrip: "one of its branches sets the first trip apart",
        UnhoistableCheck: "it has an invariant check that may not be hoisted",
    }
    EnteredUnboxed "entered unboxed" {
        CarriesVector: "it carries a vector",
    }
    Reassociated "reassociated" {
        LongReduction: "a reduction was its longest chain",
    }
    Unrolled "unrolled" {
        SmallLoop: "it is small and makes many trips",
    }
    StripMined "strip-mined" {
        SmallLoopWithPoll: "it is small and makes many trips",
    }
    NotUnrolled "not unrolled" {
        MakesCall: "it makes a call",
        SeldomRuns: "it seldom runs",
        TooFewTripsToUnroll: "it makes too few trips",
        TooLargeToUnroll: "it is too large",
    }
    Vectorised "vectorised" {
        IndependentTrips: "its trips can run side by side",
    }
    GivenTail "given a tail" {
        MaskedTail: "SVE can mask off the trips that fill no vector",
    }
    NotVectorised "not vectorised" {
        TooManyBranches: "it branches too much",
        HasSwitch: "it has a switch",
        HasVectors: "it works on vectors already",
        OtherEffects: "it does more than load, compute and store",
        NotArithmetic: "it divides integers, or uses objects",
        NoSuchVectorOperation: "it has an operation that vectors lack",
        NoArray: "it uses no array",
        ChangingField: "it uses a field that changes",
        ReferenceArray: "it uses an array of references",
        OutOfStep: "an index does not follow the counter from one element to the next",
        ConditionalLoad: "it may load only on some trips",
        ConditionalStore: "it stores on only some trips",
        ConditionalExit: "only some trips have a check, or a way out",
        ExitAfterStore: "a way out of it depends on what the trip has stored",
        CheckLeft: "a check is left in it",
        CarriedValue: "one trip uses a value of the trip before it",
        CarriedStore: "one trip uses what the trip before it stores",
        OrderedUpdates: "it carries a value whose order of updates matters",
        ManyOverlaps: "too many of its arrays may overlap",
        PartialVectors: "its trips do not fill whole vectors",
        TooFewTripsForVectors: "it makes too few trips",
        TooLargeForVectors: "it is too large",
    }
}
