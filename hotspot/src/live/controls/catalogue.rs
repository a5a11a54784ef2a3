//! What becomes of each of C2's flags, compile commands and directive options. A test holds `docs/controls.md` to it.

/// Turning one of these off, or setting it to zero, leaves out some passes.
pub(super) const PASSES: [(&str, &[&str]); 12] = [
    ("DoEscapeAnalysis", &["escape"]),
    ("EliminateAllocations", &["escape"]),
    ("EliminateLocks", &["locks"]),
    ("UseSuperWord", &["vectorize", "pack"]),
    ("UseLoopPredicate", &["hoist", "predicate"]),
    ("RangeCheckElimination", &["predicate"]),
    ("LoopUnswitching", &["peel"]),
    ("SplitIfBlocks", &["thread"]),
    ("MergeStores", &["coalesce"]),
    ("LoopUnrollLimit", &["unroll"]),
    ("LoopMaxUnroll", &["unroll"]),
    ("ConditionalMoveLimit", &["selects"]),
];

/// The switches under which Seaway's code would be wrong, each with that setting and the reason.
pub(in crate::live) const REFUSED: [(&str, bool, &str); 3] = [
    ("UseBiasedLocking", true, "compiled code does not handle biased locks. Remove -XX:+UseBiasedLocking"),
    (
        "ReduceInitialCardMarks",
        false,
        "compiled code marks no cards in new objects. Remove -XX:-ReduceInitialCardMarks",
    ),
    (
        "AlwaysSafeConstructors",
        true,
        "compiled code orders only the stores to final fields. Remove -XX:+AlwaysSafeConstructors",
    ),
];

/// Those that Seaway obeys.
pub(super) const DIRECTIVE_OPTIONS: [&str; 7] = [
    "inline",
    "Enable",
    "Exclude",
    "Log",
    "PrintInlining",
    "PrintAssembly",
    "CompilerDirectivesIgnoreCompileCommands",
];

