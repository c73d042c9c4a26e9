"""Who has what: leases, the journal that they commit, parcels between shards, and fail-over."""
