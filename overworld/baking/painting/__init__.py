"""One tile's layers and pictures, as a pure function of its recipe."""
