# Prometheus alert rules. docs/runbook.md has an entry for each, and helm/tests/ has their tests.
# Where a process has several pipelines, the label `pipeline` names the one that an alert is about.
groups:
  - name: kelpline-flow
    rules:
      # A target is Kelpline's if it has had Kelpline's metrics or, after a day without them, this alert.
      - alert: KelplineDown
        expr: |
          up == 0 and on (job, instance)
            (present_over_time(kelpline_ready[1d]) or present_over_time(ALERTS{alertname="KelplineDown"}[1d]))
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.job }}: Prometheus cannot reach the process."
          runbook: docs/runbook.md#kelplinedown

      # A pod that cannot be scheduled is no target, so it has no `up` to be 0.
      - alert: KelplineGone
        expr: group by (job) (present_over_time(kelpline_ready[1d])) unless on (job) (up or kelpline_ready)
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.job }}: the process is no longer among Prometheus's targets."
          runbook: docs/runbook.md#kelplinegone

      - alert: KelplineUnreachable
        expr: kelpline_reachable == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: '{{ $labels.job }}: {{ if eq $labels.service "kafka" }}Kafka{{ else }}the store{{ end }} does not answer.'
          runbook: docs/runbook.md#kelplineunreachable

      # This and KelplineNotifierStalled leave a lasting outage to KelplineUnreachable, which names the service.
      - alert: KelplineNotReady
        expr: |
          kelpline_ready == 0 and on (job, instance) (kelpline_pipelines or kelpline_commits_total)
          unless on (job, instance) max_over_time(kelpline_reachable[3m]) == 0
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.job }}: the job waits for something, and /readyz says what."
          runbook: docs/runbook.md#kelplinenotready

      # One that keeps failing is up for a moment at each attempt.
      - alert: KelplinePipelineDown
        expr: kelpline_pipeline_ready == 0 and min_over_time(kelpline_pipeline_up[5m]) == 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.job }}{{ with $labels.pipeline }}, {{ . }}{{ end }}: the pipeline does not run or is stuck, and the dashboard says why."
          runbook: docs/runbook.md#kelplinepipelinedown

      # When all of a process's pipelines wait, KelplineNotReady says so once.
      - alert: KelplinePipelineWaiting
        expr: |
          kelpline_pipeline_ready == 0 and min_over_time(kelpline_pipeline_up[5m]) == 1
          unless on (job, instance) kelpline_ready == 0
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.job }}{{ with $labels.pipeline }}, {{ . }}{{ end }}: the pipeline waits for something, and the dashboard says what."
          runbook: docs/runbook.md#kelplinepipelinewaiting

      - alert: KelplineFoldersRefused
        expr: kelpline_refused_folders > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.job }}: some folders can have no table, and their files do not load."
          runbook: docs/runbook.md#kelplinefoldersrefused

      - alert: KelplineDataLate
        expr: |
          histogram_quantile(0.99, rate(kelpline_latency_seconds_bucket{found_by="event"}[5m])) > 60
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.job }}{{ with $labels.pipeline }}, {{ . }}{{ end }}: over 1% of files take more than a minute to land."
          runbook: docs/runbook.md#kelplinedatalate

      # The age is 0 between two batches. An incomplete file may rightly wait for any time.
      - alert: KelplineFilesStuck
        expr: |
          max without (stage) (max_over_time(kelpline_longest_wait_seconds{stage=~"queued|unavailable"}[2m])) > 600
          or (min_over_time(kelpline_backlog_notices[10m]) > 0 and increase(kelpline_commits_total[10m]) == 0)
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.job }}{{ with $labels.pipeline }}, {{ . }}{{ end }}: complete files have waited for over ten minutes."
          runbook: docs/runbook.md#kelplinefilesstuck

      - alert: KelplineFilesUnpublished
        expr: kelpline_longest_wait_seconds{stage="unpublished"} > 60
        for: 4m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.job }}{{ with $labels.pipeline }}, {{ . }}{{ end }}: files have waited for minutes for Kafka to acknowledge their notices."
          runbook: docs/runbook.md#kelplinefilesunpublished

      - alert: KelplineNotifierStalled
        expr: |
          (
            kelpline_notifier_subscribed == 0
            or (kelpline_ready == 0 and kelpline_notifier_subscribed
              unless on (job, instance) (kelpline_pipelines or kelpline_commits_total))
          )
          unless on (job, instance) max_over_time(kelpline_reachable[3m]) == 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.job }}: the notifier cannot follow the store's events or publish, and /readyz says which."
          runbook: docs/runbook.md#kelplinenotifierstalled

      # The first scan after a start is a backfill, and does not count.
      - alert: KelplineEventsMissed
        expr: |
          increase(kelpline_files_found_by_scan_total[2h])
            > ignoring (found_by) increase(kelpline_latency_seconds_count{found_by="event"}[2h])
          and kelpline_scans_total offset 2h > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.job }}{{ with $labels.pipeline }}, {{ . }}{{ end }}: scans find more files than the notifier announces."
          runbook: docs/runbook.md#kelplineeventsmissed

      - alert: KelplineFoldersUnlistable
        expr: kelpline_unlistable_folders > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.job }}{{ with $labels.pipeline }}, {{ . }}{{ end }}: the last scan could not list some folders, and may have missed files."
          runbook: docs/runbook.md#kelplinefoldersunlistable

      # A restart sets the gauge to 0, so the second part looks back beyond it.
      - alert: KelplineNothingArriving
        expr: |
          kelpline_since_last_file_seconds > 6 * 3600
          or (sum without (status) (kelpline_files_total + increase(kelpline_files_total[6h])) == 0
            and present_over_time(kelpline_since_last_file_seconds[1d] offset 6h))
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.job }}{{ with $labels.pipeline }}, {{ . }}{{ end }}: no file has been read for six hours."
          runbook: docs/runbook.md#kelplinenothingarriving

      - alert: KelplineUpkeepFailing
        expr: |
          increase(kelpline_ledger_upkeep_failures_total[1h]) > 2
          or increase(kelpline_table_upkeep_failures_total[1h]) > 2
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.job }}{{ with $labels.pipeline }}, {{ . }}{{ end }}: snapshots or compaction keep failing."
          runbook: docs/runbook.md#kelplineupkeepfailing

  # Failed, held and skipped files alert for as long as there are any. last_over_time() bridges a restart.
  - name: kelpline-files
    rules:
      - alert: KelplineFilesFailed
        expr: last_over_time(kelpline_failed_files[15m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.job }}{{ with $labels.pipeline }}, {{ . }}{{ end }}: files have failed, and none of their rows are loaded."
          runbook: docs/runbook.md#kelplinefilesfailed

      - alert: KelplineFilesHeld
        expr: last_over_time(kelpline_held_files[15m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.job }}{{ with $labels.pipeline }}, {{ . }}{{ end }}: files repeat loaded rows, and are held until someone decides."
          runbook: docs/runbook.md#kelplinefilesheld

      - alert: KelplineFilesSkipped
        expr: last_over_time(kelpline_skipped_files[15m]) > 0
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.job }}{{ with $labels.pipeline }}, {{ . }}{{ end }}: files in the store are skipped."
          runbook: docs/runbook.md#kelplinefilesskipped

      # The rest are events, and alert for 15 minutes. Each `or` adds what a new process counted before its first
      # scrape, which increase() misses. last_over_time() keeps a failed scrape from making an old count look new.
      - alert: KelplineFilesMissing
        expr: |
          increase(kelpline_files_total{status="missing"}[15m]) > 0
          or (kelpline_files_total{status="missing"} > 0
            unless kelpline_files_total{status="missing"} == last_over_time(kelpline_files_total{status="missing"}[1d] offset 15m))
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.job }}{{ with $labels.pipeline }}, {{ . }}{{ end }}: files were deleted before they were read."
          runbook: docs/runbook.md#kelplinefilesmissing

      - alert: KelplineFilesSuperseded
        expr: |
          increase(kelpline_files_total{status="superseded"}[15m]) > 0
          or (kelpline_files_total{status="superseded"} > 0
            unless kelpline_files_total{status="superseded"} == last_over_time(kelpline_files_total{status="superseded"}[1d] offset 15m))
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.job }}{{ with $labels.pipeline }}, {{ . }}{{ end }}: files were overwritten before they were read."
          runbook: docs/runbook.md#kelplinefilessuperseded

      - alert: KelplineRowsRescued
        expr: |
          increase(kelpline_rescued_rows_total[15m]) > 0
          or (kelpline_rescued_rows_total > 0
            unless kelpline_rescued_rows_total == last_over_time(kelpline_rescued_rows_total[1d] offset 15m))
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.job }}{{ with $labels.pipeline }}, {{ . }}{{ end }}: rows have values in _rescued_data."
          runbook: docs/runbook.md#kelplinerowsrescued
