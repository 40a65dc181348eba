-- Every constraint and index that the tables should have. A promotion adds those that are lacking, and drops
-- those that it once added and that are no longer listed. Users' own are left alone.

with tables as (
    select
        *,
        format('%I.%I', schema_name, table_name) as relation,
        array(select attname::text from pg_attribute where attrelid = id and not attisdropped) as columns
    from pitdb_state.tables, to_regclass(format('%I.%I', schema_name, table_name)) as id
    where id is not null
),

constraints (turn, relation, name, definition) as (
    select 1, relation, table_name || '_key', format(
        'unique nulls not distinct (%s)', (select string_agg(quote_ident(each), ', ') from unnest(key) as each)
    )
    from tables where key <> '{}'

    union all
    select 2, relation, 'never_available_before_what_it_measures', format(
        $$check (available_at >= %I::timestamp at time zone 'America/New_York')$$, measures
    )
    from tables where measures is not null

    -- A period's end is never its publication date. The count of shares on a cover page can be of the filing day.
    union all
    select 2, relation, 'statement_is_not_dated_at_its_period_end', $$check (
        available_at >= (period_end + 1)::timestamp at time zone 'America/New_York' or item = 'shares_outstanding'
    )$$
    from tables where table_name in ('fundamentals', 'original_filings', 'vendor_statements')

    union all
    select 2, relation, 'one_security_for_a_symbol_on_a_day',
        $$exclude using gist (symbol with =, daterange(start_date, end_date, '[]') with &&, security_id with <>)$$
    from tables where table_name = 'symbol_history'

    -- Nothing links `archive` to a security: it holds only today's values, which no backtest may join.
    union all
    select 3, relation, table_name || '_names_a_security',
        'foreign key (security_id) references public.security (security_id) deferrable'
    from tables where 'security_id' = any(columns) and table_name <> 'security' and schema_name <> 'archive'
),

indexes (relation, schema_name, name, definition) as (
    select relation, schema_name, table_name || '_by_availability', '(available_at)'
    from tables where 'available_at' = any(columns)

    -- Finds the years that a promotion replaces, and costs almost nothing to keep.
    union all
    select relation, schema_name, table_name || '_by_year', format('using brin (%I)', dated_by)
    from tables where dated_by <> 'available_at'
)

select creation, removal, is_there from (
    select
        turn,
        format('alter table %s add constraint %I %s', relation, name, definition) as creation,
        format('alter table if exists %s drop constraint if exists %I', relation, name) as removal,
        exists (select from pg_constraint where conrelid = relation::regclass and conname = name) as is_there
    from constraints

    union all
    select
        4,
        format('create index %I on %s %s', name, relation, definition),
        format('drop index if exists %I.%I', schema_name, name),
        to_regclass(format('%I.%I', schema_name, name)) is not null
    from indexes
) as wanted
order by turn, creation
