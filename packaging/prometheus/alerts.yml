# Example alerts for minions that are scraped under the job name "pinch". Fit the thresholds to your fleet.
groups:
  - name: pinch
    rules:
      - alert: PinchDown
        expr: up{job="pinch"} == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The minion on {{ $labels.instance }} is not running, or cannot be scraped."

      - alert: PinchHasNoMaster
        expr: max without (master) (pinch_master_connected) == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} hears no master. Run 'pinch doctor' there."

      - alert: PinchHasNoPillar
        expr: pinch_ready == 0 and max without (master) (pinch_master_connected) == 1
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} gets no pillar, and so takes no jobs."

      - alert: PinchSignsInOften
        expr: increase(pinch_master_sign_ins_total[1h]) > 20
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps signing in to {{ $labels.master }}."

      - alert: PinchReturnsAreWaiting
        expr: pinch_spool_returns > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} holds {{ $value }} returns that no master has taken."

      - alert: PinchJobsAreQueued
        expr: pinch_jobs_queued > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Jobs on {{ $labels.instance }} are waiting for process_count_max."

      # A series begins at 1, which increase() does not see: the second line finds the first loss.
      - alert: PinchLostAJob
        expr: |
          increase(pinch_jobs_total{outcome="lost"}[30m]) > 0
            or (pinch_jobs_total{outcome="lost"} unless last_over_time(pinch_jobs_total{outcome="lost"}[1d] offset 30m))
        labels: {severity: warning}
        annotations:
          summary: "A {{ $labels.function }} job on {{ $labels.instance }} ended without a return."

      - alert: PinchStatesFailed
        expr: pinch_last_state_run_failures > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The last state run on {{ $labels.instance }} had {{ $value }} failures."

      - alert: PinchStatesAreStale
        expr: time() - pinch_last_state_run_timestamp_seconds > 24 * 3600
        labels: {severity: warning}
        annotations:
          summary: "No states have run on {{ $labels.instance }} for a day."
