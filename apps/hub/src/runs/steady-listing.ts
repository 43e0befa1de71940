/** A live run's figures change with every reading, and a list that has changed is sent again whole. */
import { keptWhile, runListing, type RunListing, type RunState } from '@rankwatch/core';
import { withShortCommand } from '../store/run-store.ts';

/** All runs' figures change at the same moments, this far apart. */
const TURN_MS = 10_000;

const turnNow = (): number => Math.floor(Date.now() / TURN_MS);

const shown = new WeakMap<RunState, Pick<RunListing, 'efficiency' | 'verdict'> & { gist: string }>();

/** With the efficiency and the advisory's words that it had earlier in this turn. Any other change shows at once. */
export const steadyListing = keptWhile(makeListing, ({ seq }) => `${seq} ${turnNow()}`);

function makeListing(run: RunState): RunListing {
  const listing = withShortCommand(runListing(run));
  const { status, efficiency, verdict, advisoryKind } = listing;
  if (status !== 'running') return listing;
  const words = verdict.tone === 'advisory' ? advisoryKind : verdict.sentence;
  const gist = JSON.stringify([turnNow(), efficiency === null, verdict.tone, words]);
  const known = shown.get(run);
  if (known?.gist === gist) return { ...listing, efficiency: known.efficiency, verdict: known.verdict };
  shown.set(run, { gist, efficiency, verdict });
  return listing;
}
