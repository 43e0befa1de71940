/** Decides which changes of advisories reach the terminal. Slow ranks can come and go for days, in every step of a run. */
import { remember } from '../../collections/memo.ts';
import { isOfTime, type Advisory } from '../../model/advisory.ts';
import { isOpen } from '../../model/finding.ts';
import { advisoryLines } from './advisory-lines.ts';
import { SCREEN_ROWS } from './screen.ts';

/** Of each kind of time advisory, so many are told at once. After those, each waits twice as long as the last. */
const TOLD_AT_ONCE = 3;
const REST_MS = { first: 60_000, longest: 3_600_000 };

/** What has to wait is told at a later change, if it still holds. The function returns whether it told anything. */
export function createAdvisoryTeller(say: (...lines: string[]) => void): (advisory: Advisory) => boolean {
  /** Of the open ones that were told. */
  const gists = new Map<number, string>();
  const kinds = new Map<string, { told: number; restsUntil: number }>();

  function takeTurn(kind: string): boolean {
    const turns = remember(kinds, kind, () => ({ told: 0, restsUntil: 0 }));
    if (Date.now() < turns.restsUntil) return false;
    if (++turns.told >= TOLD_AT_ONCE)
      turns.restsUntil =
        Date.now() + Math.min(REST_MS.longest, REST_MS.first * 2 ** (turns.told - TOLD_AT_ONCE));
    return true;
  }

  return (advisory) => {
    const { id, kind, culprits, hosts, nextStep } = advisory;
    if (!isOpen(advisory)) {
      const wasTold = gists.delete(id);
      if (wasTold) say(...advisoryLines(advisory));
      return wasTold;
    }
    const gist = JSON.stringify(isOfTime(advisory) ? [culprits, hosts, nextStep] : culprits);
    if (gists.get(id) === gist || (isOfTime(advisory) && !takeTurn(kind))) return false;
    say(...advisoryLines(advisory, gists.has(id), SCREEN_ROWS));
    gists.set(id, gist);
    return true;
  };
}
