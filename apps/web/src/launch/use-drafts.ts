import { useQueryClient, type QueryClient } from '@tanstack/react-query';
import { useState } from 'react';
import { draftOf, usualLaunch, type Draft, type Kind } from './draft.ts';
import type { Launch } from './launch.ts';

/** One of each kind, and which of them is on show. */
type Drafts = Record<Kind, Draft> & { shown: Kind };

/** They last as long as the session in this page, and are never stored: a setting may be a secret. */
const bySession = new WeakMap<QueryClient, Map<string, Drafts>>();

function firstDrafts(start: Launch): Drafts {
  const draft = draftOf(start);
  const usual = { benchmark: draftOf(usualLaunch('benchmark')), command: draftOf(usualLaunch('command')) };
  return { ...usual, [draft.kind]: draft, shown: draft.kind };
}

/** As `useState`, but what was typed under this key is still there when the reader comes back. */
export function useDrafts(key: string, start: Launch): [Drafts, (next: Drafts) => void] {
  const session = useQueryClient();
  const [drafts, setDrafts] = useState(() => bySession.get(session)?.get(key) ?? firstDrafts(start));
  function keep(next: Drafts): void {
    bySession.set(session, (bySession.get(session) ?? new Map<string, Drafts>()).set(key, next));
    setDrafts(next);
  }
  return [drafts, keep];
}
