/** The matrices of `pairs`, for a terminal or a page. */
import { createLinker, failedDirectionOf } from '../bench/pair-links.ts';
import type { Pair } from '../bench/results.ts';
import { findSlowFigures, type Measure } from '../bench/slow-figures.ts';
import type { BenchResult } from './bench-result.ts';

export type { Measure };

export interface PairCell {
  state: 'passed' | 'slow' | 'failed' | 'unreachable' | 'unmeasured';
  value: number | null;
  /** What a slow figure is held against, or how it failed. */
  reason: string | null;
}

/** For bandwidth, `row` is the rank that sends and `column` the one that receives. */
export type PairMatrix = (row: number, column: number) => PairCell;

export function pairMatrixOf(result: BenchResult, measure: Measure): PairMatrix {
  const { np, spec, hosts, pairs } = result;
  const keyOf = (row: number, column: number, isDirected: boolean): number =>
    isDirected ? row * np + column : Math.min(row, column) * np + Math.max(row, column);
  const isBandwidth = measure === 'bandwidth';
  const byKey = new Map(pairs.map((pair) => [keyOf(pair.from, pair.to, false), pair]));
  const slow = findSlowFigures(measure, pairs, spec, createLinker(hosts));
  const yardsticks = new Map(
    slow.map(({ from, to, yardstick }) => [keyOf(from, to, isBandwidth), yardstick]),
  );
  return (row, column) => {
    const pair = byKey.get(keyOf(row, column, false));
    if (!pair) return { state: 'unmeasured', value: null, reason: null };
    const value = isBandwidth ? bandwidthFrom(pair, row) : pair.latencyUs;
    if (hasFailed(pair, measure, row))
      return { state: pair.reachable ? 'failed' : 'unreachable', value: null, reason: pair.error };
    const reason = yardsticks.get(keyOf(row, column, isBandwidth)) ?? null;
    return { state: value === null ? 'unmeasured' : reason === null ? 'passed' : 'slow', value, reason };
  };
}

function bandwidthFrom(pair: Pair, sender: number): number | null {
  return sender === pair.from ? pair.bandwidthMBps : (pair.reverseBandwidthMBps ?? null);
}

function hasFailed(pair: Pair, measure: Measure, sender: number): boolean {
  if (pair.error === null) return false;
  if (measure === 'latency') return pair.latencyUs === null;
  return (failedDirectionOf(pair)?.[0] ?? sender) === sender;
}
