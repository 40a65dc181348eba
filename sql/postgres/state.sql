-- pitdb's record of what this database serves. It changes in the same transaction as the tables.

create extension if not exists btree_gist;
create schema if not exists pitdb_state;

create table if not exists pitdb_state.release (
    id text primary key,
    witness text not null, -- A segment of the manifest, by which a home knows the database for its own.
    promoted_at timestamptz not null default now()
);

create table if not exists pitdb_state.tables (
    schema_name text,
    table_name text,
    key text[] not null,
    dated_by text,
    measures text,
    form text not null, -- A checksum of the declaration.
    parts jsonb not null, -- The checksum of each year's file.
    primary key (schema_name, table_name)
);

create table if not exists pitdb_state.constraints (
    creation text primary key,
    removal text not null
);

-- One promotion at a time. Readers are not held up.
lock table pitdb_state.release in exclusive mode;
