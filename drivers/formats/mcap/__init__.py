"""kinact's own recordings, in the MCAP container."""
