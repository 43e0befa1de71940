/** The launch form's contents, as typed. An empty field is the default. */
import {
  benchmarks,
  completeSpec,
  formatSize,
  formatSizes,
  parseBandwidth,
  parseDuration,
  parseLatency,
  parseSize,
  parseSizes,
  type BenchRequest,
  type BenchSpec,
} from '@rankwatch/core';

export type TextField =
  | 'np'
  | 'sizes'
  | 'mpi'
  | 'device'
  | 'provider'
  | 'iterations'
  | 'warmup'
  | 'window'
  | 'eagerLimit'
  | 'rendezvousAbove'
  | 'timeout'
  | 'maxLatency'
  | 'minBandwidth'
  | 'stallAfter';
export type SwitchField = 'validate' | 'pin' | 'preconnect' | 'threadSafe' | 'singleCopy' | 'shareHosts';
export type Draft = Pick<BenchSpec, 'benchmark' | 'engine' | 'transport' | 'hosts' | SwitchField> &
  Record<TextField, string>;

export function draftOf(spec: BenchSpec): Draft {
  const defaultText = completeSpec({ benchmark: spec.benchmark });
  const shown = <Value>(
    value: Value | null,
    usually: Value | null,
    format: (value: Value) => string = String,
  ): string => (value === null || value === usually ? '' : format(value));
  const inSeconds = (ms: number): string => `${ms / 1000}s`;
  const { benchmark, engine, transport, hosts, validate, pin, preconnect, threadSafe, singleCopy } = spec;
  return {
    benchmark,
    engine,
    transport,
    hosts,
    validate,
    pin,
    preconnect,
    threadSafe,
    singleCopy,
    shareHosts: spec.shareHosts,
    maxLatency: shown(spec.maxLatencyUs, null, (us) => `${us}us`),
    minBandwidth: shown(spec.minBandwidthMBps, null, (rate) => `${rate}MB/s`),
    np: shown(spec.np, Math.max(2, hosts.length)),
    sizes: shown(formatSizes(spec.sizes), formatSizes(defaultText.sizes)),
    mpi: spec.mpi ?? '',
    device: spec.device ?? '',
    provider: spec.provider ?? '',
    iterations: shown(spec.iterations, null),
    warmup: shown(spec.warmup, null),
    window: shown(spec.window, defaultText.window),
    eagerLimit: shown(spec.eagerLimit, null, formatSize),
    rendezvousAbove: shown(spec.rendezvousAbove, null, formatSize),
    timeout: shown(spec.timeoutMs, null, inSeconds),
    stallAfter: shown(spec.stallAfterMs, defaultText.stallAfterMs, inSeconds),
  };
}

/** The core has no transport of its own choice. */
export function withEngine({ transport }: Draft, engine: Draft['engine']): Partial<Draft> {
  return { engine, transport: engine === 'core' && transport === 'auto' ? 'shm+tcp' : transport };
}

/** The form hides a field that has no meaning for its other choices, and then its contents do not count. */
export function applies(draft: Draft, field: TextField | SwitchField): boolean {
  const { defaultSizes, hasWindow, ranks } = benchmarks[draft.benchmark];
  switch (field) {
    case 'np':
      return ranks !== 'two';
    case 'sizes':
      return defaultSizes !== null;
    case 'window':
      return hasWindow;
    case 'iterations':
    case 'warmup':
      return draft.benchmark !== 'connect';
    case 'provider':
      return draft.transport.includes('ofi');
    case 'device':
      return draft.transport !== 'shm' && draft.transport !== 'auto';
    case 'mpi':
      return draft.engine === 'mpi';
    case 'maxLatency':
    case 'minBandwidth':
      return draft.benchmark === 'pairs';
    case 'shareHosts':
    case 'validate':
    case 'pin':
    case 'stallAfter':
      return true;
    default:
      return draft.engine === 'core';
  }
}

/** Throws the cause where a field cannot be read. */
export function requestOf(draft: Draft): BenchRequest {
  const text = <Value>(field: TextField, parse: (text: string) => Value): Value | undefined =>
    applies(draft, field) && draft[field].trim() !== '' ? parse(draft[field].trim()) : undefined;
  const flag = (field: SwitchField): boolean | undefined =>
    applies(draft, field) ? draft[field] : undefined;
  const { benchmark, engine, transport, hosts, validate, pin } = draft;
  return {
    benchmark,
    engine,
    transport,
    hosts,
    validate,
    pin,
    np: text('np', Number),
    sizes: text('sizes', parseSizes),
    mpi: text('mpi', String),
    device: text('device', String),
    provider: text('provider', String),
    iterations: text('iterations', Number),
    warmup: text('warmup', Number),
    window: text('window', Number),
    eagerLimit: text('eagerLimit', parseSize),
    rendezvousAbove: text('rendezvousAbove', parseSize),
    timeoutMs: text('timeout', parseDuration),
    stallAfterMs: text('stallAfter', parseDuration),
    preconnect: flag('preconnect'),
    threadSafe: flag('threadSafe'),
    singleCopy: flag('singleCopy'),
    shareHosts: draft.shareHosts,
    maxLatencyUs: text('maxLatency', parseLatency),
    minBandwidthMBps: text('minBandwidth', parseBandwidth),
  };
}
