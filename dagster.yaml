nux:
  enabled: false

telemetry:
  enabled: false

# Steps keep their own records, and copies of standard output would mix into a command's results.
compute_logs:
  module: dagster.core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager

# What runs print in the terminal. The UI shows every event.
python_logs:
  python_log_level: WARNING

# Fails a run that never starts, or never stops when it is canceled.
run_monitoring:
  enabled: true
  poll_interval_seconds: 30

# Only for the jobs whose tags ask for it.
run_retries:
  enabled: true
  max_retries: 0

# One build runs at a time, so more of a backfill's runs would only take memory while they wait.
run_queue:
  dequeue_interval_seconds: 2
  tag_concurrency_limits:
    - key: dagster/backfill
      limit: 2
