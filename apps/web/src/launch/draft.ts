/** The launch form's contents, as typed. An empty field is the default. */
import {
  benchmarkNames,
  benchmarks,
  codeRuleOf,
  completeLaunch,
  completeSpec,
  formatCount,
  mayHaveWork,
  messageOf,
  RankwatchError,
  requireDrillCanStrike,
  type BenchSpec,
} from '@rankwatch/core';
import type { Launch } from './launch.ts';
import { FIELDS, isOptionName, PARTS, type Field, type OptionName, type Options } from './options.ts';

export type Kind = 'benchmark' | 'command';

export interface Draft {
  kind: Kind;
  texts: Partial<Record<OptionName, string>>;
}

export const usualLaunch = (kind: Kind): Launch =>
  kind === 'command'
    ? { job: { ...completeLaunch({ command: ['true'] }), command: [] } }
    : { benchmark: completeSpec({ benchmark: 'latency' }) };

function optionsOf(launch: Launch): Partial<Options> {
  if ('benchmark' in launch) return { abortOn: 'never', ...launch.benchmark, isSlurm: false };
  const { benchmark, slurm, codeRule, ...job } = launch.job;
  return { ...job, ...codeRule, ...slurm, ...benchmark, hosts: job.hosts, isSlurm: slurm !== null };
}

export function draftOf(launch: Launch): Draft {
  const options = optionsOf(launch);
  const { benchmark, hosts = [], isSlurm, nodes } = options;
  const usual: Partial<Options> = benchmark
    ? { ...completeSpec({ benchmark }), np: Math.max(2, (isSlurm && nodes) || hosts.length) }
    : optionsOf(usualLaunch('command'));
  function textOf(name: OptionName): string {
    const field: Field<unknown> = FIELDS[name];
    const [text = '', usualText] = [options[name] ?? null, usual[name] ?? null].map((value) =>
      value === null ? '' : field.format(value),
    );
    return text === usualText && !field.choices && !field.isSwitch ? '' : text;
  }
  const names = Object.keys(FIELDS).filter(isOptionName);
  return {
    kind: benchmark ? 'benchmark' : 'command',
    texts: Object.fromEntries(names.map((name) => [name, textOf(name)])),
  };
}

export function withText(draft: Draft, name: OptionName, text: string): Draft {
  const texts = { ...draft.texts, [name]: text };
  // The core has no transport of its own choice.
  if (texts.engine === 'core' && texts.transport === 'auto') texts.transport = 'shm+tcp';
  return { ...draft, texts };
}

export const isSlurm = ({ texts }: Draft): boolean => texts.isSlurm === 'true';

export const benchmarkOf = ({ texts }: Draft): BenchSpec['benchmark'] =>
  benchmarkNames.find((name) => name === texts.benchmark) ?? 'latency';

/** The form hides a field that has no meaning for its other choices, and then its contents do not count. */
export function applies(draft: Draft, name: OptionName): boolean {
  if (name === 'isSlurm') return true;
  if (name in PARTS.slurm) return isSlurm(draft);
  if (draft.kind === 'command')
    return name !== 'comparesEngines' && (name in PARTS.job || name in PARTS.codeRule);
  if (name in PARTS.benchmark) return appliesToBenchmark(draft, name);
  if (name === 'command' || name === 'directory') return false;
  return isSlurm(draft) && (name !== 'comparesEngines' || draft.texts.engine === 'mpi');
}

function appliesToBenchmark(draft: Draft, name: OptionName): boolean {
  const { engine, transport = '', drill } = draft.texts;
  const benchmark = benchmarkOf(draft);
  const { defaultSizes, hasWindow, ranks } = benchmarks[benchmark];
  switch (name) {
    case 'np':
      return ranks !== 'two';
    case 'sizes':
      return defaultSizes !== null;
    case 'window':
      return hasWindow;
    case 'iterations':
    case 'warmup':
      return benchmark !== 'connect';
    case 'computeMs':
    case 'sleepMs':
      return mayHaveWork(benchmark);
    case 'provider':
      return transport.includes('ofi');
    case 'device':
      return transport !== 'shm' && transport !== 'auto';
    case 'mpi':
      return engine === 'mpi';
    case 'maxLatencyUs':
    case 'minBandwidthMBps':
      return benchmark === 'pairs';
    case 'drillAbove':
      return engine === 'core' && drill === 'size-boundary';
    case 'drill':
    case 'eagerLimit':
    case 'rendezvousAbove':
    case 'preconnect':
    case 'threadSafe':
    case 'singleCopy':
    case 'timeoutMs':
      return engine === 'core';
    default:
      return true;
  }
}

/** Its message starts with the field's label. */
export class FieldError extends RankwatchError {
  readonly field: OptionName;

  constructor(field: OptionName, problem: string) {
    super('usage', `${FIELDS[field].label}: ${problem}`);
    this.field = field;
  }
}

/** For the bounds to which a schema gives no words of its own. */
function describeExcess({ code, origin, maximum }: Record<string, unknown>): string | undefined {
  if (code !== 'too_big') return undefined;
  return `it can have at most ${formatCount(Number(maximum))} ${origin === 'string' ? 'characters' : 'items'}`;
}

function readPart(draft: Draft, part: keyof typeof PARTS): Record<string, unknown> {
  const values: Record<string, unknown> = {};
  for (const [name, schema] of Object.entries(PARTS[part])) {
    if (!isOptionName(name) || !applies(draft, name)) continue;
    const text = draft.texts[name]?.trim();
    if (!text) continue;
    try {
      values[name] = FIELDS[name].parse(text);
    } catch (error) {
      throw new FieldError(name, messageOf(error));
    }
    const [issue] = schema.safeParse(values[name], { error: describeExcess }).error?.issues ?? [];
    if (issue) throw new FieldError(name, issue.message);
  }
  return values;
}

/** Null while there is nothing to launch yet. Throws the cause where the fields cannot be launched. */
export function launchOf(draft: Draft): Launch | null {
  const benchmark = draft.kind === 'benchmark' ? readPart(draft, 'benchmark') : null;
  if (benchmark && !isSlurm(draft)) {
    const spec = completeSpec(benchmark);
    requireDrillCanStrike(spec);
    return { benchmark: spec };
  }
  const job = readPart(draft, 'job');
  const slurm = isSlurm(draft) ? readPart(draft, 'slurm') : null;
  const codeRule = codeRuleOf(readPart(draft, 'codeRule'));
  if (!benchmark && !('command' in job)) return null;
  // A benchmark's settings are for its ranks, and not for the job around them.
  return {
    job: completeLaunch({ ...job, ...(benchmark && { environment: [] }), benchmark, slurm, codeRule }),
  };
}
