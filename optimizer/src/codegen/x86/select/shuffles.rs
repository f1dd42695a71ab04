//! Moving lanes.

use super::forms::Source;
use super::{Selector, vectors};
use crate::codegen::low::shuffle::{Indices, follows, of_source, paired, settled, split};
use crate::codegen::low::{Shape, Value};
use crate::codegen::registers::Size::{Byte, Long, Quad, Vector, Wide, Word};
use crate::codegen::registers::{Class, Room, Size};
use crate::codegen::x86::opcodes::Mnemonic;
use crate::codegen::x86::opcodes::Opcode::*;
use crate::target::Extensions;

/// The operand of `pshufd` and its kin, for four lanes.
fn selector(indices: &Indices) -> Option<u8> {
    Some(indices.iter().enumerate().map(|(place, index)| (index.unwrap_or(place) as u8 % 4) << (2 * place)).sum())
}

fn interleave(lane: Size, high: bool) -> Mnemonic {
    if high { Punpckh } else { Punpckl }.between(lane, if lane == Quad { Vector } else { lane.doubled() })
}

pub(crate) fn moved_to_front(s: &mut Selector<'_>, value: Value, byte: u8) -> Value {
    match byte {
        0 => value,
        4 | 8 | 12 => s.each_lane(Pshufd, Vector, value, Some(0xE4 >> (byte / 2))),
        _ => s.each_lane(Psrldq, Vector, value, Some(byte)),
    }
}

pub(crate) fn shuffle(s: &mut Selector<'_>, shape: Shape, sources: [Value; 2], indices: &Indices) -> Value {
    if shape.lane < Quad
        && let Some(pairs) = paired(indices)
    {
        return shuffle(s, shape.with_lane(shape.lane.doubled()), sources, &pairs);
    }
    let (sources, indices) = settled(sources, indices);
    match shape.size {
        _ if follows(&indices, |place| place) => sources[0],
        Wide => across_halves(s, shape, sources, &indices),
        _ => within_halves(s, shape, sources, &indices),
    }
}

/// `indices` are those of 16 bytes, and hold for each half of a wider register.
fn within_halves(s: &mut Selector<'_>, shape: Shape, sources: [Value; 2], indices: &Indices) -> Value {
    let (Shape { lane, size }, count) = (shape, indices.len());
    if sources[0] == sources[1] {
        return permute(s, shape, sources[0], indices);
    }
    for first in 0..2 {
        let (pair, at) = ([sources[first], sources[1 - first]], |index: usize| (index + first * count) % (2 * count));
        if let Some(high) = [false, true]
            .into_iter()
            .find(|&high| follows(indices, |place| at(place % 2 * count + place / 2 + usize::from(high) * count / 2)))
        {
            return s.lanes(interleave(lane, high), size, pair[0], pair[1]);
        }
        let is_by_halves = indices
            .iter()
            .enumerate()
            .all(|(place, index)| index.is_none_or(|index| at(index) / count == 2 * place / count));
        if lane >= Long && is_by_halves {
            return s.lanes_with(Shufps, size, pair[0], pair[1], selector(&split(indices, 4 / count)));
        }
        if let Some(odd) = (0..2).find(|&odd| lane < Long && follows(indices, |place| at(2 * place + odd))) {
            let wider = lane.doubled();
            let pair = pair.map(|source| {
                if odd == 1 { s.each_lane(Psra.on(wider), size, source, Some(lane.bits() as u8)) } else { source }
            });
            return vectors::pack(s, odd == 1, shape, pair);
        }
        if let Some(start) =
            (1..count).find(|&start| s.isa.may_use(Extensions::SSSE3) && follows(indices, |place| at(start + place)))
        {
            return s.lanes_with(Palignr, size, pair[1], pair[0], Some(start as u8 * lane.bytes() as u8));
        }
    }
    let parts = [0, 1].map(|which| of_source(indices, which));
    if lane == Long && parts.iter().all(|part| part.iter().flatten().count() <= 2) && !follows(&parts[0], |place| place)
    {
        let mut gathered = [None; 4];
        let mut place_of = |index: usize| {
            let place = 2 * (index / 4) + usize::from(gathered[2 * (index / 4)].is_some());
            gathered[place] = Some(index);
            place
        };
        let places: Vec<_> = indices.iter().map(|index| index.map(&mut place_of)).collect();
        let both = s.lanes_with(Shufps, size, sources[0], sources[1], selector(&gathered));
        return permute(s, shape, both, &places);
    }
    if lane < Long && s.isa.may_use(Extensions::SSSE3) && parts.iter().all(|part| !follows(part, |place| place)) {
        let [first, second] = [0, 1].map(|which| by_bytes(s, shape, sources[which], &parts[which]));
        return s.lanes(vectors::bitwise(s, Por, size), size, first, second);
    }
    let placed = [0, 1].map(|which| permute(s, shape, sources[which], &parts[which]));
    pick(s, shape, placed, |place| parts[1][place % count].is_some())
}

