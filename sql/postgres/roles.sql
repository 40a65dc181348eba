-- `pitdb_reader` may read the released tables and nothing else. Give it to people: grant pitdb_reader to alice.

do $$
declare
    released record;
begin
    if to_regrole('pitdb_reader') is null then
        create role pitdb_reader nologin;
    end if;
    for released in
        select schema_name, id from pitdb_state.tables, to_regclass(format('%I.%I', schema_name, table_name)) as id
        where not has_table_privilege('pitdb_reader', id, 'select')
        union all
        select 'pitdb_state', 'pitdb_state.release'
        where not has_table_privilege('pitdb_reader', 'pitdb_state.release', 'select')
    loop
        execute format('grant usage on schema %I to pitdb_reader', released.schema_name);
        execute format('grant select on %s to pitdb_reader', released.id);
    end loop;
exception when insufficient_privilege then
    null; -- An owner who may not create roles still promotes. The grants follow once the role has been made.
end $$;

-- Table names work without their schema, unless the database has a search path of its own.
do $$
begin
    if not exists (
        select from pg_db_role_setting join pg_database on oid = setdatabase, unnest(setconfig) as setting
        where datname = current_database() and setrole = 0 and setting like 'search_path=%'
            and setting <> 'search_path="$user", public, market, text, research, archive, meta' -- An earlier pitdb's.
    ) then
        execute format(
            'alter database %I set search_path = "$user", public, market, text, research, archive, meta, custom',
            current_database()
        );
    end if;
exception when insufficient_privilege then
    null; -- Only the database's owner may set it.
end $$;
