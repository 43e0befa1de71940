import { isOpen, type Finding, type LaunchSpec, type RunState } from '@rankwatch/core';

/** gdb takes seconds for each rank. */
const STACKS_TIMEOUT_MS = 10_000;

/** `--abort-on`: whether a finding should end the run now. */
export class AbortPolicy {
  readonly #abortOn: LaunchSpec['abortOn'];
  #openMs = new Map<number, number>();

  constructor(abortOn: LaunchSpec['abortOn']) {
    this.#abortOn = abortOn;
  }

  /** The run is not ended before the stacks that were asked for are in. */
  isDue(run: RunState, elapsedMs: number, awaitsStacks: () => boolean): boolean {
    if (this.#abortOn === 'never') return false;
    const fatal = run.findings.filter((finding) => this.#isFatal(run, finding));
    this.#openMs = new Map(fatal.map(({ id }) => [id, (this.#openMs.get(id) ?? -elapsedMs) + elapsedMs]));
    return fatal.some(({ id, kind }) => {
      // The ranks of a silent host may be well, and only its agent gone.
      const dueMs = (this.#openMs.get(id) ?? 0) - (kind === 'host-silent' ? run.meta.stallAfterMs : 0);
      return dueMs >= STACKS_TIMEOUT_MS || (dueMs >= 0 && !awaitsStacks());
    });
  }

  /** A step that has ended holds nothing up. */
  #isFatal({ steps }: RunState, finding: Finding): boolean {
    const isChosen =
      this.#abortOn === 'any' || (this.#abortOn === 'proven' && finding.certainty === 'proven');
    return isChosen && isOpen(finding) && steps.get(finding.step)?.outcome === null;
  }
}
