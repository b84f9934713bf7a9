"""Finding people in raw depth images. Importing this loads OpenCV."""

import cv2

cv2.setNumThreads(0)
