/** Finds the hosts whose own port is in heavy use and worse than the other hosts'. It is all that shows of RDMA. */
import { groupBy } from '../collections/memo.ts';
import type { PortTime } from '../model/link-time.ts';
import { percentile } from '../statistics/summary.ts';
import { LEAST, meanWaiting, MOST_NAMED, toldRanks } from './slow-links.ts';
import type { StepTime } from './step-time.ts';
import type { HostWindow, TimeWindow } from './window.ts';

/** Ports are read every 10 s at most. */
const WINDOWS_MS = [30_000, 120_000];
const LEAST_SPAN_MS = 9000;
/** Of the other hosts' rate. */
const MOST_RATE = 0.6;
/** Retries a second, and how many times the other hosts'. */
const LEAST_RETRIES = { perSecond: 10, ratio: 10 };
const TO_STAY = 0.5;

export interface SlowPort {
  window: TimeWindow;
  host: HostWindow;
  port: PortTime;
  fault: 'rate' | 'errors';
  /** Of the other hosts' ports. */
  usual: { rateMbps: number; retriesPerSecond: number; waitTicksPerSecond: number };
}

export const portPerSecond = (port: PortTime, counter: 'bytes' | 'retries' | 'waitTicks'): number =>
  (port[counter] * 1000) / port.spanMs;

/** The share of the time that it takes to carry its bytes. */
export const useOf = (port: PortTime): number =>
  Math.min(1, (portPerSecond(port, 'bytes') * 8) / 1e6 / (port.rateMbps || Infinity));

export function findSlowPorts(time: StepTime): SlowPort[] {
  const told = toldRanks(time);
  for (const ms of WINDOWS_MS) {
    const window = time.last(ms);
    // A host's other ports are for management or storage, or idle.
    const busiest = window.hosts.flatMap((host) => {
      const [port] = (host.ports ?? []).toSorted((a, b) => b.bytes - a.bytes);
      return port && port.spanMs >= LEAST_SPAN_MS ? { host, port } : [];
    });
    if (busiest.length < 2) continue;
    const firstRate = busiest[0]?.port.rateMbps;
    if (busiest.every(({ port }) => port.errors === 0 && port.rateMbps === firstRate)) return [];
    const waiting = meanWaiting(window);
    const found = [...groupBy(busiest, ({ port }) => port.kind).values()].flatMap((alike) => {
      const over = (percent: number, valueOf: (port: PortTime) => number): number =>
        percentile(
          alike.map(({ port }) => valueOf(port)),
          percent,
        );
      // Of two hosts, each is held against the better one.
      const usual = {
        rateMbps: over(51, ({ rateMbps }) => rateMbps ?? 0),
        retriesPerSecond: over(50, (port) => portPerSecond(port, 'retries')),
        waitTicksPerSecond: over(50, (port) => portPerSecond(port, 'waitTicks')),
      };
      const usualBytes = over(50, (port) => portPerSecond(port, 'bytes'));
      return alike.flatMap(({ host, port }): SlowPort[] => {
        const part = told.has(host.latest.ranks[0] ?? -1) ? TO_STAY : 1;
        // What no other host of the step sends or receives is not the step's.
        const isShared = 4 * usualBytes * alike.length >= portPerSecond(port, 'bytes') && alike.length > 1;
        const fault = isShared && waiting >= part * LEAST.waiting ? faultOf(port, usual, part) : undefined;
        return fault ? [{ window, host, port, fault, usual }] : [];
      });
    });
    return found.length <= MOST_NAMED ? found : [];
  }
  return [];
}

/** Waiting to send is no fault: a port also waits for congestion that is far away. */
function faultOf(port: PortTime, usual: SlowPort['usual'], part: number): SlowPort['fault'] | undefined {
  if ((port.rateMbps ?? Infinity) <= MOST_RATE * usual.rateMbps && useOf(port) >= part * LEAST.backlog)
    return 'rate';
  const least = Math.max(LEAST_RETRIES.perSecond, LEAST_RETRIES.ratio * usual.retriesPerSecond);
  return port.errors > 0 && portPerSecond(port, 'retries') >= part * least ? 'errors' : undefined;
}
