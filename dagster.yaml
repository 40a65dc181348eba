nux:
  enabled: false
telemetry:
  enabled: false

# Steps keep their own records, and copies of standard output would mix into a command's results.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
