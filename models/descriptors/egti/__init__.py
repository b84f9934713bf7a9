"""Motion from depth alone: energy-based global ternary images (E-GTI)."""
