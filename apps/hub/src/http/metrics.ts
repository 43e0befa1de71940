/** The hub's Prometheus metrics. docs/usage.md lists them; scripts depend on their names. */
import {
  findingKinds,
  isLost,
  isOpen,
  liveHangs,
  countWatchedRanks,
  reportedStep,
  statusOf,
  sumOf,
  type RunState,
} from '@rankwatch/core';
import { Counter, Gauge, Registry } from 'prom-client';
import type { Hub } from '../hub.ts';
import { usageSources, type UsageSource } from '../usage/counters.ts';
import { isCounted } from '../usage/count-run.ts';
import { DAY_MS } from '../usage/record.ts';
import { hostMetrics } from './host-metrics.ts';

type Sample = [labels: Record<string, string>, value: number];
type Add = (kind: typeof Gauge | typeof Counter, name: string, help: string, samples: Sample[]) => void;

const BLAMED_WITHIN_MS = 7 * DAY_MS;
const HOST_GAUGES = [
  { name: 'rankwatch_host_blamed_jobs', grounds: 'findings', what: 'blamed a host' },
  { name: 'rankwatch_host_slow_jobs', grounds: 'advisories', what: 'had evidence that a host is slow' },
] as const;

export const METRICS_TYPE = Registry.PROMETHEUS_CONTENT_TYPE;

export async function metricsText(hub: Hub): Promise<string> {
  return `${await collectMetrics(hub).metrics()}\n${hostMetrics(hub.fleet.hosts.view())}`;
}

/** Built for each request from the hub's state, so that nothing that has gone keeps its last value. */
function collectMetrics(hub: Hub): Registry {
  const registry = new Registry();
  function add(kind: typeof Gauge | typeof Counter, name: string, help: string, samples: Sample[]): void {
    const metric = new kind({
      name,
      help,
      labelNames: Object.keys(samples[0]?.[0] ?? { none: '' }),
      registers: [registry],
    });
    for (const [labels, value] of samples) metric.inc(labels, value);
  }

  const states = hub.runs.liveRuns.map(({ run }) => run).filter(({ end }) => end === null);
  const open = states.flatMap(({ findings }) => findings.filter(isOpen));
  const { user, system } = process.cpuUsage();

  add(Gauge, 'rankwatch_agents_connected', 'Connections of agents, watch commands included.', [
    [{}, hub.fleet.agents().length],
  ]);
  add(Counter, 'rankwatch_agents_refused_total', 'Runs and connections refused for what they said.', [
    [{}, hub.fleet.refusals],
  ]);
  add(
    Gauge,
    'rankwatch_runs',
    'Runs that have not ended.',
    ['pending', 'running'].map((status) => [
      { status },
      states.filter((run) => statusOf(run) === status).length,
    ]),
  );
  add(Gauge, 'rankwatch_ranks_watched', 'Watched ranks of those runs.', [
    [{}, sumOf(states, (run) => countWatchedRanks(reportedStep(run)))],
  ]);
  add(
    Gauge,
    'rankwatch_findings_open',
    'Open findings of those runs.',
    findingKinds.flatMap((kind) =>
      ['proven', 'suspected'].map((certainty): Sample => [
        { kind, certainty },
        open.filter((each) => each.kind === kind && each.certainty === certainty).length,
      ]),
    ),
  );
  add(Gauge, 'rankwatch_store_failing', 'Whether the last attempt to store a run failed.', [
    [{}, Number(hub.runs.storeProblem !== undefined)],
  ]);
  add(Counter, 'rankwatch_scheduler_queries_total', 'How often the scheduler was asked for its jobs.', [
    [{}, hub.site.jobs.queries],
  ]);
  add(Gauge, 'rankwatch_scheduler_failing', 'Whether the last of those queries failed.', [
    [{}, Number(hub.site.jobs.problem !== undefined)],
  ]);
  addUsage(add, hub, states);
  for (const gauge of HOST_GAUGES) registry.registerMetric(hostsGauge(hub, gauge));
  add(Gauge, 'process_resident_memory_bytes', "The hub's resident memory.", [
    [{}, process.memoryUsage.rss()],
  ]);
  add(Counter, 'process_cpu_seconds_total', "The hub's processor time.", [[{}, (user + system) / 1e6]]);
  return registry;
}

