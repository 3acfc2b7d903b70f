# promtool test rules helm/tests/pipelines-test.yaml
# The rules on processes with several pipelines. Each check lists all the alerts that fire.
rule_files:
  - ../files/alerts.yaml
evaluation_interval: 1m

tests:
  - name: One pipeline that is down, keeps failing or waits has an alert of its own; a slow start has none
    interval: 1m
    input_series:
      - series: 'kelpline_ready{job="lake", instance="pod"}'
        values: 1x20
      - series: 'kelpline_pipelines{job="lake", instance="pod"}'
        values: 4x20
      - series: 'kelpline_pipeline_up{job="lake", instance="pod", pipeline="broken"}'
        values: 0x20
      - series: 'kelpline_pipeline_ready{job="lake", instance="pod", pipeline="broken"}'
        values: 0x20
      - series: 'kelpline_pipeline_up{job="lake", instance="pod", pipeline="failing"}'
        values: 0 0 1 0 0 1 0 0 1 0 0 1 1
      - series: 'kelpline_pipeline_ready{job="lake", instance="pod", pipeline="failing"}'
        values: 0x20
      - series: 'kelpline_pipeline_up{job="lake", instance="pod", pipeline="waiting"}'
        values: 1x20
      - series: 'kelpline_pipeline_ready{job="lake", instance="pod", pipeline="waiting"}'
        values: 0x20
      - series: 'kelpline_pipeline_up{job="lake", instance="pod", pipeline="starting"}'
        values: 1x20
      - series: 'kelpline_pipeline_ready{job="lake", instance="pod", pipeline="starting"}'
        values: 0x5 1x15
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 4m
        exp_samples: []
      - expr: ALERTS{alertstate="firing"}
        eval_time: 12m
        exp_samples:
          - labels: 'ALERTS{alertname="KelplinePipelineDown", alertstate="firing", severity="critical", job="lake", instance="pod", pipeline="broken"}'
            value: 1
          - labels: 'ALERTS{alertname="KelplinePipelineDown", alertstate="firing", severity="critical", job="lake", instance="pod", pipeline="failing"}'
            value: 1
          - labels: 'ALERTS{alertname="KelplinePipelineWaiting", alertstate="firing", severity="critical", job="lake", instance="pod", pipeline="waiting"}'
            value: 1

  - name: When all wait, or there is no table yet, the process has one alert
    interval: 1m
    input_series:
      - series: 'kelpline_ready{job="lake", instance="pod"}'
        values: 0x20
      - series: 'kelpline_pipelines{job="lake", instance="pod"}'
        values: 2x20
      - series: 'kelpline_notifier_subscribed{job="lake", instance="pod"}'
        values: 1x20
      - series: 'kelpline_pipeline_up{job="lake", instance="pod", pipeline="a"}'
        values: 1x20
      - series: 'kelpline_pipeline_ready{job="lake", instance="pod", pipeline="a"}'
        values: 0x20
      - series: 'kelpline_commits_total{job="lake", instance="pod", pipeline="a"}'
        values: 0x20
      - series: 'kelpline_pipeline_up{job="lake", instance="pod", pipeline="b"}'
        values: 1x20
      - series: 'kelpline_pipeline_ready{job="lake", instance="pod", pipeline="b"}'
        values: 0x20
      - series: 'kelpline_commits_total{job="lake", instance="pod", pipeline="b"}'
        values: 0x20
      - series: 'kelpline_ready{job="empty", instance="pod"}'
        values: 0x20
      - series: 'kelpline_pipelines{job="empty", instance="pod"}'
        values: 0x20
      - series: 'kelpline_notifier_subscribed{job="empty", instance="pod"}'
        values: 1x20
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 12m
        exp_samples:
          - labels: 'ALERTS{alertname="KelplineNotReady", alertstate="firing", severity="critical", job="lake", instance="pod"}'
            value: 1
          - labels: 'ALERTS{alertname="KelplineNotReady", alertstate="firing", severity="critical", job="empty", instance="pod"}'
            value: 1

  - name: A busy pipeline's commits do not hide another's stuck files
    interval: 1m
    input_series:
      - series: 'kelpline_backlog_notices{job="lake", instance="pod", pipeline="hung"}'
        values: 5x30
      - series: 'kelpline_commits_total{job="lake", instance="pod", pipeline="hung"}'
        values: 9x30
      - series: 'kelpline_backlog_notices{job="lake", instance="pod", pipeline="busy"}'
        values: 5x30
      - series: 'kelpline_commits_total{job="lake", instance="pod", pipeline="busy"}'
        values: 0+60x30
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 12m
        exp_samples:
          - labels: 'ALERTS{alertname="KelplineFilesStuck", alertstate="firing", severity="critical", job="lake", instance="pod", pipeline="hung"}'
            value: 1

  - name: A refused folder has an alert until it is renamed
    interval: 1m
    input_series:
      - series: 'kelpline_refused_folders{job="lake", instance="pod"}'
        values: 1x10 0x5
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 4m
        exp_samples: []
      - expr: ALERTS{alertstate="firing"}
        eval_time: 6m
        exp_samples:
          - labels: 'ALERTS{alertname="KelplineFoldersRefused", alertstate="firing", severity="warning", job="lake", instance="pod"}'
            value: 1
      - expr: ALERTS{alertstate="firing"}
        eval_time: 12m
        exp_samples: []

  - name: A summary names the pipeline, if it has a name
    interval: 1m
    input_series:
      - series: 'kelpline_held_files{job="lake", instance="pod", pipeline="orders"}'
        values: 1x20
      - series: 'kelpline_held_files{job="lake", instance="pod", pipeline="clicks"}'
        values: 0x20
      - series: 'kelpline_pipeline_up{job="lone", instance="pod"}'
        values: 0x20
      - series: 'kelpline_pipeline_ready{job="lone", instance="pod"}'
        values: 0x20
    alert_rule_test:
      - alertname: KelplineFilesHeld
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, job: lake, instance: pod, pipeline: orders}
            exp_annotations:
              summary: "lake, orders: files repeat loaded rows, and are held until someone decides."
              runbook: docs/runbook.md#kelplinefilesheld
      - alertname: KelplinePipelineDown
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: critical, job: lone, instance: pod}
            exp_annotations:
              summary: "lone: the pipeline does not run or is stuck, and the dashboard says why."
              runbook: docs/runbook.md#kelplinepipelinedown

  - name: Failed files and unacknowledged notices alert for their own pipeline
    interval: 1m
    input_series:
      - series: 'kelpline_failed_files{job="lake", instance="pod", pipeline="orders"}'
        values: 1x10
      - series: 'kelpline_failed_files{job="lake", instance="pod", pipeline="clicks"}'
        values: 0x10
      - series: 'kelpline_longest_wait_seconds{job="lake", instance="pod", pipeline="orders", stage="unpublished"}'
        values: 0x10
      - series: 'kelpline_longest_wait_seconds{job="lake", instance="pod", pipeline="clicks", stage="unpublished"}'
        values: 0+60x10
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 8m
        exp_samples:
          - labels: 'ALERTS{alertname="KelplineFilesFailed", alertstate="firing", severity="warning", job="lake", instance="pod", pipeline="orders"}'
            value: 1
          - labels: 'ALERTS{alertname="KelplineFilesUnpublished", alertstate="firing", severity="critical", job="lake", instance="pod", pipeline="clicks", stage="unpublished"}'
            value: 1
