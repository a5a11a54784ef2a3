//! Where HotSpot puts fields, with compressed references and class pointers.
//!
//! Every field is aligned to its size. A class places its primitives from the largest to the smallest, and then
//! its references; from JDK 25 on, the references come first if the inherited fields end with one. Each goes into the smallest hole that it fits, a superclass's included, or else at the end.
//! `@Contended` fields and classes are fenced off by padding that nothing fills. Static fields follow the
//! instance fields of the class's mirror, references first, and leave their holes empty.

use std::cmp::Reverse;
use std::ops::Range;

use noak::AccessFlags;
use seaway_vm::{Kind, descriptor};

use crate::class_file::ClassFile;

const HEADER_SIZE: u32 = 12;
const OBJECT_ALIGNMENT: u32 = 8;
const CONTENDED_PADDING: u32 = 128;
/// The flight recorder gives each concrete subclass of this a start time, a duration and a static handler.
const EVENT: &str = "jdk/internal/event/Event";

/// The size of a `java.lang.Class` with no static fields.
fn mirror_size(release: u32) -> u32 {
    if release >= 25 { 120 } else { 112 }
}

/// The fields that the VM adds after the declared ones. Native pointers count as longs.
fn injected_fields(class: &str, release: u32) -> &'static [Kind] {
    use Kind::{Boolean, Byte, Int, Long, Reference, Short};
    match (class, release) {
        ("java/lang/Class", ..21) => &[Long, Long, Int, Int, Reference, Reference, Reference],
        ("java/lang/Class", 21..25) => &[Long, Long, Int, Int, Reference, Reference, Reference, Reference],
        ("java/lang/Class", _) => &[Long, Long, Int, Int, Reference, Reference],
        ("java/lang/ClassLoader" | "java/lang/Module" | "java/lang/invoke/MemberName", _) => &[Long],
        ("java/lang/InternalError", _) => &[Boolean],
        ("java/lang/StackFrameInfo", _) => &[Short],
        ("java/lang/String", _) => &[Byte],
        ("java/lang/Thread", 21..) => &[Long, Int, Boolean, Short],
        ("java/lang/VirtualThread", 25..) => &[Long],
        ("java/lang/invoke/CallSite", 21..)
        | ("java/lang/invoke/MethodHandleNatives$CallSiteContext", ..21) => &[Long, Long],
        ("java/lang/invoke/ResolvedMethodName", ..25) => &[Reference, Long],
        ("java/lang/invoke/ResolvedMethodName", _) => &[Long],
        ("jdk/internal/vm/StackChunk", ..25) => &[Reference, Byte, Long, Int],
        ("jdk/internal/vm/StackChunk", _) => &[Reference, Byte, Long, Int, Byte],
        _ => &[],
    }
}

pub(crate) struct Layout {
    /// The offset of each declared field, in the order of the class file.
    pub(crate) offsets: Vec<u32>,
    pub(crate) instance_size: u32,
    /// The holes between the fields, inherited ones included.
    holes: Vec<Range<u32>>,
    /// The end of the last field.
    fields_end: u32,
    ends_with_reference: bool,
    /// It or a superclass uses `@Contended`.
    is_padded: bool,
    is_event: bool,
}

/// A field that is still to be placed.
#[derive(Clone, Copy)]
struct Slot {
    /// `None` for an injected field.
    index: Option<usize>,
    kind: Kind,
}

impl Slot {
    fn injected(kind: Kind) -> Slot {
        Slot { index: None, kind }
    }

    fn size(self) -> u32 {
        match self.kind {
            Kind::Long | Kind::Double => 8,
            Kind::Int | Kind::Float | Kind::Reference => 4,
            Kind::Char | Kind::Short => 2,
            Kind::Boolean | Kind::Byte | Kind::Void => 1,
        }
    }
}