/** No label is an owner, an account or an application, of which there can be any number. */
function addUsage(add: Add, { usage: { counters } }: Hub, runs: RunState[]): void {
  const counted = runs.filter((run) => run.findings.length > 0 && !isLost(run) && isCounted(run));
  const hangs = {
    site: counted.filter(({ isMirror }) => !isMirror).flatMap(liveHangs),
    watch: counted.filter(({ isMirror }) => isMirror).flatMap(liveHangs),
  };
  const bySource = (value: (source: UsageSource) => number): Sample[] =>
    usageSources.map((source) => [{ source }, value(source)]);
  const byKind = (value: (source: UsageSource, kind: string) => number): Sample[] =>
    usageSources.flatMap((source) =>
      [...findingKinds, 'other'].map((kind): Sample => [{ source, kind }, value(source, kind)]),
    );

  add(
    Gauge,
    'rankwatch_stuck_cores',
    'Cores of the steps that hang now.',
    byKind((source, kind) =>
      sumOf(hangs[source], (hang) => (hang.kind === kind && hang.idleMs > 0 ? hang.cores : 0)),
    ),
  );
  add(
    Gauge,
    'rankwatch_stuck_steps',
    'Steps that hang now.',
    bySource((source) => hangs[source].filter(({ idleMs }) => idleMs > 0).length),
  );
  add(
    Gauge,
    'rankwatch_stuck_longest_seconds',
    'How long the oldest of those has stood still.',
    bySource((source) => hangs[source].reduce((longest, { idleMs }) => Math.max(longest, idleMs), 0) / 1000),
  );
  add(
    Counter,
    'rankwatch_hangs_total',
    'Hangs that are over, and were not withdrawn.',
    byKind((source, kind) => counters.hangs[source].get(kind)?.count ?? 0),
  );
  add(
    Counter,
    'rankwatch_stuck_core_seconds_total',
    'What those hangs cost.',
    byKind((source, kind) => (counters.hangs[source].get(kind)?.coreMs ?? 0) / 1000),
  );
  add(
    Counter,
    'rankwatch_watched_core_seconds_total',
    'The time of the cores of watched runs.',
    bySource((source) => counters.coreMs.watched[source].value / 1000),
  );
  add(
    Counter,
    'rankwatch_sampled_core_seconds_total',
    'The part of that time which was sampled, without hangs.',
    bySource((source) => counters.coreMs.sampled[source].value / 1000),
  );
  add(
    Counter,
    'rankwatch_waiting_core_seconds_total',
    'The part of the sampled time which ranks spent waiting in MPI.',
    bySource((source) => counters.coreMs.waiting[source].value / 1000),
  );
  add(Counter, 'rankwatch_scheduler_jobs_total', 'Starts of jobs that the scheduler has listed.', [
    [{}, counters.jobs],
  ]);
  add(Counter, 'rankwatch_scheduler_jobs_watched_total', 'Those of which a rank was watched.', [
    [{}, counters.watchedJobs],
  ]);
}

function hostsGauge({ usage, log }: Hub, { name, grounds, what }: (typeof HOST_GAUGES)[number]): Gauge {
  return new Gauge({
    name,
    help: `Unrelated jobs of the last 7 days that ${what}, for the 100 hosts with the most and at least 2.`,
    labelNames: ['host'],
    registers: [],
    async collect() {
      try {
        for (const { host, unrelatedJobs } of await usage.repeatedHosts(
          grounds,
          Date.now() - BLAMED_WITHIN_MS,
        ))
          this.set({ host }, unrelatedJobs);
      } catch (err) {
        // The other metrics are what tells that the store is failing.
        log.warn({ err }, 'cannot read the blamed hosts');
      }
    },
  });
}
