//! Looks up what the running VM exports, by name.

use seaway_vm::ClassId;

use crate::live::{Connection, Trouble};
use crate::wire::{self, Setting, Source};

pub(super) type Exported<T> = Result<T, Trouble>;

pub(super) struct Exports<'a>(pub(super) &'a Connection);

impl Exports<'_> {
    /// `None` if this VM has no such name. Updates backport much, so that is a better test than its release.
    pub(super) fn find(&self, source: Source, name: &str) -> Exported<Option<u64>> {
        Ok(match self.0.ask(&wire::FindSetting { source, name: name.into() })? {
            Some(Setting::Number { value }) => Some(value),
            Some(Setting::Text { .. }) | None => None,
        })
    }

    pub(super) fn get(&self, source: Source, name: &str) -> Exported<u64> {
        self.first(source, &[name])
    }

    /// For something that has been renamed.
    pub(super) fn first(&self, source: Source, names: &[&str]) -> Exported<u64> {
        for name in names {
            if let Some(value) = self.find(source, name)? {
                return Ok(value);
            }
        }
        Err(Trouble::Agent(format!("the VM does not export {}", names.join(" or "))))
    }

    pub(super) fn class(&self, descriptor: &str) -> Exported<ClassId> {
        let class = self.0.ask(&wire::BootClass { descriptor: descriptor.into() })?;
        class.ok_or_else(|| Trouble::Agent(format!("no class {descriptor}")))
    }

    pub(super) fn offset(&self, field: &str) -> Exported<u32> {
        self.first_offset(&[field])
    }

    pub(super) fn first_offset(&self, fields: &[&str]) -> Exported<u32> {
        Ok(self.first(Source::Offset, fields)? as u32)
    }

    pub(super) fn find_offset(&self, field: &str) -> Exported<Option<u32>> {
        Ok(self.find(Source::Offset, field)?.map(|offset| offset as u32))
    }

    pub(super) fn constant(&self, name: &str) -> Exported<u32> {
        Ok(self.get(Source::Constant, name)? as u32)
    }

    /// The number of the one bit that a constant has.
    pub(super) fn bit(&self, names: &[&str]) -> Exported<u8> {
        Ok(self.first(Source::Constant, names)?.trailing_zeros() as u8)
    }

    pub(super) fn data(&self, name: &str) -> Exported<u64> {
        self.get(Source::Value, &format!("CompilerToVM::Data::{name}"))
    }

    pub(super) fn find_data(&self, name: &str) -> Exported<Option<u64>> {
        self.find(Source::Value, &format!("CompilerToVM::Data::{name}"))
    }

    /// A flag that the VM lacks is off.
    pub(super) fn is_on(&self, flag: &str) -> Exported<bool> {
        Ok(self.find(Source::Switch, flag)? == Some(1))
    }

    /// A flag that the VM lacks is not off either.
    pub(super) fn is_off(&self, flag: &str) -> Exported<bool> {
        Ok(self.find(Source::Switch, flag)? == Some(0))
    }

    pub(super) fn number(&self, flag: &str) -> Exported<u32> {
        Ok(self.get(Source::NumericFlag, flag)? as u32)
    }

    pub(super) fn text(&self, flag: &str) -> Exported<String> {
        Ok(match self.0.ask(&wire::FindSetting { source: Source::TextFlag, name: flag.into() })? {
            Some(Setting::Text { value }) => value,
            Some(Setting::Number { .. }) | None => String::new(),
        })
    }
}
