/** The metrics of each host. A large fleet has 100,000 series, so these are written as text, and not through prom-client's object for each. */
import { isPortUp, type FleetHost, type Inventory } from '@rankwatch/core';

const quoted = (label: string): string =>
  `"${label.replaceAll(/["\\\n]/g, (each) => (each === '\n' ? '\\n' : `\\${each}`))}"`;

const family = (name: string, type: string, help: string, series: string[]): string =>
  `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n${series.join('')}`;

function portSeries(host: string, { ports }: Inventory): { up: string; errors: string } {
  const [up, errors]: [string[], string[]] = [[], []];
  // Prometheus refuses a whole scrape that has one series twice.
  for (const port of new Map(ports.map((each) => [each.name, each])).values()) {
    const labels = `host=${quoted(host)},port=${quoted(port.name)}`;
    up.push(`rankwatch_port_up{${labels}} ${Number(isPortUp(port))}\n`);
    for (const [counter, count] of Object.entries(port.errors))
      errors.push(`rankwatch_port_errors_total{${labels},counter=${quoted(counter)}} ${count}\n`);
  }
  return { up: up.join(''), errors: errors.join('') };
}

/** An inventory is one host's, and never changes. */
const written = new WeakMap<Inventory, ReturnType<typeof portSeries>>();

function keptPortSeries(host: string, inventory: Inventory): ReturnType<typeof portSeries> {
  const series = written.get(inventory) ?? portSeries(host, inventory);
  written.set(inventory, series);
  return series;
}

export function hostMetrics(hosts: readonly FleetHost[]): string {
  const ports = hosts.flatMap(({ name, connected, inventory }) =>
    connected && inventory ? keptPortSeries(name, inventory) : [],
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
