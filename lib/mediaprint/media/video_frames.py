"""A decoded frame becomes an upright array with square pixels."""

from dataclasses import dataclass

import av
import cv2
import numpy as np
from av.video.plane import VideoPlane
from av.video.reformatter import ColorRange, VideoReformatter

_LUMA_FIRST = {"yuv420p", "yuv422p", "yuv444p", "yuv411p", "nv12", "yuvj420p", "yuvj422p", "yuvj444p"}
_TO_FULL_RANGE = np.clip((np.arange(256) - 16) * 255 / 219 + 0.5, 0, 255).astype(np.uint8)


@dataclass(frozen=True)
class Display:
    """How a player shows the stored frames."""

    width: int
    height: int
    transposed: bool
    row_step: int
    column_step: int

    @staticmethod
    def of(frame: av.VideoFrame, pixel_aspect: float) -> "Display":
        matrix = frame.side_data.get("DISPLAYMATRIX")
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist() if matrix else (1, 0, 0, 0, 1)
        width = max(1, round(frame.width * pixel_aspect))
        if abs(b) > abs(a):
            return Display(frame.height, width, True, -1 if b < 0 else 1, -1 if c < 0 else 1)
        return Display(width, frame.height, False, -1 if d < 0 else 1, -1 if a < 0 else 1)

    def within(self, side: float) -> tuple[int, int]:
        """The width and height on screen, shrunk until neither exceeds `side`."""
        scale = min(1.0, side / max(self.width, self.height))
        return max(1, round(self.width * scale)), max(1, round(self.height * scale))

    def stored(self, size: tuple[int, int]) -> tuple[int, int]:
        return (size[1], size[0]) if self.transposed else size

    def upright(self, pixels: np.ndarray) -> np.ndarray:
        turned = pixels.swapaxes(0, 1) if self.transposed else pixels
        return np.ascontiguousarray(turned[:: self.row_step, :: self.column_step])


class Converter:
    """Converts the frames of one stream, reusing the scaler's tables."""

    def __init__(self, display: Display) -> None:
        self._display = display
        self._scaler = VideoReformatter()

    def grey(self, frame: av.VideoFrame, size: tuple[int, int]) -> np.ndarray:
        """Full-range luma at `size`, a width and height on screen."""
        name = frame.format.name
        if name not in _LUMA_FIRST:
            return self.converted(frame, size, "gray")
        small = _shrink(_array(frame.planes[0]), self._display.stored(size))
        if frame.color_range != ColorRange.JPEG and not name.startswith("yuvj"):
            small = cv2.LUT(small, _TO_FULL_RANGE)
        return self._display.upright(small)

    def planes(self, frame: av.VideoFrame, size: tuple[int, int]) -> list[np.ndarray]:
        """Full-range luma at `size`, the two chroma planes at half of that, and alpha if any of it is transparent."""
        has_alpha = frame.format.has_palette or any(component.is_alpha for component in frame.format.components)
        scaled = self._scaled(frame, size, "yuva420p" if has_alpha else "yuv420p", "BICUBIC")
        planes = [self._display.upright(_array(plane)) for plane in scaled.planes]
        return planes if has_alpha and planes[3].min() < 255 else planes[:3]

    def converted(self, frame: av.VideoFrame, size: tuple[int, int], pixel_format: str = "rgb24") -> np.ndarray:
        return self._display.upright(self._scaled(frame, size, pixel_format, "AREA").to_ndarray())

    def _scaled(self, frame: av.VideoFrame, size: tuple[int, int], pixel_format: str, method: str) -> av.VideoFrame:
        width, height = self._display.stored(size)
        return self._scaler.reformat(
            frame, width, height, pixel_format, interpolation=method, threads=1,
            src_color_range=frame.color_range, dst_color_range=ColorRange.JPEG,
        )  # fmt: skip


def _array(plane: VideoPlane) -> np.ndarray:
    return np.frombuffer(memoryview(plane), np.uint8).reshape(-1, plane.line_size)[: plane.height, : plane.width]


def _shrink(luma: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Area averaging is only fast when it halves, so halve, and interpolate over what is left."""
    while luma.shape[1] >= 2 * size[0] and luma.shape[0] >= 2 * size[1]:
        height, width = luma.shape[0] // 2, luma.shape[1] // 2
        luma = cv2.resize(luma[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
    return cv2.resize(luma, size, interpolation=cv2.INTER_LINEAR)
