//! Unpacks the buffer views of `EXT_meshopt_compression` and `KHR_meshopt_compression`.

use bytemuck::cast_slice_mut as cast;
use optimesh::indexcodec::{decode_index_buffer, decode_index_sequence};
use optimesh::{vertexcodec, vertexfilter};

use super::error::{Result, decode, refuse};
use super::schema::Meshopt;

/// Its size has to be within the budget.
pub fn unpack(packed: &Meshopt, source: &[u8]) -> Result<Vec<u8>> {
    let (count, stride, mode) = (packed.count.0, packed.byte_stride.0, packed.mode.as_str());
    // The decoders take the specification's rules for granted.
    let fits = match mode {
        "ATTRIBUTES" => (4..=256).contains(&stride) && stride.is_multiple_of(4),
        "TRIANGLES" => matches!(stride, 2 | 4) && count.is_multiple_of(3),
        "INDICES" => matches!(stride, 2 | 4),
        other => refuse!("\"{other}\" is not a meshopt mode"),
    };
    if !fits {
        refuse!("meshopt's {mode} cannot be {count} elements of {stride} bytes");
    }
    let filter: fn(&mut [u8]) = match (packed.filter.as_deref().unwrap_or("NONE"), stride) {
        ("NONE", _) => |_| {},
        ("OCTAHEDRAL", 4) => |it| vertexfilter::decode_filter_oct8(cast(it)),
        ("OCTAHEDRAL", 8) => |it| vertexfilter::decode_filter_oct16(cast(it)),
        ("QUATERNION", 8) => |it| vertexfilter::decode_filter_quat(cast(it)),
        ("EXPONENTIAL", 4..) => |it| vertexfilter::decode_filter_exp(cast(it)),
        ("COLOR", 4) => vertexfilter::decode_filter_color8,
        ("COLOR", 8) => |it| vertexfilter::decode_filter_color16(cast(it)),
        (other, _) => refuse!("\"{other}\" is not a meshopt filter for {stride} bytes"),
    };
    // Words, so that the bytes are aligned for any of those.
    let mut words = vec![0_u32; (count * stride).div_ceil(4)];
    let bytes = &mut cast(&mut words)[..count * stride];
    decode("meshopt", || {
        let is_decoded = match (mode, stride) {
            ("TRIANGLES", 2) => decode_index_buffer::<u16>(cast(bytes), source).is_ok(),
            ("TRIANGLES", _) => decode_index_buffer::<u32>(cast(bytes), source).is_ok(),
            ("INDICES", 2) => decode_index_sequence::<u16>(cast(bytes), source).is_ok(),
            ("INDICES", _) => decode_index_sequence::<u32>(cast(bytes), source).is_ok(),
            _ => vertexcodec::decode_vertex_buffer(bytes, count, stride, source).is_ok(),
        };
        is_decoded
            .then(|| filter(bytes))
            .ok_or("it is damaged or cut short")
    })?;
    Ok(bytes.to_vec())
}
