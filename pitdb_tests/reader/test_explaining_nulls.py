import pytest

from pitdb_tests.forks import command


@pytest.mark.parametrize(
    ("column", "day", "words"),
    [
        ("ret_12_1", "2021-06-30", "null in 7 of the 11 months"),
        ("ret_12_1", "2022-06-30", "date 2021-06-01 to 2022-05-31"),
        ("short_interest", "2022-06-30", "null because shares_short is null"),
        ("fwd_ret_1m", "2024-09-30", "null because"),
    ],
)
def test_a_null_is_given_its_cause_and_a_window_its_days(demo_home, column, day, words):
    done = command("explain", "factor_panel", column, "--symbol", "ZDIV", "--date", day, home=demo_home)
    assert words in done.stdout
    assert "Warning" not in done.stderr
