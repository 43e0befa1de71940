import { formatHostlist, parseHostlist, printable, type LaunchAgent } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { isSlurm } from './draft.ts';
import { OptionField, useEditing } from './option-field.tsx';

/** More are quicker named than ticked. */
const TICKED_HOSTS = 48;

/** `agents` are those that could run it. */
export function TargetFields({ agents }: { agents: LaunchAgent[] }): ReactNode {
  const { draft } = useEditing();
  return (
    <>
      {(isSlurm(draft) || agents.some(({ hasSlurm }) => hasSlurm)) && (
        <div className="launch-row">
          <OptionField name="isSlurm" />
          <OptionField name="partition" hint="the default" />
          <OptionField name="account" hint="the default" />
          <OptionField name="timeLimitMinutes" hint="such as 30m" />
          <OptionField name="nodes" hint={draft.kind === 'command' ? '1' : '2'} />
          {draft.kind === 'command' && <OptionField name="tasks" hint="one a node" />}
          {isSlurm(draft) && <OptionField name="hosts" hint="Slurm’s choice" />}
        </div>
      )}
      {!isSlurm(draft) && <Hosts all={agents.map(({ name }) => name)} />}
    </>
  );
}

function tryHostlist(text: string): string[] | undefined {
  try {
    return text.trim() === '' ? [] : parseHostlist(text);
  } catch {
    return undefined;
  }
}

/** Ranks go to the hosts in the order in which they were chosen. */
function Hosts({ all }: { all: string[] }): ReactNode {
  const { draft, change } = useEditing();
  const chosen = tryHostlist(draft.texts.hosts ?? '');
  const shown = [...new Set([...all, ...(chosen ?? [])])];
  if (!chosen || shown.length > TICKED_HOSTS)
    return <OptionField name="hosts" hint={`such as ${formatHostlist(shown.slice(0, 4))}`} />;
  if (shown.length < 2 && shown.length === all.length) return null;
  const tick = (host: string, isTicked: boolean): void =>
    change('hosts', (isTicked ? [...chosen, host] : chosen.filter((each) => each !== host)).join());
  return (
    <fieldset className="launch-hosts">
      <legend>Hosts (with none ticked, the hub chooses one)</legend>
      {shown.map((host) => (
        <label key={host} className="checkbox">
          <input
            type="checkbox"
            checked={chosen.includes(host)}
            onChange={({ target }) => tick(host, target.checked)}
          />
          {printable(host)}
          {!all.includes(host) && <span className="faint">(cannot run it now)</span>}
        </label>
      ))}
    </fieldset>
  );
}
