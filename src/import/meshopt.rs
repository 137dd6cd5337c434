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
        (filter @ ("OCTAHEDRAL" | "QUATERNION" | "EXPONENTIAL" | "COLOR"), _) => {
            refuse!("meshopt's {filter} filter is not for {stride} bytes")
        }
        (other, _) => refuse!("\"{other}\" is not a meshopt filter"),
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

#[cfg(test)]
mod tests {
    use bytemuck::cast_slice;
    use optimesh::indexcodec::encode_index_sequence;
    use serde_json::json;

    use super::*;

    fn unpacked(mode: &str, filter: &str, stride: usize, source: &[u8]) -> Result<Vec<u8>> {
        let view = json!({
            "buffer": 0, "byteLength": 1, "count": 1, "byteStride": stride, "mode": mode, "filter": filter,
        });
        unpack(&serde_json::from_value(view).unwrap(), source)
    }

    #[test]
    fn each_filter_gives_what_the_specification_says() {
        let words = |words: [i16; 4]| cast_slice::<_, u8>(&words).to_vec();
        for (filter, stored, meant) in [
            ("OCTAHEDRAL", vec![0, 0, 127, 5], vec![0, 0, 127, 5]),
            (
                "OCTAHEDRAL",
                words([511, 0, 511, 5]),
                words([32767, 0, 0, 5]),
            ),
            (
                "QUATERNION",
                words([0, 0, 0, 0x7ffd]),
                words([0, 32767, 0, 0]),
            ),
            (
                "EXPONENTIAL",
                vec![3, 0, 0, 0xff],
                1.5_f32.to_le_bytes().into(),
            ),
            ("COLOR", vec![100, 20, 10, 255], vec![110, 110, 70, 255]),
            ("COLOR", words([100, 20, 10, -1]), words([110, 110, 70, -1])),
        ] {
            let (mut packed, stride) = (vec![0; 4096], stored.len());
            let length = vertexcodec::encode_vertex_buffer(&mut packed, &stored, 1, stride);
            let found = unpacked("ATTRIBUTES", filter, stride, &packed[..length]);
            assert_eq!(found.unwrap(), meant, "{filter}");
        }
    }

    #[test]
    fn indices_have_two_bytes_or_four() {
        let mut packed = [0; 64];
        let length = encode_index_sequence(&mut packed, &[258]);
        let of = |stride| unpacked("INDICES", "NONE", stride, &packed[..length]).ok();
        assert_eq!(
            [2, 4, 3].map(of),
            [Some(vec![2, 1]), Some(vec![2, 1, 0, 0]), None]
        );
    }
}
