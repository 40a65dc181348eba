-- The days whose return is withheld because the move may be a fault, with the closes on either side.
with closes as (
    select security_id, date, lag(close) over (partition by security_id order by date) as previous_close, close
    from prices
)

select closes.security_id, symbol_history.symbol, closes.date, ret_status, previous_close, close
from closes
join daily_returns using (security_id, date)
asof left join symbol_history
    on closes.security_id = symbol_history.security_id and closes.date >= symbol_history.start_date
where ret is null and ret_status not in ('first_day', 'gap')
