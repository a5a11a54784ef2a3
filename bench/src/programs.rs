//! The catalogue: each program's class, the checksum that it must give, and how long it is run.

mod idioms;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Group {
    Objects,
    Loops,
    Applications,
    /// It needs a later JDK than the default.
    Modern,
    Idioms,
    Libraries,
    /// It uses the Vector API, which is incubating.
    Vectors,
    /// It measures a line of `tests/live/exempt_intrinsics.txt`.
    Exempt,
}

impl Group {
    pub(crate) const ALL: [Group; 8] = [
        Group::Objects,
        Group::Loops,
        Group::Applications,
        Group::Modern,
        Group::Idioms,
        Group::Libraries,
        Group::Vectors,
        Group::Exempt,
    ];
    /// The others run only when they are named.
    pub(crate) const DEFAULT: [Group; 3] = [Group::Objects, Group::Loops, Group::Applications];

    /// Also its Java package.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Group::Objects => "objects",
            Group::Loops => "loops",
            Group::Applications => "applications",
            Group::Modern => "modern",
            Group::Idioms => "idioms",
            Group::Libraries => "libraries",
            Group::Vectors => "vectors",
            Group::Exempt => "exempt",
        }
    }
}

/// The length of each phase, in batches.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Phases {
    /// The iterations in a batch that warms up or is timed.
    pub(crate) batch: u32,
    /// Between these two, warm-up ends once `quiet` batches in a row have caused no compilation.
    pub(crate) fewest: u32,
    pub(crate) most: u32,
    pub(crate) quiet: u32,
    pub(crate) timed: u32,
    pub(crate) counted: u32,
    /// The iterations in a batch that is counted.
    pub(crate) counted_batch: u32,
}

/// A method with no loop that is called once in an iteration reaches the top tier after some 5,400 iterations. If
/// the queue is long just then, the VM looks at it again 1,024 iterations later.
const SMALL: Phases =
    Phases { batch: 200, fewest: 35, most: 80, quiet: 6, timed: 3, counted: 5, counted_batch: 50 };

/// In javac or ecj some method is always about to be compiled, so warm-up has a fixed length for both top tiers.
const fn large(iterations: u32) -> Phases {
    Phases {
        batch: 1,
        fewest: iterations,
        most: iterations,
        quiet: 0,
        timed: 2,
        counted: 3,
        counted_batch: 1,
    }
}

#[derive(Debug)]
pub(crate) struct Program {
    pub(crate) group: Group,
    /// Its class, or `CLASS::METHOD` for an idiom.
    entry: &'static str,
    /// `None` where it depends on the JDK's release. The first iteration then sets it.
    pub(crate) checksum: Option<i64>,
    pub(crate) phases: Phases,
    pub(crate) jvm_options: &'static [&'static str],
    pub(crate) library: Option<Library>,
}

/// A jar that a program needs. It is fetched only when that program is run.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Library {
    /// Debian's name for it.
    pub(crate) package: &'static str,
    /// Within `/usr/share/java`.
    pub(crate) jar: &'static str,
}

const fn small(group: Group, entry: &'static str, checksum: i64) -> Program {
    Program { group, entry, checksum: Some(checksum), phases: SMALL, jvm_options: &[], library: None }
}

/// Its checksum may depend on the library's version. Some method is always about to be compiled here too.
const fn library(entry: &'static str, package: &'static str, jar: &'static str) -> Program {
    Program {
        checksum: None,
        phases: Phases { most: SMALL.fewest, ..SMALL },
        library: Some(Library { package, jar }),
        ..small(Group::Libraries, entry, 0)
    }
}

/// Its checksum may depend on the length of the processor's vectors.
const fn kernel(entry: &'static str) -> Program {
    Program {
        checksum: None,
        jvm_options: &["--add-modules=jdk.incubator.vector"],
        ..small(Group::Vectors, entry, 0)
    }
}

/// Its checksum may depend on the release's routines.
const fn exempt(entry: &'static str) -> Program {
    Program { checksum: None, ..small(Group::Exempt, entry, 0) }
}

pub(crate) const JAVAC: &Program =
    &Program { checksum: None, phases: large(30), ..small(Group::Applications, "Javac", 0) };

pub(crate) const ECJ: &Program = &Program {
    group: Group::Applications,
    phases: large(60),
    ..library("Ecj", "libecj-java", "eclipse-ecj.jar")
};

