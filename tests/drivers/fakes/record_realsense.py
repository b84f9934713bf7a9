"""`python record_realsense.py FILE FRAMES [COLUMNS ROWS]` records the stage with the library's own recorder.

Up to 2.57 that writes `.bag`, and since then `.db3`. tests/drivers/formats/stage.bag is from 2.56.5.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).with_name("software_device")))

import pyrealsense2 as rs

frames, *size = map(int, sys.argv[2:])
device, sensor = rs.camera("1", [(*(size or (848, 480)), 30)])
recorder = rs.recorder(sys.argv[1], device)
recorded, queue = recorder.sensors[1], rs.frame_queue(1)
recorded.open(recorded.profiles[0])
recorded.start(queue)
for number in range(frames):
    rs.feed(sensor, number, (rs.FIRST + number * 1000 / 30) % rs.WRAP)
    queue.wait_for_frame()
    rs.time.sleep(0.01)
recorded.stop()
recorded.close()
del recorded, recorder
