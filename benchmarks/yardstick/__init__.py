"""kinact and its peers on the same data, splits and rules. docs/accuracy.md gives the method."""
