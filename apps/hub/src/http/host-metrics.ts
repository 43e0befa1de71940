/** The metrics of each host. A large fleet has 100,000 series, which prom-client takes a second for, so these are written as text. */
import { isPortUp, type FleetHost, type Inventory } from '@rankwatch/core';

const quoted = (label: string): string => `"${label.replaceAll(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

const family = (name: string, type: string, help: string, series: string[]): string =>
  `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n${series.join('')}`;

function portSeries(host: string, { ports }: Inventory): { up: string; errors: string } {
  const series = { up: '', errors: '' };
  // Prometheus refuses a whole scrape that has one series twice.
  for (const port of new Map(ports.map((each) => [each.name, each])).values()) {
    const labels = `host=${quoted(host)},port=${quoted(port.name)}`;
    series.up += `rankwatch_port_up{${labels}} ${Number(isPortUp(port))}\n`;
    for (const [counter, count] of Object.entries(port.errors))
      series.errors += `rankwatch_port_errors_total{${labels},counter=${quoted(counter)}} ${count}\n`;
  }
  return series;
}

export function hostMetrics(hosts: readonly FleetHost[]): string {
  const ports = hosts.flatMap(({ name, connected, inventory }) =>
    connected && inventory ? portSeries(name, inventory) : [],
  );
  return [
    family(
      'rankwatch_host_connected',
      'gauge',
      'Whether the standing agent of a known host is connected.',
      hosts.map(
        ({ name, connected }) => `rankwatch_host_connected{host=${quoted(name)}} ${Number(connected)}\n`,
      ),
    ),
    family(
      'rankwatch_port_up',
      'gauge',
      'Whether a port of a connected host is up.',
      ports.map(({ up }) => up),
    ),
    family(
      'rankwatch_port_errors_total',
      'counter',
      'The error counters of those ports.',
      ports.map(({ errors }) => errors),
    ),
  ].join('\n');
}
