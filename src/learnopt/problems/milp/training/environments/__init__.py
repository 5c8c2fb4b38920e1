"""The decisions as Gymnasium environments."""
