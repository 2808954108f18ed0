"""Work on a Dask cluster. Only `spreading` can be imported where Dask is not installed."""
