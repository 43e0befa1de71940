import type { LaunchAgent } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { Notice } from '../ui/notice.tsx';
import { isSlurm } from './draft.ts';
import { MoreOptions } from './more-options.tsx';
import { OptionField, useEditing } from './option-field.tsx';
import { TargetFields } from './target-fields.tsx';

export function CommandFields({ agents }: { agents: LaunchAgent[] }): ReactNode {
  const { draft } = useEditing();
  const willing = agents.filter(({ allowsCommands }) => allowsCommands);
  return (
    <>
      {agents.length > 0 && willing.length === 0 && (
        <Notice hue="amber">
          No connected agent runs commands. Start one with <code>--allow-commands</code>.
        </Notice>
      )}
      <OptionField
        name="command"
        hint={isSlurm(draft) ? 'srun --mpi=pmix ./app' : 'mpirun -H {hosts} ./app'}
      />
      <p className="faint small">
        It runs once, as the agent’s user, and through no shell. <code>{'{hosts}'}</code> becomes{' '}
        {isSlurm(draft)
          ? 'the job’s nodes, separated by commas.'
          : 'the chosen hosts, separated by commas, or with none chosen the host that runs the command.'}
      </p>
      <TargetFields agents={willing} />
      <div className="launch-row">
        <OptionField name="directory" hint="the agent’s" />
        <OptionField name="name" hint="the program’s" />
        <OptionField name="stallAfterMs" hint="60s" />
        <OptionField name="abortOn" />
      </div>
      <OptionField name="environment" hint="NAME=value OTHER=value" />
      <MoreOptions hints={{}} />
    </>
  );
}
