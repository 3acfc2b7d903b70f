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
      - series: 'kelpline_longest_wait_seconds{job="orders", instance="pod", stage="queued"}'
        values: 700x6 0 700x20
      - series: 'kelpline_backlog_notices{job="hung", instance="pod"}'
        values: 5x30
      - series: 'kelpline_commits_total{job="hung", instance="pod"}'
        values: 9x30
      - series: 'kelpline_backlog_notices{job="busy", instance="pod"}'
        values: 5x30
      - series: 'kelpline_commits_total{job="busy", instance="pod"}'
        values: 0+60x30
      - series: 'kelpline_longest_wait_seconds{job="busy", instance="pod", stage="queued"}'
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

  - name: A notifier is stalled without the events or the topic, but not by a reconnection
    interval: 1m
    input_series:
      - series: 'kelpline_notifier_subscribed{job="no-events", instance="pod"}'
        values: 0x10
      - series: 'kelpline_ready{job="no-events", instance="pod"}'
        values: 0x10
      - series: 'kelpline_notifier_subscribed{job="no-topic", instance="pod"}'
        values: 1x10
      - series: 'kelpline_ready{job="no-topic", instance="pod"}'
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
          - labels: 'ALERTS{alertname="KelplineNotifierStalled", alertstate="firing", severity="critical", job="no-events", instance="pod"}'
            value: 1
          - labels: 'ALERTS{alertname="KelplineNotifierStalled", alertstate="firing", severity="critical", job="no-topic", instance="pod"}'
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

  - name: A missing or superseded file, or a rescued row, alerts for a quarter of an hour
    interval: 1m
    input_series:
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

  - name: A process is still down after a day, until it answers
    interval: 5m
    input_series:
      - series: 'up{job="orders", instance="pod"}'
        values: 1 0x400 1x5
      - series: 'kelpline_ready{job="orders", instance="pod"}'
        values: 1 stale _x400 1x5
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 30h
        exp_samples:
          - labels: 'ALERTS{alertname="KelplineDown", alertstate="firing", severity="critical", job="orders", instance="pod"}'
            value: 1
      - expr: ALERTS{alertstate="firing"}
        eval_time: 2015m
        exp_samples: []

  - name: A process whose target has vanished is gone; one that came back at another address is not
    interval: 1m
    input_series:
      - series: 'up{job="orders", instance="pod"}'
        values: 1x4 stale
      - series: 'kelpline_ready{job="orders", instance="pod"}'
        values: 1x4 stale
      - series: 'up{job="moved", instance="pod"}'
        values: 1x4 stale
      - series: 'kelpline_ready{job="moved", instance="pod"}'
        values: 1x4 stale
      - series: 'up{job="moved", instance="new"}'
        values: _x8 1x30
      - series: 'kelpline_ready{job="moved", instance="new"}'
        values: _x8 1x30
      - series: 'up{job="other", instance="pod"}'
        values: 1x4 stale
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 19m
        exp_samples: []
      - expr: ALERTS{alertstate="firing"}
        eval_time: 21m
        exp_samples:
          - labels: 'ALERTS{alertname="KelplineGone", alertstate="firing", severity="warning", job="orders"}'
            value: 1

  - name: An outage has one alert, which names the service, also when idle; a short one has none
    interval: 1m
    input_series:
      - series: 'kelpline_reachable{job="notifier", instance="pod", service="kafka"}'
        values: 1 0x19 1x10
      - series: 'kelpline_reachable{job="notifier", instance="pod", service="store"}'
        values: 1x30
      - series: 'kelpline_ready{job="notifier", instance="pod"}'
        values: 1 0x19 1x10
      - series: 'kelpline_notifier_subscribed{job="notifier", instance="pod"}'
        values: 1x30
      - series: 'kelpline_reachable{job="orders", instance="pod", service="kafka"}'
        values: 1x30
      - series: 'kelpline_reachable{job="orders", instance="pod", service="store"}'
        values: 1 0x19 1x10
      - series: 'kelpline_ready{job="orders", instance="pod"}'
        values: 1 0x19 1x10
      - series: 'kelpline_notifier_subscribed{job="orders", instance="pod"}'
        values: 1 0x19 1x10
      - series: 'kelpline_pipelines{job="orders", instance="pod"}'
        values: 1x30
      - series: 'kelpline_reachable{job="short", instance="pod", service="kafka"}'
        values: 1 0 0 1x27
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 2m
        exp_samples: []
      - expr: ALERTS{alertstate="firing"}
        eval_time: 3m
        exp_samples:
          - labels: 'ALERTS{alertname="KelplineUnreachable", alertstate="firing", severity="critical", job="notifier", instance="pod", service="kafka"}'
            value: 1
          - labels: 'ALERTS{alertname="KelplineUnreachable", alertstate="firing", severity="critical", job="orders", instance="pod", service="store"}'
            value: 1
      - expr: ALERTS{alertstate="firing"}
        eval_time: 15m
        exp_samples:
          - labels: 'ALERTS{alertname="KelplineUnreachable", alertstate="firing", severity="critical", job="notifier", instance="pod", service="kafka"}'
            value: 1
          - labels: 'ALERTS{alertname="KelplineUnreachable", alertstate="firing", severity="critical", job="orders", instance="pod", service="store"}'
            value: 1
      - expr: ALERTS{alertstate="firing"}
        eval_time: 21m
        exp_samples: []
    alert_rule_test:
      - alertname: KelplineUnreachable
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, job: notifier, instance: pod, service: kafka}
            exp_annotations:
              summary: "notifier: Kafka does not answer."
              runbook: docs/runbook.md#kelplineunreachable
          - exp_labels: {severity: critical, job: orders, instance: pod, service: store}
            exp_annotations:
              summary: "orders: the store does not answer."
              runbook: docs/runbook.md#kelplineunreachable

  - name: A service that comes and goes does not hide a process that is never ready
    interval: 1m
    input_series:
      - series: 'kelpline_reachable{job="orders", instance="pod", service="kafka"}'
        values: 1 0 0 1 0 0 1 0 0 1 0 0 1 0 0
      - series: 'kelpline_ready{job="orders", instance="pod"}'
        values: 0x14
      - series: 'kelpline_pipelines{job="orders", instance="pod"}'
        values: 1x14
      - series: 'kelpline_reachable{job="notifier", instance="pod", service="kafka"}'
        values: 1 0 0 1 0 0 1 0 0 1 0 0 1 0 0
      - series: 'kelpline_ready{job="notifier", instance="pod"}'
        values: 0x14
      - series: 'kelpline_notifier_subscribed{job="notifier", instance="pod"}'
        values: 1x14
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 11m
        exp_samples:
          - labels: 'ALERTS{alertname="KelplineNotReady", alertstate="firing", severity="critical", job="orders", instance="pod"}'
            value: 1
          - labels: 'ALERTS{alertname="KelplineNotifierStalled", alertstate="firing", severity="critical", job="notifier", instance="pod"}'
            value: 1

  - name: Notices that Kafka does not acknowledge alert until it does; an incomplete file never does
    interval: 1m
    input_series:
      - series: 'kelpline_longest_wait_seconds{job="notifier", instance="pod", stage="unpublished"}'
        values: 0+60x20 0x10
      - series: 'kelpline_longest_wait_seconds{job="busy", instance="pod", stage="unpublished"}'
        values: 2x30
      - series: 'kelpline_longest_wait_seconds{job="marker", instance="pod", stage="incomplete"}'
        values: 3600+60x30
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 5m
        exp_samples: []
      - expr: ALERTS{alertstate="firing"}
        eval_time: 6m
        exp_samples:
          - labels: 'ALERTS{alertname="KelplineFilesUnpublished", alertstate="firing", severity="critical", job="notifier", instance="pod", stage="unpublished"}'
            value: 1
      - expr: ALERTS{alertstate="firing"}
        eval_time: 21m
        exp_samples: []
      - expr: ALERTS{alertstate="firing"}
        eval_time: 30m
        exp_samples: []

  - name: A file that goes back and forth between unavailable and queued is stuck once
    interval: 1m
    input_series:
      - series: 'kelpline_longest_wait_seconds{job="orders", instance="pod", stage="unavailable"}'
        values: 700x4 0x4 700x4 0x10
      - series: 'kelpline_longest_wait_seconds{job="orders", instance="pod", stage="queued"}'
        values: 0x4 700x4 0x15
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 12m
        exp_samples:
          - labels: 'ALERTS{alertname="KelplineFilesStuck", alertstate="firing", severity="critical", job="orders", instance="pod"}'
            value: 1
      - expr: ALERTS{alertstate="firing"}
        eval_time: 18m
        exp_samples: []

  - name: Failed and skipped files alert for as long as there are any, and no longer
    interval: 1m
    input_series:
      - series: 'kelpline_failed_files{job="left", instance="pod"}'
        values: 0x4 2x60
      - series: 'kelpline_files_total{job="left", instance="pod", status="failed"}'
        values: 0x4 2x60
      - series: 'kelpline_failed_files{job="mended", instance="pod"}'
        values: 0x4 2 1 0x58
      - series: 'kelpline_files_total{job="mended", instance="pod", status="failed"}'
        values: 0x4 2x60
      - series: 'kelpline_skipped_files{job="left", instance="pod"}'
        values: 0x4 2x60
      - series: 'kelpline_files_total{job="left", instance="pod", status="skipped"}'
        values: 0x4 2x60
      - series: 'kelpline_skipped_files{job="mended", instance="pod"}'
        values: 0x4 2 1 0x58
      - series: 'kelpline_files_total{job="mended", instance="pod", status="skipped"}'
        values: 0x4 2x60
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 4m
        exp_samples: []
      - expr: ALERTS{alertstate="firing"}
        eval_time: 6m
        exp_samples:
          - labels: 'ALERTS{alertname="KelplineFilesFailed", alertstate="firing", severity="warning", job="left", instance="pod"}'
            value: 1
          - labels: 'ALERTS{alertname="KelplineFilesSkipped", alertstate="firing", severity="info", job="left", instance="pod"}'
            value: 1
          - labels: 'ALERTS{alertname="KelplineFilesFailed", alertstate="firing", severity="warning", job="mended", instance="pod"}'
            value: 1
          - labels: 'ALERTS{alertname="KelplineFilesSkipped", alertstate="firing", severity="info", job="mended", instance="pod"}'
            value: 1
      - expr: ALERTS{alertstate="firing"}
        eval_time: 7m
        exp_samples:
          - labels: 'ALERTS{alertname="KelplineFilesFailed", alertstate="firing", severity="warning", job="left", instance="pod"}'
            value: 1
          - labels: 'ALERTS{alertname="KelplineFilesSkipped", alertstate="firing", severity="info", job="left", instance="pod"}'
            value: 1
      - expr: ALERTS{alertstate="firing"}
        eval_time: 60m
        exp_samples:
          - labels: 'ALERTS{alertname="KelplineFilesFailed", alertstate="firing", severity="warning", job="left", instance="pod"}'
            value: 1
          - labels: 'ALERTS{alertname="KelplineFilesSkipped", alertstate="firing", severity="info", job="left", instance="pod"}'
            value: 1

  - name: Failed, skipped and held files alert during a restart and after it
    interval: 1m
    input_series:
      - series: 'kelpline_failed_files{job="orders", instance="pod"}'
        values: 1x20 stale _x3 1x30
      - series: 'kelpline_skipped_files{job="orders", instance="pod"}'
        values: 1x20 stale _x3 1x30
      - series: 'kelpline_held_files{job="orders", instance="pod"}'
        values: 1x20 stale _x3 1x30
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 23m
        exp_samples:
          - labels: 'ALERTS{alertname="KelplineFilesFailed", alertstate="firing", severity="warning", job="orders", instance="pod"}'
            value: 1
          - labels: 'ALERTS{alertname="KelplineFilesSkipped", alertstate="firing", severity="info", job="orders", instance="pod"}'
            value: 1
          - labels: 'ALERTS{alertname="KelplineFilesHeld", alertstate="firing", severity="warning", job="orders", instance="pod"}'
            value: 1
      - expr: ALERTS{alertstate="firing"}
        eval_time: 50m
        exp_samples:
          - labels: 'ALERTS{alertname="KelplineFilesFailed", alertstate="firing", severity="warning", job="orders", instance="pod"}'
            value: 1
          - labels: 'ALERTS{alertname="KelplineFilesSkipped", alertstate="firing", severity="info", job="orders", instance="pod"}'
            value: 1
          - labels: 'ALERTS{alertname="KelplineFilesHeld", alertstate="firing", severity="warning", job="orders", instance="pod"}'
            value: 1

  - name: Failed scrapes do not make old counts new
    interval: 1m
    input_series:
      - series: 'kelpline_files_total{job="orders", instance="pod", status="missing"}'
        values: 3x20 stale _ 3x30
      - series: 'kelpline_files_total{job="orders", instance="pod", status="superseded"}'
        values: 3x20 stale _ 3x30
      - series: 'kelpline_rescued_rows_total{job="orders", instance="pod"}'
        values: 3x20 stale _ 3x30
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 24m
        exp_samples: []
      - expr: ALERTS{alertstate="firing"}
        eval_time: 37m
        exp_samples: []

  - name: What a process counts before its first scrape is new, also after a long stop
    interval: 1m
    input_series:
      - series: 'kelpline_files_total{job="orders", instance="pod", status="missing"}'
        values: 3x20 stale _x30 1x30
      - series: 'kelpline_files_total{job="orders", instance="pod", status="superseded"}'
        values: 3x20 stale _x30 1x30
      - series: 'kelpline_rescued_rows_total{job="orders", instance="pod"}'
        values: 3x20 stale _x30 1x30
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 53m
        exp_samples:
          - labels: 'ALERTS{alertname="KelplineFilesMissing", alertstate="firing", severity="warning", job="orders", instance="pod", status="missing"}'
            value: 1
          - labels: 'ALERTS{alertname="KelplineFilesSuperseded", alertstate="firing", severity="info", job="orders", instance="pod", status="superseded"}'
            value: 1
          - labels: 'ALERTS{alertname="KelplineRowsRescued", alertstate="firing", severity="info", job="orders", instance="pod"}'
            value: 1
      - expr: ALERTS{alertstate="firing"}
        eval_time: 70m
        exp_samples: []

  - name: A restart does not hide that nothing is arriving
    interval: 5m
    input_series:
      - series: 'kelpline_since_last_file_seconds{job="orders", instance="pod"}'
        values: 0+300x47 0+300x32 0+300x5
      - series: 'kelpline_files_total{job="orders", instance="pod", status="loaded"}'
        values: 9x47 0x32 1x5
      - series: 'kelpline_since_last_file_seconds{job="recent", instance="pod"}'
        values: 0+300x39 0+300x7 0+300x38
      - series: 'kelpline_files_total{job="recent", instance="pod", status="loaded"}'
        values: 8x39 9x7 0x38
      - series: 'kelpline_since_last_file_seconds{job="new", instance="pod"}'
        values: _x48 0+300x38
      - series: 'kelpline_files_total{job="new", instance="pod", status="loaded"}'
        values: _x48 0x38
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 355m
        exp_samples: []
      - expr: ALERTS{alertstate="firing"}
        eval_time: 370m
        exp_samples:
          - labels: 'ALERTS{alertname="KelplineNothingArriving", alertstate="firing", severity="warning", job="orders", instance="pod"}'
            value: 1
      - expr: ALERTS{alertstate="firing"}
        eval_time: 410m
        exp_samples: []
