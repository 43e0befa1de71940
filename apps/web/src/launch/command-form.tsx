import {
  abortChoices,
  completeLaunch,
  formatCommand,
  parseDuration,
  splitCommand,
  type FleetHost,
  type LaunchSpec,
} from '@rankwatch/core';
import { useState, type ReactNode } from 'react';
import { Notice } from '../ui/notice.tsx';
import { Choice, Input } from './fields.tsx';
import { prepareLaunch, LaunchForm, type PreparedLaunch } from './launch-form.tsx';
import { TargetFields } from './target-fields.tsx';
import { ifTyped, targetOf, slurmOf, type LaunchTarget } from './launch-target.ts';

type TextField = 'command' | 'name' | 'directory' | 'environment' | 'stallAfter';
type Draft = Record<TextField, string> & Pick<LaunchSpec, 'hosts' | 'abortOn' | 'codeRule'>;

const ABORTS: Record<LaunchSpec['abortOn'], string> = {
  never: 'Never',
  proven: 'On a proven finding',
  any: 'On any finding',
};

function draftOf(spec: LaunchSpec | undefined): Draft {
  return {
    command: formatCommand(spec?.command ?? []),
    name: spec?.name ?? '',
    directory: spec?.directory ?? '',
    environment: formatCommand(spec?.environment ?? []),
    stallAfter: spec ? `${spec.stallAfterMs / 1000}s` : '',
    hosts: spec?.hosts ?? [],
    abortOn: spec?.abortOn ?? 'never',
    codeRule: spec?.codeRule,
  };
}

function read(draft: Draft, target: LaunchTarget): PreparedLaunch | null {
  if (draft.command.trim() === '') return null;
  return prepareLaunch(
    completeLaunch({
      command: splitCommand(draft.command),
      name: ifTyped(draft.name, String),
      directory: ifTyped(draft.directory, String),
      environment: splitCommand(draft.environment),
      stallAfterMs: ifTyped(draft.stallAfter, parseDuration),
      abortOn: draft.abortOn,
      codeRule: draft.codeRule,
      hosts: target.isSlurm ? [] : draft.hosts,
      slurm: slurmOf(target),
    }),
  );
}

export function CommandForm({
  start,
  agents,
}: {
  start: LaunchSpec | undefined;
  agents: FleetHost[];
}): ReactNode {
  const [draft, setDraft] = useState(() => draftOf(start));
  const [target, setTarget] = useState(() => targetOf(start?.slurm));
  const commandAgents = agents.filter(({ allowsCommands }) => allowsCommands);
  const input = (field: TextField, label: string, hint: string): ReactNode => (
    <Input
      label={label}
      hint={hint}
      value={draft[field]}
      onChange={(value) => setDraft({ ...draft, [field]: value })}
    />
  );
  return (
    <LaunchForm label="Launch a command" read={() => read(draft, target)}>
      {commandAgents.length === 0 && (
        <Notice hue="amber">
          No connected agent runs commands. Start one with <code>--allow-commands</code>.
        </Notice>
      )}
      {input('command', 'Command', target.isSlurm ? 'srun --mpi=pmix ./app' : 'mpirun -H {hosts} ./app')}
      <p className="faint small">
        It runs once, as the agent’s user, and through no shell. <code>{'{hosts}'}</code> becomes{' '}
        {target.isSlurm
          ? 'the job’s nodes, separated by commas.'
          : 'the chosen hosts, separated by commas, or with none chosen the host that runs the command.'}
      </p>
      <TargetFields
        agents={commandAgents}
        hosts={draft.hosts}
        target={target}
        hasTasks
        onHosts={(hosts) => setDraft({ ...draft, hosts })}
        onTarget={setTarget}
      />
      <div className="launch-row">
        {input('directory', 'Directory', 'the agent’s')}
        {input('name', 'Name', 'the program’s')}
        {input('stallAfter', 'Stall after', '60s')}
        <Choice
          label="End the job"
          value={draft.abortOn}
          values={abortChoices}
          nameOf={(choice) => ABORTS[choice]}
          onChange={(abortOn) => setDraft({ ...draft, abortOn })}
        />
      </div>
      {input('environment', 'Settings', 'NAME=value OTHER=value')}
    </LaunchForm>
  );
}
