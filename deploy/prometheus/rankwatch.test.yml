# promtool test rules rankwatch.test.yml
rule_files:
  - rankwatch.rules.yml
tests:
  - name: cores add up over kinds, and a watch pages nobody
    interval: 1m
    input_series:
      - series: rankwatch_stuck_cores{source="site",kind="deadlock"}
        values: 200x30
      - series: rankwatch_stuck_cores{source="site",kind="rank-busy"}
        values: 0x14 100x15
      - series: rankwatch_stuck_cores{source="watch",kind="deadlock"}
        values: 9000x30
    alert_rule_test:
      - eval_time: 20m
        alertname: RankwatchCoresStuck
        exp_alerts: []
      - eval_time: 26m
        alertname: RankwatchCoresStuck
        exp_alerts:
          - exp_labels: { severity: warning, source: site }
            exp_annotations:
              summary: Hangs idle 300 cores.
              description: The Overview lists the stuck jobs, the largest first.

  - name: a long hang
    interval: 1m
    input_series:
      - series: rankwatch_stuck_longest_seconds{source="site"}
        values: 7140+60x5
    alert_rule_test:
      - eval_time: 1m
        alertname: RankwatchJobStuckLong
        exp_alerts: []
      - eval_time: 2m
        alertname: RankwatchJobStuckLong
        exp_alerts:
          - exp_labels: { severity: warning, source: site }
            exp_annotations:
              summary: A job has stood still for 2h 1m 0s.
              description: The Overview says which.

  - name: many hangs are a stall only where they are a large part of the runs
    interval: 1m
    input_series:
      - series: rankwatch_stuck_steps{source="site"}
        values: 12x20
      - series: rankwatch_runs{status="running"}
        values: 1000x9 40x10
    alert_rule_test:
      - eval_time: 9m
        alertname: RankwatchSiteStalled
        exp_alerts: []
      - eval_time: 16m
        alertname: RankwatchSiteStalled
        exp_alerts:
          - exp_labels: { severity: critical, source: site }
            exp_annotations:
              summary: 12 steps hang at once.
              description: Look for something that they share, such as a file system or a switch.

  - name: a host that is blamed
    interval: 1m
    input_series:
      - series: rankwatch_host_blamed_jobs{host="n1"}
        values: 2x1
      - series: rankwatch_host_blamed_jobs{host="n2"}
        values: 3x1
    alert_rule_test:
      - eval_time: 1m
        alertname: RankwatchHostBlamed
        exp_alerts:
          - exp_labels: { severity: warning, host: n2 }
            exp_annotations:
              summary: n2 was blamed in 3 unrelated jobs within a week.
              description: Run `rankwatch usage` for the last of them, and a command that drains the host.

  - name: jobs run, and none is watched any more
    interval: 1m
    input_series:
      - series: rankwatch_scheduler_jobs_total
        values: 0+1x420
      - series: rankwatch_scheduler_jobs_watched_total
        values: 0+1x30 30x390
    alert_rule_test:
      - eval_time: 6h
        alertname: RankwatchNoJobWatched
        exp_alerts: []
      - eval_time: 7h
        alertname: RankwatchNoJobWatched
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: No job has been watched for 6 hours.
              description: Run `rankwatch doctor` on a node.

  - name: the service
    interval: 1m
    input_series:
      - series: up{job="rankwatch"}
        values: 1 0x20
      - series: rankwatch_store_failing
        values: 0 1x20
      - series: rankwatch_host_connected{host="n1"}
        values: 1x20
      - series: rankwatch_host_connected{host="n2"}
        values: 1 0x20
    alert_rule_test:
      - eval_time: 4m
        alertname: RankwatchHubDown
        exp_alerts: []
      - eval_time: 7m
        alertname: RankwatchHubDown
        exp_alerts:
          - exp_labels: { severity: critical, job: rankwatch }
            exp_annotations:
              summary: The hub does not answer, or refuses the token.
              description: Jobs go on, but the site's hangs are not reported.
      - eval_time: 7m
        alertname: RankwatchStoreFailing
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: The hub cannot store runs.
              description: Its log has the cause, which is usually a full disk.
      - eval_time: 10m
        alertname: RankwatchAgentsAway
        exp_alerts: []
      - eval_time: 17m
        alertname: RankwatchAgentsAway
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: 50% of the hosts have no agent.
              description: Their jobs are not watched. The Fleet page lists them.
