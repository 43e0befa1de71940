/** Answers of the release that were wrong. Each is held to its right value instead. */
import { fieldAt, isObject, type Call, type Json } from './calls.ts';

interface Correction {
  /** The procedures, or commands as `sweep list`, and the name in their input. */
  calls: string[];
  name?: string;
  values: Record<string, Json>;
}

const levels = Array.from({ length: 10 }, (_, run) => [`data.points.${run}.level`, 1000.045]);

const CORRECTIONS: Correction[] = [
  // A regression that had been accepted was still reported with its run.
  { calls: ['sweep list'], values: { 'stdout.0.latest.regressions': [] } },
  { calls: ['sweeps.list', 'sweeps.followList'], values: { 'data.0.latest.regressions': [] } },
  { calls: ['sweeps.run', 'sweeps.result'], name: 'accepted', values: { 'data.regressions': [] } },
  {
    calls: ['sweeps.follow'],
    name: 'accepted',
    values: {
      'data.latest.regressions': [],
      'data.run.regressions': [],
      'data.cells.0.reference.0.value': 1300.11,
    },
  },
  // The median of two runs was the lower.
  {
    calls: ['sweeps.followTrend'],
    name: 'nightly',
    values: { 'data.points.0.level': 0.3081, 'data.points.1.level': 0.3081 },
  },
  // Accepting took the history away.
  {
    calls: ['sweeps.followTrend'],
    name: 'accepted',
    values: { ...Object.fromEntries(levels), 'data.hasEnoughHistory': true },
  },
];

export function corrected(call: Call, answer: Json): Json {
  const asked =
    'procedure' in call ? call.procedure : 'words' in call ? call.words.slice(0, 2).join(' ') : '';
  const name = 'input' in call ? fieldAt(call.input, 'name') : undefined;
  const right = structuredClone(answer);
  for (const { values } of CORRECTIONS.filter((each) => each.calls.includes(asked) && each.name === name)) {
    for (const [path, value] of Object.entries(values)) {
      const end = path.lastIndexOf('.');
      const holder = fieldAt(right, path.slice(0, end));
      if (isObject(holder)) holder[path.slice(end + 1)] = value;
    }
  }
  return right;
}