/// Takes each lane from its place in the first register, or in the second.
fn pick(s: &mut Selector<'_>, shape: Shape, [first, second]: [Value; 2], is_second: impl Fn(usize) -> bool) -> Value {
    let Shape { lane, size } = shape;
    let bits = |unit: Size| {
        Some(
            (0..8.min(size.bytes() / unit.bytes()))
                .map(|index| u8::from(is_second((index * unit.bytes() / lane.bytes()) as usize)) << index)
                .sum(),
        )
    };
    match (lane, s.isa.may_use(Extensions::SSE41)) {
        (Long | Quad, true) => s.lanes_with(Blendps, size, first, second, bits(Long)),
        (Word, true) if size == Vector => s.lanes_with(Pblendw, size, first, second, bits(Word)),
        (Long, false) if bits(Long) == Some(1) => s.lanes(Movss, size, first, second),
        (Long, false) if bits(Long) == Some(0xE) => s.lanes(Movss, size, second, first),
        _ => {
            let mask = s.low.lanes(shape, |place| if is_second(place) { u128::MAX } else { 0 });
            vectors::blend(s, shape, mask, second, first)
        }
    }
}

/// `pshufb`, which clears the other lanes. With the indices of 16 bytes, it does the same to each half.
fn by_bytes(s: &mut Selector<'_>, shape: Shape, value: Value, indices: &Indices) -> Value {
    let bytes = split(indices, shape.lane.bytes() as usize);
    let places =
        s.low.lanes(shape.with_lane(Byte), |place| bytes[place % bytes.len()].map_or(0x80, |index| index as u128 % 16));
    s.folding(Pshufb, shape.size, value, places, None)
}

/// Rearranges each 16 bytes of one register.
fn permute(s: &mut Selector<'_>, shape: Shape, value: Value, indices: &Indices) -> Value {
    let (Shape { lane, size }, count) = (shape, indices.len());
    let Some((start, first)) = indices.iter().enumerate().find_map(|(place, &index)| Some((place, index?))) else {
        return value;
    };
    match lane {
        _ if follows(indices, |place| place) => value,
        Long | Quad if s.isa.takes_integers(size) => {
            s.each_lane(Pshufd, size, value, selector(&split(indices, 4 / count)))
        }
        Long | Quad => s.lanes_with(Shufps, size, value, value, selector(&split(indices, 4 / count))),
        _ if let Some(pairs) = paired(indices) => permute(s, shape.with_lane(lane.doubled()), value, &pairs),
        _ if follows(indices, |place| (place + first).wrapping_sub(start)) => s.each_lane(
            if first > start { Psrldq } else { Pslldq },
            size,
            value,
            Some(first.abs_diff(start) as u8 * lane.bytes() as u8),
        ),
        _ if let Some(high) = [false, true]
            .into_iter()
            .find(|&high| follows(indices, |place| place / 2 + usize::from(high) * count / 2)) =>
        {
            s.lanes(interleave(lane, high), size, value, value)
        }
        _ if s.isa.may_use(Extensions::SSSE3) => by_bytes(s, shape, value, indices),
        Word => permute_words(s, value, indices),
        _ if follows(indices, |_| first) => {
            let doubled = s.lanes(interleave(Byte, first >= 8), size, value, value);
            permute_words(s, doubled, &[Some(first % 8); 8])
        }
        _ if let Some(pairs) =
            paired(&indices.iter().map(|index| index.map(|index| index ^ 1)).collect::<Vec<_>>()) =>
        {
            let [up, down] = [Psll, Psrl].map(|shift| s.each_lane(shift.on(Word), size, value, Some(8)));
            let swapped = s.lanes(Por, size, up, down);
            permute(s, shape.with_lane(Word), swapped, &pairs)
        }
        // Each byte is made a word, moved, and made a byte again.
        _ => {
            let (words, zero) = (shape.with_lane(Word), s.low.splat(shape, 0));
            let sources = [false, true].map(|high| s.lanes(interleave(Byte, high), size, value, zero));
            let [low, high] = [&indices[..8], &indices[8..]].map(|half| shuffle(s, words, sources, half));
            s.lanes(Packuswb, size, low, high)
        }
    }
}

