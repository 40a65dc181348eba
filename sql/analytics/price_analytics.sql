-- Each day's return, and the mean of its last 20 closes on that day's share basis.
-- Only earlier splits enter, so no later one changes a row.
with splits as (
    select security_id, ex_date, product(value) over (partition by security_id order by ex_date) as shares
    from corporate_actions
    where kind <> 'dividend'
),

holdings as (
    -- What one share of the first day has become, and what that is worth.
    select
        prices.security_id,
        prices.date,
        prices.close,
        daily_returns.ret,
        daily_returns.ret_status,
        coalesce(splits.shares, 1) as shares,
        prices.close * coalesce(splits.shares, 1) as worth
    from prices
    join daily_returns using (security_id, date)
    asof left join splits on prices.security_id = splits.security_id and prices.date >= splits.ex_date
),

steps as (
    -- A step is sound if it has a return, and the closes bear that out as nearly as a large dividend allows.
    select *, abs(worth / lag(worth) over by_day - 1 - ret) < 0.15 as is_sound
    from holdings
    window by_day as (partition by security_id order by date)
)

select
    security_id,
    date,
    close,
    ret,
    ret_status,
    case
        when count(*) filter (is_sound) over (by_day rows 18 preceding) = 19
        then avg(worth) over (by_day rows 19 preceding) / shares
    end as moving_average_20d
from steps
window by_day as (partition by security_id order by date)
