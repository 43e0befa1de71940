import { benchCommand, formatCommand, launchCommand, messageOf, type LaunchAgent } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { CopyableCommand } from '../ui/copyable-command.tsx';
import { Icon } from '../ui/icon.tsx';
import { Notice } from '../ui/notice.tsx';
import { BenchFields } from './bench-fields.tsx';
import { CommandFields } from './command-fields.tsx';
import { FieldError, launchOf, withText, type Draft } from './draft.ts';
import { sendLaunch, type Launch } from './launch.ts';
import { EditingContext } from './option-field.tsx';
import { inFormWords, type OptionName } from './options.ts';
import { useLaunch } from './use-launch.ts';
import './launch.css';

interface LaunchFormProps {
  draft: Draft;
  agents: LaunchAgent[];
  onChange: (draft: Draft) => void;
}

function tryRead(draft: Draft): { ready?: Launch | null; problem?: string; invalid?: OptionName } {
  try {
    return { ready: launchOf(draft) };
  } catch (error) {
    return error instanceof FieldError
      ? { problem: `${error.message}.`, invalid: error.field }
      : { problem: `Cannot launch this: ${inFormWords(messageOf(error))}.` };
  }
}

export function LaunchForm({ draft, agents, onChange }: LaunchFormProps): ReactNode {
  const { launch, isLaunching, problem: refusal } = useLaunch();
  const { ready, problem, invalid } = tryRead(draft);
  const change = (name: OptionName, text: string): void => onChange(withText(draft, name, text));
  return (
    <form
      className="panel launch-form"
      aria-label={`Launch a ${draft.kind}`}
      onSubmit={(event) => {
        event.preventDefault();
        if (ready) launch((api) => sendLaunch(api, ready));
      }}
    >
      <EditingContext value={{ draft, invalid, change }}>
        {draft.kind === 'command' ? <CommandFields agents={agents} /> : <BenchFields agents={agents} />}
      </EditingContext>
      {ready && (
        <CopyableCommand
          command={formatCommand('job' in ready ? launchCommand(ready.job) : benchCommand(ready.benchmark))}
        />
      )}
      {(problem ?? refusal) && (
        <Notice hue={problem ? 'amber' : 'red'} role="alert">
          {problem ?? inFormWords(refusal ?? '')}
        </Notice>
      )}
      <button type="submit" className="button solid" disabled={!ready || isLaunching}>
        <Icon name="play" />
        {isLaunching ? 'Checking the hosts' : 'Launch'}
      </button>
    </form>
  );
}
