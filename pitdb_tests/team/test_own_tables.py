from pitdb.orchestration.definitions import definitions
from pitdb_tests import tiny
from pitdb_tests.own_data import ranked

ODD = 'x%s"; drop table prices; --'


def test_postgres_and_dagster_have_the_users_tables(home, database):
    ranked.fill(home)
    escaped = ODD.replace('"', '""')
    tiny.adopt(home, "x.csv", f'date,"{escaped}",xmin\n2021-01-04,1.5,2\n', **{"--table": "select", "--lag": "1d"})
    tiny.released(home)

    def scores(time):
        return database.execute('select "Rank Score" from custom.ranks_as_of(%s) order by date', [time]).fetchall()

    assert [scores(day) for day in ("2021-04-01", "2021-04-30", "2023-03-01")] == [[], [(1.5,)], [(1.75,), (2.25,)]]
    found = database.execute('select * from custom."select"')
    assert [column.name for column in found.description[:3]] == ["date", ODD, "file_xmin"]
    keys = {key.to_user_string() for key in definitions(home).resolve_all_asset_keys()}
    assert {"custom/ranks", "custom/select"} <= keys
