/** Hands each cause to the rules, and adds the evidence that is the same for all of them. */
import { groupBy } from '../collections/memo.ts';
import { nameRanks, sortRanks } from '../formats/ranks.ts';
import { truncate } from '../formats/text.ts';
import { limits } from '../model/limits.ts';
import type { Operation } from '../model/operation.ts';
import { setupDifferences } from './setup-differences.ts';
import type { Cause } from './causes.ts';
import { citeDivergence } from './divergence.ts';
import { withExceptions } from './exceptions.ts';
import type { Observation } from './observation.ts';
import { citeOutput } from './last-output.ts';
import { citeFailedCalls, citeGaps, citeMissingFrames } from './outside-evidence.ts';
import { citePlaces } from './phrases.ts';
import { rules } from './rules/index.ts';
import type { Explanation } from './rules/rule.ts';
import { offsetIn } from './site-names.ts';
import type { Wait } from './waits.ts';

/** Of each certainty. It also bounds the walks that find who waits. */
const MAX_CONCLUSIONS = 16;

const WAITS_FOR_MESSAGES: ReadonlySet<string> = new Set(['message-missing', 'message-mismatch', 'deadlock']);

interface Explained {
  explanation: Explanation;
  /** The waits of each of its causes. */
  involved: Wait[][];
}

/** One bug can strike many separate groups of ranks. Causes of one kind at the same calls give one finding. */
export function explainAll(observation: Observation, causes: Cause[], saysWhyUnproven = false): Explained[] {
  const operations = causes.map(({ waits }) => distinctCalls(waits));
  // Source lines reach the hub rank by rank. Until all have, the same place goes by two names.
  const hasOffsets = new Set(operations.flat().map(({ site }) => offsetIn(site) !== undefined));
  const placeOf = ({ site }: Operation): string | null =>
    hasOffsets.size > 1 ? '' : (offsetIn(site) ?? site);
  const explained = causes.flatMap((cause, index) => {
    const explanation = rules.reduce<Explanation | undefined>(
      (found, rule) => found ?? rule(cause, observation),
      undefined,
    );
    const calls = [
      ...new Set(operations[index]?.map((operation) => `${operation.call} ${placeOf(operation)}`)),
    ].toSorted();
    return explanation ? [{ explanation, cause, signature: [explanation.kind, ...calls].join() }] : [];
  });
  const lowestFirst = explained.toSorted(
    (a, b) => (a.explanation.culprits[0] ?? 0) - (b.explanation.culprits[0] ?? 0),
  );
  return [...groupBy(lowestFirst, ({ signature }) => signature).values()]
    .slice(0, MAX_CONCLUSIONS)
    .flatMap((alike) => {
      const [first, ...rest] = alike.map(({ explanation }) => explanation);
      if (!first) return [];
      const others = sortRanks(rest.flatMap(({ culprits }) => culprits));
      const more =
        others.length > 0 ? [{ text: `The same has happened to ${nameRanks(others)}.`, ranks: others }] : [];
      const culprits = sortRanks(first.culprits.concat(others));
      const involved = alike.map(({ cause }) => cause.waits);
      const named = (): number[] => culprits.concat(involved.flat().map(({ rank }) => rank));
      const gaps = saysWhyUnproven ? citeGaps(observation, named()) : [];
      const places = observation.places.all.length > 0 ? citePlaces(observation, new Set(named())) : [];
      const evidence = [...first.evidence, ...more, ...places, ...gaps];
      const explanation = withExceptions(observation, { ...first, culprits, evidence });
      return { explanation: complete(observation, explanation), involved };
    });
}

function distinctCalls(waits: Wait[]): Operation[] {
  const calls = new Map<string, Operation>();
  let last: Operation | undefined;
  for (const { operation } of waits) {
    if (operation.call !== last?.call || operation.site !== last.site)
      calls.set(`${operation.call} ${operation.site}`, operation);
    last = operation;
  }
  return [...calls.values()];
}

function complete(observation: Observation, explanation: Explanation): Explanation {
  const { kind, layer, culprits, summary, evidence } = explanation;
  const all = [
    ...evidence,
    ...(WAITS_FOR_MESSAGES.has(kind) ? citeDivergence(observation, culprits) : []),
    ...citeFailedCalls(observation, culprits),
    ...citeMissingFrames(observation),
    ...(layer === 'application' ? [] : setupDifferences(observation.step)),
    ...(kind === 'rank-died' || layer !== 'application'
      ? citeOutput(
          observation.step.run,
          kind === 'rank-died' ? culprits : [],
          observation.step.ranks.count('died') > 0,
        )
      : []),
  ];
  return {
    ...explanation,
    summary: truncate(summary, limits.textLength),
    evidence: all
      .slice(0, limits.evidence)
      .map((each) => ({ ...each, text: truncate(each.text, limits.textLength) })),
  };
}
