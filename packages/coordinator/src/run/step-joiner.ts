import {
  infoOf,
  joinCommands,
  limits,
  type RunEvent,
  type RunState,
  type StepInfo,
  type StepState,
} from '@rankwatch/core';
import type { Reporter } from './reporters.ts';

/**
 * Joins the steps that each host reports into the run's. Mixing up two of them could prove a deadlock that does not exist, so
 * they must have the same size and the same name from their launcher. A name that is used again in turn is matched in order.
 */
export class StepJoiner {
  readonly #run: RunState;
  readonly #byLocalId = new WeakMap<Reporter, Map<string, string>>();
  /** For each step, whether each of its hosts has said that its own ranks are gone. */
  readonly #hasEnded = new WeakMap<StepState, Map<string, boolean>>();
  #nextId: number;

  constructor(run: RunState) {
    this.#run = run;
    this.#nextId = [...run.steps.keys()].reduce((next, id) => Math.max(next, Number(id) + 1), 0);
  }

  stepOf(reporter: Reporter, localId: string): StepState | undefined {
    return this.#run.steps.get(this.#byLocalId.get(reporter)?.get(localId) ?? '');
  }

  /** Takes a host's word of one of its steps, and has `apply` bring the run's up to date. */
  join(reporter: Reporter, local: StepInfo, apply: (event: RunEvent) => void): void {
    const known = this.stepOf(reporter, local.id) ?? this.#match(reporter, local);
    // The agent repeats such a step, so it joins once another host has reported ranks of it.
    if (!known && local.isTentative) return;
    const hasEndedHere = known && this.#hostsOf(known).get(reporter.host);
    const goesOn =
      known?.ranks.size !== 0 && (hasEndedHere === undefined || (hasEndedHere && local.outcome === null));
    const info: StepInfo = known
      ? {
          ...infoOf(known),
          key: known.key ?? local.key,
          library: known.library || local.library,
          command: joinCommands(known.command, local.command).slice(0, limits.commandWords),
          ...(local.links && { links: [...new Set([...(known.links ?? []), ...local.links])] }),
          outcome: goesOn && this.#run.end === null ? null : known.outcome,
        }
      : { ...infoOf(local), id: String(this.#nextId++), outcome: null, watchedRanks: 0 };
    if (!known || JSON.stringify(infoOf(info)) !== JSON.stringify(infoOf(known)))
      apply({ type: 'step', step: info });

    const ids = this.#byLocalId.get(reporter) ?? new Map<string, string>();
    this.#byLocalId.set(reporter, ids.set(local.id, info.id));
    reporter.stepIds?.set(info.id, local.id);
    const step = this.#run.steps.get(info.id);
    if (step) this.#hostsOf(step).set(reporter.host, local.outcome !== null);
  }

  /** For a host that had ranks of the step. If its new agent knows of none, they have gone. */
  endUnlessReported({ host, stepIds }: Reporter, step: StepState): void {
    if (!stepIds?.has(step.id)) this.#hostsOf(step).set(host, true);
  }

  /** Every host that has reported on it says that its ranks are gone. */
  isOver(step: StepState): boolean {
    const hosts = this.#hostsOf(step);
    for (const hasEnded of hosts.values()) if (!hasEnded) return false;
    return hosts.size > 0;
  }

  #match({ host, stepIds }: Reporter, { key, size, outcome, isTentative }: StepInfo): StepState | undefined {
    return [...this.#run.steps.values()].find((step) => {
      if (step.size !== size || (isTentative && step.key !== key)) return false;
      // Segments that cannot be read name no step. Their ranks are unwatched, so no proof can rest on this guess.
      if (key === null || step.key === null ? step.outcome !== null && key !== step.key : key !== step.key)
        return false;
      // A step that has only its totals no longer tells which hosts it had.
      if (step.ranks.size === 0) return outcome !== null && !stepIds?.has(step.id);
      const hasEndedHere = this.#hostsOf(step).get(host);
      // A host that comes late has ranks that the step lacks. One that has reconnected repeats the steps that it has ended.
      if (hasEndedHere === undefined) return step.ranks.reported.length < step.ranks.size;
      if (hasEndedHere && ranOnlyTools(step, host)) return true;
      return !stepIds?.has(step.id) && (!hasEndedHere || outcome !== null);
    });
  }

  /** Of a run that comes back from the store, the ranks tell. */
  #hostsOf(step: StepState): Map<string, boolean> {
    const { ranks, run, outcome } = step;
    const hosts =
      this.#hasEnded.get(step) ??
      new Map([...ranks.byHost.keys()].map((index) => [run.hosts[index]?.name ?? '', outcome !== null]));
    this.#hasEnded.set(step, hosts);
    return hosts;
  }
}

/** A wrapper script may run a tool that links MPI before its program. Other hosts may not have seen theirs, and the step is the same. */
function ranOnlyTools({ ranks, run, outcome }: StepState, host: string): boolean {
  const own = ranks.byHost.get(run.hostsByName.get(host)?.index ?? -1)?.ranks ?? [];
  return (
    outcome !== 'failed' &&
    own.length > 0 &&
    own.every((rank) => ranks.state(rank) === 'died' && ranks.call(rank) === null)
  );
}