/// With SSE2 alone: the pairs that each half needs are brought there, or else the words go one by one.
fn permute_words(s: &mut Selector<'_>, value: Value, indices: &Indices) -> Value {
    let mut pairs: [Vec<usize>; 2] = Default::default();
    for (place, pair) in indices.iter().enumerate().filter_map(|(place, &index)| Some((place, index? / 2))) {
        if !pairs[place / 4].contains(&pair) {
            pairs[place / 4].push(pair);
        }
    }
    if pairs.iter().any(|needed| needed.len() > 2) {
        let moved = indices
            .iter()
            .enumerate()
            .filter_map(|(place, &index)| Some((place, index.filter(|&index| index != place)?)));
        return moved.fold(value, |result, (place, index)| {
            let word = s.map_register(Pextr.on(Word), (Class::Int, Long), value, Vector, Some(index as u8));
            s.merge(Pinsr.on(Word), Vector, result, Some((word.into(), Long)), Some(place as u8))
        });
    }
    pairs.iter_mut().for_each(|needed| needed.sort_unstable());
    let longs: Vec<_> = (0..4).map(|place| pairs[place / 2].get(place % 2).copied()).collect();
    let mut result = permute(s, Shape { lane: Long, size: Vector }, value, &longs);
    for (half, opcode) in [Pshuflw, Pshufhw].into_iter().enumerate() {
        let place_of = |index: usize| 2 * usize::from(pairs[half][0] != index / 2) + index % 2;
        let words: Vec<_> = indices[4 * half..][..4].iter().map(|index| index.map(place_of)).collect();
        if !follows(&words, |place| place) {
            result = s.each_lane(opcode, Vector, result, selector(&words));
        }
    }
    result
}

