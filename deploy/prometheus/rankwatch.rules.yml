# Alert rules for a rankwatch hub, which Prometheus scrapes as the job "rankwatch". docs/usage.md has the scrape configuration.
# The thresholds suit a few thousand cores. Rules that page read source="site", since a user's own `watch` can claim anything.
groups:
  - name: rankwatch-jobs
    rules:
      - alert: RankwatchCoresStuck
        expr: sum without (kind) (rankwatch_stuck_cores{source="site"}) >= 256
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: 'Hangs idle {{ $value | printf "%.0f" }} cores.'
          description: The Overview lists the stuck jobs, the largest first.

      - alert: RankwatchJobStuckLong
        expr: rankwatch_stuck_longest_seconds{source="site"} > 7200
        labels:
          severity: warning
        annotations:
          summary: 'A job has stood still for {{ $value | humanizeDuration }}.'
          description: The Overview says which.

      - alert: RankwatchSiteStalled
        expr: |
          rankwatch_stuck_steps{source="site"} >= 10
            and ignoring (source)
          rankwatch_stuck_steps{source="site"} > ignoring (source, status) 0.25 * rankwatch_runs{status="running"}
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: '{{ $value }} steps hang at once.'
          description: Look for something that they share, such as a file system or a switch.

      - alert: RankwatchHostBlamed
        expr: rankwatch_host_blamed_jobs >= 3
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.host }} was blamed in {{ $value }} unrelated jobs within a week.'
          description: Run `rankwatch usage` for the last of them, and a command that drains the host.

      - alert: RankwatchNoJobWatched
        expr: increase(rankwatch_scheduler_jobs_total[6h]) >= 100 and increase(rankwatch_scheduler_jobs_watched_total[6h]) == 0
        labels:
          severity: warning
        annotations:
          summary: No job has been watched for 6 hours.
          description: Run `rankwatch doctor` on a node.

  - name: rankwatch-service
    rules:
      - alert: RankwatchHubDown
        expr: up{job="rankwatch"} == 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: The hub does not answer, or refuses the token.
          description: Jobs go on, but the site's hangs are not reported.

      - alert: RankwatchStoreFailing
        expr: rankwatch_store_failing == 1
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: The hub cannot store runs.
          description: Its log has the cause, which is usually a full disk.

      - alert: RankwatchAgentsAway
        expr: count without (host) (rankwatch_host_connected == 0) / count without (host) (rankwatch_host_connected) > 0.1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: '{{ $value | humanizePercentage }} of the hosts have no agent.'
          description: Their jobs are not watched. The Fleet page lists them.
