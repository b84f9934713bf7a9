"""Finding people in raw depth images. Its modules load OpenCV."""