fn across_halves(s: &mut Selector<'_>, shape: Shape, sources: [Value; 2], indices: &Indices) -> Value {
    let (lane, count, has_avx2) = (shape.lane, indices.len(), s.isa.takes_integers(Wide));
    let (per_half, is_single) = (count / 2, sources[0] == sources[1]);
    if lane == Quad
        && let Some(halves) = paired(indices)
    {
        let [low, high] = [0, 1].map(|place| halves[place].unwrap_or(0));
        return match (low % 2, high % 2) {
            (0, 0) => s.join(sources[low / 2], sources[high / 2]),
            _ => s.lanes_with(Perm2f128, Wide, sources[0], sources[1], Some((low | high << 4) as u8)),
        };
    }
    if !is_single
        && lane >= Long
        && indices.iter().enumerate().all(|(place, index)| index.is_none_or(|index| index % count == place))
    {
        return pick(s, shape, sources, |place| indices[place].is_some_and(|index| index >= count));
    }
    let stays = indices
        .iter()
        .enumerate()
        .all(|(place, index)| index.is_none_or(|index| index / per_half % 2 == place / per_half));
    let local: Vec<_> =
        indices.iter().map(|index| index.map(|index| index % per_half + index / count * per_half)).collect();
    let common: Vec<_> = (0..per_half).map(|place| local[place].or(local[place + per_half])).collect();
    if stays && follows(&local[per_half..], |place| common[place].unwrap_or(0)) {
        return within_halves(s, shape, sources, &common);
    }
    if has_avx2
        && !is_single
        && let Some(result) = by_pattern(s, shape, sources, indices)
    {
        return result;
    }
    match lane {
        _ if has_avx2 && is_single && follows(indices, |_| 0) => {
            s.map_register(Pbroadcast.on(lane), (Class::Float, Wide), sources[0], Vector, None)
        }
        Quad if has_avx2 && is_single => {
            s.map_register(Permq, (Class::Float, Wide), sources[0], Wide, selector(indices))
        }
        Long if has_avx2 && is_single => {
            let places = s.low.lanes(shape, |place| indices[place].unwrap_or(0) as u128);
            s.lanes(Permd, Wide, places, sources[0])
        }
        _ if has_avx2 && is_single && stays => by_bytes(s, shape, sources[0], indices),
        Long | Quad if has_avx2 => {
            let placed = [0, 1].map(|which| shuffle(s, shape, [sources[which]; 2], &of_source(indices, which)));
            pick(s, shape, placed, |place| indices[place].is_some_and(|index| index >= count))
        }
        _ => {
            let (narrow, mut quarters) = (shape.with_size(Vector), [None; 4]);
            s.by_halves(|s, upper| {
                // Each round takes in the lanes of one more quarter of the sources.
                let (wanted, mut result, mut placed) =
                    (&indices[per_half * usize::from(upper)..][..per_half], None, vec![None; per_half]);
                for quarter in
                    (0..4).filter(|&quarter| wanted.iter().flatten().any(|index| index / per_half == quarter))
                {
                    let source =
                        *quarters[quarter].get_or_insert_with(|| s.half(sources[quarter / 2], quarter % 2 == 1));
                    for (place, index) in wanted
                        .iter()
                        .enumerate()
                        .filter_map(|(place, &index)| Some((place, index.filter(|index| index / per_half == quarter)?)))
                    {
                        placed[place] = Some(index % per_half + per_half * usize::from(result.is_some()));
                    }
                    result = Some(result.map_or(source, |earlier| {
                        let both = shuffle(s, narrow, [earlier, source], &placed);
                        placed.iter_mut().enumerate().for_each(|(place, index)| *index = index.map(|_| place));
                        both
                    }));
                }
                shuffle(s, narrow, [result.unwrap_or(sources[0]); 2], &placed)
            })
        }
    }
}

/// The common shuffles of two 32-byte registers, each as one within halves and one across them.
fn by_pattern(s: &mut Selector<'_>, shape: Shape, sources: [Value; 2], indices: &Indices) -> Option<Value> {
    let (lane, count, per_half) = (shape.lane, indices.len(), indices.len() / 2);
    if let Some(high) = (0..2).find(|&high| follows(indices, |place| place % 2 * count + place / 2 + high * per_half)) {
        let [low, upper] = [false, true].map(|upper| s.lanes(interleave(lane, upper), Wide, sources[0], sources[1]));
        return Some(s.lanes_with(Perm2f128, Wide, low, upper, Some([0x20, 0x31][high])));
    }
    if let Some(odd) = (0..2).find(|&odd| follows(indices, |place| 2 * place + odd)) {
        let picked =
            within_halves(s, shape, sources, &(0..per_half).map(|place| Some(2 * place + odd)).collect::<Vec<_>>());
        return Some(s.map_register(Permq, (Class::Float, Wide), picked, Wide, Some(0xD8)));
    }
    (0..2).find_map(|first| {
        let start =
            (1..count).find(|&start| follows(indices, |place| (start + place + first * count) % (2 * count)))?;
        let middle = s.lanes_with(Perm2f128, Wide, sources[first], sources[1 - first], Some(0x21));
        let [low, high] = if start < per_half { [sources[first], middle] } else { [middle, sources[1 - first]] };
        Some(s.lanes_with(Palignr, Wide, high, low, Some((start % per_half) as u8 * lane.bytes() as u8)))
    })
}

fn in_first_lane(s: &mut Selector<'_>, lane: Size, scalar: Value) -> Value {
    match s.low.number(scalar) {
        Some(number) => s.low.splat(Shape { lane, size: Vector }, number as u64),
        None if s.low.room(scalar) == Room::Int => s.move_bits(scalar, lane),
        None => scalar,
    }
}

