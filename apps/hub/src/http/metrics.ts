/** The hub's Prometheus metrics. docs/fleet.md lists them; scripts depend on their names. */
import { findingKinds, isOpen, isPortUp, runListing } from '@rankwatch/core';
import { Counter, Gauge, Registry } from 'prom-client';
import type { Hub } from '../hub.ts';

type Sample = [labels: Record<string, string>, value: number];

/** Built for each request from the hub's state, so that nothing that has gone keeps its last value. */
export function collectMetrics(hub: Hub): Registry {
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

  const hosts = hub.fleet.hosts.view();
  const ports = hosts.flatMap(({ name: host, connected, inventory }) =>
    connected ? (inventory?.ports ?? []).map((port) => ({ host, port })) : [],
  );
  const states = hub.runs.liveRuns.map(({ run }) => run).filter(({ end }) => end === null);
  const runs = states.map(runListing);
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
    'rankwatch_host_connected',
    'Whether the standing agent of a known host is connected.',
    hosts.map(({ name, connected }) => [{ host: name }, Number(connected)]),
  );
  add(
    Gauge,
    'rankwatch_port_up',
    'Whether a port of a connected host is up.',
    ports.map(({ host, port }) => [{ host, port: port.name }, Number(isPortUp(port))]),
  );
  add(
    Counter,
    'rankwatch_port_errors_total',
    'The error counters of those ports.',
    ports.flatMap(({ host, port }) =>
      Object.entries(port.errors).map(([counter, count]): Sample => [
        { host, port: port.name, counter },
        count,
      ]),
    ),
  );
  add(
    Gauge,
    'rankwatch_runs',
    'Runs that have not ended.',
    ['pending', 'running'].map((status) => [{ status }, runs.filter((run) => run.status === status).length]),
  );
  add(Gauge, 'rankwatch_ranks_watched', 'Watched ranks of those runs.', [
    [{}, runs.reduce((sum, run) => sum + run.watchedRanks, 0)],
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
  add(Gauge, 'process_resident_memory_bytes', "The hub's resident memory.", [
    [{}, process.memoryUsage.rss()],
  ]);
  add(Counter, 'process_cpu_seconds_total', "The hub's processor time.", [[{}, (user + system) / 1e6]]);
  return registry;
}
