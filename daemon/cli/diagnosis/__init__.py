"""The checks behind `kinact doctor`."""
