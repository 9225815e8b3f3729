-- Each `body` is a model type as JSON. Times are RFC 3339 in UTC with nine decimals, so they sort.

-- Every version of every workflow, once.
CREATE TABLE workflow_definitions (
    key  INTEGER PRIMARY KEY,
    id   TEXT NOT NULL,
    hash TEXT NOT NULL UNIQUE,
    body TEXT NOT NULL
) STRICT;

CREATE TABLE workflow_latest_definitions (
    id         TEXT PRIMARY KEY,
    definition INTEGER NOT NULL REFERENCES workflow_definitions
) STRICT, WITHOUT ROWID;

-- What runs are pinned to: a definition, and in `body` the skills, recordings and settings.
CREATE TABLE workflow_plans (
    key        INTEGER PRIMARY KEY,
    definition INTEGER NOT NULL REFERENCES workflow_definitions,
    hash       TEXT NOT NULL,
    body       TEXT NOT NULL,
    UNIQUE (definition, hash)
) STRICT;

-- The columns from `status` on are rewritten by every checkpoint, so no index may have them.
-- Other stores read `id` and `status` whatever the version, to see whether a run keeps its phone.
CREATE TABLE workflow_runs (
    key             INTEGER PRIMARY KEY,
    id              TEXT NOT NULL UNIQUE,
    definition_id   TEXT NOT NULL,
    device          TEXT NOT NULL,
    plan            INTEGER NOT NULL REFERENCES workflow_plans,
    origin          TEXT NOT NULL,
    retry_of        TEXT,
    created_at      TEXT NOT NULL,
    ended_at        TEXT,
    epoch           INTEGER NOT NULL DEFAULT 1,
    cancelled_by    TEXT,
    status          TEXT NOT NULL,
    current_step_id TEXT,
    error           TEXT,
    updated_at      TEXT NOT NULL,
    waiting         TEXT,
    state           TEXT NOT NULL DEFAULT ''
) STRICT;
CREATE INDEX workflow_runs_by_age ON workflow_runs (created_at);
CREATE INDEX workflow_runs_by_device ON workflow_runs (device, created_at);
CREATE INDEX workflow_runs_by_end ON workflow_runs (ended_at, created_at);
CREATE INDEX workflow_runs_by_plan ON workflow_runs (plan);

CREATE TABLE workflow_variables (
    run  INTEGER NOT NULL REFERENCES workflow_runs,
    name TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (run, name)
) STRICT;

-- In the next three tables a row's key is its run's key and its place in that run. Appending then
-- writes one page, where an index would make it two.
CREATE TABLE workflow_step_results (
    key      INTEGER PRIMARY KEY,
    -- A resume reads only these three, which come first so that it need not pass a long body.
    step_id  TEXT AS (json_extract(body, '$.step_id')) STORED,
    success  INTEGER AS (json_extract(body, '$.success')) STORED,
    item     INTEGER AS (json_extract(body, '$.item')) STORED,
    body     TEXT NOT NULL,
    run      INTEGER AS (key >> 32),
    sequence INTEGER AS (key & 0xFFFFFFFF)
) STRICT;

CREATE TABLE workflow_events (
    key      INTEGER PRIMARY KEY,
    body     TEXT NOT NULL,
    run      INTEGER AS (key >> 32),
    sequence INTEGER AS (key & 0xFFFFFFFF)
) STRICT;

-- The finished calls of a step that has no result yet.
CREATE TABLE workflow_calls (
    key      INTEGER PRIMARY KEY,
    body     TEXT NOT NULL,
    run      INTEGER AS (key >> 32),
    sequence INTEGER AS (key & 0xFFFFFFFF)
) STRICT;

CREATE TABLE workflow_evidence (
    run        INTEGER NOT NULL REFERENCES workflow_runs,
    sequence   INTEGER NOT NULL,
    note       TEXT,
    log        TEXT,
    scene      TEXT,
    screenshot BLOB,
    PRIMARY KEY (run, sequence)
) STRICT;

-- A batch is found by its rows file's absolute path or, once the project has moved, by that file's
-- path from the store. Both are empty for a batch that runs once on each phone.
CREATE TABLE workflow_batches (
    key           INTEGER PRIMARY KEY,
    definition_id TEXT NOT NULL,
    path          TEXT NOT NULL,
    relative_path TEXT NOT NULL,
    finished      INTEGER NOT NULL DEFAULT 0
) STRICT;

-- The rows that a batch has begun, each with its number and cells at that time.
CREATE TABLE workflow_batch_rows (
    key    INTEGER PRIMARY KEY,
    batch  INTEGER NOT NULL REFERENCES workflow_batches,
    number INTEGER NOT NULL,
    cells  TEXT NOT NULL
) STRICT;
CREATE INDEX workflow_batch_rows_by_batch ON workflow_batch_rows (batch);

-- A row's runs, each named here before it is created. How one stands is read from the run itself,
-- until `prune` moves that into `pruned` and `guarded`.
CREATE TABLE workflow_batch_runs (
    key     INTEGER PRIMARY KEY,
    row     INTEGER NOT NULL REFERENCES workflow_batch_rows ON DELETE CASCADE,
    run_id  TEXT NOT NULL UNIQUE,
    pruned  TEXT,
    guarded INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX workflow_batch_runs_by_row ON workflow_batch_runs (row);

-- A run that takes over from a row's run is that row's too.
CREATE TRIGGER workflow_batch_retries AFTER INSERT ON workflow_runs WHEN NEW.retry_of IS NOT NULL
BEGIN
    INSERT INTO workflow_batch_runs (row, run_id)
    SELECT row, NEW.id FROM workflow_batch_runs WHERE run_id = NEW.retry_of;
END;