impl Layout {
    pub(crate) fn of(class: &ClassFile, superclass: Option<&Layout>, release: u32) -> Layout {
        let Groups { mut statics, mut ordinary, contended } = Groups::of(class);
        ordinary.extend(injected_fields(&class.name, release).iter().copied().map(Slot::injected));
        let is_event = superclass.is_some_and(|layout| layout.is_event);
        if is_event && !class.flags.contains(AccessFlags::ABSTRACT) {
            ordinary.extend([Slot::injected(Kind::Long); 2]);
            statics.push(Slot::injected(Kind::Reference));
        }
        let mut offsets = vec![0; class.fields.len()];

        let inherited_end = superclass.map_or(HEADER_SIZE, |layout| layout.fields_end);
        let holes = superclass.map(|layout| layout.holes.clone()).unwrap_or_default();
        let ends_with_reference = superclass.is_some_and(|layout| layout.ends_with_reference);
        let mut space = Space { holes, ends_with_reference, fills_holes: true, ..Space::from(inherited_end) };
        let inherits_padding = superclass.is_some_and(|layout| layout.is_padded);
        let has_padding = class.hints.contended.is_some() || !contended.is_empty();
        if inherits_padding {
            space.pad();
        }
        if class.hints.contended.is_some() {
            space.pad();
        }
        space.place_group(ordinary, ends_with_reference && release >= 25, &mut offsets);
        for (_, group) in contended {
            space.pad();
            space.place_group(group, false, &mut offsets);
        }
        if has_padding {
            space.pad();
        }

        let mut mirror = Space::from(mirror_size(release));
        statics.sort_by_key(|slot| (slot.kind != Kind::Reference, Reverse(slot.size())));
        mirror.place_in_order(&statics, &mut offsets);

        Layout {
            offsets,
            instance_size: space.end.next_multiple_of(OBJECT_ALIGNMENT),
            holes: space.holes,
            fields_end: space.fields_end,
            ends_with_reference: space.ends_with_reference,
            is_padded: inherits_padding || has_padding,
            is_event: is_event || class.name == EVENT,
        }
    }
}

/// A class's fields, divided into those that are placed together.
#[derive(Default)]
struct Groups<'a> {
    statics: Vec<Slot>,
    ordinary: Vec<Slot>,
    /// The `@Contended` groups by name, in order of first appearance.
    contended: Vec<(&'a str, Vec<Slot>)>,
}

impl Groups<'_> {
    fn of(class: &ClassFile) -> Groups<'_> {
        let mut groups = Groups::default();
        for (index, field) in class.fields.iter().enumerate() {
            let slot = Slot { index: Some(index), kind: descriptor::kind(&field.descriptor) };
            match field.hints.contended.as_deref() {
                _ if field.flags.contains(AccessFlags::STATIC) => groups.statics.push(slot),
                None => groups.ordinary.push(slot),
                Some(name) => {
                    match groups.contended.iter_mut().find(|group| !name.is_empty() && group.0 == name) {
                        Some((_, group)) => group.push(slot),
                        None => groups.contended.push((name, vec![slot])),
                    }
                }
            }
        }
        groups
    }
}

/// An object that is being filled.
struct Space {
    holes: Vec<Range<u32>>,
    end: u32,
    /// As `end`, but without trailing padding.
    fields_end: u32,
    ends_with_reference: bool,
    fills_holes: bool,
}

impl Space {
    fn from(start: u32) -> Space {
        Space {
            holes: Vec::new(),
            end: start,
            fields_end: start,
            ends_with_reference: false,
            fills_holes: false,
        }
    }

    fn pad(&mut self) {
        self.end += CONTENDED_PADDING;
        self.fills_holes = false;
    }

    fn place_group(&mut self, mut slots: Vec<Slot>, references_first: bool, offsets: &mut [u32]) {
        slots.sort_by_key(|slot| ((slot.kind == Kind::Reference) != references_first, Reverse(slot.size())));
        self.place_in_order(&slots, offsets);
    }

    fn place_in_order(&mut self, slots: &[Slot], offsets: &mut [u32]) {
        for slot in slots {
            let offset = self.fill_hole(slot.size()).unwrap_or_else(|| self.append(slot));
            if let Some(index) = slot.index {
                offsets[index] = offset;
            }
        }
    }

    fn fill_hole(&mut self, size: u32) -> Option<u32> {
        let fits =
            |hole: &Range<u32>| self.fills_holes && hole.start.next_multiple_of(size) + size <= hole.end;
        let fitting = self.holes.iter().enumerate().filter(|(_, hole)| fits(hole));
        let (best, _) = fitting.min_by_key(|(_, hole)| (hole.len(), Reverse(hole.start)))?;
        let hole = self.holes.swap_remove(best);
        let offset = hole.start.next_multiple_of(size);
        self.leave_hole(hole.start..offset);
        self.leave_hole(offset + size..hole.end);
        Some(offset)
    }

    fn append(&mut self, slot: &Slot) -> u32 {
        let size = slot.size();
        self.ends_with_reference = slot.kind == Kind::Reference;
        let offset = self.end.next_multiple_of(size);
        self.leave_hole(self.end..offset);
        self.end = offset + size;
        self.fields_end = self.end;
        offset
    }

    fn leave_hole(&mut self, hole: Range<u32>) {
        if !hole.is_empty() {
            self.holes.push(hole);
        }
    }
}
