import { benchmarkNames, formatCommand } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { Choice, Input } from '../launch/fields.tsx';
import { changeDraft, fieldsIn, wordsIn } from './draft.ts';
import { MatrixFields } from './matrix-fields.tsx';

const A_COMMAND = 'a command';
const SLURM_FIELDS = {
  partition: 'Partition',
  account: 'Account',
  nodes: 'Nodes',
  time: 'Time limit',
  constraint: 'Constraint',
  reservation: 'Reservation',
  qos: 'QOS',
};

const isOff = (value: unknown): boolean => typeof value === 'string' && /^(false|no|off)$/i.test(value);

interface SweepFormProps {
  text: string;
  fields: Record<string, unknown>;
  onChange: (text: string) => void;
}

export function SweepForm({ text, fields, onChange }: SweepFormProps): ReactNode {
  const isCommand = 'command' in fields;
  const isSlurm = 'slurm' in fields && !isOff(fields['slurm']);
  const input = (label: string, hint: string, ...path: string[]): ReactNode => {
    const value = path.reduce<unknown>((parent, name) => fieldsIn(parent)[name], fields);
    const shown =
      path[0] === 'command' && Array.isArray(value) ? formatCommand(wordsIn(value)) : wordsIn(value).join();
    return (
      <Input
        key={label}
        label={label}
        hint={hint}
        value={shown}
        onChange={(typed) => onChange(changeDraft(text, path, typed || (path[0] === 'command' ? ' ' : '')))}
      />
    );
  };
  const chooseSubject = (subject: string): void =>
    onChange(
      subject === A_COMMAND
        ? changeDraft(changeDraft(text, ['benchmark'], ''), ['command'], 'mpirun -np 2 ./osu_bw')
        : changeDraft(
            changeDraft(changeDraft(text, ['command'], ''), ['measure'], ''),
            ['benchmark'],
            subject,
          ),
    );

  return (
    <>
      <div className="launch-row">
        {input('Name', '', 'name')}
        <Choice
          label="Runs"
          value={isCommand ? A_COMMAND : wordsIn(fields['benchmark']).join()}
          values={[...benchmarkNames, A_COMMAND]}
          onChange={chooseSubject}
        />
        {!isCommand && input('Engine', 'core, or mpi', 'engine')}
      </div>
      {isCommand && input('Command', '', 'command')}
      {isCommand && (
        <label className="checkbox">
          <input
            type="checkbox"
            checked={isOff(fields['measure'])}
            onChange={({ target }) => onChange(changeDraft(text, ['measure'], target.checked ? 'false' : ''))}
          />
          It prints no table: only check that it finishes
        </label>
      )}
      <div className="launch-row">
        {input('Schedule', 'none; or as cron', 'schedule')}
        {input('Time zone', 'the hub’s', 'timezone')}
        {input('Repeats', '1', 'repeats')}
        {input('Hosts', 'the hub’s own', 'hosts')}
        {input('Sizes', 'the benchmark’s', 'sizes')}
        {input('Stall after', '30s', 'stallAfter')}
      </div>
      <MatrixFields text={text} onChange={onChange} />
      <label className="checkbox">
        <input
          type="checkbox"
          checked={isSlurm}
          onChange={({ target }) => onChange(changeDraft(text, ['slurm'], target.checked ? 'true' : ''))}
        />
        Through Slurm, on nodes of its own
      </label>
      {isSlurm && (
        <div className="launch-row">
          {Object.entries(SLURM_FIELDS).map(([name, label]) =>
            input(label, 'Slurm’s default', 'slurm', name),
          )}
        </div>
      )}
    </>
  );
}
