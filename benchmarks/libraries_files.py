"""Files as cameras, phones and photo programs write them."""

import io
from datetime import datetime, timedelta

import av
import numpy as np
from PIL import ExifTags, Image

Tag = ExifTags.Base


def in_memory(write):
    write(file := io.BytesIO())
    return file.getvalue()


def camera_exif(second, serial="A1", **fields):
    exif = Image.Exif()
    exif.update({Tag.Make: "Examplecam", Tag.Model: "E1", **{Tag[name]: value for name, value in fields.items()}})
    taken = datetime(2019, 6, 1, 10) + timedelta(seconds=second)
    exif[ExifTags.IFD.Exif] = {Tag.DateTimeOriginal: f"{taken:%Y:%m:%d %H:%M:%S}", Tag.BodySerialNumber: serial}
    exif[ExifTags.IFD.GPSInfo] = {1: "N", 2: (48.0, 51.0, 30.0), 3: "E", 4: (2.0, 17.0, 40.0)}
    return exif.tobytes()


def keywords_xmp(*words):
    entries = "".join(f"<rdf:li>{word}</rdf:li>" for word in words)
    return f"""<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
        <rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/">
        <dc:subject><rdf:Bag>{entries}</rdf:Bag></dc:subject></rdf:Description></rdf:RDF></x:xmpmeta>""".encode()


def with_segment(jpeg, marker, body):
    return jpeg[:2] + bytes([0xFF, marker]) + (len(body) + 2).to_bytes(2) + body + jpeg[2:]


def exposure(image, rng, noise=2.0):
    """One of several shots of a scene that does not move."""
    grain = rng.normal(0, noise, (image.height, image.width, 1))
    return Image.fromarray((np.asarray(image) + grain).round().clip(0, 255).astype(np.uint8))


def panned(image, count=24, size=(240, 160)):
    return [image.crop((2 * step, step, 2 * step + size[0], step + size[1])) for step in range(count)]


def frames_of(video):
    with av.open(io.BytesIO(video)) as container:
        return list(container.decode(video=0))


def film(frames, container="mp4", crf=20, scale=1, **tags):
    """From pictures, or from another film's frames."""
    with av.open(file := io.BytesIO(), "w", format=container) as output:
        output.metadata.update(tags)
        stream = output.add_stream("libx264", 12, {"crf": str(crf), "preset": "veryfast", "threads": "1"})
        stream.codec_context.width, stream.codec_context.height = (
            round(side * scale / 2) * 2 for side in (frames[0].width, frames[0].height)
        )
        for number, frame in enumerate(frames):
            frame = av.VideoFrame.from_image(frame) if isinstance(frame, Image.Image) else frame
            frame = frame.reformat(
                stream.codec_context.width, stream.codec_context.height, "yuv420p", interpolation="BICUBIC"
            )
            frame.pts, frame.time_base, frame.pict_type = number, 1 / stream.codec_context.framerate, 0
            output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
    return file.getvalue()
