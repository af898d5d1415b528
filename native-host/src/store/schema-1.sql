CREATE TABLE profiles (
    name TEXT PRIMARY KEY,
    -- The extension's id for a profile of the owner's; NULL for a managed one.
    instance TEXT UNIQUE,
    is_default INTEGER NOT NULL DEFAULT 0,
    -- JSON: protocol::fleet::Stops.
    stops TEXT NOT NULL DEFAULT '{}'
);

CREATE TABLE settings (
    profile TEXT NOT NULL REFERENCES profiles ON DELETE CASCADE ON UPDATE CASCADE,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    -- Once the owner has edited a setting, `config set` can only tighten it.
    by_owner INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (profile, key)
);

CREATE TABLE grants (
    profile TEXT NOT NULL REFERENCES profiles ON DELETE CASCADE ON UPDATE CASCADE,
    client TEXT NOT NULL,
    site TEXT NOT NULL,
    PRIMARY KEY (profile, client, site)
);

-- The manifest.
CREATE TABLE tabs (
    name TEXT PRIMARY KEY,
    profile TEXT NOT NULL REFERENCES profiles ON DELETE CASCADE ON UPDATE CASCADE,
    -- JSON: protocol::fleet::TabEntry.
    entry TEXT NOT NULL
);

-- Every name that a tab has had, so that none is generated twice.
CREATE TABLE tab_names (name TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE current_tabs (agent TEXT PRIMARY KEY, tab TEXT NOT NULL) WITHOUT ROWID;

-- The names of running MCP processes, which they keep when the hub restarts.
CREATE TABLE processes (instance TEXT PRIMARY KEY, agent TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE audit (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    at_ms INTEGER NOT NULL,
    kind TEXT NOT NULL,
    agent TEXT,
    profile TEXT,
    tab TEXT,
    verb TEXT NOT NULL,
    site TEXT,
    path TEXT,
    role TEXT,
    name TEXT,
    outcome TEXT,
    duration_ms INTEGER,
    -- SHA-256 of the hash before it and of the columns above.
    hash TEXT NOT NULL
);
CREATE INDEX audit_by_agent ON audit (agent);
CREATE INDEX audit_by_tab ON audit (tab);
CREATE INDEX audit_by_site ON audit (site);
CREATE INDEX audit_by_time ON audit (at_ms);