const PROGRAMS: &[&Program] = &[
    &small(Group::Objects, "Shapes", 12737726),
    &small(Group::Objects, "Rays", 49276803491),
    &small(Group::Objects, "Iterators", -4445711431624342740),
    &small(Group::Objects, "Streams", 323094437),
    &small(Group::Objects, "Lambdas", 4193214322732755278),
    &small(Group::Objects, "Boxing", 3215523),
    &small(Group::Objects, "Routes", 2967801253818564208),
    &small(Group::Objects, "Strings", -33620652),
    &small(Group::Objects, "Json", 968242310),
    &small(Group::Objects, "Interpreter", 279394),
    &small(Group::Objects, "Exceptions", 1844727638544268858),
    &small(Group::Objects, "Locks", -213139061619568208),
    &small(Group::Objects, "Trees", 8586479),
    &small(Group::Loops, "Media", -1482179030044),
    &small(Group::Loops, "Signals", 2553375443044352),
    &small(Group::Loops, "Reductions", 2366317823221761856),
    &small(Group::Loops, "Matrices", 5288521395923808045),
    &small(Group::Loops, "Stencils", 963484),
    &small(Group::Loops, "Sorting", 4503917234860706402),
    &small(Group::Loops, "Hashing", 7962291283690306930),
    &small(Group::Loops, "Bits", 5750365),
    &small(Group::Loops, "Tables", 1777215290),
    // Which of its loops gets an OSR entry first is a race, and under C2 one outcome is 50% slower than the other.
    &Program { jvm_options: &["-Xbatch"], ..small(Group::Loops, "Simulation", -8809074881914829778) },
    &small(Group::Applications, "Regex", -51188880788970303),
    &small(Group::Applications, "BigNumbers", 582221908),
    JAVAC,
    ECJ,
    &small(Group::Modern, "Patterns", -8920538821850741778),
    &Program {
        jvm_options: &["-Djdk.reflect.useNativeAccessorOnly=false"],
        ..small(Group::Modern, "Reflection", -62412346130)
    },
    &small(Group::Modern, "Segments", -6104979026069863125),
    &Program {
        jvm_options: &["--enable-native-access=ALL-UNNAMED"],
        ..small(Group::Modern, "Downcalls", 9245)
    },
    &small(Group::Modern, "Numbers", 4162651114848246135),
    &library("H2", "libh2-java", "h2.jar"),
    &library("Rhino", "librhino-java", "js.jar"),
    &library("Gson", "libgoogle-gson-java", "gson.jar"),
    &library("Jsoup", "libjsoup-java", "jsoup.jar"),
    &Program {
        phases: Phases { batch: 10, most: SMALL.fewest, counted_batch: 2, ..SMALL },
        ..library("Xz", "libxz-java", "xz.jar")
    },
    &library("Yaml", "libyaml-snake-java", "snakeyaml.jar"),
    &library("Guava", "libguava-java", "guava.jar"),
    &kernel("Kernels::vectorDot"),
    &kernel("Kernels::vectorAxpy"),
    &kernel("Kernels::vectorCosine"),
    &kernel("Kernels::vectorSumOfSquares"),
    &kernel("Kernels::vectorClamp"),
    &kernel("Kernels::vectorThreshold"),
    &kernel("Kernels::vectorCountMatches"),
    &kernel("Kernels::vectorFirstMatch"),
    &kernel("Kernels::vectorByteDot"),
    &kernel("Kernels::vectorPolynomialHash"),
    &kernel("Kernels::vectorMaskedTail"),
    &kernel("Kernels::vectorHammingWeights"),
    &exempt("Calls::weakTargets"),
    &exempt("Calls::callerLookups"),
    &exempt("Calls::byteHashes"),
    &exempt("Calls::classCasts"),
    &exempt("Calls::copiedPrefixes"),
    &exempt("Calls::copiedRanges"),
    &exempt("Calls::shortConcatenations"),
    &exempt("Calls::arcTangents"),
    &exempt("Calls::hyperbolicTangents"),
    &exempt("Calls::cubeRoots"),
    &exempt("Calls::quicksorts"),
    &exempt("Calls::codeBookBlocks"),
];

pub(crate) fn all() -> impl Iterator<Item = &'static Program> {
    PROGRAMS.iter().copied().chain(idioms::ROUNDS.iter().flat_map(|round| round.iter()))
}

impl Program {
    pub(crate) fn name(&self) -> String {
        self.entry.split_once("::").map_or(self.entry, |(_, method)| method).to_lowercase()
    }

    /// What the harness takes to make it.
    pub(crate) fn qualified_entry(&self) -> String {
        format!("{}.{}", self.group.name(), self.entry)
    }

    fn class(&self) -> &'static str {
        self.entry.split_once("::").map_or(self.entry, |(class, _)| class)
    }

    /// Within the directory of the sources.
    pub(crate) fn source_file(&self) -> String {
        format!("{}/{}.java", self.group.name(), self.class())
    }

    fn round(&self) -> Option<String> {
        let round = idioms::ROUNDS.iter().position(|round| round.iter().any(|it| it.entry == self.entry))?;
        Some(format!("round{round}"))
    }

    fn answers_to(&self, name: &str) -> bool {
        let names = [self.name(), self.class().into(), self.group.name().into()];
        names.into_iter().chain(self.round()).any(|it| it.eq_ignore_ascii_case(name))
    }
}

/// The programs that are named or in a group that is, or those of the default groups if there are no names.
pub(crate) fn select(names: &[String]) -> Result<Vec<&'static Program>> {
    if let Some(unknown) = names.iter().find(|name| !all().any(|it| it.answers_to(name))) {
        bail!("`{unknown}` is neither a program nor a group. Choose from:\n{}", listing());
    }
    let is_chosen = |program: &&Program| match names {
        [] => Group::DEFAULT.contains(&program.group),
        _ => names.iter().any(|name| program.answers_to(name)),
    };
    Ok(all().filter(is_chosen).collect())
}

/// A line for each group.
pub(crate) fn listing() -> String {
    let line = |group: Group| {
        let names: Vec<_> = all().filter(|it| it.group == group).map(|it| it.name()).collect();
        format!("  {}: {}", group.name(), names.join(" "))
    };
    Group::ALL.map(line).join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_name_chooses_one_program() {
        for program in all() {
            assert_eq!(select(&[program.name()]).unwrap().len(), 1, "{}", program.name());
        }
    }
}
