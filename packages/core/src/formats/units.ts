import { RankwatchError } from '../model/error.ts';

const MS_PER_UNIT = new Map([
  ['ms', 1],
  ['s', 1000],
  ['m', 60_000],
  ['h', 3_600_000],
  ['d', 86_400_000],
]);

/** Reads `500ms`, `30s`, `1.5m` or `2h` as milliseconds. A bare number is refused: its unit would be a guess. */
export function parseDuration(text: string): number {
  const [, amount, unit = ''] =
    /^(\d{1,9}(?:\.\d+)?|\.\d+)\s*([a-z]+)$/.exec(text.trim().toLowerCase()) ?? [];
  const scale = MS_PER_UNIT.get(unit);
  if (scale === undefined) {
    throw new RankwatchError('usage', `"${text}" is not a duration; write it as 500ms, 30s, 2m or 1h`);
  }
  // In binary, 4.35 minutes are not a whole number of milliseconds.
  return Number((Number(amount) * scale).toPrecision(15));
}

/** `400 ms`, `2.5 s`, `14 s`, `3 min 20 s`, `2 h 5 min`. Never rounds up. */
export function formatDuration(ms: number): string {
  const seconds = Math.floor(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  const pair = (large: string, rest: number, unit: string): string =>
    rest ? `${large} ${rest} ${unit}` : large;
  if (ms < 1000) return `${Math.floor(ms)} ms`;
  if (seconds < 10) return `${Math.floor(ms / 100) / 10} s`;
  if (seconds < 120) return `${seconds} s`;
  if (minutes < 60) return pair(`${minutes} min`, seconds % 60, 's');
  return pair(`${Math.floor(minutes / 60)} h`, minutes % 60, 'min');
}

export function formatCount(count: number): string {
  return String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** Exact, because one byte can decide whether a message passes: `8 KiB`, but `8,193 B`. */
export function formatBytes(bytes: number): string {
  const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];
  let power = 0;
  while (bytes > 0 && power < units.length - 1 && bytes % 1024 ** (power + 1) === 0) power++;
  return `${formatCount(bytes / 1024 ** power)} ${units[power]}`;
}

/** A measured figure, to three digits or more: `0.184`, `12.7`, `15,720`. */
export function formatFigure(value: number): string {
  return value >= 99.95 || value === 0 ? formatCount(value) : value.toPrecision(3);
}

/** `66%`. A share that is neither nothing nor all never reads as one of those. */
export function formatPercent(share: number): string {
  if (share > 0 && share < 0.005) return '<1%';
  return share < 1 && share >= 0.995 ? '>99%' : `${Math.round(share * 100)}%`;
}

/** `1 message`, `2 messages`. */
export function countOf(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

function parseMeasure(text: string, scales: Record<string, number>, what: string): number {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?|\.\d+)\s*(\S*)$/.exec(text.trim()) ?? [];
  const value = Number(amount) * (Object.hasOwn(scales, unit) ? (scales[unit] ?? NaN) : NaN);
  if (value > 0 && value < Infinity) return value;
  throw new RankwatchError('usage', `"${text}" is not ${what}`);
}

/** In microseconds, which a bare number is too, as in the results. */
export function parseLatency(text: string): number {
  return parseMeasure(
    text,
    { '': 1, ns: 0.001, us: 1, µs: 1, ms: 1000, s: 1e6 },
    'a latency; write it as 2.5us or 1ms',
  );
}

/** In MB/s, which a bare number is too, as in the results. */
export function parseBandwidth(text: string): number {
  const scales = { '': 1, 'MB/s': 1, 'GB/s': 1000, 'Mb/s': 1 / 8, 'Gb/s': 125, Mbps: 1 / 8, Gbps: 125 };
  return parseMeasure(text, scales, 'a bandwidth; write it as 900MB/s, 11GB/s or 100Gb/s');
}
