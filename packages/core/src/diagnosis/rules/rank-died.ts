import { groupBy, remember } from '../../collections/memo.ts';
import { describeDeath, isCrash } from '../../formats/outside.ts';
import { nameRanks, sortRanks } from '../../formats/ranks.ts';
import { capitalize } from '../../formats/text.ts';
import type { Evidence, Finding } from '../../model/finding.ts';
import { hostOf } from '../../state/step-state.ts';
import type { Dead } from '../deaths.ts';
import type { Observation } from '../observation.ts';
import { callAt, citeWaits, subject, waitersClause } from '../phrases.ts';
import type { Rule } from './rule.ts';

const MAX_CITED = 4;

/** The classes of error that a program's own arguments cause, as each library numbers them. Both abort with 1 for any other reason too. */
const COMMON_CLASSES = ['', '', 'COUNT', 'TYPE', 'TAG', 'COMM', 'RANK'];
const OPEN_MPI_CLASSES = [
  ...COMMON_CLASSES,
  'REQUEST',
  'ROOT',
  'GROUP',
  'OP',
  'TOPOLOGY',
  'DIMS',
  'ARG',
  '',
  'TRUNCATE',
];
const MPICH_CLASSES = [...COMMON_CLASSES, 'ROOT', 'GROUP', 'OP', 'TOPOLOGY', 'DIMS', 'ARG', '', 'TRUNCATE'];
const MPICH_CLASS_MASK = 0x7f;

/** The first death, and not the launcher's clean-up. While the job runs, it is one that the survivors hang on. */
export const rankDied: Rule = (cause, observation) => {
  if (cause.type !== 'died') return undefined;
  const { step } = observation;
  const { all: dead, first, later } = observation.deaths;
  const awaited = new Set(cause.ranks);
  const blamed = first.length > 0 ? first : dead.filter(({ rank }) => awaited.has(rank));
  const [lead] = blamed;
  if (!lead) return undefined;
  const culprits = sortRanks(blamed.map(({ rank }) => rank));
  const waiters = step.outcome === null ? ` ${waitersClause(observation, cause.waits)}` : '';
  const leadStory = story(observation, lead);
  const isAlike = blamed.every((each) => story(observation, each) === leadStory);
  // A kill may be the launcher's answer to a death that was not seen.
  const advised = blamed.find(({ death }) => death.how === 'unknown') ?? lead;
  return {
    kind: 'rank-died',
    layer: isAlike ? layerOf(lead) : 'unknown',
    culprits,
    summary: isAlike
      ? `${subject(observation, culprits)} ${blamed.length > 1 ? 'each ' : ''}${leadStory}${waiters}.`
      : `${subject(observation, culprits)} died${waiters}, and which was first cannot be told.`,
    evidence: [
      ...(isAlike ? [] : citeDeaths(observation, blamed, '')),
      ...(blamed.length > 1 && isAlike
        ? [{ text: 'Which of them was first cannot be told.', ranks: culprits }]
        : []),
      ...citeDeaths(observation, first.length > 0 ? later : [], 'Afterwards, '),
      ...citeWaits(observation, cause.waits),
    ],
    nextStep: nextStepFor(advised, hostOf(step, advised.rank)?.name),
  };
};

const isInsideMpi = ({ detail }: Dead): boolean =>
  detail?.threads.some(({ state }) => state === 'blocked' || state === 'local') ?? false;

function errorClassOf({ death, detail }: Dead): string | undefined {
  if (death.how !== 'fatal-error' || death.code === null || !detail) return undefined;
  const name = detail.library.includes('Open MPI')
    ? OPEN_MPI_CLASSES[death.code]
    : MPICH_CLASSES[death.code & MPICH_CLASS_MASK];
  return name ? `MPI_ERR_${name}` : undefined;
}

/** `crashed with SIGSEGV after MPI_Barrier (app.c:9)`. */
export function story({ step }: Observation, dead: Dead): string {
  const { death, rank } = dead;
  const summary = step.ranks.get(rank);
  const errorClass = errorClassOf(dead);
  const what = describeDeath(death) + (errorClass ? `, ${errorClass},` : '');
  if (death.how === 'unknown') return what;
  if (summary.call === null) return `${what} before MPI_Init`;
  if (death.how === 'aborted') return summary.site === null ? what : `${what} at ${summary.site}`;
  if (death.how === 'exited' && !isInsideMpi(dead))
    return `${what} without finalizing, after ${callAt(summary)}`;
  return `${what} ${isInsideMpi(dead) ? 'in' : 'outside MPI, after'} ${callAt(summary)}`;
}

function citeDeaths(observation: Observation, dead: Dead[], lead: string): Evidence[] {
  // Like ranks share their tables, and most died alike.
  const told = new Map<Dead['detail'], string>();
  const tell = (each: Dead): string =>
    lead === ''
      ? story(observation, each)
      : (told.get(each.detail) ?? remember(told, each.detail, () => describeDeath(each.death)));
  return [...groupBy(dead, tell)].slice(0, MAX_CITED).map(([text, alike]) => {
    const ranks = sortRanks(alike.map(({ rank }) => rank));
    return {
      text: capitalize(
        `${lead}${nameRanks(ranks)} ${ranks.length > 1 ? text.replace(/^was /, 'were ') : text}.`,
      ),
      ranks,
      view: 'timeline',
    };
  });
}

/** A crash inside MPI may come of the program's buffers as well as of the library. */
function layerOf(dead: Dead): Finding['layer'] {
  const { how, signal } = dead.death;
  if (how === 'signalled' && !isCrash(signal)) return 'host';
  const isProgramsOwn =
    how === 'aborted' ||
    errorClassOf(dead) !== undefined ||
    (how !== 'unknown' && how !== 'fatal-error' && !isInsideMpi(dead));
  return isProgramsOwn ? 'application' : 'unknown';
}

function nextStepFor({ rank, death }: Dead, host: string | undefined): string {
  if (isCrash(death.signal))
    return `Read what rank ${rank} printed, or run it again with core dumps on (\`ulimit -c unlimited\`) and open its core in gdb.`;
  if (death.how === 'unknown')
    return 'Read what the launcher printed: the agent did not see how the process ended.';
  if (death.how === 'signalled')
    return `Look for the out-of-memory killer in \`dmesg\` on ${host}, and for a limit that the batch system enforced.`;
  return `Read what rank ${rank} printed last: the other ranks' messages only follow from it.`;
}
