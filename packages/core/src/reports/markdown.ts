/** A run as a report for a bug tracker. It is for strangers, so it leaves out the job's output, its arguments and its owner. */
import { groupBy } from '../collections/memo.ts';
import { Peers } from '../diagnosis/peers.ts';
import { rankAdvisories, type Advisory } from '../model/advisory.ts';
import type { RankDetail } from '../model/detail.ts';
import { isOpen, type Finding } from '../model/finding.ts';
import { firstRanks } from '../model/rank-runs.ts';
import { RankSet } from '../model/rank-set.ts';
import { stackLines } from '../stacks/tree.ts';
import { latestTraits, countWatchedRanks, hostOf, type StepState } from '../state/step-state.ts';
import type { RunState } from '../state/run-state.ts';
import { surveySummaryOf } from '../attach/survey-run.ts';
import { alignSource, sourceCaveat } from '../formats/source.ts';
import { sourceView, type SourcePlace } from '../views/source-view.ts';
import { nameState } from '../views/sleep.ts';
import { benchOf } from '../bench/state.ts';
import { mainStepTime, stepTimes } from '../views/step-times.ts';
import { leadingStep } from '../views/steps.ts';
import { runPageView } from '../views/run-page-view.ts';
import { setupDifferences, setupsOf } from '../diagnosis/setup-differences.ts';
import { stacksView } from '../views/stacks-view.ts';
import { rankFindings, verdictOf } from '../views/verdict.ts';
import { formatHostlist } from '../formats/hostlist.ts';
import { formatRanks } from '../formats/ranks.ts';
import { publicCommand, redact } from './secrets.ts';
import { timeFacts, timeTables } from './time-tables.ts';
import { capitalize, formatCommand, printable } from '../formats/text.ts';
import { formatCount, formatDuration } from '../formats/units.ts';

const MAX_CULPRITS_SHOWN = 4;
const MAX_EVENTS_SHOWN = 12;
const MAX_ROWS = 24;
const MAX_TIME_ROWS = 8;

type Cell = string | number | null;

/** Its ranks, stacks and settings are those of the step in trouble. */
export function markdownReport(run: RunState, withSource = false): string {
  const step = leadingStep(run);
  const findings = [...rankFindings(step.findings), ...run.findings.filter((each) => each.step !== step.id)];
  const culprits = [
    ...new Set(
      findings
        .filter((each) => isOpen(each) && each.step === step.id)
        .flatMap((finding) => firstRanks(finding.culprits, MAX_CULPRITS_SHOWN)),
    ),
  ];
  const stacks = stackLines(stacksView(step));
  const blocks = [
    `# ${text(findings.find(isOpen)?.kind ?? (surveySummaryOf(step) === undefined ? 'No finding' : 'Without the probe'))}: ${text(run.meta.name)}`,
    text(verdictOf(run).sentence),
    table(['', ''], facts(step)),
    ...findings.slice(0, MAX_ROWS).flatMap(findingBlocks),
    ...rankAdvisories(run.advisories).slice(0, MAX_ROWS).flatMap(advisoryBlocks),
    ...section('Warnings', list(run.warnings.map((warning) => warning.text))),
    ...section('Ranks', table(['Ranks', 'State', 'Call', 'At', 'For'], rankRows(step))),
    ...timeSection(run),
    ...section('Stacks', stacks.length > 0 ? code(stacks) : ''),
    ...section('Source', ...(withSource ? sourceView(step).places.flatMap(sourceBlocks) : [])),
    ...culprits
      .slice(0, MAX_CULPRITS_SHOWN)
      .flatMap((rank) =>
        section(`Below MPI on rank ${rank}`, ...belowMpi(step, step.details.get(rank)?.detail)),
      ),
    ...section(
      'Libraries and settings',
      list(setupDifferences(step).map((difference) => difference.text)),
      ...setupBlocks(step),
    ),
    ...section('Hosts', table(['Hosts', 'Kernel', 'Ranks'], hostRows(step))),
  ];
  const { directory } = run.meta;
  const report = `${blocks.filter(Boolean).join('\n\n')}\n`;
  return directory.length > 1 ? report.replaceAll(`${text(directory)}/`, './') : report;
}

