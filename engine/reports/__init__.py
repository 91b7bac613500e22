"""Numbers as HDF5, JSON, CSV and a methods paragraph, and sweeps over many spaces."""
