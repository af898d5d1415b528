-- JSON: protocol::approvals::Approvals.
ALTER TABLE profiles ADD COLUMN approvals TEXT NOT NULL DEFAULT '{}';

-- No column holds a value.
CREATE TABLE secrets (
    profile TEXT NOT NULL REFERENCES profiles ON DELETE CASCADE ON UPDATE CASCADE,
    name TEXT NOT NULL,
    -- JSON: protocol::secret::Secret.
    secret TEXT NOT NULL,
    -- What finds the value in its store.
    locator TEXT NOT NULL,
    PRIMARY KEY (profile, name)
) WITHOUT ROWID;
