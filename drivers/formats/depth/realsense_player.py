"""The process in which pyrealsense2 plays one recording. Its player can deadlock, and a damaged file crash it.

It writes frames to standard output, each after its `SIZE`. If it cannot, it says why on standard error.
"""

import faulthandler
import os
import queue
import struct
import sys
from collections.abc import Iterator
from typing import IO, Any, BinaryIO, NoReturn

from kinact.drivers.errors import KinactError
from kinact.drivers.formats.recording import FormatError
from kinact.drivers.frame import Frame
from kinact.drivers.network.codec import MalformedFrame, decode_frame, encode_frame
from kinact.drivers.sensors.realsense import DepthStream, load_library, microsecond_clock, new_context

SIZE = struct.Struct("<I")
#: The exit code after a message for the user.
REFUSED = 3
#: Seconds that the library may take to open a file, or to find its next image.
PATIENCE = 120


def play(path: str, start: float, output: BinaryIO) -> None:
    """Write the frames from `start` seconds on, as fast as they are read."""
    faulthandler.dump_traceback_later(PATIENCE, exit=True)
    rs, context = load_library(), new_context()
    playback = context.load_device(path)
    playback.set_real_time(False)
    stream, clock = DepthStream(playback), microsecond_clock()
    origin = None
    errors: list[str] = []

    def on_image(image: Any) -> None:
        nonlocal origin
        faulthandler.cancel_dump_traceback_later()  # The reader may take its time.
        errors.clear()
        try:
            now = clock.seconds(round(image.timestamp * 1000))
            origin = now if origin is None else origin
            if now - origin >= start:
                frame = Frame(now - origin, (), stream.millimetres(image), stream.intrinsics)
                data = b"".join(encode_frame(frame))
                output.writelines([SIZE.pack(len(data)), data])
                output.flush()
        except Exception as error:  # The library would swallow it.
            _refuse(f"an image cannot be read: {error}.")
        faulthandler.dump_traceback_later(PATIENCE, exit=True)

    rs.log_to_callback(rs.log_severity.error, lambda _, message: errors.append(message.raw()))
    changes: queue.SimpleQueue[Any] = queue.SimpleQueue()
    playback.set_status_changed_callback(lambda status: changes.put(status))
    stream.start(on_image)
    while changes.get() != rs.playback_status.stopped:
        pass
    if errors:  # At damage the player only logs, and stops as if the file had ended.
        _refuse(f"it is damaged part of the way through: {errors[0]}. Record or copy it again.")
    os._exit(0)


def receive(pipe: IO[bytes]) -> Iterator[Frame]:
    """The frames that `play` has written whole."""
    while len(header := pipe.read(SIZE.size)) == SIZE.size:
        (size,) = SIZE.unpack(header)
        if len(data := pipe.read(size)) == size:
            try:
                yield decode_frame(memoryview(data))
            except MalformedFrame as error:
                raise FormatError(f"an image cannot be read: {error}.") from error


def _refuse(reason: str) -> NoReturn:
    os.write(2, f"\n{' '.join(reason.split())}\n".encode(errors="replace"))
    os._exit(REFUSED)


def main() -> None:
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # The library prints.
    try:
        play(sys.argv[1], float(sys.argv[2]), output)
    except KinactError as error:
        _refuse(str(error))
    except (RuntimeError, ValueError) as error:
        _refuse(f"pyrealsense2 cannot play it: {error}. If it is cut short, record or copy it again.")


if __name__ == "__main__":
    main()
