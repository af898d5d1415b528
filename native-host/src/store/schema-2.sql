-- The stops that bind every profile, those that are closed or yet to be made too. It has one row.
CREATE TABLE shared_stops (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    -- JSON: protocol::fleet::Stops.
    stops TEXT NOT NULL
);

-- What the owner had set in a profile that a client removed. The next profile of that name gets it.
CREATE TABLE kept_settings (
    -- In lower case.
    profile TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (profile, key)
) WITHOUT ROWID;
