"""Whether one video's sound is all there in another, apart from compression and volume."""

import av
import numpy as np
from scipy import signal

from mediaprint.media.video import Video
from mediaprint.media.video_sound import SAMPLE_RATE, Sound, channel_counts

_CHUNK = 4 * SAMPLE_RATE
_SEARCH = SAMPLE_RATE * 6 // 10  # how far the sound may lie from where the picture says
_PADDING = SAMPLE_RATE * 6 // 100  # encoders add about this much at either end
_BLOCK = SAMPLE_RATE // 4
_BANDS_HZ = np.array([40, 150, 300, 500, 750, 1100, 1600, 2200, 3000, 4000, 5500, 7000])
_SILENT = 10 ** (-66 / 10)  # power, of full scale
_MASKED = 10 ** (-30 / 10)  # of a block's power: encoders may drop a band that is fainter
_LOUDER = 10 ** (6 / 10)
_COHERENT = 0.9
_MOST_GAIN = 10 ** (15 / 20)


def sound_is_kept(keeper: Video, copy: Video, offset_s: float) -> bool:
    """Each of the copy's tracks is silent, or is one of the keeper's from `offset_s` on."""
    offered, offset = channel_counts(keeper), round(offset_s * SAMPLE_RATE)
    try:
        return all(
            channels > 0
            and any(
                _track_is_kept(
                    None if other is None else Sound(keeper, other, channels), Sound(copy, track, channels), offset
                )
                for other in [*np.flatnonzero(offered).tolist(), None]
            )
            for track, channels in enumerate(channel_counts(copy))
        )
    except (av.FFmpegError, ValueError):  # sound that does not decode, or changes its format midway
        return False


def _track_is_kept(keeper: Sound | None, copy: Sound, offset: int) -> bool:
    start = copy.start + _PADDING
    while True:
        chunk = copy.between(start, start + _CHUNK + _BLOCK + _PADDING)
        length = _CHUNK + _BLOCK if copy.end is None else min(_CHUNK + _BLOCK, copy.end - _PADDING - start)
        if length <= 0:
            return True
        chunk = chunk[:, :length]
        if _power(_spectra(chunk)).sum(axis=-1).max() > _SILENT:
            first = start + offset - _SEARCH
            if keeper is None or not _agree(
                chunk, _aligned(chunk, keeper.between(first, first + length + 2 * _SEARCH))
            ):
                return False
        start += _CHUNK


def _aligned(chunk: np.ndarray, around: np.ndarray) -> np.ndarray:
    """The part of `around` that is most like `chunk`, at its volume."""
    length = chunk.shape[1]
    products = signal.fftconvolve(around, chunk[:, ::-1], "valid", axes=1).sum(axis=0)
    sums = np.concatenate([[0], np.cumsum(np.square(around, dtype=np.float64).sum(axis=0))])
    energies = sums[length:] - sums[:-length] + _SILENT * length / 100
    lag = int(np.argmax(products / np.sqrt(energies)))
    return around[:, lag : lag + length] * np.clip(products[lag] / energies[lag], 1 / _MOST_GAIN, _MOST_GAIN)


def _agree(copy: np.ndarray, keeper: np.ndarray) -> bool:
    """In every quarter second the waves agree, and no audible band is much louder in the copy."""
    ours, theirs = _spectra(copy), _spectra(keeper)
    own, other, shared = _power(ours), _power(theirs), np.abs(_banded(ours * theirs.conj()))
    total, other_total = own.sum(axis=-1), other.sum(axis=-1)
    floor = _SILENT + _MASKED * total.max(axis=0)
    coherent = shared.sum(axis=-1) + floor >= _COHERENT * np.sqrt(total * other_total)
    return bool(coherent.all() and (own <= _LOUDER * other + floor[:, None]).all())


def _spectra(samples: np.ndarray) -> np.ndarray:
    """Of half-overlapping blocks, as (channel, block, frequency), scaled so that squares add up to power."""
    padded = np.pad(samples, ((0, 0), (_BLOCK // 2, _BLOCK)))
    blocks = np.lib.stride_tricks.sliding_window_view(padded, _BLOCK, axis=1)[:, :: _BLOCK // 2]
    return np.fft.rfft(blocks * np.hanning(_BLOCK)) * (np.sqrt(16 / 3) / _BLOCK)


def _power(spectra: np.ndarray) -> np.ndarray:
    return _banded(np.square(np.abs(spectra)))


def _banded(values: np.ndarray) -> np.ndarray:
    return np.add.reduceat(values, _BANDS_HZ * _BLOCK // SAMPLE_RATE, axis=-1)[..., :-1]
