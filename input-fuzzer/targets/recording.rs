//! A recording goes through its reader, and is replayed.

#![no_main]

use fastrand::Rng;
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::decompress_to_vec_zlib_with_limit;
use rmpv::Value;
use seaway::Options;
use seaway::vm::recording::Recording;

/// The magic number and the version.
const HEADER: usize = 12;
const EXTREMES: [u64; 10] = [0, 1, 31, 64, 255, 4097, 0xffff, 0x7fff_ffff, 0xffff_ffff, u64::MAX];

fuzz_target!(|bytes: &[u8]| {
    if let Ok(recording) = Recording::from_bytes(bytes) {
        let settings = recording.settings().clone();
        let options = Options { disabled: settings.disabled, stress: settings.stress, ..Options::default() };
        seaway_input_fuzzer::compile(&recording, recording.request(), options);
    }
});

// The checksum stops nearly all damage to the file itself, so most changes are made beneath it.
fuzz_mutator!(|bytes: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut rng = Rng::with_seed(seed.into());
    let changed = if rng.u8(..16) == 0 { None } else { change_payload(&bytes[..size], &mut rng) };
    match changed.filter(|packed| HEADER + packed.len() <= max_size) {
        Some(packed) => {
            bytes[HEADER..][..packed.len()].copy_from_slice(&packed);
            HEADER + packed.len()
        }
        None => fuzzer_mutate(bytes, size, max_size),
    }
});

fn change_payload(file: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
    let mut payload = decompress_to_vec_zlib_with_limit(file.get(HEADER..)?, 1 << 20).ok()?;
    if rng.u8(..16) == 0 && !payload.is_empty() {
        let size = payload.len();
        let size = fuzzer_mutate(&mut payload, size, size);
        payload.truncate(size);
    } else {
        let mut value = rmpv::decode::read_value(&mut &payload[..]).ok()?;
        change(&mut value, rng);
        payload.clear();
        rmpv::encode::write_value(&mut payload, &value).ok()?;
    }
    // Stored blocks, since packing would take longer than compiling.
    Some(compress_to_vec_zlib(&payload, 0))
}

/// Changes one place in a value, and mostly keeps its shape.
fn change(value: &mut Value, rng: &mut Rng) {
    match value {
        _ if rng.u8(..64) == 0 => *value = Value::Nil,
        Value::Map(entries) if !entries.is_empty() => {
            let [at, other] = [(); 2].map(|()| rng.usize(..entries.len()));
            let is_table = !entries[at].0.is_str();
            match rng.u8(..8) {
                0 if is_table => _ = entries.remove(at),
                1 if is_table => entries[at].1 = entries[other].1.clone(),
                2 if is_table => change(&mut entries[at].0, rng),
                _ => change(&mut entries[at].1, rng),
            }
        }
        Value::Array(items) if !items.is_empty() => {
            let [at, other] = [(); 2].map(|()| rng.usize(..items.len()));
            match rng.u8(..10) {
                0 => _ = items.remove(at),
                1 => items.insert(at, items[other].clone()),
                2 => items[at] = items[other].clone(),
                _ => change(&mut items[at], rng),
            }
        }
        Value::Boolean(flag) => *flag = !*flag,
        Value::F32(_) => {
            *value = Value::F32([0.0, 1.0, -1.0, 1e-40, 3e38, f32::NAN, rng.f32()][rng.usize(..7)])
        }
        Value::String(_) => {
            let names =
                ["Boolean", "Byte", "Int", "Long", "Double", "Reference", "Void", "Null", "<init>", ""];
            *value = names[rng.usize(..names.len())].into();
        }
        _ => {
            let near = value.as_u64().unwrap_or(0).wrapping_add_signed(rng.i64(-8..=8));
            *value = [near, rng.u64(..256), EXTREMES[rng.usize(..EXTREMES.len())]][rng.usize(..3)].into();
        }
    }
}