function sourceBlocks(place: SourcePlace): string[] {
  const { ranks, count, source, excerpt } = place;
  const lines = alignSource(excerpt?.lines ?? []).map((line, index) => {
    const number = (excerpt?.firstLine ?? 0) + index;
    return `${number === excerpt?.line ? '>' : ' '} ${String(number).padStart(5)}  ${line}`;
  });
  const caption = `${count === 1 ? 'Rank' : 'Ranks'} ${ranks}${source === null ? '' : `, at ${source}`}. ${sourceCaveat(place) ?? ''}`;
  return [text(caption.trim()), ...(lines.length > 0 ? [code(lines)] : [])];
}

/** A job's names stay text: no markup, no link, and no mention of somebody. */
function text(raw: string): string {
  return printable(redact(raw))
    .replace(/[\\`*[\]<>|~&#$]|(?<![a-z\d])_|_(?![a-z\d])/gi, '\\$&')
    .replace(/@|:(?=\/\/)/g, '$&\u200b');
}

const list = (items: string[]): string => items.map((item) => `- ${text(item)}`).join('\n');

/** Indented, so that nothing in it can end the block. The comment keeps it out of a list before it. */
const code = (lines: string[]): string =>
  `<!-- -->\n\n${lines.map((line) => `    ${printable(redact(line))}`).join('\n')}`;

function table(header: string[], rows: Cell[][]): string {
  const line = (cells: string[]): string => `| ${cells.join(' | ')} |`;
  const show = (cell: Cell): string =>
    cell === null ? 'not observable' : typeof cell === 'number' ? formatCount(cell) : text(cell);
  return rows.length === 0
    ? ''
    : [header, header.map(() => '---'), ...rows.slice(0, MAX_ROWS).map((row) => row.map(show))]
        .map(line)
        .join('\n');
}

const section = (title: string, ...blocks: string[]): string[] =>
  blocks.some(Boolean) ? [`## ${title}`, ...blocks] : [];

function facts(step: StepState): Cell[][] {
  const { meta, end, hosts, steps } = step.run;
  const version = hosts.find(({ machine }) => machine)?.machine?.version ?? 'of an unknown version';
  const program = latestTraits(step, [...step.details.keys()][0] ?? 0)?.program ?? meta.name;
  return [
    ['Command', formatCommand(benchOf(step.run) ? meta.command : publicCommand(meta.command, program))],
    ...(steps.size > 1 ? [['Step', `${step.id}, of ${formatCount(steps.size)}`]] : []),
    ['Library', step.library || 'not known'],
    ['Ranks', `${formatCount(step.ranks.size)}, of which ${formatCount(countWatchedRanks(step))} watched`],
    ['Started', new Date(meta.startedAt).toISOString()],
    [
      'Outcome',
      end
        ? `${end.outcome}${end.exitCode === null ? '' : ` with status ${end.exitCode}`}, after ${formatDuration(Math.max(0, end.endedAt - meta.startedAt))}`
        : 'it had not ended',
    ],
    ['Reported by', `rankwatch ${version}, with a stall limit of ${formatDuration(meta.stallAfterMs)}`],
  ];
}

/** What has been withdrawn needs none. */
const nextStepLine = (status: Finding['status'], nextStep: string): string =>
  status === 'open' ? `Next step: ${text(nextStep)}` : '';

function findingBlocks({
  id,
  kind,
  layer,
  certainty,
  status,
  summary,
  culprits,
  waiting,
  evidence,
  nextStep,
}: Finding): string[] {
  const waiters = waiting.length > 0 ? ` Waiting: ${formatRanks(new RankSet(waiting))}.` : '';
  return [
    `## Finding ${id}: ${kind}`,
    `**${text(summary)}**`,
    `Layer: ${layer}; ${certainty}, and ${status}. Culprits: ${formatRanks(new RankSet(culprits))}.${waiters}`,
    nextStepLine(status, nextStep),
    list(evidence.filter(({ quotesOutput }) => !quotesOutput).map((each) => each.text)),
  ];
}

function advisoryBlocks({
  id,
  kind,
  status,
  summary,
  culprits,
  hosts = [],
  evidence,
  nextStep,
}: Advisory): string[] {
  const blamed = [
    culprits.length > 0 ? ` Culprits: ${formatRanks(culprits)}.` : '',
    hosts.length > 0 ? ` Hosts: ${text(formatHostlist(hosts))}.` : '',
  ];
  return [
    `## Advisory ${id}: ${kind}`,
    `**${text(summary)}**`,
    `It is ${status}.${blamed.join('')}`,
    nextStepLine(status, nextStep),
    list(evidence.filter(({ quotesOutput }) => !quotesOutput).map((each) => each.text)),
  ];
}

function timeSection(run: RunState): string[] {
  const time = mainStepTime(stepTimes(run));
  if (!time) return [];
  return section(
    run.steps.size > 1 ? `Time of step ${text(time.step)}` : 'Time',
    table(
      ['', ''],
      timeFacts(time).map(([name = '', value = '']) => [capitalize(name), value]),
    ),
    ...timeTables(time, MAX_TIME_ROWS).map(([header = [], ...rows]) => table(header, rows)),
  );
}

function rankRows(step: StepState): Cell[][] {
  return runPageView(step).groups.map(({ ranks, state, sleep, call, site, place, longestQuietMs }) => [
    ranks,
    nameState(state, sleep),
    place?.call ?? call ?? '',
    place?.site ?? site ?? '',
    longestQuietMs > 0 ? formatDuration(longestQuietMs) : '',
  ]);
}

function belowMpi(step: StepState, detail: RankDetail | undefined): string[] {
  if (!detail) return [];
  const { rank, queues, callbacks, connections, sockets } = detail;
  const peers = new Peers(step);
  const busy =
    sockets?.filter((socket) => socket.unreadBytes + socket.unacknowledgedBytes + socket.retransmits > 0) ??
    [];
  return [
    table(
      ['Queue', 'Posted', 'Completed', 'Errors', 'Polls', 'Last error'],
      queues?.map((q) => [q.name, q.posted, q.completed, q.errors, q.polls, q.lastError]) ?? [],
    ),
    table(
      ['Progress callback', 'Registered', 'Calls', 'Events'],
      callbacks?.map((c) => [c.name, c.registered ? 'yes' : 'no', c.calls, c.events]) ?? [],
    ),
    table(
      ['Connection event', 'Thread', 'Peer', 'Address', 'Detail'],
      connections
        ?.slice(-MAX_EVENTS_SHOWN)
        .map((e) => [
          `${e.layer} ${e.event}`,
          String(e.tid),
          String(peers.of(rank, e).rank ?? ''),
          e.remoteAddress,
          e.detail || (e.meaning === 'note' ? '' : e.meaning),
        ]) ?? [],
    ),
    table(
      ['Socket to', 'State', 'Unread', 'Unacknowledged', 'Retransmits'],
      busy.map((s) => [s.remoteAddress, s.state, s.unreadBytes, s.unacknowledgedBytes, s.retransmits]),
    ),
  ];
}

function setupBlocks(step: StepState): string[] {
  return setupsOf(step)
    .slice(0, MAX_CULPRITS_SHOWN)
    .flatMap(({ ranks, library, settings }) => [
      `Ranks ${formatRanks(ranks)}: ${text(library)}, with ${settings.length > 0 ? 'these' : 'no'} transport settings.`,
      settings.length > 0 ? code(settings) : '',
    ]);
}

function hostRows(step: StepState): Cell[][] {
  const ranks = Array.from({ length: step.ranks.size }, (_, rank) => rank).filter((rank) =>
    hostOf(step, rank),
  );
  return [...groupBy(ranks, (rank) => hostOf(step, rank)?.machine?.kernel ?? null)].map(([kernel, alike]) => [
    formatHostlist(new Set(alike.map((rank) => hostOf(step, rank)?.name ?? ''))),
    kernel,
    formatRanks(alike),
  ]);
}
