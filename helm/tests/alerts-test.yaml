# promtool test rules helm/tests/alerts-test.yaml
# Each check lists all the alerts that fire, so it also shows that no other does.
rule_files:
  - ../files/alerts.yaml
evaluation_interval: 1m

tests:
  - name: A process that stops answering is down; other programs' targets are not ours
    interval: 1m
    input_series:
      - series: 'up{job="orders", instance="pod"}'
        values: 1x4 0x20
      - series: 'kelpline_ready{job="orders", instance="pod"}'
        values: 1x4 stale
      - series: 'up{job="other", instance="pod"}'
        values: 0x25
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 9m
        exp_samples: []
      - expr: ALERTS{alertstate="firing"}
        eval_time: 20m
        exp_samples:
          - labels: 'ALERTS{alertname="KelplineDown", alertstate="firing", severity="critical", job="orders", instance="pod"}'
            value: 1

  - name: A job that waits for ten minutes is not ready; a slow start is no alert
    interval: 1m
    input_series:
      - series: 'kelpline_ready{job="orders", instance="pod"}'
        values: 0x20
      - series: 'kelpline_commits_total{job="orders", instance="pod"}'
        values: 0x20
      - series: 'kelpline_notifier_subscribed{job="orders", instance="pod"}'
        values: 1x20
      - series: 'kelpline_ready{job="starting", instance="pod"}'
        values: 0x5 1x15
      - series: 'kelpline_commits_total{job="starting", instance="pod"}'
        values: 0x20
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 9m
        exp_samples: []
      - expr: ALERTS{alertstate="firing"}
        eval_time: 11m
        exp_samples:
          - labels: 'ALERTS{alertname="KelplineNotReady", alertstate="firing", severity="critical", job="orders", instance="pod"}'
            value: 1

  - name: Data is late when over 1% of announced files are; a backfill's old files are not
    interval: 1m
    input_series:
      - series: 'kelpline_latency_seconds_bucket{job="orders", instance="pod", found_by="event", le="60.0"}'
        values: 0+950x30
      - series: 'kelpline_latency_seconds_bucket{job="orders", instance="pod", found_by="event", le="300.0"}'
        values: 0+1000x30
      - series: 'kelpline_latency_seconds_bucket{job="orders", instance="pod", found_by="event", le="+Inf"}'
        values: 0+1000x30
      - series: 'kelpline_latency_seconds_bucket{job="prompt", instance="pod", found_by="event", le="60.0"}'
        values: 0+995x30
      - series: 'kelpline_latency_seconds_bucket{job="prompt", instance="pod", found_by="event", le="300.0"}'
        values: 0+1000x30
      - series: 'kelpline_latency_seconds_bucket{job="prompt", instance="pod", found_by="event", le="+Inf"}'
        values: 0+1000x30
      - series: 'kelpline_latency_seconds_bucket{job="backfill", instance="pod", found_by="scan", le="60.0"}'
        values: 0+0x30
      - series: 'kelpline_latency_seconds_bucket{job="backfill", instance="pod", found_by="scan", le="300.0"}'
        values: 0+1000x30
      - series: 'kelpline_latency_seconds_bucket{job="backfill", instance="pod", found_by="scan", le="+Inf"}'
        values: 0+1000x30
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 9m
        exp_samples: []
      - expr: ALERTS{alertstate="firing"}
        eval_time: 15m
        exp_samples:
          - labels: 'ALERTS{alertname="KelplineDataLate", alertstate="firing", severity="warning", job="orders", instance="pod", found_by="event"}'
            value: 1

  - name: Files are stuck when they are old, even if a scrape falls between batches, or when nothing takes them
    interval: 1m
    input_series:
      - series: 'kelpline_oldest_waiting_seconds{job="orders", instance="pod"}'
        values: 700x6 0 700x20
      - series: 'kelpline_backlog_notices{job="hung", instance="pod"}'
        values: 5x30
      - series: 'kelpline_commits_total{job="hung", instance="pod"}'
        values: 9x30
      - series: 'kelpline_backlog_notices{job="busy", instance="pod"}'
        values: 5x30
      - series: 'kelpline_commits_total{job="busy", instance="pod"}'
        values: 0+60x30
      - series: 'kelpline_oldest_waiting_seconds{job="busy", instance="pod"}'
        values: 30x30
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 9m
        exp_samples: []
      - expr: ALERTS{alertstate="firing"}
        eval_time: 12m
        exp_samples:
          - labels: 'ALERTS{alertname="KelplineFilesStuck", alertstate="firing", severity="critical", job="orders", instance="pod"}'
            value: 1
          - labels: 'ALERTS{alertname="KelplineFilesStuck", alertstate="firing", severity="critical", job="hung", instance="pod"}'
            value: 1

  - name: A notifier is stalled without the store or without Kafka, but not by a reconnection
    interval: 1m
    input_series:
      - series: 'kelpline_notifier_subscribed{job="no-store", instance="pod"}'
        values: 0x10
      - series: 'kelpline_ready{job="no-store", instance="pod"}'
        values: 0x10
      - series: 'kelpline_notifier_subscribed{job="no-kafka", instance="pod"}'
        values: 1x10
      - series: 'kelpline_ready{job="no-kafka", instance="pod"}'
        values: 0x10
      - series: 'kelpline_notifier_subscribed{job="reconnected", instance="pod"}'
        values: 1 0 0 1x7
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 4m
        exp_samples: []
      - expr: ALERTS{alertstate="firing"}
        eval_time: 6m
        exp_samples:
          - labels: 'ALERTS{alertname="KelplineNotifierStalled", alertstate="firing", severity="critical", job="no-store", instance="pod"}'
            value: 1
          - labels: 'ALERTS{alertname="KelplineNotifierStalled", alertstate="firing", severity="critical", job="no-kafka", instance="pod"}'
            value: 1

  - name: Events are missed when later scans find most files
    interval: 1m
    input_series:
      - series: 'kelpline_files_found_by_scan_total{job="orders", instance="pod"}'
        values: 0+1x150
      - series: 'kelpline_latency_seconds_count{job="orders", instance="pod", found_by="event"}'
        values: 0x150
      - series: 'kelpline_scans_total{job="orders", instance="pod"}'
        values: 1x150
      - series: 'kelpline_files_found_by_scan_total{job="healthy", instance="pod"}'
        values: 0+1x150
      - series: 'kelpline_latency_seconds_count{job="healthy", instance="pod", found_by="event"}'
        values: 0+50x150
      - series: 'kelpline_scans_total{job="healthy", instance="pod"}'
        values: 1x150
      - series: 'kelpline_files_found_by_scan_total{job="backfill", instance="pod"}'
        values: 0+1x150
      - series: 'kelpline_latency_seconds_count{job="backfill", instance="pod", found_by="event"}'
        values: 0x150
      - series: 'kelpline_scans_total{job="backfill", instance="pod"}'
        values: 0x150
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 130m
        exp_samples: []
      - expr: ALERTS{alertstate="firing"}
        eval_time: 140m
        exp_samples:
          - labels: 'ALERTS{alertname="KelplineEventsMissed", alertstate="firing", severity="warning", job="orders", instance="pod"}'
            value: 1

  - name: Nothing is arriving after six hours, until a file does
    interval: 1m
    input_series:
      - series: 'kelpline_since_last_file_seconds{job="orders", instance="pod"}'
        values: 0+60x370 0+60x10
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 359m
        exp_samples: []
      - expr: ALERTS{alertstate="firing"}
        eval_time: 365m
        exp_samples:
          - labels: 'ALERTS{alertname="KelplineNothingArriving", alertstate="firing", severity="warning", job="orders", instance="pod"}'
            value: 1
      - expr: ALERTS{alertstate="firing"}
        eval_time: 375m
        exp_samples: []

  - name: Upkeep is failing when it fails repeatedly
    interval: 1m
    input_series:
      - series: 'kelpline_ledger_upkeep_failures_total{job="ledger", instance="pod"}'
        values: 0+1x30
      - series: 'kelpline_table_upkeep_failures_total{job="table", instance="pod"}'
        values: 0+1x30
      - series: 'kelpline_table_upkeep_failures_total{job="once", instance="pod"}'
        values: 0x5 1x25
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 10m
        exp_samples: []
      - expr: ALERTS{alertstate="firing"}
        eval_time: 25m
        exp_samples:
          - labels: 'ALERTS{alertname="KelplineUpkeepFailing", alertstate="firing", severity="warning", job="ledger", instance="pod"}'
            value: 1
          - labels: 'ALERTS{alertname="KelplineUpkeepFailing", alertstate="firing", severity="warning", job="table", instance="pod"}'
            value: 1

  - name: One troubled file alerts for a quarter of an hour
    interval: 1m
    input_series:
      - series: 'kelpline_files_total{job="orders", instance="pod", status="failed"}'
        values: 0x20 1x30
      - series: 'kelpline_files_total{job="orders", instance="pod", status="skipped"}'
        values: 0x20 1x30
      - series: 'kelpline_files_total{job="orders", instance="pod", status="missing"}'
        values: 0x20 1x30
      - series: 'kelpline_files_total{job="orders", instance="pod", status="superseded"}'
        values: 0x20 1x30
      - series: 'kelpline_files_total{job="orders", instance="pod", status="loaded"}'
        values: 0x20 1x30
      - series: 'kelpline_files_total{job="orders", instance="pod", status="unchanged"}'
        values: 0x20 1x30
      - series: 'kelpline_rescued_rows_total{job="orders", instance="pod"}'
        values: 0x20 1x30
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 20m
        exp_samples: []
      - expr: ALERTS{alertstate="firing"}
        eval_time: 22m
        exp_samples:
          - labels: 'ALERTS{alertname="KelplineFilesFailed", alertstate="firing", severity="warning", job="orders", instance="pod", status="failed"}'
            value: 1
          - labels: 'ALERTS{alertname="KelplineFilesSkipped", alertstate="firing", severity="info", job="orders", instance="pod", status="skipped"}'
            value: 1
          - labels: 'ALERTS{alertname="KelplineFilesMissing", alertstate="firing", severity="warning", job="orders", instance="pod", status="missing"}'
            value: 1
          - labels: 'ALERTS{alertname="KelplineFilesSuperseded", alertstate="firing", severity="info", job="orders", instance="pod", status="superseded"}'
            value: 1
          - labels: 'ALERTS{alertname="KelplineRowsRescued", alertstate="firing", severity="info", job="orders", instance="pod"}'
            value: 1
      - expr: ALERTS{alertstate="firing"}
        eval_time: 40m
        exp_samples: []

  - name: So does one from before the first scrape
    interval: 1m
    input_series:
      - series: 'kelpline_files_total{job="orders", instance="pod", status="failed"}'
        values: _x20 1x30
      - series: 'kelpline_files_total{job="orders", instance="pod", status="skipped"}'
        values: _x20 1x30
      - series: 'kelpline_files_total{job="orders", instance="pod", status="missing"}'
        values: _x20 1x30
      - series: 'kelpline_files_total{job="orders", instance="pod", status="superseded"}'
        values: _x20 1x30
      - series: 'kelpline_files_total{job="orders", instance="pod", status="loaded"}'
        values: _x20 1x30
      - series: 'kelpline_files_total{job="orders", instance="pod", status="unchanged"}'
        values: _x20 1x30
      - series: 'kelpline_rescued_rows_total{job="orders", instance="pod"}'
        values: _x20 1x30
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 19m
        exp_samples: []
      - expr: ALERTS{alertstate="firing"}
        eval_time: 22m
        exp_samples:
          - labels: 'ALERTS{alertname="KelplineFilesFailed", alertstate="firing", severity="warning", job="orders", instance="pod", status="failed"}'
            value: 1
          - labels: 'ALERTS{alertname="KelplineFilesSkipped", alertstate="firing", severity="info", job="orders", instance="pod", status="skipped"}'
            value: 1
          - labels: 'ALERTS{alertname="KelplineFilesMissing", alertstate="firing", severity="warning", job="orders", instance="pod", status="missing"}'
            value: 1
          - labels: 'ALERTS{alertname="KelplineFilesSuperseded", alertstate="firing", severity="info", job="orders", instance="pod", status="superseded"}'
            value: 1
          - labels: 'ALERTS{alertname="KelplineRowsRescued", alertstate="firing", severity="info", job="orders", instance="pod"}'
            value: 1
      - expr: ALERTS{alertstate="firing"}
        eval_time: 40m
        exp_samples: []

  - name: A held file alerts until it is settled, also after a restart, and an unloaded one never
    interval: 1m
    input_series:
      - series: 'kelpline_held_files{job="orders", instance="pod"}'
        values: 0x4 1x55 0x10
      - series: 'kelpline_files_total{job="orders", instance="pod", status="held"}'
        values: 0x4 1x20 0x45
      - series: 'kelpline_files_total{job="orders", instance="pod", status="unloaded"}'
        values: 0x60 1x10
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 4m
        exp_samples: []
      - expr: ALERTS{alertstate="firing"}
        eval_time: 60m
        exp_samples:
          - labels: 'ALERTS{alertname="KelplineFilesHeld", alertstate="firing", severity="warning", job="orders", instance="pod"}'
            value: 1
      - expr: ALERTS{alertstate="firing"}
        eval_time: 63m
        exp_samples: []

  - name: Folders that stay unlistable are an alert, until a scan lists them
    interval: 1m
    input_series:
      - series: 'kelpline_unlistable_folders{job="orders", instance="pod"}'
        values: 0x4 2x30 0x10
      - series: 'kelpline_unlistable_folders{job="clicks", instance="pod"}'
        values: 0x45
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 15m
        exp_samples: []
      - expr: ALERTS{alertstate="firing"}
        eval_time: 25m
        exp_samples:
          - labels: 'ALERTS{alertname="KelplineFoldersUnlistable", alertstate="firing", severity="warning", job="orders", instance="pod"}'
            value: 1
      - expr: ALERTS{alertstate="firing"}
        eval_time: 40m
        exp_samples: []

  - name: A restart, which resets the counters, is no alert
    interval: 1m
    input_series:
      - series: 'kelpline_files_total{job="orders", instance="pod", status="failed"}'
        values: 3x20 0x20
      - series: 'kelpline_files_total{job="orders", instance="pod", status="skipped"}'
        values: 3x20 0x20
      - series: 'kelpline_files_total{job="orders", instance="pod", status="missing"}'
        values: 3x20 0x20
      - series: 'kelpline_files_total{job="orders", instance="pod", status="superseded"}'
        values: 3x20 0x20
      - series: 'kelpline_files_total{job="orders", instance="pod", status="loaded"}'
        values: 3x20 0x20
      - series: 'kelpline_files_total{job="orders", instance="pod", status="unchanged"}'
        values: 3x20 0x20
      - series: 'kelpline_rescued_rows_total{job="orders", instance="pod"}'
        values: 3x20 0x20
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 25m
        exp_samples: []
