import type { ReactNode } from 'react';
import { baseUrl } from '../app/base-url.ts';
import { CopyableCommand } from '../ui/copyable-command.tsx';

/** How a host gets an agent. */
export function AgentCommands(): ReactNode {
  return (
    <>
      <p>On the hub’s host, make a token for each host, with its name for HOST:</p>
      <CopyableCommand command="rankwatch token create HOST --role agent --file HOST.token" />
      <p>Then start its agent there. This page shows it once it connects.</p>
      <CopyableCommand command={`rankwatch agent --hub ${baseUrl} --token-file HOST.token`} />
    </>
  );
}
