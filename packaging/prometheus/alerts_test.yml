# Run with: scripts/promtool test rules packaging/prometheus/alerts_test.yml
rule_files: [alerts.yml]
tests:
  - name: down
    interval: 1m
    input_series:
      - {series: 'up{job="pinch", instance="a"}', values: 1 0x10}
    alert_rule_test:
      - {eval_time: 3m, alertname: PinchDown}
      - eval_time: 8m
        alertname: PinchDown
        exp_alerts:
          - exp_labels: {instance: a, severity: critical, job: pinch}
            exp_annotations: {summary: "The minion on a is not running, or cannot be scraped."}

  - name: one master of two is enough
    interval: 1m
    input_series:
      - {series: 'pinch_master_connected{instance="a", master="m1"}', values: 0x40}
      - {series: 'pinch_master_connected{instance="a", master="m2"}', values: 1x15 0x25}
      - {series: 'pinch_ready{instance="a"}', values: 0x40}
    alert_rule_test:
      - {eval_time: 14m, alertname: PinchHasNoMaster}
      - eval_time: 14m
        alertname: PinchHasNoPillar
        exp_alerts:
          - exp_labels: {instance: a, severity: critical}
            exp_annotations: {summary: "a gets no pillar, and so takes no jobs."}
      - eval_time: 30m
        alertname: PinchHasNoMaster
        exp_alerts:
          - exp_labels: {instance: a, severity: critical}
            exp_annotations: {summary: "a hears no master. Run 'pinch doctor' there."}
      - {eval_time: 30m, alertname: PinchHasNoPillar}

  - name: sign-ins
    interval: 1m
    input_series:
      - {series: 'pinch_master_sign_ins_total{instance="a", master="m1"}', values: 1x60 2+1x40}
    alert_rule_test:
      - {eval_time: 60m, alertname: PinchSignsInOften}
      - eval_time: 100m
        alertname: PinchSignsInOften
        exp_alerts:
          - exp_labels: {instance: a, severity: warning, master: m1}
            exp_annotations: {summary: "a keeps signing in to m1."}

  - name: waiting
    interval: 1m
    input_series:
      - {series: 'pinch_spool_returns{instance="a"}', values: 3x40}
      - {series: 'pinch_jobs_queued{instance="a"}', values: 1x40}
    alert_rule_test:
      - {eval_time: 20m, alertname: PinchReturnsAreWaiting}
      - eval_time: 35m
        alertname: PinchReturnsAreWaiting
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations: {summary: "a holds 3 returns that no master has taken."}
      - eval_time: 35m
        alertname: PinchJobsAreQueued
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations: {summary: "Jobs on a are waiting for process_count_max."}

  - name: the first loss and a later one
    interval: 1m
    input_series:
      - {series: 'pinch_jobs_total{instance="a", function="cmd.run", outcome="lost"}', values: 1x60 2x10}
    alert_rule_test:
      - eval_time: 5m
        alertname: PinchLostAJob
        exp_alerts:
          - exp_labels: {instance: a, severity: warning, function: cmd.run, outcome: lost}
            exp_annotations: {summary: "A cmd.run job on a ended without a return."}
      - {eval_time: 50m, alertname: PinchLostAJob}
      - eval_time: 65m
        alertname: PinchLostAJob
        exp_alerts:
          - exp_labels: {instance: a, severity: warning, function: cmd.run, outcome: lost}
            exp_annotations: {summary: "A cmd.run job on a ended without a return."}

  - name: states
    interval: 4m
    input_series:
      - {series: 'pinch_last_state_run_failures{instance="a"}', values: 2x400}
      - {series: 'pinch_last_state_run_timestamp_seconds{instance="a"}', values: 0x400}
    alert_rule_test:
      - eval_time: 20m
        alertname: PinchStatesFailed
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations: {summary: "The last state run on a had 2 failures."}
      - {eval_time: 23h, alertname: PinchStatesAreStale}
      - eval_time: 25h
        alertname: PinchStatesAreStale
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations: {summary: "No states have run on a for a day."}
