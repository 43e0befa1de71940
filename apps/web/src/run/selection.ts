/** All that the reader has chosen on the run page lives in the address. Each field is read alone, so a bad one costs only itself. */
import { limits, matrixAxes, timeSpans, type MatrixAxis, type TimeSpan } from '@rankwatch/core';
import { useNavigate, useParams, useSearch } from '@tanstack/react-router';
import { createContext, use } from 'react';
import { countIn } from '../app/search-text.ts';
import { viewNames, type ViewName } from '../views/view-names.ts';

const mapColors = ['state', 'waited', 'useful'] as const;
export type MapColor = (typeof mapColors)[number];

export interface RunSearch {
  /** A step's id, as a number, since the router would quote a string of digits. Without it, the page follows the step in trouble. */
  step?: number | undefined;
  rank?: number | undefined;
  view?: ViewName | undefined;
  /** The time cursor, in ms of the run's history. Without it, the page shows the present. */
  at?: number | undefined;
  /** Without it, the map is coloured to show what the verdict says. */
  color?: MapColor | undefined;
  /** What the figures of time cover. Without it, the last seconds of a step that runs, and the whole of one that has ended. */
  span?: TimeSpan | undefined;
  by?: MatrixAxis | undefined;
  /** Two ranks, as `1-2`. */
  pair?: string | undefined;
  /** Two of the selected rank's stacks, by their times: the one on show, which is otherwise its latest, and one to compare it with. */
  stack?: number | undefined;
  against?: number | undefined;
  /** The run that this one is a cross-check of, and its step, as `id.1`. */
  checks?: string | undefined;
}

export function parsePair(text: unknown): [number, number] | undefined {
  const [, a, b] = /^(\d+)-(\d+)$/.exec(typeof text === 'string' ? text : '') ?? [];
  return Number(a) < limits.ranks && Number(b) < limits.ranks ? [Number(a), Number(b)] : undefined;
}

export function parseRunSearch({
  step,
  rank,
  view,
  at,
  color,
  span,
  by,
  pair,
  stack,
  against,
  checks,
}: Record<string, unknown>): RunSearch {
  return {
    step: countIn(step),
    rank: countIn(rank),
    view: viewNames.find((name) => name === view),
    at: countIn(at),
    color: mapColors.find((each) => each === color),
    span: timeSpans.find((each) => each === span),
    by: matrixAxes.find((axis) => axis === by),
    pair: parsePair(pair)?.join('-'),
    stack: countIn(stack),
    against: countIn(against),
    checks: typeof checks === 'string' && /^\w+\.\d+$/.test(checks) ? checks : undefined,
  };
}

export function useRunSearch(): RunSearch {
  return useSearch({ from: '/runs/$id' });
}

/** The id of the step that the ranks and times inside belong to: the one on show, or a finding's own. */
export const StepContext = createContext<string | null>(null);

/** Ranks and times belong to one step, and mean nothing in another. So choosing one pins `step`, the one that it is of. */
export function applyChoice(search: RunSearch, choice: RunSearch, step: string | null): RunSearch {
  const pinned = step !== null && namesPartOfStep(choice) ? { step: Number(step), ...choice } : choice;
  const isOtherStep = 'step' in pinned && pinned.step !== search.step;
  const isOtherRank = isOtherStep || ('rank' in choice && choice.rank !== search.rank);
  return {
    ...search,
    ...(isOtherStep && { rank: undefined, at: undefined, pair: undefined }),
    ...(isOtherRank && { stack: undefined, against: undefined }),
    ...pinned,
  };
}

export function namesPartOfStep({ rank, at, pair }: RunSearch): boolean {
  return (rank ?? at ?? pair) !== undefined;
}

/** A drag passes hundreds of moments, and Back should not: only leaving the present adds a history entry. */
export function useChoose(): (choice: RunSearch) => void {
  const navigate = useNavigate({ from: '/runs/$id' });
  const { at } = useRunSearch();
  const step = use(StepContext);
  return (choice) =>
    void navigate({
      search: (search) => applyChoice(search, choice, step),
      resetScroll: false,
      replace: 'at' in choice && at !== undefined,
    });
}

export function useSelectedRank(): number | undefined {
  return useSearch({ from: '/runs/$id', select: (search) => search.rank });
}

export function useSelectRank(): (rank: number | undefined) => void {
  const choose = useChoose();
  return (rank) => choose({ rank });
}

interface StepInput {
  id: string;
  step: string | undefined;
}

/** It always names the step, so that no view follows the hub to another before the rest of the page does. */
export function useStepInput(): StepInput {
  return { id: useParams({ from: '/runs/$id' }).id, step: use(StepContext) ?? undefined };
}

export interface MomentInput extends StepInput {
  atMs: number | undefined;
}

export function useMoment(): MomentInput {
  return { ...useStepInput(), atMs: useRunSearch().at };
}

export interface ViewInput extends MomentInput {
  rank: number | undefined;
}

/** What every view is asked for: this run and step, at the time cursor, with the selected rank. */
export function useViewInput(): ViewInput {
  const rank = useSelectedRank();
  return { ...useMoment(), rank: rank !== undefined && rank < limits.ranks ? rank : undefined };
}

/** For the views that span the whole history, and so stay as they are while the time cursor moves. */
export function useHistoryInput(): Omit<ViewInput, 'atMs'> {
  const { id, step, rank } = useViewInput();
  return { id, step, rank };
}
