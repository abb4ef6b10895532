"""Skip the part of a progressive JPEG that an eighth-size picture does not use."""

_START_OF_SCAN, _END_OF_IMAGE, _QUANTISERS = 0xDA, 0xD9, 0xDB
_MARKERS_AFTER_A_SCAN = (b"\xff\xc4", b"\xff\xda", b"\xff\xdd", b"\xff\xdb", b"\xff\xd9")


def block_means_only(data: bytes) -> bytes:
    """The file without its AC scans, which are nine tenths of the work. An irregular file comes back whole."""
    kept, start = [data[:2]], 2
    while len(header := data[start : start + 4]) >= 2 and header[0] == 0xFF and header[1] != 0xFF:
        if header[1] == _END_OF_IMAGE:
            return b"".join([*kept, header[:2]])
        end = start + 2 + int.from_bytes(header[2:])
        is_detail = False
        if header[1] == _START_OF_SCAN:
            is_detail = data[end - 3 : end - 2] != b"\0"  # the scan's first coefficient
            end = _end_of_scan(data, end)
        if header[1] == _QUANTISERS:
            # Without AC scans, libjpeg smooths the block means, unless one of the first AC steps is zero.
            kept.append(data[start : start + 7] + b"\0\0" + data[start + 9 : end])
        elif not is_detail:
            kept.append(data[start:end])
        start = end
    return data


def _end_of_scan(data: bytes, start: int) -> int:
    end = len(data)
    for marker in _MARKERS_AFTER_A_SCAN:
        if (found := data.find(marker, start, end)) >= 0:
            end = found
    return end