pub(crate) fn splat(s: &mut Selector<'_>, shape: Shape, scalar: Value) -> Value {
    if s.isa.may_use(Extensions::AVX2) {
        let (mnemonic, to) = (Pbroadcast.on(shape.lane), (Class::Float, shape.size));
        if let Some(address) = s.in_memory(scalar, shape.lane) {
            return s.map(mnemonic, to, Source::Memory(address), shape.lane, None);
        }
        let first = in_first_lane(s, shape.lane, scalar);
        return s.map_register(mnemonic, to, first, Vector, None);
    }
    let (narrow, first) = (shape.with_size(Vector), in_first_lane(s, shape.lane, scalar));
    let half = permute(s, narrow, first, &vec![Some(0); narrow.lanes()]);
    if shape.size == Wide { s.join(half, half) } else { half }
}

fn can_insert(s: &Selector<'_>, lane: Size, scalar: Value) -> bool {
    s.low.room(scalar) == Room::Int && (lane == Word || s.isa.may_use(Extensions::SSE41))
}

pub(crate) fn build(s: &mut Selector<'_>, shape: Shape, scalars: &[Value]) -> Value {
    let defined: Vec<(u8, Value)> =
        (0..).zip(scalars.iter().copied()).filter(|&(_, scalar)| !s.low.is_undefined(scalar)).collect();
    if let [(0, first), ref rest @ ..] = defined[..]
        && rest.iter().all(|&(_, scalar)| can_insert(s, shape.lane, scalar))
    {
        let start = in_first_lane(s, shape.lane, first);
        return rest.iter().fold(start, |vector, &(index, scalar)| insert(s, shape, vector, scalar, index));
    }
    let mut parts = vec![None; scalars.len()];
    defined
        .into_iter()
        .for_each(|(index, scalar)| parts[usize::from(index)] = Some(in_first_lane(s, shape.lane, scalar)));
    // Each round joins neighbours into lanes twice as wide.
    for lane in Size::LANES.into_iter().filter(|&lane| lane >= shape.lane) {
        let join = |pair: &[Option<Value>]| match *pair {
            [low, Some(high)] => Some(s.lanes(interleave(lane, false), Vector, low.unwrap_or(high), high)),
            _ => pair[0],
        };
        parts = parts.chunks(2).map(join).collect();
    }
    parts[0].unwrap_or_else(|| s.low.splat(shape, 0))
}

pub(crate) fn insert(s: &mut Selector<'_>, shape: Shape, vector: Value, scalar: Value, index: u8) -> Value {
    if can_insert(s, shape.lane, scalar) {
        let source = s
            .in_memory(scalar, shape.lane)
            .map_or((scalar.into(), shape.lane.max(Long)), |address| (Source::Memory(address), shape.lane));
        return s.merge(Pinsr.on(shape.lane), Vector, vector, Some(source), Some(index));
    }
    let (first, count) = (in_first_lane(s, shape.lane, scalar), shape.lanes());
    if shape.lane == Long && s.isa.may_use(Extensions::SSE41) {
        return s.lanes_with(Insertps, Vector, vector, first, Some(index << 4));
    }
    let indices: Vec<_> =
        (0..count).map(|place| Some(if place == usize::from(index) { count } else { place })).collect();
    shuffle(s, shape, [vector, first], &indices)
}

pub(crate) fn extract(
    s: &mut Selector<'_>,
    Shape { lane, .. }: Shape,
    vector: Value,
    index: u8,
    class: Class,
) -> Value {
    let start = index * lane.bytes() as u8;
    if class == Class::Float {
        return moved_to_front(s, vector, start);
    }
    if index > 0 && (lane == Word || s.isa.may_use(Extensions::SSE41)) {
        return s.map_register(Pextr.on(lane), (Class::Int, lane.max(Long)), vector, Vector, Some(index));
    }
    if index > 0 && lane == Byte {
        let word = s.map_register(Pextr.on(Word), (Class::Int, Long), vector, Vector, Some(index / 2));
        return if index.is_multiple_of(2) { word } else { s.update(Shr, Long, word, 8) };
    }
    let front = moved_to_front(s, vector, start);
    s.move_bits(front, lane)
}