/// Names between spaces.
const NO_EFFECT: [&str; 7] = [
    // Tracing and stress.
    "BCEATraceLevel break BreakAtCompile BreakAtExecute CloneMapDebug DebugInlinedCalls DTraceAllocProbes \
     DTraceMethodProbes DumpInline DumpReplay DumpReplayDataOnError MemLimit MemStat PrintIntrinsics \
     PrintOptoAssembly PrintPreciseBiasedLockingStatistics PrintPreciseRTMLockingStatistics \
     RepeatCompilation ReplayInline StressCCP StressGCM StressIGVN StressIncrementalInlining StressLCM \
     StressMacroExpansion StressSeed StressUnstableIfTraps TraceOptoOutput TraceOptoPipelining \
     TraceSpilling TraceTypeProfile VerifyConstraintCasts VerifyReceiverTypes",
    // Intrinsics.
    "ArrayCopyLoadStoreMaxElem ArrayOperationPartialInlineSize ControlIntrinsic DisableIntrinsic \
     InlineArrayCopy InlineClassNatives InlineMathNatives InlineNatives InlineObjectCopy InlineObjectHash \
     InlineReflectionGetCallerClass InlineThreadNatives InlineUnsafeOps OptimizeStringConcat \
     SpecialArraysEquals SpecialEncodeISOArray SpecialStringCompareTo SpecialStringEquals \
     SpecialStringIndexOf UseAESCTRIntrinsics UseCharacterCompareIntrinsics UseCopySignIntrinsic UseFMA \
     UseMathExactIntrinsics UsePopCountInstruction UseSignumIntrinsic UseVectorizedHashCodeIntrinsic \
     UseVectorizedMismatchIntrinsic",
    // Inlining and profiles.
    "ClipInlining IncrementalInline IncrementalInlineForceCleanup IncrementalInlineMH \
     IncrementalInlineVirtual InlineFrequencyRatio InlineSecondarySupersTest InlineSmallCode \
     InlineSynchronizedMethods LiveNodeCountInliningCutoff MaxRecursiveInlineLevel MaxTrivialSize \
     MinInlineFrequencyRatio MinInliningThreshold PerBytecodeTrapLimit PerMethodSpecTrapLimit \
     PerMethodTrapLimit ProfileDynamicTypes TypeProfileLevel TypeProfileMajorReceiverPercent \
     TypeProfileSubTypeCheckCommonThreshold UseBimorphicInlining UseInlineDepthForSpeculativeTypes \
     UseOnlyInlinedBimorphic UseOptoBiasInlining UseSwitchProfiling UseTypeProfile UseTypeSpeculation",
    // Vectors.
    "AlignVector AllowVectorizeOnDemand AutoVectorizationOverrideProfitability DoReserveCopyInSuperWord \
     EnableVectorAggressiveReboxing EnableVectorReboxing EnableVectorSupport SuperWordAutomaticAlignment \
     SuperWordLoopUnrollAnalysis SuperWordReductions SuperWordStoreToLoadForwardingFailureDetection \
     UseSubwordForMaxVector UseVectorCmov UseVectorMacroLogic UseVectorStubs Vectorize VectorizeDebug",
    // Loops.
    "BlockLayoutRotateLoops DuplicateBackedge LoopMultiversioning LoopOptsCount LoopPercentProfileLimit \
     LoopStripMiningIter LoopStripMiningIterShortLoop LoopUnrollMin MaxLoopPad NumberOfLoopInstrToAlign \
     OptimizeFill OptoLoopAlignment PartialPeelAtUnsignedTests PartialPeelLoop PartialPeelNewPhiDelta \
     PostLoopMultiversioning ReassociateInvariants UseCountedLoopSafepoints UseProfiledLoopPredicate",
    // Allocation, boxes and locks.
    "AggressiveUnboxing AllocateInstancePrefetchLines AllocatePrefetchDistance AllocatePrefetchLines \
     AllocatePrefetchStepSize AllocatePrefetchStyle BlockZeroingLowLimit \
     EliminateAllocationArraySizeLimit EliminateAllocationFieldsLimit EliminateAutoBox \
     EliminateNestedLocks EscapeAnalysisTimeout EstimateArgEscape IdealizeClearArrayNode \
     InitArrayShortSize MaxBCEAEstimateLevel MaxBCEAEstimateSize MultiArrayExpandLimit OptimizePtrCompare \
     ReduceAllocationMerges ReduceBulkZeroing ReduceFieldZeroing TrackedInitializationLimit \
     UseBlockZeroing UseStoreStoreForCtor",
    // Other passes, and the back end.
    "AliasLevel BlockLayoutByFrequency BlockLayoutMinDiamondPercentage DominatorSearchLimit \
     ExpandSubTypeCheckAtParseTime FoldStableValues ImplicitNullChecks InteriorEntryAlignment \
     MaxJumpTableSize MaxJumpTableSparseness MaxLabelRootDepth MaxNodeLimit MinJumpTableSize \
     NodeLimitFudgeFactor OptimizeExpensiveOps OptimizeUnstableIf OptoBundling OptoRegScheduling \
     OptoScheduling TrapBasedRangeChecks TrustFinalNonStaticFields UseCMoveUnconditionally UseDivMod \
     UseFPUForSpilling UseJumpTables UseSecondarySupersCache ValueSearchLimit",
];

pub(super) fn without_effect() -> impl Iterator<Item = &'static str> {
    NO_EFFECT.into_iter().flat_map(str::split_whitespace)
}

/// The VM ignores case in commands and directives.
pub(super) fn has_no_effect(name: &str) -> bool {
    without_effect().any(|known| known.eq_ignore_ascii_case(name))
}

pub(super) fn is_directive_option(name: &str) -> bool {
    DIRECTIVE_OPTIONS.iter().any(|known| known.eq_ignore_ascii_case(name))
}
