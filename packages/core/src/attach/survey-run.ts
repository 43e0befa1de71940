/** The run that `attach` makes: a step for each survey, and an attachment with what a step has no place for. */
import * as z from 'zod';
import type { RunEvent } from '../model/events.ts';
import { limits } from '../model/limits.ts';
import type { RankSummary } from '../model/summary.ts';
import { callInPath, pathOf } from '../stacks/frames.ts';
import type { StepState } from '../state/run-state.ts';
import type { InspectedRank } from './inspection.ts';
import type { Survey } from './survey.ts';

const SURVEY = 'survey';
const UNCOUNTED = { ops: 0, completed: 0, sinceMs: 0, peer: null, tag: null, bytes: null, setup: 0 };
const attachedSchema = z.object({ summary: z.string() });

/** Nothing for a step that was watched. */
export function surveySummaryOf({ id, run }: StepState): string | undefined {
  const attachment = run.attachments.get(`${SURVEY} ${id}`);
  return attachment && attachedSchema.safeParse(attachment.value).data?.summary;
}

export function surveyEvents(survey: Survey): RunEvent[] {
  const { step, launcherName: key, worldSize: size, summary, oddRanks, groups, notes } = survey;
  // Only so many stacks are stored, so the odd ranks come first.
  const odd = new Set(oddRanks);
  const ranks = survey.ranks.toSorted((a, b) => Number(odd.has(b.rank)) - Number(odd.has(a.rank)));
  const outside = ranks
    .slice(0, limits.storedDetails)
    .map(({ rank, program, state, systemCall, sockets }) => ({ rank, program, state, systemCall, sockets }));
  const value = { summary, oddRanks, groups, ranks: outside };
  const command = survey.ranks.slice(0, 1).map(({ program }) => program);
  return [
    // It is the look that has finished. A step with no outcome would be shown as if it were live.
    {
      type: 'step',
      step: { id: step, key, size, library: '', command, outcome: 'finished', watchedRanks: 0 },
    },
    { type: 'attachment', attachment: { id: `${SURVEY} ${step}`, kind: SURVEY, host: null, value } },
    ...notes.map((text): RunEvent => ({ type: 'warning', warning: { step, rank: null, text } })),
    ...ranks.map((each): RunEvent => {
      const { rank, host, threads, problem, missing } = each;
      const stacks = [{ rank, ops: 0, clockMs: 0, threads, problem, ...(missing && { missing }) }];
      return { type: 'samples', step, host, summaries: [summaryOf(each)], details: [], stacks };
    }),
  ];
}

function summaryOf({ rank, pid, state, hasMpi, threads, missing }: InspectedRank): RankSummary {
  const path = pathOf(threads[0]?.frames ?? []);
  const call = callInPath(path);
  const source = path.findLast((frame) => frame.source !== null)?.source;
  const outside = hasMpi
    ? path.length > 0 && missing?.frames !== 'native'
      ? 'computing'
      : 'unknown'
    : 'starting';
  return {
    ...UNCOUNTED,
    rank,
    pid,
    state: state === 'stopped' ? state : call === 'MPI_Finalize' ? 'finalizing' : call ? 'waiting' : outside,
    call: call?.startsWith('MPI') ? call : null,
    site: source ?? null,
  };
}
